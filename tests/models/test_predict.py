from dataclasses import replace

import pandas as pd
import pytest

from cgp_plugins import DataWarning, InputError, export, load_model, make_toolbox
from cgp_plugins.models.column import Column
from cgp_plugins.models.model import plain_model
from cgp_plugins.models.program import Program
from cgp_plugins.plugins.tables.reading.prediction import rows_for
from cgp_plugins.plugins.tables.reading.reader import Options


def echo(*inputs, values=float):
    """Return a model that answers with its inputs as it has read them."""
    program = Program(len(inputs), (), tuple(range(len(inputs))), values)
    return replace(plain_model(program), inputs=inputs)


X, Z = Column("x", fill=7), Column("z", fill=9)
CITY = Column("city", categories=("New York", "San Jose"))
ROOMS = Column("g", categories=("1", "2", "3+", "None"))
CIRCUIT = echo(X, Z, values=bool)
HEADERLESS = replace(echo(Column("column1")), targets=(Column("column2", headerless_width=2),))


@pytest.fixture
def predict(tmp_path):
    def run(model, text, **options):
        (tmp_path / "rows.csv").write_text(text)
        return model.predict(rows_for(model, tmp_path / "rows.csv", Options(**options))).tolist()

    return run


@pytest.mark.parametrize(
    ("model", "text", "options", "expected"),
    [
        (echo(ROOMS), "g,k\nNone,1\n2,1\n", {}, [3, 1]),
        (echo(Column("g", categories=("1,5", "2,5", "big"))), "g;k\n2,5;1\n", {}, [1]),
        (echo(Column("g", categories=("1.5", "2.5", "big"))), "g;k\n2,5;1\nbig;1\n", {}, [1, 2]),
        (echo(X), "x\n1,5\n2,5\n", {"decimal": ","}, [1.5, 2.5]),
        (HEADERLESS, "1,5\n2,5\n", {"decimal": ",", "header": False}, [1.5, 2.5]),
        (echo(X), "x\n0.00000000000000000016\n", {}, [1.6e-19]),
        (echo(X), ',"two\nlines",x\n1,2,3\n', {}, [3]),
        (echo(ROOMS), "g\n2.0\n2\n", {}, [1, 1]),
        (echo(CITY), "city\nNew York\nSan Jose\n", {}, [0, 1]),
        (echo(CITY), "k,City\nred,New York\n" + "blue,San Jose\n" * 12, {}, [0] + [1] * 12),
        (echo(X, Z), "x,z,1,2,3\n1,2,3,4,5\n", {}, [[1, 2]]),
        (echo(X, Z), "Title\nz;x\nkg;m\n2,5;1\nSource: me\n", {}, [[1, 2.5]]),
        (HEADERLESS, "1,2\n3,4\n", {}, [1, 3]),
        (CIRCUIT, "z,x\ntrue,0\nFALSE,1\n", {}, [[0, 1], [1, 0]]),
    ],
)
def test_a_file_is_read_in_the_light_of_the_model(predict, model, text, options, expected):
    assert predict(model, text, **options) == expected


def remembering(mark, fill=0):
    model = echo(Column("x", offset=1, scale=4000, fill=fill))
    return replace(model, targets=(replace(model.targets[0], offset=1, scale=4000, decimal=mark),))


@pytest.mark.parametrize(
    ("mark", "cells", "options", "expected"),
    [
        (",", "1.538 819", {}, [1538, 819]),
        (",", "1,538 1.200,5", {}, [1.538, 1200.5]),
        (".", "1,538 819", {}, [1538, 819]),
        (",", "1.538 819", {"decimal": "."}, [1.538, 819]),
        (",", "1.538 2.5", {}, [1.538, 2.5]),
        (".", "1,538 2,5", {}, [1.538, 2.5]),
    ],
)
def test_trainings_decimal_mark_holds_unless_the_file_or_the_user_says_otherwise(
    predict, mark, cells, options, expected
):
    text = "x\n" + cells.replace(" ", "\n")
    assert predict(remembering(mark), text, **options) == pytest.approx(expected)


def test_a_remembered_comma_does_not_split_a_lone_column(predict):
    model = replace(HEADERLESS, targets=(replace(HEADERLESS.targets[0], decimal=","),))
    assert predict(model, "1,5\n2,5\n", header=False) == [1.5, 2.5]
    assert predict(model, "1.5,7\n2.5,8\n", header=False) == [1.5, 2.5]


def test_a_doubtful_mark_is_refused(predict):
    with pytest.raises(InputError, match=r"is 987654, far from the training rows.*--decimal"):
        predict(remembering(",", fill=900), "x\n987.654\n")
    with pytest.raises(InputError, match=r"'1\.538' in column 'x'.*--decimal"):
        predict(echo(X), "x\n1.538\n819\n")


def test_only_the_columns_that_the_model_reads_are_needed(predict):
    model = replace(plain_model(Program(2, (), (1,))), inputs=(X, Z))
    assert predict(model, "z\n4\n") == predict(model, "x,z\nnonsense,4\n") == [4]


@pytest.mark.parametrize(
    ("cells", "options", "mark"),
    [
        ("1.538 819", {"decimal": ","}, ","),
        ("1,5 2", {}, ","),
        ("1.5 2", {}, "."),
        ("1 2", {}, None),
    ],
)
def test_training_notes_the_decimal_mark(tmp_path, cells, options, mark):
    (tmp_path / "t.csv").write_text("x;y\n{};1\n{};2\n".format(*cells.split()))
    assert make_toolbox(tmp_path / "t.csv", test_size=0, **options).task.targets[0].decimal == mark


def test_long_codes_stay_apart_beside_a_gap(predict):
    codes = [123456789012345678, 123456789012345679]
    model, names = echo(Column("x", categories=tuple(map(str, codes)))), {}
    exec(export(model, "python"), names)
    frame = pd.DataFrame({"x": pd.array([codes[1], None, codes[0]], "Int64")})
    for rows in (frame, frame.astype("category"), [codes[1], float("nan"), codes[0]]):
        with pytest.warns(DataWarning, match="1 in 'x'"):
            assert model.predict(rows).tolist() == names["model"](rows).tolist() == [1, 0, 0]
    with pytest.warns(DataWarning, match="1 in 'x'"):
        assert predict(model, f"x,k\n{codes[1]},a\n,b\n") == [1, 0]


def test_a_category_that_looks_like_a_gap_agrees_with_the_export():
    model, rows, names = echo(ROOMS), pd.DataFrame({"g": ["None", "2"]}), {}
    exec(export(model, "python"), names)
    assert model.predict(rows).tolist() == names["model"](rows).tolist() == [3, 1]


@pytest.mark.parametrize(
    "text", ['x\n1\n \n3\n""\n\n', "x,k\n1,a\n\n3,c\n,\n", "x\tk\n1\ta\n\t\n3\tc\n\t\n"]
)
def test_a_row_of_gaps_and_an_inner_blank_line_keep_their_places(predict, text):
    with pytest.warns(DataWarning, match="2 in 'x'"):
        assert predict(echo(X), text) == [1, 7, 3, 7]


def test_headerless_columns_never_shift(cli, predict, tmp_path):
    (tmp_path / "t.csv").write_text("".join(f"{2 * a},{a},{a % 3},5\n" for a in (1, 8, 3, 6)))
    options = ["--no-header", "--target", "column1", "--drop", "column4", "--test-size", 0]
    cli("run", tmp_path / "t.csv", *options, "--max-evaluations", 50, "--out", tmp_path)
    model = replace(echo(Column("column2")), targets=load_model(tmp_path).targets)
    model = replace(model, targets=(replace(model.targets[0], offset=0, scale=1),))
    for text in ("20,10,2,4\n", "10,2,4\n", ",10,2,\n", "20,10,2,4,\n"):
        assert predict(model, text, header=False) == [10]
    for text in ("10,2\n", "1,2,3,4,5\n"):
        with pytest.raises(InputError, match=r"4 columns.*or 3 without the target 'column1'"):
            predict(model, text, header=False)


@pytest.mark.parametrize(
    ("model", "text", "options", "message"),
    [
        (echo(X, Z), "1,2\n", {}, "Add a header line with 'x', 'z'"),
        (echo(X, Z), "1,2\n", {"header": False}, "Add a header line"),
        (echo(X, Z), "x,k\n1,2\n", {}, "no column 'z'"),
        (echo(X), 'k,x\na,1\nb,"2', {}, "quote in line 3"),
        (echo(X, Z), "x,z\n", {}, "empty"),
        (echo(X, Z), "", {}, "empty"),
        (echo(X, Z), "x,z\n1,2\n\n3\n", {}, "line 4 .* has 1 cells"),
        (echo(X, Z), '[{"x": 1, "z": 2}]', {}, "seems to be JSON"),
        *((CIRCUIT, f"x,z\n0,1\n1,{cell}\n", {}, "'z'.*data row 2") for cell in ("2", "0.5", "")),
    ],
)
def test_refusals(predict, model, text, options, message):
    with pytest.raises(InputError, match=message):
        predict(model, text, **options)
