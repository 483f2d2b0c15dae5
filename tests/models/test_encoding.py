import numpy as np
import pandas as pd
import pytest

from cgp_plugins.errors import DataWarning, InputError
from cgp_plugins.models.cells import encoding
from cgp_plugins.models.cells.text import cell_text
from cgp_plugins.models.column import Column

COLUMNS = (
    Column("size", offset=10, scale=4, fill=11),
    Column("doors", scale=2, categories=("2", "4", "more"), fill=1),
)


def encode(columns, rows):
    return encoding.encode(columns, rows, range(len(columns)))


@pytest.mark.parametrize(
    "rows",
    [
        [[12, 2], [18, "more"]],
        np.array([["12", "2.0"], [" 18 ", "more\t"]]),
        pd.DataFrame([[12, 2.0], [18, "more"]]),
        pd.DataFrame({"extra": [[], []], "Doors": ["2", "more"], " size": [12, 18]}, index=[7, 7]),
    ],
)
def test_rows_match_by_name_or_position(rows):
    assert encode(COLUMNS, rows).tolist() == [[0.5, 0], [2, 1]]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", " ?", "NA", "null"])
def test_a_missing_cell_takes_the_fill(gap):
    with pytest.warns(DataWarning, match="1 in 'size', 1 in 'doors'"):
        assert encode(COLUMNS, [[gap, gap], [10, 2]]).tolist() == [[0.25, 0.5], [0, 0]]


def test_a_masked_cell_is_missing():
    rows = np.ma.array([[99, 2]], mask=[[True, False]])
    with pytest.warns(DataWarning, match="1 in 'size'"):
        assert encode(COLUMNS, rows).tolist() == [[0.25, 0]]


def test_an_unseen_category_is_missing():
    with pytest.warns(DataWarning, match="'doors'.*'3'"):
        assert encode(COLUMNS, [[10, 3]]).tolist() == [[0, 0.5]]


def test_na_can_be_a_category_and_booleans_can_be_numbers():
    columns = [Column("a", categories=("EU", "NA")), Column("b", categories=("False", "True"))]
    assert encode(columns, [["NA", 1], ["NA", "false"]]).tolist() == [[1, 1], [1, 0]]


def test_no_rows():
    assert encode(COLUMNS, np.empty((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (pd.DataFrame({"size": [1], "door": [2]}), "no column 'doors'. Did you mean 'door'"),
        ([[1, 2, 3]], "needs 2 values"),
        ([[1, 2], [3]], "equal length"),
        ([[1, 2], ["big", 2]], "'big' in data row 2"),
        ([[np.inf, 2]], "infinite"),
    ],
)
def test_refusals(rows, message):
    with pytest.raises(InputError, match=message):
        encode(COLUMNS, rows)


def test_one_column_does_not_stand_in_for_two():
    with pytest.raises(InputError, match="no column 'x'"):
        encode([Column("X"), Column("x")], pd.DataFrame({"X": [1]}))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (np.float32(0.1), "0.1"),
        (2.0, "2"),
        ("12345678901234567891", "12345678901234567891"),
        ("New\xa0York ", "New York"),
        ("Ko\u0308ln", "K\xf6ln"),
        ("2.50", "2.50"),
    ],
)
def test_cell_text(cell, text):
    assert cell_text(cell) == text
