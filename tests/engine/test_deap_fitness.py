"""DEAP's fitness classes, penalties and `eaSimple` on our toolboxes."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from deap import algorithms, base, tools

import cgp_plugins
from cgp_plugins import InputError, evolve, make_toolbox

ENGINES = pytest.mark.parametrize("engine", ["auto", "python"])


def weighted(weights, optimizer="mu-plus-lambda"):
    """Return a toolbox whose individuals have a fitness class with these weights, if any."""
    objectives = "error,size" if optimizer == "nsga2" else "error"
    toolbox = make_toolbox("pagie-1", optimizer, nodes=20, objectives=objectives)
    plain, fitness = toolbox.individual, type("Own", (base.Fitness,), {"weights": weights})

    def individual():
        made = plain()
        if weights:
            made.fitness = fitness()
        return made

    toolbox.register("individual", individual)
    return toolbox


@ENGINES
@pytest.mark.parametrize(
    ("weights", "optimizer"),
    [((-0.3,), "mu-plus-lambda"), ((-2.0,), "steady-state"), ((-3.0, -0.1), "nsga2")],
)
def test_weights_change_neither_the_values_nor_the_run(weights, optimizer, engine):
    def run(toolbox):
        stats, hall = tools.Statistics(lambda each: each.fitness.values[0]), tools.HallOfFame(3)
        stats.register("min", min)
        options = {"stats": stats, "halloffame": hall, "engine": engine, "start": "x + y"}
        return evolve(toolbox, seed=1, max_evaluations=500, **options), hall

    toolbox = weighted(weights, optimizer)
    (result, hall), (plain, _) = run(toolbox), run(weighted(None, optimizer))
    for each in (*result.population, *hall, *(member.individual for member in result.front)):
        assert each.fitness.weights == weights
        assert each.fitness.values == pytest.approx(toolbox.evaluate(each), rel=1e-3)
    assert result.population == plain.population
    assert result.train_fitness == pytest.approx(plain.train_fitness)
    assert result.logbook.select("min") == pytest.approx(plain.logbook.select("min"))


@pytest.mark.parametrize("islands", [1, 2])
def test_weights_outlast_a_checkpoint(islands, tmp_path):
    options = {"seed": 1, "islands": islands, "checkpoint": tmp_path / "run.json"}
    for budget in (200, 400):
        result = evolve(toolbox := weighted((-3.0,)), max_evaluations=budget, **options)
    for each in (result.best, *result.population):
        assert each.fitness.weights == (-3.0,)
        assert each.fitness.values == pytest.approx(toolbox.evaluate(each), rel=1e-3)


@pytest.mark.parametrize("weight", [-2.0, 2.0])
def test_generate_and_update_follow_the_weight(weight):
    toolbox = weighted((weight,))
    toolbox.register("evaluate", lambda each: (each.size,))
    algorithms.eaGenerateUpdate(toolbox, 40, verbose=False)
    for member in toolbox.optimizer.population:
        assert member.fitness.values == (member.size,)
        assert member.size > 8 if weight > 0 else member.size == 0


@pytest.mark.parametrize(("weights", "words"), [((0.0,), "of 0"), ((-1.0, -1.0), "one weight")])
def test_weights_that_cannot_hold_the_values_are_refused(weights, words):
    with pytest.raises(InputError, match=words):
        evolve(weighted(weights), max_evaluations=10)


@ENGINES
@pytest.mark.parametrize("kind", ["delta", "closest"])
def test_a_penalty_applies_to_each_objective(kind, engine):
    toolbox = make_toolbox("koza-3", "nsga2", population=20)
    small = min(toolbox.population(n=50), key=lambda each: each.size)
    error, size = toolbox.evaluate(small)

    def is_small(each):
        return each.size <= 4

    if kind == "delta":
        penalty, expected = tools.DeltaPenalty(is_small, (100, 200), lambda each: 1), (101, 201)
    else:
        penalty = tools.ClosestValidPenalty(is_small, lambda each: small, 50, lambda a, b: 2)
        expected = error + 100, size + 100
    toolbox.decorate("evaluate", penalty)
    large = max(toolbox.population(n=50), key=lambda each: each.size)
    assert toolbox.evaluate(toolbox.clone(large)) == expected
    assert all(map(is_small, evolve(toolbox, seed=1, max_evaluations=400, engine=engine).front))


@pytest.mark.parametrize(
    "optimizer", ["mu-plus-lambda", "mu-comma-lambda", "steady-state", "nsga2"]
)
def test_ea_simple_has_selection_pressure(optimizer):
    toolbox = make_toolbox("pagie-1", optimizer, crossover="subgraph")
    population = toolbox.population(n=40)
    before = np.median([toolbox.evaluate(each)[0] for each in population])
    algorithms.eaSimple(population, toolbox, 0.5, 0.5, 15, verbose=False)
    assert np.median([each.fitness.values[0] for each in population]) < before / 3


def test_a_wrapped_select_is_the_optimizers_own_even_if_it_takes_everybody():
    toolbox = make_toolbox("pagie-1", "mu-comma-lambda", mu=4, lambda_=4)
    compiled = evolve(toolbox, seed=1, max_evaluations=100)
    toolbox.decorate("select", lambda select: lambda pool, k: select(pool, k))
    assert evolve(toolbox, seed=1, max_evaluations=100).population == compiled.population


def test_threads_evaluate_as_one_thread_does():
    toolbox = make_toolbox("koza-3", objectives="error,size")
    population, interval = toolbox.population(n=1000), sys.getswitchinterval()

    def describe(each):
        return toolbox.evaluate(each), each.size, len(each.program.steps)

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(describe, population)) == list(map(describe, population))
    finally:
        sys.setswitchinterval(interval)


def test_labels_are_not_swapped_for_a_fitness_that_never_asked_for_it():
    x = np.array([[random.random()] for _ in range(40)])
    toolbox = make_toolbox(cgp_plugins.classification(x, x[:, 0] > 0.5), test_size=0)
    rows = toolbox.task.train
    # It rewards wrong answers, which the built-in fitness would turn into right ones.
    toolbox.register("evaluate", lambda each: (np.mean(each.program(rows.x).argmax(1) == rows.y),))
    toolbox.register("map", lambda function, items: list(map(function, items)))
    result = evolve(toolbox, seed=1, max_evaluations=300)
    assert result.model.targets == toolbox.task.targets
    assert result.train_fitness < 0.5
