"""When a run counts as solved, and that the units of a table do not matter to it."""

import numpy as np
import pytest

import cgp_plugins
from cgp_plugins import InputError, evolve, make_toolbox, regression
from cgp_plugins.engine.search.limits import Limits

X, NOISE = np.random.default_rng(0).uniform(1, 2, (60, 2)), np.random.default_rng(1).random(60)
RAW = {"scaling": "none", "test_size": 0, "functions": "add,sub,mul", "nodes": 20}


def goal(problem, **settings):
    return Limits.of(make_toolbox(problem, **settings)).stop_below


@pytest.mark.parametrize("factor", [-1, 1e-9])
def test_only_a_given_threshold_solves_a_users_evaluate(factor):
    toolbox = make_toolbox("koza-3")
    toolbox.register("evaluate", lambda each: (factor * each.size,))
    result = evolve(toolbox, seed=0, max_evaluations=100)
    assert (result.solved, result.evaluations) == (False, 100)
    assert evolve(toolbox, seed=0, stop_below=1e-4).stopped_by == "solved"


def test_a_custom_problems_own_threshold_holds_under_a_decorator():
    toolbox = make_toolbox(cgp_plugins.custom_problem(lambda program: 0.5, 1, stop_below=1))
    toolbox.decorate("evaluate", lambda evaluate: lambda each: evaluate(each))
    assert evolve(toolbox, seed=0).evaluations == 1


def test_the_default_threshold_follows_the_target():
    y, weights = 1e-3 * NOISE, X[:, 0] ** 4
    assert goal(regression(X, y)) == goal("koza-3") == goal("pagie-1", loss="mae") == 1e-4
    for problem, loss, size in [
        (regression(X, y), "mse", y.var()),
        (regression(X, y), "huber", y.var()),
        (regression(X, y), "mae", y.std()),
        (regression(X, y, weights=weights), "mse", np.cov(y, aweights=weights, ddof=0)),
        (regression(X, np.column_stack([1e6 * X[:, 0], y])), "mse", y.var()),
    ]:
        assert goal(problem, loss=loss, **RAW) / size == pytest.approx(1e-4)


def test_a_plugins_loss_has_no_default_threshold():
    cgp_plugins.register("loss", cgp_plugins.Loss("gain", lambda a, b: (a - b) * (a - b) - 1))
    assert goal("koza-3", loss="gain") == 0


@pytest.mark.parametrize("loss", ["mse", "huber"])
@pytest.mark.parametrize("unit", [1e-25, 1e-3, 1e25])
def test_a_law_is_solved_in_any_unit_and_noise_in_none(unit, loss):
    def run(y):
        # Sums alone, since a product's size would depend on the unit.
        settings = RAW | {"loss": loss, "functions": "add,sub"}
        toolbox = make_toolbox(regression(unit * X, unit * y), **settings)
        return evolve(toolbox, seed=0, max_evaluations=3000)

    law = run(2 * X[:, 0] - X[:, 1])
    assert law.solved
    assert law.model.predict([[5 * unit, 3 * unit]]) / unit == pytest.approx(7)
    assert not run(NOISE).solved


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_linear_scaling_fits_a_target_in_any_unit(unit):
    problem = regression(X, unit * (3 + X[:, 0] * X[:, 1]))
    result = evolve(make_toolbox(problem, linear_scaling=True, **RAW), seed=0, max_evaluations=3000)
    assert result.model.predict([[5, 3]]) / unit == pytest.approx(18)


@pytest.mark.parametrize(("unit", "terms"), [(1e40, None), (1e-45, None), (1e-25, 1)])
def test_columns_that_float32_cannot_hold_are_refused(unit, terms):
    with pytest.raises(InputError, match=r"float32.*scaling=minmax"):
        evolve(make_toolbox(regression(unit * X, NOISE), terms=terms, **RAW))
