"""The symbolic regression of "Coming from DEAP", in DEAP's own loop and on our engine.

Run it as `python -m tests.benchmarks.from_deap [SEEDS]`.
"""

import math
import operator
import random
import sys
import time
from functools import partial

import numpy as np
from deap import algorithms, base, creator, gp, tools
from scipy.stats import mannwhitneyu

import cgp_plugins

from .harness import header, show

POINTS = [x / 10 for x in range(-10, 10)]
TARGETS = [x**4 + x**3 + x**2 + x for x in POINTS]


def protected_div(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 1


def primitive_set():
    pset = gp.PrimitiveSet("MAIN", 1)
    for function in (operator.add, operator.sub, operator.mul, protected_div):
        pset.addPrimitive(function, 2)
    for function in (operator.neg, math.cos, math.sin):
        pset.addPrimitive(function, 1)
    pset.addEphemeralConstant("small", partial(random.randint, -1, 1))
    return pset


def error_of(tree, pset):
    function = gp.compile(tree, pset)
    squares = ((function(x) - y) ** 2 for x, y in zip(POINTS, TARGETS, strict=True))
    return math.fsum(squares) / len(POINTS)


def deap_run(pset, seed):
    """Return the evaluations, the CPU seconds, the mean size of a scored tree, and the error."""
    sizes = []

    def evaluate(tree):
        sizes.append(len(tree))
        return (error_of(tree, pset),)

    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=pset)
    for slot in ("mate", "mutate"):
        toolbox.decorate(slot, gp.staticLimit(operator.attrgetter("height"), 17))
    random.seed(seed)
    start, best = time.process_time(), tools.HallOfFame(1)
    population = [creator.Tree(gp.genHalfAndHalf(pset, 1, 2)) for _ in range(300)]
    algorithms.eaSimple(population, toolbox, 0.5, 0.1, 40, halloffame=best, verbose=False)
    return len(sizes), time.process_time() - start, np.mean(sizes), best[0].fitness.values[0]


def our_run(pset, seed, evaluations, settings):
    """DEAP scores the result. Sizes are noted in a second run, since that needs Python."""
    problem = cgp_plugins.regression(POINTS, TARGETS)
    toolbox = cgp_plugins.make_toolbox(problem, functions=pset, test_size=0, **settings)
    run = partial(cgp_plugins.evolve, toolbox, seed=seed, stop_below=0)
    run(max_evaluations=400)
    start = time.process_time()
    result = run(max_evaluations=evaluations)
    seconds = time.process_time() - start
    sizes, evaluate = [], toolbox.evaluate

    def noted(individual):
        sizes.append(individual.representation.size(individual.genes))
        return evaluate(individual)

    toolbox.register("evaluate", noted)
    run(max_evaluations=evaluations)
    tree = gp.PrimitiveTree.from_string(cgp_plugins.export(result, "deap"), pset)
    return result.evaluations, seconds, np.mean(sizes), error_of(tree, pset)


TREES = {"representation": "tree", "max_depth": 17, "initial": "ramped"}
TREES |= {"min_initial_depth": 1, "max_initial_depth": 2}
GENERATIONS = {"mu": 300, "lambda": 300, "selection": "tournament", "tournsize": 3}
OURS = {
    "steady-state": {"population": 300},
    "mu-plus-lambda": {**GENERATIONS, "crossover": "subtree"},
}


def main(seeds=30):
    creator.create("Error", base.Fitness, weights=(-1.0,))
    creator.create("Tree", gp.PrimitiveTree, fitness=creator.Error)
    pset, runs = primitive_set(), {name: [] for name in ("eaSimple", *OURS)}
    for seed in range(seeds):
        runs["eaSimple"].append(theirs := deap_run(pset, seed))
        for name, settings in OURS.items():
            runs[name].append(
                our_run(pset, seed, theirs[0], dict(TREES, optimizer=name, **settings))
            )
    header("Search", "Evaluations a second", "Times DEAP's", "Mean nodes", "Exact", "Wins", "p")
    deap_rate, _, deap_errors = _figures(runs["eaSimple"])
    for name, each in runs.items():
        rate, size, errors = _figures(each)
        test = mannwhitneyu(deap_errors, errors)
        speed = f"{rate:,.0f}", f"{rate / deap_rate:.0f}", f"{size:.1f}"
        wins = f"{test.statistic / seeds**2:.0%}", f"{test.pvalue:.2g}"
        show(name, *speed, f"{np.sum(errors == 0)} of {seeds}", *wins)


def _figures(runs):
    evaluations, seconds, sizes, errors = np.transpose(runs)
    # Exact formulas tie, whatever their rounding.
    return evaluations.sum() / seconds.sum(), sizes.mean(), np.round(errors, 12)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
