"""A model invents no prediction, and neither do its exports and the estimators."""

import io

import numpy as np
import pandas as pd
import pytest

import cgp_plugins
from cgp_plugins import CGPClassifier, CGPRegressor, DataWarning, evolve, make_toolbox

X = np.linspace(1, 9, 40)
TABLE = pd.DataFrame({"x": X, "site": ["a", "b"] * 20, "idle": X % 2, "y": np.sqrt(X)})


def model_of(formula, optimizer="formula-search", table=TABLE, **settings):
    toolbox = make_toolbox(table, optimizer, test_size=0, **settings)
    return evolve(toolbox, start=formula, max_evaluations=1).model


@pytest.mark.parametrize(
    ("formula", "inside", "value", "outside"),
    [
        ("log(x)", 1, 0, [0, -1]),
        ("sqrt(x)", 4, 2, [-4]),
        ("x**1.5", 4, 8, [-4]),
        ("1 / x", 4, 0.25, [0]),
        ("asin(x / 10)", 10, np.pi / 2, [11]),
        ("exp(x)", 0, 1, [1000]),
    ],
)
def test_a_formula_has_no_value_where_mathematics_has_none(formula, inside, value, outside):
    with pytest.warns(DataWarning, match=f"{len(outside)} of the {len(outside) + 1} rows"):
        answers = model_of(formula).predict(pd.DataFrame({"x": [inside, *outside]}))
    np.testing.assert_allclose(answers, [value] + [np.nan] * len(outside))


@pytest.mark.parametrize("optimizer", ["formula-search", "standard"])
def test_only_a_column_that_had_gaps_is_filled(optimizer):
    with pytest.warns(DataWarning):
        table = TABLE.assign(idle=np.where(X < 2, np.nan, 3.0 + (X > 8)))
        model = model_of("x + idle", optimizer, table)
    rows = pd.DataFrame({"x": [1, np.nan], "idle": [np.nan, 3], "site": None})
    with pytest.warns(DataWarning, match="1 in 'idle'"), pytest.warns(match="1 of the 2 rows"):
        np.testing.assert_allclose(model.predict(rows), [4, np.nan])


def test_an_unseen_category_is_not_a_gap():
    with pytest.warns(DataWarning):
        model = model_of("x + site_b", table=TABLE.assign(site=["a", "b", "b", None] * 10))
        answers = model.predict(pd.DataFrame({"x": 1, "site": ["a", None, "c"]}))
    np.testing.assert_allclose(answers, [1, 2, np.nan])


@pytest.mark.filterwarnings("always")
def test_the_command_leaves_the_cell_empty_and_counts_such_rows(cli, tmp_path):
    cgp_plugins.save_model(model_of("sqrt(x)"), tmp_path / "model.json")
    (tmp_path / "rows.csv").write_text("x,site,idle\n4,a,0\n\n-1,a,0\n9,,\n,,\n")
    status, printed, notes = cli("predict", tmp_path, tmp_path / "rows.csv")
    np.testing.assert_allclose(pd.read_csv(io.StringIO(printed)).y, [2, np.nan, np.nan, 3, np.nan])
    assert (status, "no prediction for 3 of the 5 rows" in notes) == (0, True)


def test_a_row_without_a_class_has_none():
    toolbox = make_toolbox(TABLE.assign(y=np.where(X > 4, "far", "near")), "formula-search")
    model = evolve(toolbox, seed=0, max_evaluations=3000).model
    with pytest.warns(DataWarning, match="1 of the 3 rows"):
        labels = model.predict(pd.DataFrame({"x": [1, None, 9], "site": "a", "idle": 0}))
    assert (labels[0], pd.isna(labels[1]), labels[2]) == ("near", True, "far")


def test_the_regressor_falls_back_on_the_next_simpler_formula_that_has_a_value():
    regressor = CGPRegressor(random_state=0).fit(X[:, None], 3 * np.log(X))
    rows = np.array([[2], [-2], [np.nan]])
    with pytest.warns(DataWarning):
        by_member = np.array([member.model.predict(rows) for member in regressor.front_])
    expected = [answers[~np.isnan(answers)][-1] for answers in by_member.T]
    assert np.isnan(by_member[-1]).tolist() == [False, True, True]
    assert regressor.predict(rows).tolist() == expected


@pytest.mark.parametrize("estimator", [CGPRegressor, CGPClassifier])
def test_an_estimator_without_a_front_takes_the_median_for_a_gap(estimator):
    fitted = estimator("standard", max_evaluations=500, random_state=0).fit(X[:, None], X > 3)
    with pytest.warns(DataWarning, match="median"):
        assert fitted.predict([[np.nan]]) == pytest.approx(fitted.predict([[5]]))


def test_the_regressor_keeps_the_targets_that_have_a_value():
    x = np.random.default_rng(0).uniform(1, 9, (100, 2))
    y = np.column_stack([30 * np.log(x[:, 0]), 1 / x[:, 1]])
    regressor = CGPRegressor(max_evaluations=20_000, random_state=0).fit(x, y)
    for row, target, value in ([-1, 2], 1, 0.5), ([2, 0], 0, 30 * np.log(2)):
        predicted = regressor.predict([row])[0]
        assert np.isfinite(predicted).all()
        assert predicted[target] == pytest.approx(value)
