"""The kind of errors, the choice on few rows, and the last fit, against NumPy and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from cgp_plugins import InputError, evolve, make_toolbox, run_study

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(1, 10, 300), RNG.normal(size=300)
LINE = pd.DataFrame({"x": X, "y": 5 + 2 * X + 0.3 * NOISE})


def fit(table, budget=8_000, **settings):
    toolbox = make_toolbox(table, "formula-search", **settings)
    return evolve(toolbox, seed=0, max_evaluations=budget), toolbox.task


def line_of(model):
    """Return the slope and the intercept, in NumPy's order."""
    low, middle, high = model.predict(pd.DataFrame({"x": [1.0, 2.0, 3.0]}))
    assert high - middle == pytest.approx(middle - low)
    return [middle - low, 2 * low - middle]


def with_typos(table, *rows):
    return table.assign(y=table.y * np.where(np.isin(np.arange(len(table)) + 1, rows), 10, 1))


def test_errors_in_percent_are_fitted_in_logarithms_unless_a_loss_is_named():
    x = np.geomspace(1, 1000, 80)
    table = pd.DataFrame({"x": x, "y": 3 * x**1.37 * np.exp(0.05 * NOISE[:80])})
    result, _ = fit(table)
    expected = np.exp(np.polyval(np.polyfit(np.log(x), np.log(table.y), 1), np.log(x)))
    assert result.details["errors"] == "relative"
    assert result.model.predict(table) == pytest.approx(expected, rel=0.01)
    named, _ = fit(table, loss="mse")
    assert named.details["errors"] == "absolute"
    assert named.train_fitness < result.train_fitness


def test_a_small_term_of_exact_rows_over_many_decades_is_kept():
    x = np.geomspace(1, 10_000, 60)
    result, _ = fit(pd.DataFrame({"x": x, "y": x**4 + 5 * x}), 50_000)
    assert result.model.predict([[0.01]]) == pytest.approx(0.01**4 + 0.05)


@pytest.mark.parametrize("rows", [60, 300])
def test_mistyped_rows_are_discounted_and_named_as_the_table_counts_them(rows):
    table = with_typos(LINE[:rows], 7, 33, 52).set_axis(np.arange(rows)[::-1])
    table.iloc[2, 1] = np.nan
    with pytest.warns(match="without a target"):
        result, _ = fit(table, 20_000)
    kept = table.iloc[np.delete(np.arange(rows), [2, 6, 32, 51])]
    assert result.details["discounted_rows"] == [7, 33, 52]
    assert any("Rows 7, 33 and 52" in note for note in result.details["notes"])
    assert line_of(result.model) == pytest.approx(np.polyfit(kept.x, kept.y, 1), rel=0.01)


def test_a_mistyped_test_row_does_not_spoil_the_last_fit():
    row = int(make_toolbox(LINE, "formula-search").task.test.places[0])
    result, _ = fit(with_typos(LINE, row))
    assert result.details["discounted_rows"] == [row]
    assert line_of(result.model) == pytest.approx([2, 5], rel=0.02)


def test_normal_errors_are_absolute_and_discount_nothing():
    details = fit(LINE[:100])[0].details
    assert (details["errors"], details["discounted_rows"]) == ("absolute", [])


def test_known_uncertainties_weigh_the_rows():
    sigma = np.where(np.arange(300) % 3, 2, 0.02)
    table = pd.DataFrame({"x": X, "y": 5 + 2 * X + sigma * NOISE, "s": sigma})
    result, _ = fit(table, sigma="s")
    assert result.details["errors"] == "known"
    assert line_of(result.model) == pytest.approx(np.polyfit(X, table.y, 1, w=1 / sigma), abs=2e-3)
    with pytest.raises(InputError, match="not positive in row 1"):
        fit(table.assign(s=sigma - 0.02), sigma="s")
    with pytest.raises(InputError, match="not both"):
        fit(table, sigma="s", weights="x")


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_huber_bends_at_the_spread_in_any_units(unit):
    table = with_typos(LINE[:100], 5, 6)
    table["y"] *= unit
    result, _ = fit(table, loss="huber", max_size=5)
    expected = optimize.least_squares(
        lambda line: np.polyval(line, table.x) - table.y,
        [unit, unit],
        loss="huber",
        f_scale=table.y.std(ddof=0),
    )
    assert result.front[-1].train_fitness <= 1.05 * expected.cost / 100


def test_five_rows_get_a_short_formula_and_none_is_held_out():
    a = np.array([0.4, 1.1, 2.7, 8.0, 19.0])
    table = pd.DataFrame({"a": a, "y": 1.9 * a**1.5 * (1 + 0.003 * NOISE[:5])})
    result, task = fit(table, 20_000)
    assert task.test is None
    assert result.expression.endswith(" * a**1.5")
    assert result.size == 5
    assert len(make_toolbox(table, "formula-search", test_size=0.2).task.test.x) == 1
    assert len(make_toolbox(table).task.test.x) == 1


def test_a_start_with_a_pole_among_the_rows_is_not_chosen():
    table = LINE[:30].copy()
    table.loc[4, "y"] += 1.5
    start = f"5 + 2 * x + 0.0015 / (x - {X[4] - 0.001})"
    toolbox = make_toolbox(table, "formula-search")
    front = toolbox.optimizer._contests[0].fronts[0]
    result = evolve(toolbox, seed=0, max_evaluations=1, start=start)
    pole = front.fitter.fit(toolbox.representation.formula(result.best.genes))
    evolve(toolbox, seed=0, max_evaluations=8_000)
    line = toolbox.optimizer._contests[0].fronts[0].best
    assert line.size == 5
    assert pole.error < line.error
    assert pole.score > line.score + front.fitter.penalty * 10


def test_the_test_figure_is_from_the_training_rows_and_the_model_from_all(tmp_path):
    table = LINE.copy()
    held_out = make_toolbox(table, "formula-search").task.test.places - 1
    table.loc[held_out, "y"] += 0.4
    result, task = fit(table)
    (choice,) = [each for each in result.front if each.individual == result.best]
    trained = np.polyfit(task.train.x[:, 0], task.train.y, 1)
    error = np.mean((np.polyval(trained, X[held_out]) - table.y[held_out]) ** 2)
    assert line_of(choice.model) == pytest.approx(trained, abs=0.015)
    assert line_of(result.model) == pytest.approx(np.polyfit(X, table.y, 1), abs=0.015)
    assert result.test_fitness == pytest.approx(error, rel=0.1)
    assert any("all 300 rows" in note for note in result.details["notes"])
    table.to_csv(tmp_path / "line.csv", index=False)
    study = {"problems": [str(tmp_path / "line.csv")], "runs": 1, "max_evaluations": 8_000}
    runs = run_study(study | {"variants": {"fit": {"optimizer": "formula-search"}}}, tmp_path / "s")
    assert runs.test_fitness.tolist() == pytest.approx([error], rel=0.1)


def test_a_modest_effect_of_a_rare_category_is_found_in_a_large_table():
    rng, is_rare = np.random.default_rng(1), np.arange(60_000) % 600 == 5
    table = pd.DataFrame({"x": rng.uniform(1, 5, 60_000), "kind": np.where(is_rare, "odd", "all")})
    table["y"] = 3 * table.x + 1.2 * is_rare + rng.normal(size=60_000)
    usual, rare = fit(table, 100_000)[0].model.predict([[3, "all"], [3, "odd"]])
    assert rare - usual == pytest.approx(1.2, abs=0.3)
