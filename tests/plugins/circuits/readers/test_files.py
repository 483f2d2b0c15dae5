import re
import subprocess
import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cgp_plugins import DataWarning, InputError, evolve, make_toolbox
from tests.reference import number, run_circuit


def rows_of(path):
    """Return the table as {inputs: outputs}, in text, with - for a don't-care."""
    task = make_toolbox(path).task
    x, y = (part.astype(int).astype(str) for part in task.train)
    return dict(zip(map("".join, x), map("".join, np.where(task.care, y, "-")), strict=True))


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return rows_of(tmp_path / name)

    return write_and_read


def simulate_blif(text, rows):
    """Return the outputs of each row, in text. Each of ABC's gates has one cube."""
    text = text.replace("\\\n", "")
    inputs, outputs = (
        re.search(rf"\.{key} (.*)", text)[1].split() for key in ("inputs", "outputs")
    )
    values = dict(zip(inputs, np.array([list(row) for row in rows]).T, strict=True))
    for names, cover in re.findall(r"\.names (.*)\n([^.]*)", text):
        *sources, result = names.split()
        *pattern, value = cover.split()
        matches = np.ones(len(rows), bool)
        for source, bit in zip(sources, "".join(pattern), strict=True):
            matches &= values[source] == bit
        values[result] = np.where(matches, value, "10"[int(value)])
    return list(map("".join, zip(*(values[output] for output in outputs), strict=True)))


def test_the_pla_reader_agrees_with_abc(shared, program, tmp_path):
    abc, files = program("berkeley-abc"), sorted(shared.glob("data/pla/*.pla"))
    assert len(files) == 16
    for path in files:
        # ABC knows neither 2 for -, nor a space among the outputs.
        text = re.sub(r"(?m)^[012-].*", lambda line: line[0].replace("2", "-"), path.read_text())
        (tmp_path / "in.pla").write_text(re.sub(r"(?m)^([01-]+ [01-]+) ", r"\1", text))
        circuits = []
        for flag in ("", "-d"):  # What is on, and then what is on or don't-care.
            script = f"read_pla {flag} in.pla; strash; write_blif out.blif"
            subprocess.run([abc, "-q", script], cwd=tmp_path, check=True, capture_output=True)
            circuits.append((tmp_path / "out.blif").read_text())
        ours = rows_of(path)
        width = len(next(iter(ours)))
        rows = [f"{value:0{width}b}" for value in range(2**width)]
        answers = [simulate_blif(circuit, rows) for circuit in circuits]
        for row, on, loose in zip(rows, *answers, strict=True):
            for bit, *theirs in zip(ours.get(row, "-" * len(on)), on, loose, strict=True):
                assert theirs[1] == "1" if bit == "-" else theirs == [bit, bit], (path, row)


@pytest.mark.parametrize(
    ("name", "bits"), [("add1c", 1), ("add2c", 2), ("add3", 3), ("mul3", 3), ("mul4", 4)]
)
def test_plu_adders_and_multipliers_do_arithmetic(shared, name, bits):
    rows = rows_of(shared / f"data/plu/{name}.plu")
    assert len(rows) == 2 ** (2 * bits + name.startswith("add"))
    for inputs, outputs in rows.items():
        a, b, carry = (number(inputs[start : start + bits][::-1]) for start in (0, bits, 2 * bits))
        assert int(outputs, 2) == (a + b + carry if name.startswith("add") else a * b)


@pytest.mark.parametrize(
    ("name", "rows"), [("alu2", 80), ("alu3", 320), ("epar8", 256), ("icomp3", 8), ("demux8", 16)]
)
def test_the_other_plu_files_have_their_rows(shared, name, rows):
    assert len(rows_of(shared / f"data/plu/{name}.plu")) == rows


def test_a_circuit_evolved_from_a_file_counts_the_ones(shared):
    toolbox = make_toolbox(shared / "data/pla/rd53.pla", nodes=500)
    result = evolve(toolbox, seed=0, max_evaluations=2_000_000)
    assert result.solved
    for row in toolbox.task.train.x.astype(int).tolist():
        four, one, two = run_circuit(result.best, row)
        assert 4 * four + 2 * two + one == sum(row)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("f", {"00": "10", "01": "10", "10": "00", "11": "00"}),
        ("fd", {"00": "10", "01": "-0", "10": "00", "11": "00"}),
        ("fr", {"00": "10", "01": "10", "10": "0-"}),
        ("fdr", {"00": "10", "01": "-0", "10": "0-"}),
    ],
)
def test_the_pla_types(read, kind, expected):
    assert read("t.pla", f".i 2\n.o 2\n.type {kind}\n0- 10\n01 -~\n10 0~\n") == expected


def test_a_pla_file_as_people_save_it(read):
    messy = "\ufeff# café\r\n\r\n.i\t2\r\n .o 1 # one\r\n0 1|1#on\r\n12\t1 \r\n.end\r\nnotes"
    assert read("T.PLA", messy) == {"00": "0", "01": "1", "10": "1", "11": "1"}
    assert read("t.pla", "# café\n.i 1\n.o 1\n0 1", "cp1252") == {"0": "1", "1": "0"}


@pytest.mark.parametrize(
    "text",
    [
        ".i 2\n.o 2\n.p 3\n01\n10\n10\n10\n11\n01",
        ".i 2\n.o 2\n01 1\n0\n101\n0\n1\n1 01",
        "half adder\n----\n.i 2\n.o 2\n01 10\n10 10\n11 01",
        ".model half\n.i 2\n.o 2\n01 10\n10 10\n11 01",
        ".i 2\n.o 2\n01 40\n10 40\n11 04",
    ],
)
def test_a_pla_file_as_espresso_takes_it(read, text):
    assert read("t.pla", text) == {"00": "00", "01": "10", "10": "10", "11": "01"}


def test_names_may_run_over_lines_or_stop_short(tmp_path):
    (tmp_path / "t.pla").write_text(".i 2\n.o 3\n.ilb a\n b\n.ob y2\n01\n101")
    with pytest.warns(DataWarning, match="line 5: `.ob` names only the first 1 of 3"):
        task = make_toolbox(tmp_path / "t.pla").task
    assert [each.name for each in task.inputs + task.targets] == ["a", "b", "y2", "y1", "y2.1"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("12 10 9", {"00": "1", "01": "0", "10": "0", "11": "1"}),
        ("3 5 9", {"00": "1", "01": "0", "10": "0", "11": "1"}),
        ("1 0 0\n3 6 2", {"10": "0", "11": "1", "01": "0"}),
        ("3 2 1", {"10": "1", "11": "0"}),
        ("0 2 1\n1 0 0", {"00": "1", "01": "0", "10": "0"}),
    ],
)
def test_unused_plu_bits_are_no_rows(read, lines, expected):
    assert read("t.plu", f".i 2\n.o 1\n{lines}\n.e") == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.pla", "", "line 1: expected `.i`, `.o` and then rows"),
        ("t.pla", "01 1", "line 1: expected `.i` and `.o` before"),
        ("t.pla", ".i two", "line 1: expected a whole number"),
        ("t.pla", ".i 21", "line 1: A truth table has 1 to 20 inputs"),
        ("t.pla", ".i 20\n.o 500", "line 2: .* at most 128 outputs"),
        ("t.pla", ".i 2\n.o 1\n\n0 1", "line 4: expected 2 inputs and then 1 outputs"),
        ("t.pla", ".i 2\n.o 2\n011 1", "line 3: expected 2 inputs"),
        ("t.pla", ".i 2\n.o 1\n0x 1", "line 3: expected inputs that are 0, 1"),
        ("t.pla", ".i 2\n.o 1\n.p 2\n00 1", "line 3: expected 2 rows, but found 1"),
        ("t.pla", ".i 2\n.o 1\n.ilb a b c\n00 1", "line 3: expected 2 different names"),
        ("t.pla", ".i 2\n.o 1\n00\n1\n11", "line 5: expected 2 inputs and then 1 outputs"),
        ("t.pla", ".i 4\n.o 2\n01 1\n10 1", "line 3: expected 4 inputs"),
        ("t.pla", "a,b,y\n0,1,1", "found no `.i`"),
        ("t.plu", ".i 1\n.o 1\n.p 2\n2 2", "line 3: expected 2 rows, but found 1"),
        ("t.pla", ".i 2\n.o 1\n.type q\n00 1", "line 3: expected the type"),
        ("t.pla", ".i 1\n.o 1\n0 1\n1 l", "line 4: expected outputs that are 0, 1"),
        ("t.plu", ".i 2\n.o 1\n12 10 25\n", "line 3: expected outputs of 4 bits"),
        ("t.pla", ".i 2\n.o 1\n00 0\n01 1\n10 1\n", "cut short: .* first 3 of 4 rows"),
        ("t.plu", ".i 2\n.o 1\n0 2 1\n", "cut short: it lists 2 of 4 rows"),
        ("t.plu", ".i 2\n.o 1\n.p 1\n12 10 1", "cut short: no line break"),
        ("t.pla", "words\n" * 200, "line 101: expected `.i` and `.o`"),
        ("t.pla", ".i 2\n.o 1\n0x 1\n.unknown", "line 3: expected inputs"),
        ("t.pla", ".i 1\n.o 1\n.p 1\n0 1\n1 1\n?", "line 3: expected 1 rows, but found more"),
        ("t.pla", ".i 9\n.o 1\n.p 512\n?", "line 3: expected 512 rows, but found only 4 lines"),
        ("t.pla", ".mv 2 0", "line 1: expected one each of the directives"),
        ("t.pla", ".i 2\n.o 1\n.type fr\n1- 1\n00 0\n-0 0", "10.*1 in line 4 and 0 in line 6"),
        ("t.plu", ".i 2\n.o 1\n12 10", "line 3: expected 2 words of inputs and 1"),
        ("t.plu", ".i 1\n.o 1\n2 4294967296", "line 3: expected a decimal word"),
        ("t.plu", ".i 1\n.o 1\n2 2\n2 0", "1 in bit 1 of line 3 and 0 in bit 1 of line 4"),
    ],
)
def test_a_malformed_file_gets_its_line(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


TOKENS = [
    ".i",
    ".o",
    ".p",
    ".type",
    ".ilb",
    ".e",
    "fr",
    "0",
    "1",
    "2",
    "10",
    "-",
    "4294967295",
    "²",
]
lines = st.lists(st.sampled_from(TOKENS) | st.text(max_size=3), max_size=4).map(" ".join)
rows = st.lists(st.sampled_from(TOKENS[7:13]), min_size=2, max_size=3).map(" ".join)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["t.pla", "t.plu"]),
    st.sampled_from(["", ".i 2\n.o 1\n", ".i 1\n.o 1\n", ".i 1\n.o 2\n.type fdr\n"]),
    st.lists(rows, max_size=4) | st.lists(rows | lines, max_size=4),
)
def test_a_parser_gives_a_table_or_a_clear_error(read, name, start, body):
    with suppress(InputError), warnings.catch_warnings(action="ignore", category=DataWarning):
        assert read(name, start + "\n".join(body))
