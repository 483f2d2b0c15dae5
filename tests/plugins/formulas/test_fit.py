import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import optimize

import cgp_plugins
from cgp_plugins import DataWarning, InputError, evolve, make_toolbox, regression

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.uniform(1, 3, (300, 3)), columns=["a", "b", "c"])
A, B, C = TABLE.to_numpy().T
NOISE = RNG.normal(size=300)


def fit(problem, budget=60_000, start=None, **settings):
    toolbox = make_toolbox(problem, "formula-search", **settings)
    return evolve(toolbox, seed=0, max_evaluations=budget, start=start)


def parsed(result):
    return sympy.parse_expr(result.expression.partition(" = ")[2])


@pytest.mark.parametrize(
    "law", ["a * b", "a / sqrt(1 - b**2 / (16 * c**2))", "2.5 * a * sin(b) + c", "exp(-a * b / c)"]
)
def test_a_law_is_recovered_and_the_search_then_stops(law):
    y = sympy.lambdify(list("abc"), law)(A, B, C)
    result = fit(regression(TABLE, y), None)
    elsewhere = RNG.uniform(3, 6, (3, 20))
    found, true = (sympy.lambdify(list("abc"), each)(*elsewhere) for each in (parsed(result), law))
    np.testing.assert_allclose(found, true, rtol=1e-5)
    assert (result.solved, result.stopped_by) == (True, "solved")


def test_constants_are_those_of_scipys_fit_with_the_digits_that_the_rows_can_tell():
    y = 3.14159 * A**1.2345 + 0.01 * NOISE
    result = fit(regression(TABLE[["a"]], y), test_size=0)
    best, spread = optimize.curve_fit(lambda a, k, p: k * a**p, A, y)
    numbers = sorted(map(float, parsed(result).atoms(sympy.Float)), reverse=True)
    assert (abs(numbers - best) < np.sqrt(np.diag(spread))).all()
    assert all(len(repr(each)) <= 6 for each in numbers)
    printed = sympy.lambdify("a", parsed(result))(A)
    assert np.mean((printed - y) ** 2) == pytest.approx(result.train_fitness, rel=1e-10)


def test_noise_gives_a_constant():
    assert parsed(fit(regression(TABLE, 5 + NOISE))).is_number
    assert fit(regression(TABLE, np.arange(300) % 2 - 0.5), 100, test_size=0).expression == "y = 0"


def test_a_limit_does_not_drop_the_simpler_formulas_of_the_last_round():
    result = evolve(
        make_toolbox("examples/pendulum.csv", "formula-search"), seed=0, stop_below=0.01
    )
    assert len(result.front) > 3


def test_a_formula_that_is_exact_only_on_the_sample_is_no_solution(monkeypatch):
    monkeypatch.setattr("cgp_plugins.plugins.formulas.optimizer.MOST_ROWS", 10)
    monkeypatch.setattr("cgp_plugins.plugins.formulas.target.MOST_ROWS", 10)
    assert not fit(regression(TABLE, A + 9 * (np.arange(300) == 7)), 5000, test_size=0).solved


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_extreme_magnitudes(scale):
    result = fit(regression(TABLE * [scale, 1, 1 / scale], 7 * A * scale * B))
    assert result.expression == "y = 7 * a * b"


def test_five_rows_and_one_column():
    assert fit(regression([1, 2, 3, 4, 5], [3, 6, 9, 12, 15])).expression == "y = 3 * x0"


def test_irrelevant_constant_duplicated_and_incomplete_columns():
    others = pd.DataFrame(RNG.normal(size=(300, 200))).add_prefix("z")
    table = pd.concat(
        [others, TABLE.assign(same=1.0, again=A, gaps=np.where(A > 2, np.nan, C))], axis=1
    )
    with pytest.warns(DataWarning, match="Missing"):
        result = fit(regression(table, 2 * A - 3 * B + 0.1 * NOISE))
    assert {each.name for each in parsed(result).free_symbols} in ({"a", "b"}, {"again", "b"})


def test_text_enters_as_indicators_and_the_exports_agree(tmp_path, program):
    kind = RNG.choice(["oak", "ash", "red elm"], 300)
    table = TABLE.assign(kind=kind).rename(columns={"a": "trunk (m)", "b": "lambda"})
    result = fit(regression(table, 2.5 * np.sqrt(A) / B + 4 * (kind == "oak")), None)
    assert {each.name for each in parsed(result).free_symbols} == {"trunk_m", "lambda_", "kind_oak"}
    again = fit(regression(table, A), 1, result.expression).model.predict(table)
    np.testing.assert_allclose(again, result.model.predict(table))
    cgp_plugins.save_model(result, tmp_path / "model.json")
    model = cgp_plugins.load_model(tmp_path)
    assert model == result.model
    exec(cgp_plugins.export(model, "python"), python := {})
    exec(cgp_plugins.export(model, "sympy"), symbolic := {})
    codes = table.assign(kind=np.unique(kind, return_inverse=True)[1])
    for found in (python["model"](table), symbolic["evaluate"](codes)[:, 0]):
        np.testing.assert_allclose(found, model.predict(table), rtol=1e-12)
    assert sympy.count_ops(symbolic["expression"]()) < 12
    latex = cgp_plugins.export(model, "latex")
    assert r"\frac{2.5 \, \sqrt{\text{trunk (m)}}}{\text{lambda}}" in latex
    assert r"\frac{2.5" in result._repr_latex_()
    document = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{latex}\end{{document}}"
    )
    (tmp_path / "f.tex").write_text(document)
    command = [program("pdflatex"), "-halt-on-error", "f.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)


def test_classes_and_several_targets():
    for labels in (A * B > 4, np.digitize(A - B, [-0.5, 0.5])):
        result = fit(cgp_plugins.classification(TABLE, labels))
        assert (result.model.predict(TABLE) == labels).mean() > 0.95
        assert result.expression.endswith("y = argmax(score)")
    both = fit(regression(TABLE, pd.DataFrame({"u": A * B, "v": A / C})), None)
    assert both.expression == "u = a * b\nv = a / c"


def test_weights_a_loss_and_functions_are_honoured():
    is_spoilt = np.arange(300) % 10 == 0
    y = 2 * A * B + 30 * is_spoilt
    assert fit(regression(TABLE, y, weights=~is_spoilt)).expression == "y = 2 * a * b"
    np.testing.assert_allclose(
        fit(regression(TABLE, y), loss="mae").model.predict(TABLE), 2 * A * B, 0.01
    )
    front = fit(regression(TABLE, np.sqrt(A) / B), functions="add,mul").front
    steps = [step for member in front for step in member.model.program.steps if step.arguments]
    assert {step.function.name for step in steps} == {"add", "mul"}


def test_a_start_has_its_constants_fitted():
    problem = regression(TABLE, np.sin(9.3 * A * B / C + 0.4))
    assert fit(problem, 20_000, "sin(9.25 * a * b / c + 0.5)").test_fitness < 1e-12


def test_neither_workers_nor_a_checkpoint_change_the_result(tmp_path):
    def run(**options):
        toolbox = make_toolbox(regression(TABLE, A**B + NOISE), "formula-search")
        result = evolve(toolbox, seed=1, max_evaluations=130_000, **options)
        return [member.model for member in result.front], result.evaluations

    with ThreadPoolExecutor(2) as workers:
        assert (whole := run()) == run(executor=workers)
    run(checkpoint=tmp_path / "run.json", callback=lambda progress: progress.evaluations > 5000)
    assert run(checkpoint=tmp_path / "run.json") == whole


def test_a_plugins_sqrt_does_not_replace_ours_in_the_default_functions():
    cgp_plugins.register("function", cgp_plugins.Function("sqrt", np.cbrt))
    assert fit(regression(TABLE, np.sqrt(A))).model.predict([[4, 1, 1]]) == [2]


@pytest.mark.parametrize("name", ["square", "exp"])
def test_a_plugins_function_does_not_pass_for_ours_of_its_name(name):
    cgp_plugins.register("function", cgp_plugins.Function(name, np.cbrt))
    problem = regression(TABLE, np.cbrt(A) * np.cbrt(B + 1))
    result = fit(problem, 1, f"{name}(a) * {name}(b + 1)", functions=f"add,mul,script:{name}")
    assert {*result.expression.removeprefix("y = ").split(" * ")} == {
        f"{name}(a)",
        f"{name}(1 + b)",
    }
    assert result.test_fitness < 1e-20
    assert r"\sqrt[3]" in cgp_plugins.export(result, "latex")


def test_the_command_prints_and_saves_the_front(cli, tmp_path):
    flags = ["examples/pendulum.csv", "--target", "period", "--max-evaluations", "60000"]
    figures = json.loads(cli("fit", *flags, "--json", "--out", tmp_path)[1])
    table = pd.read_csv("examples/pendulum.csv")
    for member in figures["front"]:
        model = cgp_plugins.load_model(tmp_path / f"front/size-{member['size']:03}.json")
        assert str(model) == member["expression"]
        squared = np.sum((model.predict(table) - table.period) ** 2)
        assert squared == pytest.approx(
            160 * member["train_rmse"] ** 2 + 40 * member["test_rmse"] ** 2
        )
    assert str(cgp_plugins.load_model(tmp_path)) == figures["expression"]
    assert (tmp_path / "front.png").stat().st_size > 10_000
    lines = cli("fit", *flags)[1].splitlines()
    (choice,) = [member["expression"] for member in figures["front"] if member["chosen"]]
    assert next(line for line in lines if line.startswith(">")).endswith(choice)
    assert any(line.endswith(figures["expression"]) for line in lines)
    assert any(line.endswith(" * sqrt(length)") for line in lines[:5])


def test_ctrl_c_prints_the_front_so_far(cli, monkeypatch):
    perform, calls = cgp_plugins.plugins.formulas.optimizer.perform, iter([False, True])

    def interrupted(*arguments):
        if next(calls):
            raise KeyboardInterrupt
        return perform(*arguments)

    monkeypatch.setattr("cgp_plugins.plugins.formulas.optimizer.perform", interrupted)
    status, printed, _ = cli("fit", "examples/pendulum.csv")
    assert (status, "length" in printed, "stopped by interrupt" in printed) == (130, True, True)


@pytest.mark.parametrize(("problem", "settings"), [("parity-3", {}), ("koza-3", {"terms": 2})])
def test_what_does_not_fit_is_refused(problem, settings):
    with pytest.raises(InputError):
        fit(problem, **settings)


def test_a_truth_table_is_sent_to_synthesize(cli):
    status, _, errors = cli("fit", "multiplier-3")
    assert (status, "synthesize for a circuit" in errors) == (2, True)


@pytest.mark.parametrize("x", [np.ones(60), [1, 2], [1, 2, 3]])
def test_a_table_with_nothing_to_search_ends_at_once(x):
    toolbox = make_toolbox(regression(x, NOISE[: len(x)]), "formula-search", test_size=0)
    assert evolve(toolbox, seed=0, max_generations=30).stopped_by == "stagnation"


def test_names_that_have_lost_their_signs_are_explained(tmp_path, cli):
    group = np.resize(["A+", "A-", "B", "O"], 300)
    table = pd.DataFrame({"group": group, "\N{MICRO SIGN}": A, "body mass": B})
    table.assign(y=A * B + 3 * (group == "A+") - 2 * (group == "A-")).to_csv(
        tmp_path / "t.csv", index=False
    )
    printed = cli("fit", tmp_path / "t.csv")[1]
    assert "- 2 * group_A_" in printed
    assert (
        "Names: \N{GREEK SMALL LETTER MU} is '\N{MICRO SIGN}'; group_A is 1 where 'group' is 'A+'; "
        "group_A_ is 1 where 'group' is 'A-'.\n"
    ) in printed


@pytest.mark.parametrize("kinds", ["abcd", "bcd", "cd", "bc", "c", "cde", "0abcd"])
def test_a_formula_starts_a_fit_on_rows_with_other_categories(kinds):
    def problem(kinds):
        table = TABLE.assign(kind=np.resize(list(kinds), 300))
        return regression(table, A + 2 * (table.kind == "b") + 5 * (table.kind == "c"))

    model = fit(problem("abcd"), 1, "a + 2 * kind_b + 5 * kind_c").model
    assert fit(problem(kinds), 1, model).test_fitness < 1e-20


def test_what_run_prints_of_a_text_column_is_a_start():
    table = TABLE.assign(site=np.resize(["Köln", "New York", "a-b"], 300))
    problem = regression(table, A * table.site.map({"Köln": 0, "New York": 1, "a-b": 2}))
    first = evolve(make_toolbox(problem), seed=0, max_evaluations=3000)
    assert "index(site, [" in first.expression
    again = evolve(make_toolbox(problem, nodes=200), start=first.expression, max_evaluations=1)
    np.testing.assert_allclose(again.model.predict(table), first.model.predict(table), atol=1e-9)
    with pytest.raises(InputError, match="no input has just those in that order"):
        evolve(make_toolbox(problem), start="index(site, ['a-b', 'Köln', 'New York'])")
