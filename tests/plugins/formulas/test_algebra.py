import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cgp_plugins import evolve, make_toolbox, regression
from cgp_plugins.plugins.formulas import algebra
from cgp_plugins.plugins.formulas.fitting import Fitter
from cgp_plugins.plugins.formulas.linearised import Linearised
from cgp_plugins.plugins.formulas.shrinking import rearrangements
from cgp_plugins.plugins.formulas.target import Target

X = np.random.default_rng(0).uniform([0.5, 0.5, -2], 2, (60, 3))
UNARY = {
    "sqrt": np.sqrt, "ln": np.log, "exp": np.exp, "sin": np.sin, "cos": np.cos, "square": np.square,
    "arcsin": np.arcsin,
}  # fmt: skip
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
NUMBERS = st.sampled_from([1.0, -1.0, 2.0, 0.5, -0.5, 0.37, -1.9, 3.0])
TREES = st.recursive(
    st.integers(0, 2) | NUMBERS,
    lambda trees: (
        st.tuples(st.sampled_from(list(UNARY)), trees)
        | st.tuples(st.sampled_from(list(BINARY)), trees, trees)
        | st.tuples(st.just("pow"), trees, NUMBERS)
    ),
    max_leaves=10,
)


@pytest.fixture(scope="module")
def toolbox():
    return make_toolbox(regression(X, X[:, 0]), "formula-search", test_size=0)


@np.errstate(all="ignore")
def value(tree, x):
    """As it is written, with NaN where any part is undefined or so large that rounding rules."""
    if not isinstance(tree, tuple):
        return x[:, tree] if isinstance(tree, int) else np.full(len(x), tree)
    arguments = [value(part, x) for part in tree[1:]]
    result = (UNARY | BINARY | {"pow": np.power})[tree[0]](*arguments) + 0 * sum(arguments)
    is_steep = tree[0] in ("sqrt", "ln", "pow") and abs(arguments[0]) < 1e-6
    is_steep |= tree[0] == "arcsin" and abs(arguments[0]) > 0.999
    return np.where((abs(result) < 1e3) & ~np.asarray(is_steep), result, np.nan)


def simplified(tree, vocabulary):
    if not isinstance(tree, tuple):
        is_column = isinstance(tree, int)
        return (
            algebra.alone(vocabulary.columns[tree]) if is_column else algebra.constant(tree, False)
        )
    function = next(each for each in vocabulary.functions if each.name == tree[0])
    return vocabulary.formula_of(function, *(simplified(part, vocabulary) for part in tree[1:]))


@settings(max_examples=300)
@given(TREES)
def test_no_simplification_changes_a_value_and_the_print_is_the_model(toolbox, tree):
    representation, expected = toolbox.representation, value(tree, X)
    assume((defined := np.isfinite(expected)).sum() > 10)
    formulas = [simplified(tree, representation.vocabulary)]
    rows = toolbox.task.train._make([X[defined], expected[defined]])
    fitter = Fitter(Target(rows, toolbox.task.loss, representation.vocabulary), rows)
    with np.errstate(all="ignore"):
        fit = fitter.fit(formulas[0], passes=1)
        sites = Linearised(fit, fitter).sites if fit.size else []
        for site in sites:
            for rearranged in rearrangements(site):
                if (formula := algebra.if_defined(rearranged)) is not None:
                    formulas.append(formula)
    for formula in formulas[::-1]:
        model = representation.model(representation.genes([formula]))
        np.testing.assert_allclose(model.predict(X[defined]), expected[defined], 1e-7, 1e-7)
    printed = sympy.parse_expr(str(model).removeprefix("y = "), evaluate=False)
    row = np.flatnonzero(defined)[0]
    found = printed.evalf(subs=dict(zip(sympy.symbols("x:3"), X[row], strict=True)))
    assert complex(found) == pytest.approx(expected[row], abs=1e-7, rel=1e-7)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("x0 * x1 / x0 + x1", "2 * x1"),
        ("exp(2 * ln(x0)) * sqrt(x1) * sqrt(x0) / x0", "x0**1.5 * sqrt(x1)"),
        ("sqrt(x0) / sqrt(x1)", "sqrt(x0 / x1)"),
        ("sqrt(x2 * x2)", "sqrt(x2**2)"),
        ("exp(x0) * exp(-x2) - 0.25 * sin(-x2)", "exp(x0 - x2) + 0.25 * sin(x2)"),
    ],
)
def test_normal_forms_and_their_size(toolbox, text, printed):
    result = evolve(toolbox, start=text, max_evaluations=1)
    assert result.expression == f"y = {printed}"
    assert result.size == len(list(sympy.preorder_traversal(sympy.parse_expr(printed))))
