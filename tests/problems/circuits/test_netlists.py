import subprocess
import warnings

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
    assert names == ["n1", "a_b", "_", *"wxyz", "w.1", "out[1]", "x"]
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
        (
            "c.blif",
            BLIF.replace("  c\n", " ".join("cdefghijklmnopqrstuvw") + "\n"),
            "line 3: .*20 inputs",
        ),
        ("c.blif", BLIF + BLIF, "line 20: this is a second model"),
        ("c.aag", AAG.replace("2 0 2", "2 1 2"), "line 1: it has latches"),
        ("c.aag", AAG.replace("6 2 4", "6 2 8"), "line 7: .*depends on itself"),
        ("c.aag", AAG.replace("8 7 2", "8 7 12"), "line 6: nothing drives"),
        ("c.aig", "aig 3 2 0 1 1\n6\n\x02", "cut short"),
        ("c.truth", "0110\n01\n", "line 2: expected 4 bits"),
        ("c.truth", "011\n", "2\\^inputs"),
        ("c.truth", "0x96\n", "line 1: .*'x'"),
    ],
)
def test_a_fault_is_named_with_its_line(name, text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        table_of(tmp_path, name, text)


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
