"""Other systems, each used in its ordinary way."""

import itertools
import random
import time

import gplearn.genetic
import pyoperon.sklearn
from deap import algorithms, base, gp, tools

from ..reference import GATES


class Lowest(base.Fitness):
    weights = (-1.0,)


class Tree(gp.PrimitiveTree):
    def __init__(self, nodes):
        super().__init__(nodes)
        self.fitness = Lowest()


def deap_parity(seed):
    """Evaluations a second of DEAP's own tree GP on parity-6, with the 16 gates."""
    random.seed(seed)
    primitives = gp.PrimitiveSet("main", 6)
    for name, gate in GATES.items():
        table = [[gate(a, b) for b in (0, 1)] for a in (0, 1)]
        primitives.addPrimitive(lambda a, b, table=table: table[a][b], 2, name=f"gate_{name}")
    rows = [(row, 1 - sum(row) % 2) for row in itertools.product((0, 1), repeat=6)]

    def evaluate(tree):
        circuit = gp.compile(tree, primitives)
        return (sum(circuit(*row) != answer for row, answer in rows),)

    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutNodeReplacement, pset=primitives)
    toolbox.decorate("mate", gp.staticLimit(lambda tree: tree.height, 17))
    population = [Tree(gp.genHalfAndHalf(primitives, 1, 4)) for _ in range(100)]
    start = time.process_time()
    _, logbook = algorithms.eaSimple(population, toolbox, 0.9, 0.1, 50, verbose=False)
    return sum(logbook.select("nevals")) / (time.process_time() - start)


def gplearn_rate(x, y, seed):
    model = gplearn.genetic.SymbolicRegressor(generations=5, random_state=seed)
    start = time.process_time()
    model.fit(x, y)
    return (
        len(model.run_details_["generation"])
        * model.population_size
        / (time.process_time() - start)
    )


def operon_rate(x, y, seed):
    model = pyoperon.sklearn.SymbolicRegressor(
        max_evaluations=100_000, n_threads=1, random_state=seed
    )
    start = time.process_time()
    model.fit(x, y)
    return model.stats_["evaluation_count"] / (time.process_time() - start)
