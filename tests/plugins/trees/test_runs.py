"""Whole runs with trees: their defaults, constants and limits."""

import pickle

import numpy as np
import pytest

from cgp_plugins import ContractError, Individual, InputError, evolve, make_toolbox, regression
from cgp_plugins.api import Primitives
from cgp_plugins.plugins.trees.genome import Tree

X = np.linspace(-1, 1, 30)[:, np.newaxis]


def trees(problem="koza-3", optimizer="standard", **settings):
    return make_toolbox(problem, optimizer, representation="tree", **settings)


def line(**settings):
    problem = regression(X, 3.217 * X[:, 0])
    return trees(problem, functions="add,mul", scaling="none", test_size=0, **settings)


@pytest.mark.parametrize("optimizer", ["standard", "mu-plus-lambda", "mu-comma-lambda"])
@pytest.mark.parametrize("problem", ["nguyen-7", "parity-6"])
def test_a_strategy_changes_the_size(optimizer, problem):
    toolbox = trees(problem, optimizer, max_initial_depth=1)
    assert max(map(len, toolbox.population(n=50))) == 3
    assert evolve(toolbox, seed=0, max_evaluations=3000).best.size > 3


@pytest.mark.parametrize("optimizer", ["standard", "mu-plus-lambda", "steady-state"])
def test_real_valued_trees_do_not_bloat(optimizer):
    for seed in range(3):
        result = evolve(trees("nguyen-7", optimizer), seed=seed, max_evaluations=8000, stop_below=0)
        assert max(map(len, result.population)) <= 200


@pytest.mark.parametrize("optimizer", ["steady-state", "random"])
def test_truth_tables_keep_the_papers_defaults(optimizer):
    toolbox = trees("parity-4", optimizer)
    assert toolbox.components["mutation"] == "point"
    assert (toolbox.settings["max_nodes"], toolbox.settings["initial"]) == (10_000, "grow")


@pytest.mark.parametrize("optimizer", ["standard", "steady-state"])
def test_max_depth_on_a_truth_table_is_the_trees(optimizer):
    toolbox = trees("parity-6", optimizer, max_depth=2)
    result = evolve(toolbox, seed=0, max_evaluations=2000)
    assert max(map(len, result.population)) <= 7
    assert (toolbox.task.metric, result.train_fitness) == ("wrong output bits", 32)


def test_the_loop_undoes_a_mutation_that_changes_the_size():
    first, second = (
        evolve(trees(constants=1, max_depth=6), seed=3, max_evaluations=1500, engine=engine)
        for engine in ("compiled", "python")
    )
    assert first.best == second.best


def test_mutation_tunes_a_constant():
    results = [evolve(line(constants=1), seed=seed, max_evaluations=10_000) for seed in range(5)]
    assert all(result.solved for result in results)


def test_the_search_scores_constants_as_the_program_has_them():
    toolbox = line(constants=3, initial="ramped", max_initial_depth=3)
    for tree in toolbox.population(n=100):
        error = np.mean((tree.program(X)[:, 0] - 3.217 * X[:, 0]) ** 2)
        assert toolbox.evaluate(tree)[0] == pytest.approx(error, rel=1e-3)
        assert pickle.loads(pickle.dumps(tree)).program == tree.program


def test_fixed_and_ephemeral_constants_are_each_one_terminal():
    functions = line().representation.primitives.functions
    primitives = Primitives(1, 1, functions, ((np.pi,), (1.0, -1.0, 1.0, 1.0)))
    tree = Tree(primitives, 10, initial="ramped", min_initial_depth=0, max_initial_depth=1)
    leaves = [each for _ in range(6000) if len(each := tree.individual()) == 1]
    values = np.array([leaf.program(np.zeros((1, 1))).item() for leaf in leaves])
    shares = [np.mean(values == value) for value in (0, np.pi, 1, -1)]
    assert shares == pytest.approx([1 / 3, 1 / 3, 1 / 4, 1 / 12], abs=0.035)


def test_a_starts_number_is_one_exact_leaf():
    toolbox = trees(max_depth=1, functions="pow", objectives="error,depth")
    best = evolve(toolbox, start="pow(0.1234567890123, x)", max_evaluations=1).best
    assert (len(best), best.fitness.values[1]) == (3, 1)
    assert best.program(np.ones((1, 1))).item() == 0.1234567890123


def test_a_tree_that_is_too_deep_is_refused():
    toolbox = trees(functions="sin", max_depth=2)
    with pytest.raises(InputError, match="max_depth=3"):
        evolve(toolbox, start="sin(sin(sin(x)))")
    deep = Individual(trees(functions="sin").representation, [0, 0, 0, 1])
    with pytest.raises(InputError, match="max_depth=3"):
        evolve(toolbox, start=deep)
    with pytest.raises(ContractError, match="max_depth"):
        toolbox.evaluate(Individual(toolbox.representation, deep.genes))


@pytest.mark.parametrize(
    ("problem", "settings", "message"),
    [
        ("parity-4", {"constants": 1}, "real numbers"),
        ("koza-3", {"min_initial_depth": 2}, "initial=ramped"),
        ("koza-3", {"initial": "ramped", "min_initial_depth": 4, "max_depth": 3}, "depth of 3"),
    ],
)
def test_settings_that_do_not_fit_are_refused(problem, settings, message):
    with pytest.raises(InputError, match=message):
        trees(problem, **settings)
