import gc
import weakref

import numpy as np
import pytest
from deap import base

from cgp_plugins import InputError, evolve, make_toolbox, regression
from cgp_plugins.api.component import Component
from cgp_plugins.api.setting import Setting
from cgp_plugins.engine.choices import choose


def test_it_is_an_ordinary_toolbox():
    assert isinstance(make_toolbox("koza-3"), base.Toolbox)


@pytest.mark.parametrize("functions", ["mul, add", "*,+", ["mul", "add", "mul"]])
def test_functions_are_chosen_by_name_or_symbol(functions):
    chosen = make_toolbox("koza-3", functions=functions).representation.primitives.functions
    assert [function.name for function in chosen] == ["mul", "add"]


@pytest.mark.parametrize("nodes", [1000, "1000", "1e3", "1_000", 1000.0, np.int32(1000)])
def test_whole_numbers_as_people_give_them(nodes):
    assert len(make_toolbox("koza-3", nodes=nodes).individual()) == 3001


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"problem": "koza3"}, "Did you mean 'koza-3'"),
        ({"problem": np.zeros((3, 3))}, r"regression\(x, y\)"),
        ({"optimizer": "standrad"}, "Did you mean 'standard'"),
        ({"node": 5}, "Did you mean 'nodes'"),
        ({"mutation": "singel"}, "Did you mean 'single'"),
        ({"functions": "add,sine"}, "Did you mean 'sin'"),
        ({"functions": ""}, "empty"),
        ({"rate": 0.1}, "It is for the mutation probabilistic"),
        ({"mu": 2}, "It is for the optimizer mu-plus-lambda"),
        ({"target": "y"}, "It is for table files"),
        ({"minimise": True}, "It is for truth tables"),
        ({"problem": "parity-3", "loss": "mae"}, "It is for regression and classification"),
        ({"nodes": 0}, "at least 1"),
        ({"nodes": 10**9}, "at most 100,000"),
        ({"nodes": 2.5}, "whole number"),
        ({"nodes": True}, "whole number"),
        ({"skip": "maybe"}, "true or false"),
        ({"mutation": "probabilistic", "rate": 0}, "above 0"),
        ({"mutation": "probabilistic", "rate": "nan"}, "above 0"),
        ({"test_size": 1}, "below 1"),
        ({"test_size": 0.99}, "leaves 0 of the 20 rows"),
        ({"optimizer": "mu-comma-lambda", "mu": 5, "lambda_": 4}, "lambda must be at least 5"),
        ({"optimizer": "mu-plus-lambda", "lambda_": 10**4, "nodes": 10**5}, "the limit is"),
    ],
)
def test_bad_input_gets_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        make_toolbox(**{"problem": "koza-3", **arguments})


@pytest.mark.parametrize(
    "limit", [{"max_evaluations": 0}, {"max_seconds": -1}, {"seed": -1}, {"engine": "fast"}]
)
def test_evolve_checks_its_arguments(limit):
    with pytest.raises(InputError, match=next(iter(limit))):
        evolve(make_toolbox("koza-3"), **limit)


def test_a_clash_of_settings_is_settled_by_the_components_name():
    roots = {"optimizer": Component("mine", dict, settings=[Setting("nodes", int, 1, "")])}
    with pytest.raises(InputError, match=r"mine\.nodes or cgp\.nodes"):
        choose(roots, {"nodes": 7})
    choices = choose(roots, {"cgp.nodes": 7, "mine.nodes": 2})
    assert [choices[kind].values["nodes"] for kind in ("representation", "optimizer")] == [7, 2]


def test_a_default_component_takes_its_settings_too():
    toolbox = make_toolbox("parity-4", "steady-state", representation="tree", rate=1)
    parent = toolbox.individual()
    assert (toolbox.mutate(toolbox.clone(parent))[0].genes != parent.genes).all()


def test_a_large_table_of_an_earlier_run_is_freed():
    x = np.random.default_rng(0).random((50_000, 1))
    problem, earlier = regression(x, x[:, 0] ** 2), []
    gc.disable()
    try:
        for seed in range(4):
            toolbox = make_toolbox(problem, data_seed=seed)
            evolve(toolbox, seed=seed, max_evaluations=9)
            earlier.append(weakref.ref(toolbox.task))
    finally:
        gc.enable()
    assert [task() for task in earlier[:2]] == [None, None]
