"""One table, saved in the ways that people and programs do."""

import gzip
import io
import json
import os
import sys
import threading

import numpy as np
import pandas as pd
import pytest

from cgp_plugins import InputError
from cgp_plugins.plugins.tables.reading import files

TABLE = {
    "dose": [1.5, -0.25, 3, 4, 7.5, 2],
    "kind": ["red", "blue", "red", "blue", "red", "red"],
    "gain": [10, 20, 30.5, 7, 12, 15],
}
FRAME = pd.DataFrame(TABLE)
PLAIN = FRAME.to_csv(index=False)
HEADER, BODY = PLAIN.split("\n", 1)
UNNAMED = {f"column{at + 1}": cells for at, cells in enumerate(TABLE.values())}
NUMBERED = "".join(f'"{at}",{line}\n' for at, line in enumerate(BODY.split(), 1))


def each_line(change, text=PLAIN):
    return "".join(change(line) + "\n" for line in text.splitlines())


@pytest.mark.parametrize("text", [PLAIN, BODY])
@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("sep", [";", "\t", "|", " ", "\t  ", "; "])
def test_separators_and_decimal_marks(read, sep, decimal, text):
    assert read(text.replace(",", sep).replace(".", decimal)) == (
        TABLE if text == PLAIN else UNNAMED
    )


SAVED = {
    "Windows": PLAIN.replace("\n", "\r\n"),
    "old Mac": PLAIN.replace("\n", "\r"),
    **{codec: PLAIN.encode(codec) for codec in ("utf-8-sig", "utf-16", "utf-32")},
    "gzip": gzip.compress(PLAIN.encode("utf-16"), mtime=0),
    "blank rows": "\n,,\n" + PLAIN.replace("\n", "\n\n  \n,,\n"),
    "padding": PLAIN.replace(",", ",  ").rstrip(),
    "trailing separators": each_line(lambda line: line + ","),
    "leading separators": each_line(lambda line: ",," + line),
    "a long header": f"{HEADER},\n{BODY}",
    "long rows": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "quotes": each_line(lambda line: '"' + line.replace(",", '","').replace(".", ",") + '"'),
    "aligned": each_line(lambda line: "  " + line.replace(",", "   ") + " "),
    "a title": "Trial 4\n" + PLAIN,
    "a title with a comma": "Trial 4, May\n" + PLAIN,
    "a title as wide as the table": "Trial, May, Bonn\n" + PLAIN,
    "a padded title": "Trial,,\nOperator,Ann,\n,,\n" + PLAIN,
    "a setting as wide as the table": "Device:,X200,new\n" + PLAIN,
    "a long preamble": "".join(f"setting {n}: {n}\n" for n in range(40)) + PLAIN,
    "a heading over the names": "input,input,output\n" + PLAIN,
    "comments": '# a 5" pipe, steel\n#\n' + PLAIN + "# done\n",
    "a row that is commented out": PLAIN.replace("\n3", "\n#9,red,9\n3"),
    "a comment as the header": "# gain 2\n# " + PLAIN,
    "Excel's separator": "sep=;\n" + PLAIN.replace(",", ";"),
    "units": f"{HEADER}\nmg/kg,,m/s^2\n{BODY}",
    "units in brackets": f"{HEADER}\n[drops],[-],[marks]\n{BODY}",
    "one unit": f"{HEADER}\n,,°C\n{BODY}",
    "a footer": PLAIN + "\nSource: Meyer, 2020\nn = 6\n",
    "a padded footer": PLAIN + ",,\nMeasured twice,,\n",
    "totals": PLAIN + "17.75,,94.5\n",
    "labelled totals": PLAIN + "Total,,94.5\nMean,,15.75\n",
    "a label among the text": PLAIN + "2.96,Average,15.75\n7.5,Max,30.5\n",
    "a repeated header": PLAIN.replace("\n4", f"\n{HEADER}\n4"),
    "pandas' index": FRAME.set_axis([7, 2, 9, 0, 0, 1]).to_csv(),
    "that index, saved again": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "pandas' print": FRAME.to_string() + "\n\n[6 rows x 3 columns]\n",
    "R's write.csv": f'"",{HEADER}\n{NUMBERED}',
    "R's write.table": f"{HEADER}\n{NUMBERED}".replace(",", " "),
    "an identifier": FRAME.assign(SampleID=[104, 7, 33, 12, 90, 5]).to_csv(index=False),
    "names": FRAME.set_axis(pd.Index(["Al", "Bo", "Cy", "Di", "Ed", "Max"], name="who")).to_csv(),
    "remarks": FRAME.assign(remark=["", 'a "wet", cold\nday', "", "", "", ""]).to_csv(index=False),
    "no target": PLAIN + "1,red,\n2,green,NA\n",
    "Markdown": each_line(
        lambda line: f"| {line.replace(',', ' | ')} |", f"{HEADER}\n---,---,--:\n{BODY}"
    ),
    "psql": f"{HEADER}\n-----+----+---\n{BODY}(6 rows)\n".replace(",", " | "),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_as_its_clean_form(read, way):
    assert read(SAVED[way]) == TABLE


@pytest.mark.parametrize("above", ["", "Trial 4\n", "# made by hand\n# in 2020\n", "A, B\n\n"])
def test_a_table_without_a_header(read, above):
    assert read(above + BODY) == UNNAMED


@pytest.mark.parametrize("names", ["2019,2020,2021", "0,1,2", "x,400,500"])
def test_a_header_of_numbers(read, names):
    assert list(read(f"{names}\n" + "1.5,2.5,3.5\n4.5,1.5,0.5\n" * 3)) == names.split(",")


def test_a_table_of_words_has_a_header_if_its_first_row_never_recurs(read):
    rows = "u,p\nu,q\nv,p\nv,q\n"
    assert read("a,y\n" + rows) == {"a": list("uuvv"), "y": list("pqpq")}
    assert read(rows) == {"column1": list("uuvv"), "column2": list("pqpq")}


def test_a_first_cell_of_text_may_begin_with_a_hash(read):
    assert read("rank,y\n#1,5\n#2,3\n#1,4\n") == {"rank": ["#1", "#2", "#1"], "y": [5, 3, 4]}


@pytest.mark.parametrize("name", ["t", "year", "month", "n", "X", "step"])
def test_a_named_column_that_counts_is_an_input(read, name):
    assert read(FRAME.set_axis(pd.Index(range(1, 7), name=name)).to_csv())[name] == [*range(1, 7)]


def test_one_line_says_what_was_read_and_what_was_left_out(task_of):
    text = f"Trial 4\n,{HEADER}\n,mg,,m\n{NUMBERED}7,,red,3\n8,1,red,\n\nSource: the lab\n"
    assert task_of(text).notice == (
        "Read 7 rows. Inputs: dose, kind. Target: gain. Left out: the text above the table "
        "(line 1); the units (line 3); the text below the table (line 13); the row numbers in "
        "'column1'; 1 row without a target. Missing input values: 1 (1 in 'dose')."
    )


def test_the_command_says_so_for_a_clean_file_too(cli, tmp_path):
    (tmp_path / "t.csv").write_text(PLAIN)
    notes = cli("run", tmp_path / "t.csv", "--max-evaluations", 5)[2]
    assert notes.splitlines()[0] == "Read 6 rows. Inputs: dose, kind. Target: gain."


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        (f"{HEADER}\nraw,seen,net\n{BODY}", "--header-line 1 ", {"header_line": 1}, TABLE),
        (f"one,two,three\n{PLAIN}", "--header-line 2", {"header_line": 2}, TABLE),
        ("Trial, May\n" + BODY, "--skip-rows 1 ", {"skip_rows": 1}, UNNAMED),
        ("x,1,2,3,4\ny,2,4,6,9\n", "Transpose", None, None),
        (
            "0,1\n0.1,1.1\n",
            "--no-header",
            {"header": False},
            {"column1": [0, 0.1], "column2": [1, 1.1]},
        ),
        (PLAIN.replace("red", "rød").encode("cp1252"), "--encoding", {"encoding": "cp1252"}, None),
        (PLAIN.replace("7.5", "-999"), "--missing -999", {"missing": "-999"}, None),
        (PLAIN.replace("7.5", "-"), "--missing", {"missing": "-"}, None),
        (FRAME.assign(note=[*"xx    "]).to_csv(index=False), "--target", {"drop": "note"}, TABLE),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, content, message, options, expected):
    with pytest.raises(InputError, match=message):
        read(content)
    if options:
        found = read(content, **options)
        assert found == expected if expected else found["gain"] == TABLE["gain"]
        assert (None in found.get("dose", ())) == ("missing" in options)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "empty"),
        (PLAIN, {"skip_rows": 99}, "empty"),
        (PLAIN + "1,red\n", {}, "line 8 .* has 2 cells"),
        (PLAIN + "1,red,2,3\n", {}, "line 8 .* has 4 cells"),
        (f"{HEADER}\n1,red\n{BODY}", {}, "line 2 .* has 2 cells"),
        (f"{HEADER}\n1,red,2,3\n{BODY}", {}, "line 2 .* has 4 cells"),
        ("1,red\n" + BODY, {}, "line 1 .* does not fit"),
        ("x,y\n1,5,20\n2,5,30\n3,5,50\n", {}, "line 1 .* does not fit"),
        (PLAIN + "1O,red,3\n", {}, "'1O' in data row 7"),
        (PLAIN + "1,red,n.d.\n", {}, "'n.d.' in data row 7"),
        (f"{HEADER}\n<0.1,red,3\n{BODY}", {}, "'<0.1' in data row 1"),
        ("n,a,y\nAl,<1,3\nBo,<1,4\nCy,2,5\nDi,3,6\nEd,4,7\n", {}, "'<1' in data rows 1, 2"),
        ("k,y\nu,1\nv,2\nu,3\nv,4\nu,high\n", {}, "'high' in data row 5"),
        ("k,y\nu,low\nv,low\nu,1\nv,2\nu,3\nv,4\n", {}, "'low' in data rows 1, 2"),
        ("u,low\nv,low\nu,1\nv,2\nu,3\nv,4\n", {}, "header or data"),
        (PLAIN + '1,red,"2', {}, "quote in line 8"),
        (PLAIN + '1,"red,2\n3,"red,4\n', {}, "quote in line 8"),
        (PLAIN.replace("blue", '"blue', 1), {}, "quote in line 3"),
        (b"PK\x03\x04", {}, "damaged"),
        (bytes(range(256)), {}, "binary"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-9], {}, "complete"),
        ("% note\n@RELATION r\n@data\n1,2\n", {}, "ARFF"),
        (json.dumps(TABLE), {}, "JSON"),
        (FRAME.to_json(orient="records", indent=1), {}, "JSON"),
        (".i 2\n.o 2\n01 10\n10 10\n.e\n", {}, "truth table"),
        (PLAIN, {"encoding": "utf-9"}, "--encoding"),
        (PLAIN, {"encoding": "base64"}, "--encoding"),
        (PLAIN, {"sep": "::"}, "--sep"),
        (PLAIN, {"decimal": "x"}, "decimal"),
        (PLAIN, {"sheet": "1"}, "--sheet"),
    ],
)
def test_refusals(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_fault_beyond_the_first_lines_is_found(read):
    rows = "a;y\n" + "1,5;1\n2,5;2\n" * 5000
    with pytest.raises(InputError, match="'oops' in data row 10001"):
        read(rows + "oops;3\n1;1\n")
    with pytest.raises(InputError, match=r"line 10002 .* has 1 cells"):
        read(rows + "3\n1;1\n")


@pytest.mark.parametrize("first", ["", "n"])
def test_a_name_may_take_two_lines(read, first):
    found = read(f'{first},"Weight\n(kg)",y\n0,1.5,2\n1,2.5,3\n')
    assert (found["Weight\n(kg)"], found["y"]) == ([1.5, 2.5], [2, 3])


@pytest.mark.parametrize("sep", ["\\t", "tab", "whitespace"])
def test_separators_as_typed_in_a_shell(read, sep):
    assert read(PLAIN.replace(",", "\t"), sep=sep) == TABLE


def test_paths_that_are_not_files(read, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match=r"directory|denied"):
        read(tmp_path)


def workbook(path):
    with pd.ExcelWriter(path) as book:
        FRAME.to_excel(book, sheet_name="Trial", startrow=2, startcol=1)
        book.sheets["Trial"]["A1"] = "Trial 4"
        book.sheets["Trial"].append([None, "Total", 17.75, None, 94.5])
        days = pd.DataFrame(
            {"day": pd.date_range("2024-01-30", periods=3), "y": [1.125, 2.125, 819]}
        )
        days.to_excel(book, sheet_name="Days", index=False)
    return path


def test_a_workbook_reads_as_its_cells(read, tmp_path):
    path = workbook(tmp_path / "trial.xlsx")
    assert read(path) == TABLE
    assert (
        read(path, sheet="Days")
        == read(path, sheet=2)
        == {"day": [0, 1, 2], "y": [1.125, 2.125, 819]}
    )
    with pytest.raises(InputError, match="Did you mean 'Days'"):
        read(path, sheet="day")


def test_parquet_keeps_a_named_index_and_names_its_extra(read, tmp_path, monkeypatch):
    FRAME.set_index("dose").to_parquet(path := tmp_path / "trial.parquet")
    assert read(path) == TABLE
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"\[parquet\]"):
        read(path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="There are no named pipes.")
@pytest.mark.parametrize(
    "content", [PLAIN.encode("utf-16"), FRAME.to_parquet()], ids=["text", "parquet"]
)
def test_a_pipe(read, tmp_path, content):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert read(pipe) == TABLE


@pytest.mark.parametrize(("limit", "allowed"), [("ROWS", 6), ("COLUMNS", 3), ("CELLS", 18)])
def test_limits(read, monkeypatch, limit, allowed):
    owner = files.cell_rules if limit == "COLUMNS" else files
    monkeypatch.setattr(owner, f"MAX_{limit}", allowed)
    assert read(PLAIN) == read(FRAME.to_parquet()) == TABLE
    monkeypatch.setattr(owner, f"MAX_{limit}", allowed - 1)
    monkeypatch.setattr(pd, "read_parquet", None)
    for content in (PLAIN, FRAME.to_parquet()):
        with pytest.raises(InputError, match=f"limit of {allowed - 1} {limit.lower()}"):
            read(content)


@pytest.mark.parametrize("limit", ["MAX_WORKBOOK_CELLS", "MAX_WORKBOOK_BYTES"])
def test_a_large_workbook_is_refused_before_its_cells_are_read(read, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(files, limit, 20)
    monkeypatch.setattr(pd, "read_excel", None)
    with pytest.raises(InputError, match="limit of 20"):
        read(workbook(tmp_path / "trial.xlsx"))


def test_numpys_savetxt(read, tmp_path):
    rows = np.random.default_rng(0).normal(size=(5, 2))
    np.savetxt(path := tmp_path / "rows.txt", rows, header="made today\nx y", footer="the end")
    assert read(path) == {"x": rows[:, 0].tolist(), "y": rows[:, 1].tolist()}


@pytest.mark.parametrize("error", ["#REF!", "#NAME?", "#NV", "#WERT!", "####"])
def test_a_spreadsheets_error_in_the_first_column_is_no_comment(read, error):
    text = PLAIN.replace("7.5", error)
    assert read(text, missing=error) == TABLE | {"dose": [1.5, -0.25, 3, 4, None, 2]}


def test_a_broken_reference_is_a_gap(read):
    assert read(PLAIN.replace("7.5", "#REF!"))["dose"] == [1.5, -0.25, 3, 4, None, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("My data\nx y\n1 2\n2 5\n", "--header-line 2"),
        ("Trial,A\nt,V\n1,2\n2,5\n", "--header-line 2"),
        ("1,2\n10,25\n11,27\n12,30\n13,31\n", "--no-header"),
        ("x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n", "may be chance"),
        ("t,x,y\n" + "".join(f"Jan {n} 10:00:00 2024,{n},{n}\n" for n in (1, 2, 3)), "--drop 't'"),
    ],
)
def test_a_small_table_is_not_guessed_at(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("comment", "names"), [("# x, y", ["x", "y"]), ("# type: matrix", ["column1", "column2"])]
)
def test_names_in_a_comment(read, comment, names):
    assert list(read(f"{comment}\n1 2\n2 5\n3 9\n")) == names


def test_average_may_be_a_rating(read):
    assert read(PLAIN.replace("blue", "average", 1))["gain"] == TABLE["gain"]


def test_durations_of_days(read):
    hours = pd.to_timedelta([10, 20, 50], unit="h")
    assert read(pd.DataFrame({"t": hours, "y": [1, 2, 4]}).to_csv())["t"] == [10, 20, 50]


@pytest.mark.parametrize("name", ["% salt", "# of cars"])
def test_a_model_finds_a_first_column_that_looks_like_a_comment(cli, tmp_path, name):
    frame = pd.DataFrame({"y": [2, 4, 6, 8, 14], name: [1, 2, 3, 4, 7]})
    frame.to_csv(train := tmp_path / "train.csv", index=False)
    frame[[name, "y"]].to_csv(new := tmp_path / "new.csv", index=False)
    cli("run", train, "--target", "y", "--max-evaluations", 200, "--out", tmp_path / "out")
    expected = cli("predict", tmp_path / "out" / "model.json", train)[1]
    assert len(set(expected.split())) == 6
    assert cli("predict", tmp_path / "out" / "model.json", new)[1] == expected
