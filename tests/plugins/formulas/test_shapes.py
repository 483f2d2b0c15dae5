import math

import numpy as np
import pytest
import sympy

from cgp_plugins import evolve, make_toolbox, regression
from cgp_plugins.plugins.formulas import algebra
from cgp_plugins.plugins.formulas.fitting import Fitter, usual_complexity
from cgp_plugins.plugins.formulas.openings import shapes_with_factors
from cgp_plugins.plugins.formulas.standard import standard_complexity
from cgp_plugins.plugins.formulas.target import Target

UNEVEN = np.random.default_rng(0).uniform(size=80)


def toolbox_for(x, y, **settings):
    problem = regression(np.reshape(x, (len(y), -1)), y)
    return make_toolbox(problem, "formula-search", test_size=0, **settings)


def written(text):
    toolbox = toolbox_for(np.column_stack([1 + UNEVEN, 2 - UNEVEN**2]), UNEVEN)
    best = evolve(toolbox, start=text, max_evaluations=1).best
    return toolbox.representation.formula(best.genes)


@pytest.mark.parametrize(
    ("low", "high", "law"),
    [
        (1, 50, lambda x: 7 + 3 * x**-0.8),
        (250, 400, lambda x: 0.02 * np.exp(900 / (x - 130))),
        (0, 3e-6, lambda x: 40 * x / (2e-7 + x)),
        (1, 90, lambda x: 5 + 60 / (1 + (20 / x) ** 3.3)),
        (1950, 2020, lambda x: 8 / (1 + np.exp(-0.2 * (x - 1987)))),
        (0, 30, lambda x: 9 * np.exp(-5 * np.exp(-0.25 * x))),
        (0, 9, lambda x: 6 * np.exp(-2.2 * x) + np.exp(-0.3 * x)),
        (1.6e9, 1.6e9 + 900, lambda x: 4 + 30 * np.exp(-(x - 1.6e9) / 200)),
        (500, 800, lambda x: 2 - np.exp(-(((x - 656) / 9) ** 2))),
        (90, 110, lambda x: 1 + 3 / (0.4 + (x - 97) ** 2)),
        (58000, 58200, lambda x: 11 + 0.3 * np.sin(2.9 * x)),
        (0, 0.01, lambda x: np.exp(-250 * x) * np.cos(9000 * x)),
    ],
)
def test_a_shape_is_found_without_starting_values_and_holds_between_the_rows(low, high, law):
    x, between = low + (high - low) * UNEVEN, np.linspace(low, high, 500)[10:-10]
    toolbox = toolbox_for(x, law(x))
    representation, rows = toolbox.representation, toolbox.task.train
    fitter = Fitter(Target(rows, toolbox.task.loss, representation.vocabulary), rows)
    with np.errstate(all="ignore"):
        starts = shapes_with_factors(fitter, representation.vocabulary.leaves)
        best = min(fitter.fit(each, passes=60) for each in starts)
    model = representation.model(representation.genes([best.formula]))
    found = model.predict(between[:, np.newaxis])
    np.testing.assert_allclose(found, law(between), atol=1e-6 * np.ptp(law(x)))
    assert standard_complexity(best.formula) < usual_complexity(best.formula)


def test_a_search_finds_a_shape_times_another_input():
    x = np.column_stack([np.geomspace(0.1, 40, 80), 1 + 4 * UNEVEN])
    y = 3 * x[:, 1] ** 2 * np.exp(-((x[:, 0] - 12) ** 2) / 30)
    result = evolve(toolbox_for(x, y), seed=0, max_evaluations=100_000)
    assert result.model.predict([[15.0, 9.0]]) == pytest.approx(243 * math.exp(-0.3), rel=1e-4)


def test_a_decay_in_unix_time_is_printed_from_its_origin():
    t = 1.7e9 + np.linspace(0, 5000, 60)
    y = 20 + 60 * np.exp(-(t - 1.7e9) / 1250)
    result = evolve(toolbox_for(t, y), seed=0, max_evaluations=100_000)
    assert "(x0 - 1.7e9)" in result.expression
    printed = sympy.parse_expr(result.expression.removeprefix("y = "), evaluate=False)
    found = sympy.lambdify(sympy.Symbol("x0"), printed)(t)
    np.testing.assert_allclose(found, y, rtol=1e-6)


def test_shapes_use_only_the_functions_that_were_given():
    x = 1 + 9 * UNEVEN
    toolbox = toolbox_for(x, np.exp(-x) + np.sin(3 * x), functions=["add", "sub", "mul", "div"])
    result = evolve(toolbox, seed=0, max_evaluations=40_000)
    for member in result.front:
        assert not sympy.parse_expr(member.expression.removeprefix("y = ")).atoms(sympy.Function)


@pytest.mark.parametrize("name", ["exp", "sin"])
def test_a_large_constant_stays_within_a_function(name):
    column = algebra.alone(algebra.Base(algebra.POSITIVE_COLUMN))
    line = algebra.add(algebra.multiply(algebra.constant(-0.5), column), algebra.constant(1000))
    representation = toolbox_for(2000 + UNEVEN, UNEVEN).representation
    model = representation.model(representation.genes([algebra.applied(name, line)]))
    assert str(model) == f"y = {name}(-0.5 * (x0 - 2000))"


def test_only_a_standard_shape_of_one_input_is_cheap():
    assert standard_complexity(written("3.3 * x0 / (0.7 + x0)")) == 3
    assert standard_complexity(written("3.3 * x0 / (0.7 + x1)")) == math.inf
    assert standard_complexity(written("3.3 * sin(0.7 * x0**1.5)")) == math.inf
