import numpy as np
import pandas as pd
import pytest

from cgp_plugins import DataWarning, export, load_model, make_toolbox
from cgp_plugins.programs.encoding import encode

CODES = [123456789012345678, 123456789012345679]


@pytest.fixture
def write(tmp_path):
    def write(**columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / "t.csv").write_text("".join(";".join(map(str, row)) + "\n" for row in rows))
        return tmp_path / "t.csv"

    return write


def task_of(table, **options):
    return make_toolbox(table, test_size=0, **options).task


@pytest.mark.parametrize(
    "labels",
    [
        ("01", "02"),
        ("1.10", "1.2"),
        ("1", "1.5"),
        ("-1", "+1"),
        ("1,5", "2,50"),
        ("1e3", "2e3"),
        ("-1", str(2**63 + 1)),
        (2, 10),
        (0.5, 1.0),
        tuple(CODES),
    ],
)
def test_a_files_labels_keep_their_spelling(write, labels):
    task = task_of(write(a=[0, 1], y=labels), task="classification")
    assert repr(task.targets[0].labels) == repr(labels)


def test_predict_and_the_export_answer_with_that_spelling(cli, write, tmp_path):
    path, names = write(a=[0, 1] * 2, y=["01", "1.10"] * 2), {}
    cli("run", path, "--categorical", "y", "--test-size", 0, "--out", tmp_path)
    assert cli("predict", tmp_path, path)[1].split() == ["y", "01", "1.10", "01", "1.10"]
    model = load_model(tmp_path)
    exec(export(model, "python"), names)
    assert model.predict([0, 1]).tolist() == names["model"]([0, 1]).tolist() == ["01", "1.10"]


@pytest.mark.parametrize("column", "ay")
@pytest.mark.parametrize("pair", [("1.1", "1.10"), ("1", "01")])
@pytest.mark.parametrize("is_file", [True, False])
def test_spellings_that_merge_are_named(write, column, pair, is_file):
    columns = {"a": [5, 7, 6], "y": [5, 7, 6], column: [*pair, "3"]}
    table = write(**columns) if is_file else pd.DataFrame(columns)
    with pytest.warns(DataWarning, match=f"'{column}'.*'{pair[0]}' and '{pair[1]}'"):
        task_of(table, categorical=[column])


def test_another_spelling_than_trainings_is_named(write):
    inputs = task_of(write(a=["1.10", "2"], y=[0, 1]), categorical=["a"]).inputs
    assert encode(inputs, ["1.10", "2.0"]).tolist() == encode(inputs, [1.1, 2]).tolist()
    with pytest.warns(DataWarning, match="'1.10' and '1.1'"):
        encode(inputs, ["1.1"])


@pytest.mark.parametrize("kind", ["file", "Int64", "object", "category"])
def test_long_codes_stay_apart_beside_a_gap(write, kind):
    table = write(a=[*CODES, ""], y=[0, 1, 2])
    if kind != "file":
        table = pd.DataFrame({"a": pd.array([*CODES, None], "Int64"), "y": [0, 1, 2]})
        table = table.astype({"a": kind})
    with pytest.warns(DataWarning, match="Missing"):
        assert task_of(table, categorical=["a"]).inputs[0].categories == tuple(map(str, CODES))


def test_codes_that_pandas_has_rounded_are_pointed_out():
    frame = pd.DataFrame({"a": np.array(CODES, float), "y": [0, 1]})
    with pytest.warns(DataWarning, match="'a' has long codes as floats"):
        task_of(frame, categorical=["a"])
