import errno
import io
import json
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.metrics import matthews_corrcoef

import cgp_plugins
from cgp_plugins import DataWarning, InputError, load_model, make_toolbox, save_model

SAMPLE = Path(__file__).parent / "samples/model-version-1.json"
PENDULUM = Path(__file__).parents[2] / "examples/pendulum.csv"


def test_version_1_keeps_opening_and_matches_columns_by_name():
    rows = pd.DataFrame({"other": 0, "colour": ["red", "blue", "?"], "width": [18, 18, None]})
    # 100 + 10 * (1.5 + 2 / 1), then a division by 0, and then both inputs filled in.
    with pytest.warns(DataWarning, match=r"values: 2 \(1 in 'width', 1 in 'colour'\)"):
        assert load_model(SAMPLE).predict(rows).tolist() == [135, 125, 125]


def test_version_2_keeps_opening_with_its_decimal_mark_and_spellings(cli, tmp_path):
    (tmp_path / "t.csv").write_text("rent;zone\n1.538;02\n819;01\n")
    sample = SAMPLE.with_name("model-version-2.json")
    assert cli("predict", sample, tmp_path / "t.csv") == (0, "band\n1.10\n01\n", "")


def test_version_3_keeps_opening_and_fills_only_the_column_that_had_gaps():
    model = load_model(SAMPLE.with_name("model-version-3.json"))
    rows = pd.DataFrame({"dose": [np.e, np.e, -1, None], "weight": [2, None, 2, 2]})
    with pytest.warns(DataWarning, match="1 in 'weight'"), pytest.warns(match="2 of the 4 rows"):
        np.testing.assert_allclose(model.predict(rows), [3, 8, np.nan, np.nan])


def test_a_formula_of_an_earlier_version_keeps_its_protected_answers(tmp_path):
    document = json.loads(SAMPLE.with_name("model-version-3.json").read_text()) | {"version": 1}
    for part in (*document["inputs"], *document["targets"], *document["steps"]):
        for key in ("is_strict", "had_gaps", "protected"):
            part.pop(key, None)
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.warns(DataWarning, match="1 in 'dose'"):
        assert load_model(tmp_path).predict([[-1, 2], [None, 2]]).tolist() == [2, 2]


def test_the_wrong_kind_of_object_is_not_saved(tmp_path):
    result = cgp_plugins.evolve(make_toolbox("koza-3"), seed=0, max_evaluations=10)
    path = tmp_path / "model.json"
    for arguments, cure in [
        ((result.logbook, path), r"this Logbook\. Pass result\.model"),
        ((path, result.model), "takes a Model first"),
        ((result.model, io.StringIO()), "takes a path"),
    ]:
        with pytest.raises(InputError, match=cure):
            save_model(*arguments)
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_only_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "model.json").write_text("earlier")
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(load_model(SAMPLE), tmp_path / "model.json")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"model.json": "earlier"}


def test_an_unseen_category_counts_as_missing_and_a_missing_column_is_an_error():
    model = load_model(SAMPLE)
    with pytest.warns(DataWarning, match="pink"):
        assert model.predict(pd.DataFrame({"width": [18], "colour": ["pink"]})).tolist() == [155]
    with pytest.raises(InputError, match="no column 'colour'"):
        model.predict(pd.DataFrame({"width": [18]}))


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (PENDULUM, {"constants": 3, "terms": 2}),
        ("adder-2", {"representation": "cgp"}),
        (cgp_plugins.classification([[1, "a"], [2, "b"], [3, "a"]] * 4, [7, 8, 9] * 4), {}),
    ],
)
def test_a_model_comes_back_as_it_was(problem, options, tmp_path):
    toolbox = make_toolbox(problem, **options)
    model = cgp_plugins.evolve(toolbox, seed=0, max_evaluations=500).model
    save_model(model, tmp_path / "model.json")
    assert load_model(tmp_path / "model.json") == model


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "version 4.*Upgrade"),
        ('"add", "package": "cgp-plugins"', '"sqrt", "package": "cgp-sqrt"', "'cgp-sqrt'.*Install"),
        ('"version": 1', '"version": "1"', "version is not a whole number"),
        ("[2, 3]", "[2, 4]", "damaged.*not there"),
        ("[2, 3]", "[2]", "damaged.*wrong arguments"),
        ('"scale": 4.0', '"scale": NaN', "damaged.*no number"),
        ('"outputs": [4]', '"outputs": [4, 4]', "damaged.*do not fit"),
        ('"steps"', '"stops"', "damaged.*lacks 'steps'"),
        ("}\n ],", "", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(old, new, message, tmp_path):
    (tmp_path / "model.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.json")


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from([None, -1, 0, 2.5, "x", [], [[]], {}, True, 10**400]))
def test_any_damage_gives_a_model_or_a_clear_error(tmp_path, data, junk):
    part = document = json.loads(SAMPLE.read_text())
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not isinstance(part[key], dict | list) or data.draw(st.integers(0, 3)) == 0:
            break
        part = part[key]
    part[key] = junk
    (tmp_path / "model.json").write_text(json.dumps(document))
    with suppress(InputError):
        assert " = " in str(load_model(tmp_path / "model.json"))


def run_and_predict(cli, folder, table, *options):
    arguments = ["--test-size", 0, "--max-evaluations", 3000, "--runs", 3, "--json", *options]
    runs = map(json.loads, cli("run", table, "--out", folder, *arguments)[1].splitlines())
    predicted = pd.read_csv(io.StringIO(cli("predict", folder / "model.json", table)[1]))
    return min(run["train_fitness"] for run in runs), predicted


@pytest.mark.parametrize("options", [[], ["--set", "terms=3", "--set", "constants=2"]])
def test_the_reported_error_is_that_of_predict(cli, tmp_path, options):
    reported, predicted = run_and_predict(cli, tmp_path / "new/out", PENDULUM, *options)
    period = pd.read_csv(PENDULUM)["period"]
    assert ((predicted["period"] - period) ** 2).mean() / period.var(ddof=0) == pytest.approx(
        reported
    )


@pytest.mark.parametrize("labels", [["fast", "slow"], ["a", "b, c", "-1"]])
def test_the_reported_correlation_is_that_of_predict(cli, tmp_path, labels):
    table = pd.read_csv(PENDULUM)
    noisy = table.pop("period") + np.random.default_rng(0).normal(0, 0.3, len(table))
    table["kind"] = pd.qcut(noisy, len(labels), labels=labels).astype(str)
    table.to_csv(tmp_path / "kinds.csv", index=False)
    reported, predicted = run_and_predict(
        cli, tmp_path, tmp_path / "kinds.csv", "--task", "classification"
    )
    assert 1 - matthews_corrcoef(table["kind"], predicted["kind"].astype(str)) == pytest.approx(
        reported
    )


def test_a_label_never_becomes_a_spreadsheets_formula(cli, tmp_path):
    (tmp_path / "t.csv").write_text("x,z,=y\n" + "0,1,=1+1\n1,0,-\n" * 3)
    cli("run", tmp_path / "t.csv", "--out", tmp_path, "--test-size", 0)
    assert cli("predict", tmp_path, tmp_path / "t.csv")[1].split()[:3] == ["'=y", "'=1+1", "-"]


def test_a_folder_that_cannot_be_written_is_refused_before_the_search(cli):
    status, out, errors = cli("run", "koza-3", "--out", SAMPLE / "folder")
    assert (status, out) == (2, "")
    assert "Cannot write" in errors


def test_export_prints_a_stored_model(cli):
    assert (
        "void model(const double *inputs, double *outputs)"
        in cli("export", SAMPLE, "--format", "c")[1]
    )
    assert cli("export", SAMPLE, "--format", "verilog")[0] == 2
