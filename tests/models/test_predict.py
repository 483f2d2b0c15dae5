from dataclasses import replace

import pandas as pd
import pytest

from cgp_plugins import DataWarning, InputError, export, load_model
from cgp_plugins.problems.tables.table import read_inputs
from cgp_plugins.programs.column import Column
from cgp_plugins.programs.model import plain_model
from cgp_plugins.programs.program import Program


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
        return model.predict(read_inputs(tmp_path / "rows.csv", model, **options)).tolist()

    return run


@pytest.mark.parametrize(
    ("model", "text", "options", "expected"),
    [
        (echo(ROOMS), "g,k\nNone,1\n2,1\n", {}, [3, 1]),
        (echo(Column("g", categories=("1,5", "2,5", "big"))), "g;k\n2,5;1\n", {}, [1]),
        (echo(Column("g", categories=("1.5", "2.5", "big"))), "g;k\n2,5;1\nbig;1\n", {}, [1, 2]),
        (echo(X), "x\n1,5\n2,5\n", {"decimal": ","}, [1.5, 2.5]),
        (HEADERLESS, "1,5\n2,5\n", {"decimal": ",", "header": False}, [1.5, 2.5]),
        (echo(CITY), "city\nNew York\nSan Jose\n", {}, [0, 1]),
        (echo(CITY), "k,City\nred,New York\n" + "blue,San Jose\n" * 12, {}, [0] + [1] * 12),
        (echo(X, Z), "x,z,1,2,3\n1,2,3,4,5\n", {}, [[1, 2]]),
        (CIRCUIT, "z,x\ntrue,0\nFALSE,1\n", {}, [[0, 1], [1, 0]]),
    ],
)
def test_a_file_is_read_in_the_light_of_the_model(predict, model, text, options, expected):
    assert predict(model, text, **options) == expected


def test_a_category_that_looks_like_a_gap_agrees_with_the_export():
    model, rows, names = echo(ROOMS), pd.DataFrame({"g": ["None", "2"]}), {}
    exec(export(model, "python"), names)
    assert model.predict(rows).tolist() == names["model"](rows).tolist() == [3, 1]


@pytest.mark.parametrize(
    "text", ['x\n1\n""\n \n3\n""\n', "x,k\n1,a\n,\n\n3,c\n,\n", "x\tk\n1\ta\n\t\n3\tc\n"]
)
def test_an_inner_row_of_gaps_keeps_its_place(predict, text):
    with pytest.warns(DataWarning, match="1 in 'x'"):
        assert predict(echo(X), text) == [1, 7, 3]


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
        (echo(X, Z), "Title\nx,z\n1,2\n", {}, "--skip-rows 1"),
        (echo(X, Z), "x,z\n", {}, "empty"),
        (echo(X, Z), "", {}, "empty"),
        (HEADERLESS, "1,2\n3,4\n", {}, "Pass --no-header"),
        *((CIRCUIT, f"x,z\n0,1\n1,{cell}\n", {}, "'z'.*data row 2") for cell in ("2", "0.5", "")),
    ],
)
def test_refusals(predict, model, text, options, message):
    with pytest.raises(InputError, match=message):
        predict(model, text, **options)
