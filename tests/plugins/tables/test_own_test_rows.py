import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef, r2_score

import cgp_plugins
from cgp_plugins import DataWarning, InputError, evolve, load_model, make_toolbox, run_study, tune


def table(rows, seed, low=1.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.uniform(low, low + 2, rows), "b": rng.uniform(1, 2, rows)})
    frame["kind"] = rng.choice(["oak", "elm", "ash"], rows)
    y = frame.a * frame.b + (frame.kind == "oak") + rng.normal(0, 0.05, rows)
    return frame.assign(y=y).round(4)


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "train.csv", tmp_path / "test.csv"
    table(60, 0).to_csv(paths[0], index=False)
    table(25, 1, low=2.5).to_csv(paths[1], index=False)
    return paths


def run(problem, **settings):
    return evolve(make_toolbox(problem, **settings), seed=1, max_evaluations=2000)


def test_all_rows_train_and_the_test_error_is_that_of_the_predictions(files):
    train, test = map(pd.read_csv, files)
    result = run(files[0], test=files[1])
    misses = (result.model.predict(test) - test.y) / train.y.std(ddof=0)
    assert result.test_fitness == pytest.approx(np.mean(misses**2))
    assert result.model == run(files[0], test_size=0).model


@pytest.mark.parametrize("form", [[], ["--form", "c*a*b + d*kind_oak"]])
def test_fit_never_fits_the_test_rows(files, cli, tmp_path, form):
    def fitted(*more):
        options = "--json", "--max-evaluations", 5000, "--out", tmp_path / "out", *form
        return json.loads(cli("fit", files[0], *options, *more)[1])

    alone, tested = fitted(), fitted("--test", files[1])
    assert tested["expression"] == alone["expression"]
    test, model = pd.read_csv(files[1]), load_model(tmp_path / "out/model.json")
    (chosen,) = (each for each in tested["front"] if each["chosen"])
    assert chosen["test_r2"] == pytest.approx(r2_score(test.y, model.predict(test)))


def test_a_file_as_another_person_saves_it_gives_the_same_rows(files):
    test = pd.read_csv(files[1])
    clean = make_toolbox(files[0], test=files[1]).task.test
    other = test[["y", "kind", "b", "a"]].rename(columns=str.upper).assign(note="seen")
    other["KIND"] = other.KIND.str.capitalize()
    text = other.to_csv(sep=";", decimal=",", index=False)
    files[1].write_text(f"Second campaign\n\n{text};Oak;1;1;lost\n{other.Y.sum():.2f};Total;;;\n")
    with pytest.warns(DataWarning, match="25 test rows.*1 row of totals; 1 row without a target"):
        rows = make_toolbox(files[0], test=files[1]).task.test
    assert (rows.x.tolist(), rows.y.tolist()) == (clean.x.tolist(), clean.y.tolist())


def test_times_count_from_the_origin_of_training():
    days = pd.date_range("2020-01-01", periods=40)
    frame = pd.DataFrame({"day": days.strftime("%d.%m.%Y"), "y": np.arange(40.0) ** 2})
    task = make_toolbox(frame[10:], test=frame[:10], scaling="none").task
    assert task.test.x.ravel().tolist() == list(range(-10, 0))


def test_arrays_with_classes_and_weights():
    rng = np.random.default_rng(0)
    x, weights = rng.random((90, 2)), rng.uniform(0.1, 3, 90)
    y = np.array(["low", "mid", "top"])[(x[:, 0] * 3).astype(int)]
    held = np.flatnonzero(y[60:] != "low") + 60  # So the test rows alone would number them anew.
    problem = cgp_plugins.classification(
        x[:60], y[:60], weights=weights[:60], test=(x[held], y[held], weights[held])
    )
    result = run(problem)
    mcc = matthews_corrcoef(y[held], result.model.predict(x[held]), sample_weight=weights[held])
    assert result.test_fitness == pytest.approx(1 - mcc)


def test_named_columns_of_arrays_are_found_in_any_order():
    train, test = table(30, 0), table(9, 1)
    problem = cgp_plugins.regression(train[["a", "b"]], train.y, test=(test[["b", "a"]], test.y))
    assert make_toolbox(problem, scaling="none").task.test.x.tolist() == [
        [a, b] for a, b in zip(test.a, test.b, strict=True)
    ]


def test_a_category_that_training_lacks_is_a_gap():
    train, test = table(30, 0), table(9, 1).assign(kind="fir")
    with pytest.warns(DataWarning, match="'kind', what training lacks counts as missing: 'fir'"):
        task = make_toolbox(train, test=test).task
    assert task.test.gaps[:, 2].all()
    assert task.inputs[2].categories == ("ash", "elm", "oak")


@pytest.mark.parametrize(
    ("test", "settings", "message"),
    [
        (table(9, 1).drop(columns="b"), {}, "In the test rows: The table has no column 'b'"),
        (table(9, 1).assign(y=np.nan), {}, "No row has a value for 'y'"),
        (table(9, 1).assign(a="tall"), {}, "In the test rows: .*'a'"),
        (table(9, 1).assign(kind="fir"), {"target": "kind"}, "classes that no training row has"),
        (table(9, 1), {"test_size": 0.3}, "either --test or --test-size"),
        (np.ones((3, 4)), {}, "a path or a DataFrame"),
        ("0.2", {}, "no file 0.2. To hold out a share, use --test-size"),
    ],
)
def test_a_mistake_is_named(test, settings, message):
    with pytest.raises(InputError, match=message):
        make_toolbox(table(30, 0), test=test, **settings)


def test_other_units_are_pointed_out():
    with pytest.warns(DataWarning, match="'a' lies far from the training rows"):
        make_toolbox(table(30, 0), test=table(9, 1).eval("a = 100 * a"))


@pytest.mark.filterwarnings("ignore::cgp_plugins.DataWarning")
@pytest.mark.parametrize(("gaps", "note"), [(10, "15 of the 25 test rows"), (25, "No test row")])
def test_fit_says_on_which_rows_a_formula_is_tested(files, cli, gaps, note):
    test = pd.read_csv(files[1])
    test.assign(a=test.a.mask(test.index < gaps)).to_csv(files[1], index=False)
    assert note in cli("fit", files[0], "--test", files[1], "--form", "c*a*b")[1]


def test_two_sheets_of_one_workbook(files, tmp_path):
    book = tmp_path / "both.xlsx"
    with pd.ExcelWriter(book) as writer:
        for path in files[::-1]:
            pd.read_csv(path).to_excel(writer, sheet_name=path.stem, index=False)
    expected = run(files[0], test=files[1]).test_fitness
    assert run(book, sheet="train", test=book, test_sheet="test").test_fitness == expected
    assert run(book, sheet="train", test=files[1]).test_fitness == expected


def test_the_training_file_is_no_test_file(files):
    with pytest.raises(InputError, match="the training file too"):
        make_toolbox(files[0], test=files[0])


def test_a_study_tests_each_run_on_them_and_notices_a_change(files, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        'problems = ["own", "koza-3"]\nruns = 2\nmax_evaluations = 2000\ntest_size = 0.3\n'
        '[tables.own]\npath = "train.csv"\ntest = "test.csv"\n[variants.plain]\n'
    )
    runs = run_study(study, tmp_path / "out")
    assert runs.test_fitness[1] == run(files[0], test=files[1], data_seed=1).test_fitness
    table(25, 2).to_csv(files[1], index=False)
    with pytest.raises(InputError, match="its test rows differ"):
        run_study(study, tmp_path / "out")


def test_tuning_never_sees_them(files, tmp_path):
    def tuned(out, test):
        return tune(files[0], "standard", tmp_path / out, trials=2, max_evaluations=200, test=test)

    first, second = tuned("first", files[1]), tuned("second", table(5, 7))
    assert first.trials.equals(second.trials)
    assert "test_size" not in first.variant


def test_a_checkpoint_says_that_other_test_rows_make_another_run(files, tmp_path):
    options = {"max_evaluations": 100, "checkpoint": tmp_path / "run.json"}
    evolve(make_toolbox(files[0], test=files[1]), **options)
    table(25, 2, low=2.5).to_csv(files[1], index=False)
    with pytest.raises(InputError, match="includes the test rows"):
        evolve(make_toolbox(files[0], test=files[1]), **options)
