"""Numbers, times and categories, as people write them."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from cgp_plugins import InputError, evolve, export, load_model, make_toolbox

CODES = [123456789012345678, 123456789012345679]


def table(cells, sep=","):
    frame = pd.DataFrame({"a": cells, "y": range(len(cells))})
    return frame.to_csv(index=False, sep=sep)


@pytest.mark.parametrize(
    ("sep", "cells", "expected"),
    [
        (",", "1,020.5|819", [1020.5, 819]),
        (";", "1.020,5|2.500|819", [1020.5, 2500, 819]),
        (";", "1 020,5|2\N{NARROW NO-BREAK SPACE}500", [1020.5, 2500]),
        (";", "1'020.5|12\N{RIGHT SINGLE QUOTATION MARK}000", [1020.5, 12000]),
        (";", "1.234.567|2.500", [1234567, 2500]),
        (",", "12,34,567|1,200", [1234567, 1200]),
        (",", "1,538|819", [1538, 819]),
        (",", "$1,538|$2,000", [1538, 2000]),
        (",", "$5.50|-$3|($2.25)|$ (1)", [5.5, -3, -2.25, -1]),
        (";", "5,50 €|1.200 €", [5.5, 1200]),
        (",", "12.3%|7 %|0", [0.123, 0.07, 0]),
        (",", "\N{MINUS SIGN}1.5|+2|.5|3.", [-1.5, 2, 0.5, 3]),
        (" ", "1.5D+03|2.0E-01", [1500, 0.2]),
        (";", "1,5e-3|2,0E+2", [0.0015, 200]),
        (",", "1.538|2.125", [1.538, 2.125]),
        (",", "1.538|819|2.5", [1.538, 819, 2.5]),
        (";", "1.538|0.125", [1.538, 0.125]),
        (",", "0.00000000000000000016|0.30000000000000004", [1.6e-19, 0.30000000000000004]),
        (";", "0,00000000000000000016|123456789,12345678", [1.6e-19, 123456789.12345678]),
        (",", "1|NA|#N/A|?|.|#DIV/0!|None|2", [1, *[None] * 6, 2]),
    ],
)
def test_numbers(read, sep, cells, expected):
    assert read(table(cells.split("|"), sep))["a"] == expected


@pytest.mark.parametrize(
    ("sep", "cells"),
    [
        (";", "1.200 1.538"),
        ("\t", "819 1.538"),
        (";", "1,200 1,538"),
        (",", "1,200 1,538"),
        pytest.param(",", "819 " * 9000 + "1.538", id="far down"),
    ],
)
def test_a_mark_that_may_set_thousands_apart_is_not_guessed(read, sep, cells):
    text = table(cells.split(), sep)
    with pytest.raises(InputError, match=r"in column 'a'.*--decimal"):
        read(text)
    assert {read(text, decimal=mark)["a"][-1] for mark in ".,"} == {1.538, 1538}


def test_another_column_may_show_the_mark(read):
    assert read("a;y\n1.200;1,5\n1.538;2\n")["a"] == [1200, 1538]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["5%", "0.07"], "mixes units"),
        (["$5", "€6"], "mixes units"),
        (["1.5", "2.25", "3,5"], "decimal mark"),
        (["5 kg", "300 g", "7 kg"], "other signs"),
        (["1.2±0.1", "3.4±0.2", "5.6±0.1"], "other signs"),
        (["1", "2", "x"], "'x' in data row 3"),
        (["AA", "Aa", "aa", "AA"], "--categorical"),
        (["01/02/2020", "03/04/2020"], "day or the month"),
        (["13/02/2020", "02/13/2020"], "day first in some"),
        (["Jan 5", "Feb 6", "Mar 7"], "whole year"),
        (["31/12/55", "30/12/55"], "whole year"),
        (["2020-02-28", "2020-02-30"], "'2020-02-30' in data row 2"),
    ],
)
def test_a_doubtful_column_needs_a_decision(read, cells, cause):
    with pytest.raises(InputError, match=cause):
        read(table(cells))
    assert read(table(cells), categorical="a")["a"] == cells


DAYS = pd.to_datetime(["2019-12-30", "2020-01-13", "2020-03-01"])
SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y"),
    *("%d-%b-%y", "%d %B %Y", "%B %d, %Y", "%a, %d %b %Y", "%d%b%Y", "%Y-%m-%dT%H:%M:%SZ"),
    *("%m/%d/%Y %I:%M %p", "%d.%m.%Y 01:00 +01:00"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_are_days_since_the_first(task_of, spelling):
    task = task_of(table(DAYS.strftime(spelling)))
    assert task.train.x[:, 0].tolist() == [0, 14, 62]
    assert (task.inputs[0].unit, task.inputs[0].origin) == ("days", "2019-12-30")


@pytest.mark.parametrize(
    ("cells", "unit", "values"),
    [
        *(
            (cells.split("|"), "months", [0, 3, 12])
            for cells in (
                "2019-10|2020-01|2020-10",
                "10/2019|1/2020|10/2020",
                "10.2019|01.2020|10.2020",
                "201910|202001|202010",
                "Oct-19|Jan-20|Oct-20",
                "October 2019|January 2020|October 2020",
                "2019Q4|2020 Q1|Q4 2020",
                "01.10.2019|01.01.2020|01.10.2020",
            )
        ),
        (["2020-W01", "2020-W03"], "days", [0, 14]),
        (["2020-01-01", "2022-01-01"], "years", [0, 2]),
        (["2020-01-01 23:00", "2020-01-02 03:30"], "hours", [0, 4.5]),
        (["2020-01-01 12:00:00.5", "2020-01-01 12:00:02"], "seconds", [0.5, 2]),
        (["9:30 AM", "12:00 PM", "18:15"], "hours", [9.5, 12, 18.25]),
        (["1:30.0", "0:45.0"], "minutes", [1.5, 0.75]),
    ],
)
def test_the_unit_follows_the_times(task_of, cells, unit, values):
    task = task_of(table(cells))
    assert (task.inputs[0].unit, task.train.x[:, 0].tolist()) == (unit, values)


@pytest.mark.parametrize(
    "cells", [DAYS, DAYS.tz_localize("UTC"), DAYS.to_period("D"), DAYS.date], ids=str
)
def test_a_frames_own_times(read, cells):
    assert read(pd.DataFrame({"a": cells, "y": range(3)}))["a"] == [0, 14, 62]


@pytest.mark.parametrize(("order", "origin"), [("dmy", "2020-02-01"), ("mdy", "2020-01-02")])
def test_the_order_of_dates_may_be_named(task_of, order, origin):
    task = task_of(table(["01/02/2020", "03/04/2020"]), date_order=order)
    assert task.inputs[0].origin == origin


def test_a_model_says_its_origin_and_reads_any_spelling(cli, tmp_path):
    days = pd.date_range("2019-12-30", periods=20)
    (tmp_path / "t.csv").write_text(table(days.strftime("%d/%m/%Y")))
    printed = cli("fit", tmp_path / "t.csv", "--out", tmp_path)[1]
    model, names = load_model(tmp_path), {}
    assert "a is in days since 2019-12-30" in printed
    assert str(model) == "y = a\n# a is in days since 2019-12-30"
    for spelling in SPELLINGS:
        (tmp_path / "new.csv").write_text(table(DAYS.strftime(spelling), ";"))
        assert cli("predict", tmp_path, tmp_path / "new.csv")[1].split() == [
            "y",
            "0.0",
            "14.0",
            "62.0",
        ]
    assert model.predict(["01/02/2020", date(2020, 1, 1)]).tolist() == [33, 2]
    exec(export(model, "python"), names)
    assert names["model"](pd.DataFrame({"a": DAYS})).tolist() == [0, 14, 62]
    assert names["model"](["2020-01-01 12:00"]).tolist() == [2.5]
    for format in ("c", "sympy", "latex", "dot"):
        assert "2019-12-30" in export(model, format)
    with pytest.raises(InputError, match="must hold dates"):
        model.predict(["12:00"])


def test_a_model_starts_a_run_on_later_dates():
    frame = pd.DataFrame({"a": pd.date_range("2020-01-02", periods=20), "y": np.arange(20.0)})
    first = evolve(make_toolbox(frame, "formula-search"), start="a", max_evaluations=1)
    for start in (first.model, first.best):
        again = evolve(make_toolbox(frame[10:]), start=start, max_evaluations=1)
        assert again.model.predict(frame) == pytest.approx(frame.y, abs=1e-9)
    assert evolve(make_toolbox(frame), start=first.expression, max_evaluations=1).solved


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("Yes yes no NO", "Yes Yes no no"),
        ("M f m F", "M f M f"),
        ("C_M C_m BbM Bbm C_M", "C_M C_m BbM Bbm C_M"),
        ("None mild NA mild N/A", "None mild - mild -"),
    ],
)
def test_categories_are_counted_as_a_person_would(read, cells, expected):
    assert [each or "-" for each in read(table(cells.split()))["a"]] == expected.split()


def test_na_is_a_category_once_the_gaps_are_named(read):
    assert read(table(["NA", "EU", "NA", "?"]), missing="?")["a"] == ["NA", "EU", "NA", None]


def test_an_ordered_category_keeps_its_order(task_of):
    sizes = pd.Categorical(["big", "small", "mid"], ["small", "mid", "big"], ordered=True)
    task = task_of(pd.DataFrame({"a": sizes, "y": range(3)}))
    assert task.train.x[:, 0].tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    "labels",
    [
        ("01", "1"),
        ("1.1", "1.10"),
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
def test_a_files_labels_keep_their_spelling(task_of, labels):
    task = task_of("a;y\n0;{}\n1;{}\n".format(*labels), task="classification")
    assert repr(task.targets[0].labels) == repr(labels)


def test_predict_and_the_export_find_a_category_in_another_spelling(cli, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,y\n" + "01,Oak,1.1\n2,ash,1.10\n01,ash,1.1\n" * 2)
    cli("run", path, "--categorical", "a,y", "--test-size", 0, "--out", tmp_path)
    assert cli("predict", tmp_path, path)[1].split()[:3] == ["y", "1.1", "1.10"]
    model, names, rows = load_model(tmp_path), {}, [[1, "OAK"], [2.0, "Ash"]]
    exec(export(model, "python"), names)
    assert model.predict(rows).tolist() == names["model"](rows).tolist() == ["1.1", "1.10"]


@pytest.mark.parametrize("kind", ["file", "Int64", "object", "category"])
def test_long_codes_stay_apart_beside_a_gap(task_of, kind):
    frame = pd.DataFrame({"a": pd.array([*CODES, None], "Int64"), "y": [0, 1, 2]})
    source = frame.to_csv(index=False) if kind == "file" else frame.astype({"a": kind})
    assert task_of(source, categorical=["a"]).inputs[0].categories == tuple(map(str, CODES))


def test_codes_that_pandas_has_rounded_are_refused(task_of):
    with pytest.raises(InputError, match="'a' has long codes as floats"):
        task_of(pd.DataFrame({"a": np.array(CODES, float), "y": [0, 1]}), categorical=["a"])
