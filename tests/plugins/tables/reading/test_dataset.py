import statistics

import numpy as np
import pandas as pd
import pytest

from cgp_plugins import classification, regression
from cgp_plugins.errors import DataWarning, InputError
from cgp_plugins.models.cells import encoding
from cgp_plugins.models.column import Column
from cgp_plugins.plugins.tables.reading import dataset
from cgp_plugins.plugins.tables.reading.reader import Cells


def dataset_of(frame, **options):
    return dataset.Dataset(Cells(frame), **options)


def encode(columns, rows):
    return encoding.encode(columns, rows, range(len(columns)))


def scale_all(read):
    columns, (target,), (x, y) = read.scaled(np.arange(len(read)))
    return columns, target, x, y


def table(**columns):
    return pd.DataFrame({"a": [1, 2, 4], "b": [5, 3, 4], "y": [1.0, 2.0, 6.0]} | columns)


def test_only_training_rows_decide_scales_fills_and_codes():
    frame = pd.DataFrame(
        {
            "number": [1, 2, 9, None, 101],
            "word": ["v", "w", " w", "?", "a"],
            "constant": [3, 3, 3, 3, 4],
            "y": [1, 2, 3, 6, 50],
        }
    )
    with pytest.warns(DataWarning, match="1 in 'number', 1 in 'word'") as caught:
        read = dataset_of(frame)
    columns, (target,), (x, y) = read.scaled(np.arange(4))
    assert len(caught) == 1
    assert columns == (
        Column("number", 1, 8, None, 2, is_strict=True, had_gaps=True),
        Column("word", 0, 1, ("v", "w"), 1, is_strict=True, had_gaps=True),
        Column("constant", 3, 1, None, 3, is_strict=True),
    )
    assert x.T.tolist() == [[0, 0.125, 1, 0.125, 12.5], [0, 1, 1, 1, 1], [0, 0, 0, 0, 1]]
    deviation = statistics.pstdev([1, 2, 3, 6])
    assert (target.offset, target.scale) == pytest.approx((3, deviation))
    assert y == pytest.approx((frame["y"].to_numpy() - 3) / deviation)
    with pytest.warns(DataWarning, match="Missing"), pytest.warns(DataWarning, match="did not see"):
        x[4, 1] = np.nan
        np.testing.assert_array_equal(encode(columns, frame), x)


def test_any_dtype_and_label_leaves_the_frame_alone():
    parts = [
        pd.Series([True, False, True]),
        pd.Series([10, 2, 10], dtype="category"),
        pd.Series([3, None, 1], dtype="Int64"),
        pd.Series([None, False, True], dtype="boolean"),
        pd.Series(["1", 2.0, " N/A"], dtype=object),
        pd.Series(["None", "some", "some"], dtype="string"),
        pd.Series([True, False, False]),
    ]
    frame = pd.concat(parts, axis=1).set_axis(["a", "a", 3, (1, 2), "b", "c", "y"], axis=1)
    before = frame.copy()
    with pytest.warns(DataWarning, match="Missing input values: 3 "):
        columns, target, x, y = scale_all(dataset_of(frame))
    assert x.tolist() == [[1, 1, 1, 0, 0, 0], [0, 0, 0.5, 0, 1, 1], [1, 1, 0, 1, 0.5, 1]]
    assert (target.categories, y.tolist(), y.dtype) == (("False", "True"), [1, 0, 0], np.int64)
    with pytest.warns(DataWarning, match="Missing input values: 3"):
        assert np.array_equal(encode(columns, frame), x)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("options", "inputs", "target"),
    [
        ({"target": "A"}, "by", "a"),
        ({"drop": ["Y"]}, "a", "b"),
    ],
)
def test_choosing_columns(options, inputs, target):
    columns, target_column, *_ = scale_all(dataset_of(table(), **options))
    assert ([column.name for column in columns], target_column.name) == (list(inputs), target)


@pytest.mark.parametrize("options", [{"task": "classification"}, {"categorical": ["y"]}])
def test_numbers_as_classes_sort_by_value(options):
    _, target, _, y = scale_all(dataset_of(table(y=[10.0, 2.0, 10.0]), **options))
    assert (target.categories, y.tolist()) == (("2", "10"), [1, 0, 1])


def test_scales_print_short_and_survive_extreme_targets():
    columns, _, _, y = scale_all(dataset_of(table(a=[0.1, 0.2, 0.4], y=[1e200, 2e200, 3e200])))
    assert repr(columns[0].scale) == "0.3"
    assert y == pytest.approx([-(1.5**0.5), 0, 1.5**0.5])


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table()[:0], {}, "empty"),
        (table(), {"drop": ["a", "b"]}, "no inputs"),
        (table(), {"target": "yy"}, "Did you mean 'y'"),
        (table(), {"target": 3}, "no column '3'"),
        (table(ab=1, AB=2), {"target": "Ab"}, "could be 'ab', 'AB'"),
        (table(), {"target": "y", "drop": ["y"]}, "is the target"),
        (table(y=2), {}, "constant"),
        (table(y=["u", "?", "u"]), {}, "constant"),
        (table(y=[1, 2, "x"]), {}, "--categorical 'y'"),
        (table(y=list("uvu")), {"task": "regression"}, "must hold numbers"),
        (table(a=[1, np.inf, 2]), {}, "infinite.*data row 2"),
        (pd.DataFrame({"a": 0, "y": range(1001)}), {"task": "classification"}, "1,001 classes"),
    ],
)
def test_refusals(frame, options, message):
    with pytest.raises(InputError, match=message):
        dataset_of(frame, **options)


@pytest.mark.parametrize("y", [[1, 1, 2], list("uuv")])
def test_a_target_that_is_constant_in_training(y):
    with pytest.raises(InputError, match="constant on the 2 training rows"):
        dataset_of(table(y=y)).scaled(np.arange(2))


def test_arrays_pair_by_position():
    labels = pd.Series(list("uvv"), index=[2, 1, 0], name="kind")
    columns, target, x, y = scale_all(classification([1, 2, 3], labels).dataset)
    assert (columns[0].name, target.name) == ("x0", "kind")
    assert (x.tolist(), y.tolist()) == ([[0], [0.5], [1]], [0, 1, 1])
    assert scale_all(regression(np.eye(3), [1, 2, 4]).dataset)[1].name == "y"
    with pytest.raises(InputError, match="each of the 3 rows"):
        regression(np.eye(3), [1, 2])


def test_arrays_keep_their_last_row_and_every_column_of_numbers():
    x = pd.DataFrame({"id": range(6), "a": [3, 1, 2, 4, 2, 12]})
    assert scale_all(regression(x, [1, 1, 1, 1, 1, 5]).dataset)[2].shape == (6, 2)
