"""Which rows a formula is fitted to: with weights, with gaps, and in a large table."""

import numpy as np
import pandas as pd
import pytest

from cgp_plugins import classification, evolve, make_toolbox, regression

pytestmark = pytest.mark.filterwarnings("error", "ignore:Read .* Missing input values")

RNG = np.random.default_rng(0)
A, B, C = RNG.uniform(1, 9, (3, 200))
NOISE = RNG.normal(size=200)


def fit(problem, budget=60_000, **options):
    toolbox = make_toolbox(problem, "formula-search", test_size=0)
    return evolve(toolbox, seed=0, max_evaluations=budget, **options)


def with_gaps(values, share, seed):
    return np.where(np.random.default_rng(seed).random(len(values)) < share, np.nan, values)


def test_weights_for_relative_errors_leave_the_law_to_be_found():
    x = np.geomspace(1e-3, 1e3, 50)
    assert fit(regression(x, 2 * x**3, weights=x**-6)).expression == "y = 2 * x0**3"


@pytest.mark.parametrize("is_missing", [np.arange(200) % 2 == 0, A > 6], ids=["random", "large"])
def test_gaps_do_not_bend_a_law(is_missing):
    result = fit(regression(np.where(is_missing, np.nan, A), 5 + 2 * A**2))
    assert (result.expression, result.solved) == ("y = 5 + 2 * x0**2", True)
    assert result.train_fitness < 1e-20


def test_a_slight_effect_of_a_column_with_many_gaps_is_kept():
    table = pd.DataFrame({"a": with_gaps(A, 0.1, 1), "b": with_gaps(B, 0.6, 2)})
    model = fit(regression(table, 10 * A + 0.2 * B + 0.1 * NOISE)).model
    low, high = model.predict([[5, 1], [5, 9]])
    assert high - low == pytest.approx(1.6, abs=0.15)


def test_gaps_in_an_unused_column_cost_no_row():
    y = 3 * A + NOISE
    result = fit(regression(pd.DataFrame({"a": A, "c": with_gaps(C, 0.9, 3)}), y))
    slope = result.model.predict(pd.DataFrame({"a": [1.0]}))[0]
    assert slope == pytest.approx(A @ y / (A @ A), abs=0.01)
    assert result.train_fitness == pytest.approx(np.mean((slope * A - y) ** 2))


def test_a_column_is_not_read_to_be_rid_of_a_bad_row():
    is_bad = np.arange(200) == 7
    table = pd.DataFrame({"a": A, "c": np.where(is_bad, np.nan, C)})
    result = fit(regression(table, 3 * A + 4 * is_bad))
    assert (result.model.program.inputs_read, result.solved) == ([0], False)


@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_few_rows_of_a_large_table_are_seen_and_a_checkpoint_keeps_them(noise, tmp_path):
    rng, is_rare = np.random.default_rng(1), np.arange(60_000) % 12_000 == 5
    table = pd.DataFrame({"x": rng.uniform(1, 5, 60_000), "kind": np.where(is_rare, "odd", "all")})
    problem = regression(table, 3 * table.x + 200 * is_rare + noise * rng.normal(size=60_000))
    model = fit(problem, 100_000).model
    assert model.predict([[2, "all"], [2, "odd"]]) == pytest.approx([6, 206], rel=0.01)
    path = tmp_path / "run.json"
    fit(problem, 100_000, checkpoint=path, callback=lambda progress: progress.generation > 2)
    assert fit(problem, 100_000, checkpoint=path).model == model


def test_each_target_is_judged_on_the_rows_that_have_its_own_inputs():
    is_odd = np.arange(200) % 2 == 1
    table = pd.DataFrame({"a": np.where(is_odd, A, np.nan), "b": np.where(is_odd, np.nan, B)})
    toolbox = make_toolbox(regression(table, np.c_[4 + 3 * A, B**2]), "formula-search")
    result = evolve(toolbox, seed=0, max_evaluations=20_000)
    assert result.model.predict([[2, 5]])[0] == pytest.approx([10, 25])
    assert result.test_fitness < 1e-20
    assert toolbox.task.figures(result.model)["test_r2"] == pytest.approx(1)


def test_a_row_with_an_undefined_score_is_not_counted_as_right():
    x = np.exp(np.random.default_rng(2).uniform(-4, 4, 400))
    labels = 2 * np.log(x) + np.random.default_rng(3).logistic(size=400) > 0
    toolbox = make_toolbox(classification(x[:, None], labels), "formula-search")
    model = evolve(toolbox, seed=0, max_evaluations=20_000).model
    toolbox.task.test.x[:] = -1
    assert np.isnan(model.scores([[-1]])).any()
    assert toolbox.task.figures(model)["test_accuracy"] == 0


def test_fit_says_on_how_many_test_rows_its_choice_is_undefined(cli, tmp_path):
    table = pd.DataFrame({"x": A, "y": 3 * np.log(A)})
    held_out = make_toolbox(table, "formula-search", data_seed=0).task.test.x[:2, 0]
    table.loc[table.x.isin(held_out), "x"] = -1
    table.to_csv(tmp_path / "log.csv", index=False)
    _, printed, _ = cli("fit", tmp_path / "log.csv", "--seed", 0, "--max-evaluations", 20_000)
    assert "undefined on 2 of the test rows" in printed
    assert "nan" not in printed
