"""A form of the user's own, and the standard errors of constants, against SciPy and NIST."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import optimize, special, stats

import cgp_plugins
from cgp_plugins import InputError

NIST = """Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Hahn1 Kirby2 MGH09 MGH10
MGH17 Misra1a Nelson Rat42 Rat43 Roszman1 Thurber"""
DECAY = "a*exp(-k*time) + c"
TIME = np.linspace(0, 600, 40)
NOISE = np.random.default_rng(0).normal(size=40)


def decay(time, a, k, c):
    return a * np.exp(-k * time) + c


TABLE = pd.DataFrame({"time": TIME, "y": decay(TIME, 80, 0.01, 20) + NOISE})


def fitted(table, form, **settings):
    toolbox = cgp_plugins.make_toolbox(table, "formula-search", form=form, **settings)
    return cgp_plugins.evolve(toolbox, seed=0)


def values_and_errors(result):
    constants = result.details["constants"].values()
    return np.array([[each["value"], each["error"]] for each in constants], float).T


@pytest.mark.parametrize("name", NIST.split())
def test_nists_certified_fits(shared, name):
    folder = shared / "data/measured/nist"
    certified = pd.read_csv(folder / "certified.csv", index_col="name").loc[name]
    details = fitted(folder / f"{name}.csv", certified.form).details
    expected = certified.residual_sum_of_squares
    assert details["residual_sum_of_squares"] == pytest.approx(expected, rel=1e-3)
    # Two peaks or two decays may change places.
    errors = sorted(each["error"] for each in details["constants"].values())
    assert errors == pytest.approx(sorted(map(float, certified.standard_errors.split(";"))), 0.02)


@pytest.mark.parametrize("column", [None, "weights", "sigma"])
def test_constants_and_errors_are_those_of_curve_fit(column):
    sigma, table, settings = None, TABLE, {}
    if column:
        sigma, settings = 1 + TIME / 100, {column: "w"}
        table = TABLE.assign(w=sigma if column == "sigma" else sigma**-2)
    values, errors = values_and_errors(fitted(table, DECAY, target="y", **settings))
    expected, covariance = optimize.curve_fit(
        decay, TIME, TABLE.y, [80, 0.01, 20], sigma, absolute_sigma=column == "sigma"
    )
    assert errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-3)
    assert (abs(values - expected) < errors / 50).all()


def test_a_named_loss_is_what_is_minimised():
    table = TABLE.assign(y=TABLE.y.mask(TABLE.index == 30, 900))
    result = fitted(table, DECAY, loss="mae")
    least = optimize.minimize(
        lambda b: abs(decay(TIME, *b) - table.y).mean(), [80, 0.01, 20], method="Nelder-Mead"
    )
    assert result.train_fitness <= least.fun * (1 + 1e-4)
    values, errors = values_and_errors(result)
    assert (abs(values - [80, 0.01, 20]) < 4 * errors).all()
    assert (errors < 3 * values_and_errors(fitted(TABLE, DECAY))[1]).all()


def test_held_out_rows_judge_the_first_fit_and_join_the_last():
    whole, split = fitted(TABLE, DECAY), fitted(TABLE, DECAY, test_size=0.3)
    assert whole.test_fitness is None
    assert split.front[0].expression != split.expression
    assert values_and_errors(split) == pytest.approx(values_and_errors(whole), rel=1e-3)


def test_a_wave_of_many_periods_is_not_taken_for_its_alias():
    t = np.arange(300.0)
    table = pd.DataFrame({"t": t, "y": 3 * np.sin(2 * np.pi * t / 7.3 + 1) + 5})
    result = fitted(table, "a*sin(2*pi*t/period + phase) + c")
    assert result.expression == "y = 3 * sin(2 * pi * t / 7.3 + 1) + 5"


def test_the_form_stays_as_written_in_the_model_and_its_exports(tmp_path):
    x = np.linspace(0.1, 0.9, 12)
    y = 2 * special.erf(3 * x) + np.log10(x) * np.arctan(x) / np.pi - np.arcsin(x) ** 2 * np.log(x)
    table = pd.DataFrame({"mass (kg)": x, "y": y})
    form = "y = a*erf(b*M) + log10(M)*arctan(M)/pi - asin(M)^2*ln(M)".replace("M", "mass (kg)")
    result = fitted(table, form)
    printed = "2 * erf(3 * M) + log(M, 10) * atan(M) / pi - asin(M)**2 * log(M)"
    assert result.expression == "y = " + printed.replace("M", "mass_kg")
    assert sympy.lambdify("M", sympy.parse_expr(printed), "scipy")(x) == pytest.approx(y)
    cgp_plugins.save_model(result, tmp_path / "model.json")
    for model in (cgp_plugins.load_model(tmp_path), pickle.loads(pickle.dumps(result)).model):
        assert str(model) == result.expression
        assert model.predict(table) == pytest.approx(y)
    module = {}
    exec(cgp_plugins.export(result, "python"), module)
    assert module["model"](table) == pytest.approx(y)
    for language, text in {"latex": r"{erf}\left(3", "c": "erf(", "sympy": "sp.erf("}.items():
        assert text in cgp_plugins.export(result, language)


def test_labels_gaps_and_a_logarithm_on_the_left():
    table = pd.DataFrame({"x": np.arange(1.0, 13), "sex": ["F", "M"] * 6})
    table["y"] = 10 ** (0.1 * table.x + 0.5 * (table.sex == "M"))
    table.loc[3, "x"] = np.nan
    with pytest.warns(cgp_plugins.DataWarning):
        result = fitted(table, "log10(y) = a*x + b*sex_M")
    assert result.expression == "y = 10**(0.1 * x + 0.5 * sex_M)"


def test_logarithms_on_both_sides_make_the_errors_relative():
    table = pd.read_csv("examples/kepler.csv")
    result = fitted(table, "log(P) = log(year * a^n)")
    (year, n), errors = values_and_errors(result)
    line = stats.linregress(np.log(table.a), np.log(table.P))
    assert result.expression == f"P = {year} * a**{n}"
    assert (n, errors[1]) == pytest.approx((line.slope, line.stderr), rel=1e-4)


def test_the_command_says_which_constants_are_not_determined(cli, tmp_path):
    TABLE.to_csv(tmp_path / "decay.csv", index=False)
    command = ["fit", tmp_path / "decay.csv", "--form", "a*b*exp(-k*time) + c"]
    printed = cli(*command)[1]
    assert printed.count("the rows do not determine it") == printed.count(" +/- ") == 2
    constants = json.loads(cli(*command, "--json")[1])["constants"]
    assert [name for name, each in constants.items() if each["error"] is None] == ["a", "b"]
    assert constants["k"]["error"] == pytest.approx(
        fitted(TABLE, DECAY).details["constants"]["k"]["error"], rel=1e-3
    )


def test_a_checkpoint_gives_the_same_fit(tmp_path):
    first, again = (
        cgp_plugins.evolve(
            cgp_plugins.make_toolbox(TABLE, "formula-search", form=DECAY),
            seed=0,
            checkpoint=tmp_path / "run.json",
        )
        for _ in range(2)
    )
    assert (again.expression, again.details) == (first.expression, first.details)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("a*exp(-k*tme)", "Did you mean 'time'"),
        ("a*exp(-k*t)", "reads no column"),
        ("a*'tame'", "no input"),
        ("a*y", "is the target"),
        ("z = a*time", "left side"),
        ("a(time + 1)", "no function"),
        ("2time", "Cannot read"),
        ("a*time # + b", "Cannot read"),
        ("time[0]", "Cannot read"),
        ("exp(a, time)", "takes 1"),
        ("a*log(-1 - time)", "defined on all the rows"),
    ],
)
def test_a_mistake_in_a_form_is_named(form, message):
    with pytest.raises(InputError, match=message):
        fitted(TABLE, form)


def test_a_searched_formula_has_the_errors_of_a_regression():
    table = pd.DataFrame({"x": TIME, "y": 0.37 * TIME - 51 + 5 * NOISE})
    toolbox = cgp_plugins.make_toolbox(table, "formula-search", test_size=0)
    result = cgp_plugins.evolve(toolbox, seed=0, max_evaluations=5_000)
    line = stats.linregress(table.x, table.y)
    values, errors = values_and_errors(result)
    assert result.expression == f"y = {values[0]:g} * x - {values[1]:g}"
    assert errors == pytest.approx([line.stderr, line.intercept_stderr], rel=0.05)


def test_a_gap_counts_in_whichever_column_the_form_reads():
    table = pd.DataFrame({"other": NOISE, "time": np.append(TIME[:-1], np.nan), "y": 2 * TIME})
    with pytest.warns(cgp_plugins.DataWarning):
        assert fitted(table, "a*time").train_fitness == 0


def test_the_readmes_first_command_marks_keplers_law(cli):
    printed = cli("fit", "examples/kepler.csv", "--max-evaluations", "50000")[1]
    marked = next(line for line in printed.splitlines() if line.startswith(">"))
    assert marked.endswith("P = 365 * a**1.5")
