"""The optimizer of the short runs, and plugins that share a name with what `fit` uses."""

import json

import numpy as np
import pytest

from cgp_plugins import (
    Component,
    ContractError,
    InputError,
    Optimizer,
    evolve,
    make_toolbox,
    register,
    regression,
)
from cgp_plugins.plugins.formulas import short_runs

X = np.random.default_rng(0).uniform(1, 3, (60, 2))
PROBLEM = regression(X, X[:, 0] * np.sin(X[:, 1]) + np.random.default_rng(1).normal(0, 0.1, 60))


@pytest.fixture(autouse=True)
def early_short_runs(monkeypatch):
    monkeypatch.setattr("cgp_plugins.plugins.formulas.attempt._OPENING", ("restart",) * 2)
    monkeypatch.setattr("cgp_plugins.plugins.formulas.restarts.EVALUATIONS", 200)


@pytest.fixture
def runs(monkeypatch):
    """The optimizer and the representation of each short run."""
    made = []

    def recorded(toolbox, **options):
        made.append((toolbox.components["optimizer"], toolbox.components["representation"]))
        return evolve(toolbox, **options)

    monkeypatch.setattr(short_runs, "evolve", recorded)
    return made


class Sampler(Optimizer):
    def generate(self):
        return self.toolbox.population(n=10)

    def update(self, candidates):
        self.population = candidates


def front(jobs=None, **settings):
    toolbox = make_toolbox(PROBLEM, "formula-search", **settings)
    result = evolve(toolbox, seed=0, max_evaluations=3000, jobs=jobs)
    return [member.expression for member in result.front]


@pytest.mark.parametrize(
    ("inner", "representation"),
    [
        ("mu-plus-lambda", "cgp"),
        ("nsga2", "cgp"),
        ("mmas", "cgp"),
        ("tree-sampler", "tree"),
        ("formula-search", "formula"),
        ("sampler", "cgp"),
    ],
)
def test_any_optimizer_makes_the_short_runs(runs, inner, representation):
    register("optimizer", Component("sampler", Sampler))
    register("optimizer", Component("tree-sampler", Sampler, defaults={"representation": "tree"}))
    assert len(front(inner=inner)) > 1
    assert runs[0] == (inner, representation)


def test_the_command_takes_it(runs, cli):
    flags = ["--set", "inner=random", "--max-evaluations", "3000", "--json"]
    assert json.loads(cli("fit", "examples/pendulum.csv", *flags)[1])["front"]
    assert runs[0] == ("random", "cgp")


@pytest.mark.parametrize(
    ("inner", "cause"), [("standart", "Did you mean 'standard'"), ("circuit-search", "truth table")]
)
def test_one_that_cannot_is_refused_before_the_search(inner, cause):
    with pytest.raises(InputError, match=f"inner={inner} cannot.*{cause}"):
        make_toolbox(PROBLEM, "formula-search", inner=inner)


@pytest.mark.parametrize("fault", [InputError, ContractError, ValueError, ZeroDivisionError])
def test_a_fault_in_a_short_run_is_raised(fault):
    class Broken(Sampler):
        def generate(self):
            raise fault("broken")

    register("optimizer", Component("broken", Broken))
    with pytest.raises(fault, match="broken"):
        front(inner="broken")


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("mutation", "single"),
        ("representation", "formula"),
        ("representation", "cgp"),
        ("optimizer", "standard"),
    ],
)
def test_a_plugin_with_the_name_of_a_default_changes_nothing(runs, kind, name):
    alone, count = front(), len(runs)
    register(kind, Component(name, lambda *_: pytest.fail("The plugin was built.")))
    assert front() == alone
    assert len(runs) == 2 * count > 0
