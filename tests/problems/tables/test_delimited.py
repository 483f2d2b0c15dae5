import gzip

import pytest

from cgp_plugins.errors import DataWarning, InputError
from cgp_plugins.problems.tables import limits
from cgp_plugins.problems.tables.dataset import Dataset
from cgp_plugins.problems.tables.delimited import read_delimited

BODY = "1.5,red,10\n-0.25,blue,20\n3,red,30.5\n4,blue,7\n"
PLAIN = "a,b,y\n" + BODY
ROWS = [[1.5, "red", 10], [-0.25, "blue", 20], [3, "red", 30.5], [4, "blue", 7]]


def each_line(change):
    return "".join(change(line) + "\n" for line in PLAIN.splitlines())


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_delimited(path, **options)

    return read


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("sep", [";", "\t", "|", " ", "\t  ", "; "])
def test_separators_and_decimal_marks(read, sep, decimal, header):
    text = (PLAIN if header else BODY).replace(",", sep).replace(".", decimal)
    frame = read(text, header=header)
    assert frame.to_numpy().tolist() == ROWS
    assert list(frame) == (["a", "b", "y"] if header else ["column1", "column2", "column3"])


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("utf-8-sig"),
        gzip.compress(PLAIN.encode(), mtime=0),
        "\n,,\n" + PLAIN.replace("\n", "\n\n  \n,,\n"),
        PLAIN.replace(",", ",  ").rstrip(),
        each_line(lambda line: line + ","),
        each_line(lambda line: "," + line),
        "a,b,y,\n" + BODY,
        "a,b,y\n" + BODY.replace("\n", ",\n"),
        each_line(lambda line: '"' + line.replace(",", '","').replace(".", ",") + '"'),
        each_line(lambda line: "  " + line.replace(",", "   ") + " "),
    ],
)
def test_other_ways_to_save_a_table(read, content):
    frame = read(content)
    assert (list(frame), frame.to_numpy().tolist()) == (["a", "b", "y"], ROWS)


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("My own data\n\n" + PLAIN, "--skip-rows 2 ", {"skip_rows": 2}),
        ("Title,,\n" + PLAIN, "--skip-rows 1 ", {"skip_rows": 1}),
        ("Title\n" + BODY, "--skip-rows 1 .*--no-header", {"skip_rows": 1, "header": False}),
        (BODY, "--no-header", {"header": False}),
        ("400,b,500\n" + BODY, "--skip-rows 1 ", {"skip_rows": 1, "header": False}),
        (PLAIN.encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
        (PLAIN.encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}),
        (PLAIN.replace("a", "\xe9").encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
    ],
)
def test_a_refusal_names_the_option_that_works(read, content, message, options):
    with pytest.raises(InputError, match=message):
        read(content)
    assert read(content, **options).to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "empty"),
        (PLAIN, {"skip_rows": 99}, "empty"),
        (PLAIN + "1,red\n", {}, "line 6 has 2 cells"),
        (PLAIN + "1,red,2,3\n", {}, "line 6 has 4 cells"),
        (PLAIN + '1,red,"2', {}, "quote"),
        ("Cars, new\na,y\n" + "u,p\nv,q\n" * 5, {}, "Line 2 .* header.*--skip-rows 1 "),
        ("u,p\nu,q\nv,p\nv,q\n", {}, "--no-header"),
        (b"PK\x03\x04", {}, "spreadsheet"),
        (bytes(range(256)), {}, "binary"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-9], {}, "complete"),
        ("% note\n@RELATION r\n@data\n1,2\n", {}, "ARFF"),
        (PLAIN, {"encoding": "utf-9"}, "--encoding"),
        (PLAIN, {"sep": "::"}, "--sep"),
        (PLAIN, {"decimal": "x"}, "--decimal"),
        (PLAIN, {"skip_rows": -1}, "--skip-rows"),
    ],
)
def test_refusals(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_stray_quotes_do_not_hide_rows_silently(read):
    with pytest.warns(DataWarning, match="several lines, from line 6"):
        read(PLAIN + '1,"red,2\n3,"red,4\n')


@pytest.mark.parametrize("first", ["", "n"])
@pytest.mark.parametrize("gap", ["", " "])
def test_a_header_may_take_two_lines(read, first, gap):
    frame = read(f'{first},{gap}"Weight\n(kg)",y\n0,1.5,2\n1,2.5,3\n')
    assert (list(frame)[1], frame.to_numpy().tolist()) == (
        "Weight\n(kg)",
        [[0, 1.5, 2], [1, 2.5, 3]],
    )


@pytest.mark.parametrize("mark", ".,")
def test_numbers_keep_all_their_digits(read, mark):
    cells = ["0.00000000000000000016", "0.30000000000000004", "123456789.12345678"]
    frame = read("a;y\n" + "".join(f"{cell};1\n" for cell in cells).replace(".", mark))
    assert frame["a"].tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    "text",
    [
        "rent,y\n819,1.5\n1.538,2\n",
        "rent;y\n1.200;1\n1.538;2\n",
        pytest.param("rent,y\n" + "819,1\n" * 40_000 + "1.538,2\n", id="far down"),
    ],
)
def test_a_point_that_may_mark_thousands_is_pointed_out(read, text):
    with pytest.warns(DataWarning, match="in column 'rent'.*--decimal"):
        assert read(text)["rent"].iloc[-1] == 1.538
    assert read(text, decimal=".")["rent"].iloc[-1] == 1.538
    assert float(read(text, decimal=",")["rent"].iloc[-1]) == 1538


@pytest.mark.parametrize("cells", ["1.538 2.125", "1.538 819 2.5", "1.538 819 0.125", "3.125 2"])
def test_ordinary_decimals_are_not(read, cells):
    frame = read("a,y\n" + "".join(f"{cell},1\n" for cell in cells.split()))
    assert frame["a"].tolist() == list(map(float, cells.split()))


def test_months_that_read_as_decimals_are_pointed_out(read):
    with pytest.warns(DataWarning, match="'a' looks like dates"):
        read("a,y\n12.2020,1\n01.2021,2\n")


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_delimited(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="directory"):
        read_delimited(tmp_path)


@pytest.mark.parametrize("sep", ["\\t", "tab", "whitespace"])
def test_separators_as_typed_in_a_shell(read, sep):
    assert read(PLAIN.replace(",", "\t"), sep=sep).to_numpy().tolist() == ROWS


def test_a_comma_before_three_digits_is_not_guessed(read):
    text = "a;y\n1,234;1\n12,500;2\n"
    with pytest.raises(InputError, match="--decimal"):
        read(text)
    assert list(map(float, read(text, decimal=",")["a"])) == [1.234, 12.5]
    assert list(map(float, read(text, decimal=".")["a"])) == [1234, 12500]


def test_na_is_missing_only_among_numbers(read):
    frame = read("a;b;y\n1,5;NA;1\nNA;EU;2\n2;?;3\n")
    assert frame.astype(object).where(frame.notna(), "gap")[["a", "b"]].to_numpy().T.tolist() == [
        [1.5, "gap", 2],
        ["NA", "EU", "gap"],
    ]


def test_a_word_beyond_the_sample_is_found(read):
    frame = read("a;y\n" + "1,5;1\n2,5;2\n" * 20_000 + "oops;3\n")
    with pytest.raises(InputError, match="'oops' among its numbers, in data row 40001"):
        Dataset(frame)


def test_an_unnamed_index_is_kept_and_noticed(read):
    frame = read(",a,y\n" + "".join(f"{row},{row % 3},{row % 4}\n" for row in range(12)))
    with pytest.warns(DataWarning, match="'column1' counts the rows"):
        Dataset(frame)


@pytest.mark.parametrize(("limit", "allowed"), [("ROWS", 4), ("COLUMNS", 3), ("CELLS", 12)])
def test_limits(read, monkeypatch, limit, allowed):
    monkeypatch.setattr(limits, f"MAX_{limit}", allowed)
    assert len(read(PLAIN)) == 4
    monkeypatch.setattr(limits, f"MAX_{limit}", allowed - 1)
    with pytest.raises(InputError, match=f"limit of {allowed - 1} {limit.lower()}"):
        read(PLAIN)
