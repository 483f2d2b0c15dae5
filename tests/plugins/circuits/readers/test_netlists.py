import subprocess
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgp_plugins import InputError, evolve, export, make_toolbox, truth_table

BLIF = """# A full adder, with the sum as a cover and the carry as where it is off.
.model adder
.inputs a b \\
  c
.outputs sum carry one b
.names a b c carry
00- 0
0-0 0
-00 0
.names half c sum
01 1
10 1
.names a b half
01 1
10 1
.names one
1
.end
"""
AAG = "aag 4 2 0 2 2\n2\n4\n8\n7\n8 7 2\n6 2 4\ni0 a\no1 not both\nc\nany comment\n"


def table_of(folder, name, contents):
    (folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    task = make_toolbox(folder / name).task
    return [column.name for column in (*task.inputs, *task.targets)], *task.train


def test_each_format_as_it_is_written_by_hand(tmp_path):
    names, x, y = table_of(tmp_path, "c.blif", "\ufeff" + BLIF.replace("\n", "\r\n"))
    assert names == ["a", "b", "c", "sum", "carry", "one", "b"]
    assert (y == np.column_stack([x.sum(1) % 2, x.sum(1) > 1, x[:, 0] | True, x[:, 1]])).all()
    names, x, y = table_of(tmp_path, "c.aag", AAG)
    assert names == ["a", "x1", "y0", "not both"]
    assert (y == np.column_stack([x[:, 0] & ~x[:, 1], ~x.all(1)])).all()
    _, x, y = table_of(tmp_path, "c.truth", "0010\n\n1-00\n")
    assert (y == np.column_stack([x[:, 0] & ~x[:, 1], x.all(1)])).all()


@pytest.mark.parametrize(
    ("format", "name"), [("blif", "c.blif"), ("aiger", "c.aig"), ("aag", "c.aag")]
)
def test_an_export_is_read_back_with_its_names(format, name, tmp_path):
    x = pd.DataFrame(np.indices([2] * 7).reshape(7, -1).T, columns=["n1", "a b", "#", *"wxyz"])
    y = pd.DataFrame(np.random.default_rng(0).integers(2, size=(128, 2)), columns=["w", "out[1]"])
    toolbox = make_toolbox(truth_table(x, y.assign(x=x.x)), "circuit-search")
    model = evolve(toolbox, seed=0, max_evaluations=1).model
    names, rows, outputs = table_of(tmp_path, name, export(model, format))
    renamed = ["a_b", "_"] if format == "blif" else ["a b", "#"]
    assert names == ["n1", *renamed, *"wxyz", "w.1", "out[1]", "x"]
    assert (model.predict(rows) == outputs).all()


def test_the_shared_files_are_read_as_abc_reads_them(shared, program, tmp_path):
    netlists = sorted(shared.glob("data/netlists/*"))
    for path in netlists:
        command = f"read {path}; strash; &get; &write_truths -x {tmp_path / 'c.truth'}"
        subprocess.run([program("berkeley-abc"), "-c", command], check=True, capture_output=True)
        assert (
            make_toolbox(path).task.train.y == make_toolbox(tmp_path / "c.truth").task.train.y
        ).all()
    listed = pd.read_csv(shared / "data/contest/best.csv")
    tasks = [make_toolbox(shared / f"data/contest/{name}.truth").task for name in listed.name]
    assert [[len(task.inputs), task.outputs] for task in tasks] == listed[
        ["inputs", "outputs"]
    ].values.tolist()
    assert len(netlists) == 5


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.blif", BLIF.replace(".names one\n1", ".latch a one 0"), "line 16: it has a latch"),
        ("c.blif", BLIF.replace("a b half", "a sum half"), "line 13: .*'sum' depends on itself"),
        ("c.blif", BLIF.replace("a b half", "a d half"), "line 13: nothing drives the signal 'd'"),
        ("c.blif", BLIF.replace(".names one", ".names half"), "line 16: .*driven twice"),
        ("c.blif", BLIF.replace("0-0 0", "0-0 1"), "line 8: .*all end in 1"),
        ("c.blif", BLIF + BLIF, "line 20: this is a second model"),
        ("c.aag", AAG.replace("2 0 2", "2 1 2"), "line 1: it has latches"),
        ("c.aag", AAG.replace("6 2 4", "6 2 8"), "line 7: .*depends on itself"),
        ("c.aag", AAG.replace("8 7 2", "8 7 12"), "line 6: nothing drives"),
        ("c.aig", "aig 3 2 0 1 1\n6\n\x02", "cut short"),
        ("c.truth", "0110\n01\n", "line 2: expected 4 bits"),
        ("c.truth", "011\n", "2\\^inputs"),
        ("c.truth", "0x9G\n", "line 1: .*'G'"),
        ("c.truth", "0120\n", "line 1: .*'2'.* put 0x"),
        ("c.truth", "0001", "bits of 2 inputs, or hexadecimal for 4"),
        ("c.truth", "E8\n01\n", "line 2: expected 8 bits.* put 0x"),
        ("c.blif", BLIF.removesuffix(".end\n"), "no .end.* add a last line"),
        ("c.blif", BLIF.replace(".end", ".exdc"), "no .end"),
        ("c.aig", "aig 3 2 0 1 1\r\n6\r\n\x02\x02", "copied as text"),
        ("c.aag", "aag 6 2 0 1 2\n2\n4\n6\n12 2 4\n6 2 1", "line 6: .*cut short"),
        # These would be refused for their last line, if they were read that far.
        pytest.param("c.aig", "aig 900002 2 0 1 900000\n?", "line 1: .*250,000 gates", id="large"),
        pytest.param(
            "c.blif", f".outputs{' y' * 100_001}\n?", "line 1: .*100,000 outputs", id="ports"
        ),
        pytest.param("c.blif", f".names{' a' * 250_003}\n?", "line 1: .*250,000 gates", id="wide"),
        pytest.param(
            "c.blif", ".names a b c y\n" + "111 1\n" * 250_001 + "?", "250,000 gates", id="long"
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.*after .exdc")
def test_a_fault_is_named_with_its_line(name, text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        table_of(tmp_path, name, text)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("E8", [0xE8]),
        ("02", [0x02]),
        ("e8\r\n96\r\n", [0xE8, 0x96]),
        ("0x01\n0xE8\n", [0x01, 0xE8]),
        ("00000001\n", [0x01]),
    ],
)
def test_a_truth_file_in_hexadecimal(text, numbers, tmp_path):
    _, x, y = table_of(tmp_path, "c.truth", text)
    assert x.shape == (8, 3)
    assert (2 ** (x @ [1, 2, 4]) @ y).tolist() == numbers


def test_text_aiger_may_have_windows_line_breaks(tmp_path):
    names, x, y = table_of(tmp_path, "c.aag", AAG.replace("\n", "\r\n"))
    assert names == ["a", "x1", "y0", "not both"]
    assert (y == np.column_stack([x[:, 0] & ~x[:, 1], ~x.all(1)])).all()


# As Yosys writes it with -impltf.
YOSYS = r""".model top
.inputs \2x a[0] b=c .d
.outputs \3y high low
.names \2x a[0] b=c .d \3y
11-- 1
--10 1
.names $true high
1 1
.names $false low
1 1
.end
"""


def test_yosys_may_leave_its_constants_undriven(tmp_path):
    _, x, y = table_of(tmp_path, "c.blif", YOSYS)
    assert y.tolist() == [[(a and b) or (c and not d), True, False] for a, b, c, d in x.tolist()]


@pytest.mark.parametrize(("format", "name"), [("blif", "ours.blif"), ("aiger", "ours.aig")])
def test_abc_matches_an_export_to_its_source_by_name(format, name, program, tmp_path):
    (tmp_path / "c.blif").write_text(YOSYS.replace(".end", ".names $true\n1\n.names $false\n.end"))
    result = evolve(make_toolbox(tmp_path / "c.blif", "circuit-search"), max_evaluations=1)
    written = export(result, format)
    (tmp_path / name).write_bytes(written if format == "aiger" else written.encode())
    command = [program("berkeley-abc"), "-c", f"cec c.blif {name}"]
    assert "Networks are equivalent" in subprocess.check_output(command, cwd=tmp_path, text=True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.blif", BLIF),
        ("c.aag", "aag 7 2 0 1 3\n2\n4\n14\n10 2 4\n12 3 5\n14 11 13\n"),
        ("c.aig", "aig 3 2 0 1 1\n6\n\x02\x02"),
        ("c.pla", ".i 2\n.o 1\n.p 2\n01 1\n10 1\n.e\n"),
        ("c.plu", ".i 3\n.o 1\n.p 1\n240 204 170 232\n.e\n"),
        ("c.truth", "11101000\n"),
    ],
)
def test_a_file_cut_anywhere_is_refused_or_the_same(name, text, tmp_path):
    whole = table_of(tmp_path, name, text)[2].tolist()
    # One digit alone is how ABC writes a table of two inputs.
    for length in range(2, len(text)):
        with suppress(InputError):
            assert table_of(tmp_path, name, text[:length])[2].tolist() == whole, length


SAMPLES = {
    "c.blif": BLIF,
    "c.aag": AAG,
    "c.aig": "aig 3 2 0 1 1\n6\n\x02\x02i0 a\n",
    "c.truth": "0110\n1-00\n",
}
EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 6),
    st.binary(max_size=3) | st.sampled_from([b"\n", b" ", b"0", b"1", b"9", b"-", b"\\"]),
)


@settings(max_examples=400)
@given(st.sampled_from(list(SAMPLES)), st.lists(EDITS, max_size=3))
def test_a_damaged_file_raises_nothing_but_a_clear_error(tmp_path_factory, name, edits):
    contents = SAMPLES[name].encode()
    for share, length, new in edits:
        at = int(share * len(contents))
        contents = contents[:at] + new + contents[at + length :]
    with warnings.catch_warnings(action="ignore"):
        try:
            names, x, y = table_of(tmp_path_factory.getbasetemp(), name, contents)
            assert len(names) == x.shape[1] + y.shape[1]
        except InputError as error:
            assert name in str(error) or "no output bit" in str(error)
