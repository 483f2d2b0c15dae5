"""On exact rows the choice is the law itself, which is checked far outside the rows."""

import numpy as np
import pandas as pd
import pytest
import sympy

from cgp_plugins import evolve, make_toolbox, regression


def found_beside_law(law, low, high, far):
    """Fit rows between `low` and `high`, and return both formulas' values at the row `far`."""
    law = sympy.parse_expr(law)
    symbols = sorted(law.free_symbols, key=str)
    x = np.exp(np.random.default_rng(0).uniform(np.log(low), np.log(high), (250, len(symbols))))
    table = pd.DataFrame(x, columns=list(map(str, symbols)))
    toolbox = make_toolbox(regression(table, sympy.lambdify(symbols, law)(*x.T)), "formula-search")
    text = evolve(toolbox, seed=0, max_evaluations=60_000).expression.partition(" = ")[2]
    row = dict(zip(symbols, far, strict=True))
    return float(sympy.parse_expr(text).subs(row)), float(law.subs(row))


@pytest.mark.parametrize(
    ("law", "b"),
    [
        ("a / sqrt(1 - 3e-5 * b**2)", 170),
        ("a / (1 - 2e-5 * b)", 40_000),
        ("a * (exp(0.003 * b) - 1)", 2_000),
    ],
)
def test_a_series_gives_way_to_its_closed_form(law, b):
    found, true = found_beside_law(law, 0.1, 10, far=(2, b))
    assert found == pytest.approx(true, rel=1e-3)


def test_a_term_of_a_billionth_is_found():
    found, true = found_beside_law("a * b + 1e-9 * a**2 * c / b", 0.5, 5, far=(1e6, 0.1, 1e4))
    assert found == pytest.approx(true, rel=1e-3)


def test_a_law_with_poles_among_the_rows_is_found():
    found, true = found_beside_law("3 * c / (a**2 - 2 * b**2)", 0.1, 10, far=(500, 300, 1e5))
    assert found == pytest.approx(true, rel=1e-3)
