"""Netlists that are too wide for a table. ABC proves each result equal to its source."""

import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import cgp_plugins
from cgp_plugins import InputError, evolve, export, make_toolbox
from cgp_plugins.plugins.circuits.synthesis.windows import search
from tests.netlists import array_multiplier


def tangle(seed, inputs=30, gates=400):
    """Random gates, whose paths leave any window and come back. Some outputs are mere wires."""
    rng, names = random.Random(seed), [f"i{at}" for at in range(inputs)]
    lines = [".model tangle", f".inputs {' '.join(names)}", ".names one\n1"]
    for at in range(gates):
        a, b = rng.choice(names[-25:]), rng.choice(names)
        rows = rng.choice(["11 1", "01 1", "00 0", "01 1\n10 1"])
        lines.append(f".names {a} {b} g{at}\n{rows}" if a != b else f".names {a} g{at}\n0 1")
        names.append(f"g{at}")
    lines.append(".names i0 wire\n1 1")
    return "\n".join([*lines, f".outputs one wire {' '.join(names[inputs + 9 :: 10])}", ".end\n"])


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "tangle.blif").write_text(tangle(0))
    return path


@pytest.fixture
def is_equal(program, tmp_path):
    def proven(source, model):
        (small := tmp_path / "small.blif").write_text(export(model, "blif"))
        command = [program("berkeley-abc"), "-c", f"cec {source} {small}"]
        return "Networks are equivalent" in subprocess.check_output(command, text=True)

    return proven


@pytest.fixture
def small_rounds(monkeypatch):
    monkeypatch.setattr(search, "_SLICE_GATES", 100)
    monkeypatch.setattr(search, "_MOVES_A_ROUND", 4000)


def shrunk(path, budget=40_000, **settings):
    return evolve(make_toolbox(path, "circuit-search", **settings), seed=0, max_evaluations=budget)


@pytest.mark.usefixtures("small_rounds")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("xor", [True, False])
def test_slices_and_windows_keep_the_function_and_the_depth(seed, xor, tmp_path, is_equal):
    (path := tmp_path / "tangle.blif").write_text(tangle(seed))
    given = shrunk(path, 1, xor=xor).details
    limit = given["depth"] if seed % 2 else None
    result = shrunk(path, 60_000, xor=xor, max_depth=limit)
    assert (result.solved, result.evaluations) == (True, 60_000)
    assert result.size < given["gates"]
    assert result.details["depth"] <= (limit or np.inf)
    assert xor or "xor" not in result.expression.replace("xnor", "xor")
    assert all(is_equal(path, member) for member in (result.front[0], result.front[-1]))


@pytest.mark.parametrize(("name", "shipped"), [("router", 207), ("adder", 764), ("max", 2865)])
def test_the_epfl_circuits(name, shipped, shared, is_equal):
    path = shared / f"data/epfl/{name}.aig"
    assert shrunk(path, 1).size == shipped
    result = shrunk(path, 100_000)
    assert result.size < shipped
    assert is_equal(path, result)


@pytest.mark.usefixtures("small_rounds")
def test_a_chain_that_is_too_deep_is_flattened(tmp_path, is_equal):
    gates = [f".names n{at - 1} i{at} n{at}\n11 1" for at in range(1, 32)]
    inputs = " ".join(["n0", *(f"i{at}" for at in range(1, 32))])
    (path := tmp_path / "and.blif").write_text(
        "\n".join([f".model chain\n.inputs {inputs}\n.outputs n31", *gates, ".end\n"])
    )
    result = shrunk(path, max_depth=6)
    assert (result.solved, result.size) == (True, 31)
    assert is_equal(path, result)
    assert not shrunk(path, max_depth=4).solved


@pytest.mark.usefixtures("small_rounds")
def test_workers_a_checkpoint_and_ctrl_c(source, tmp_path, is_equal):
    def run(**options):
        toolbox = make_toolbox(source, "circuit-search")
        return evolve(toolbox, seed=1, max_evaluations=30_000, **options)

    def interrupt(progress):
        if progress.evaluations > 10_000:
            raise KeyboardInterrupt

    expected = run()
    with ThreadPoolExecutor(2) as pool:
        assert run(executor=pool).best == expected.best
    run(checkpoint=tmp_path / "run.json", callback=lambda progress: progress.evaluations > 5000)
    assert run(checkpoint=tmp_path / "run.json").best == expected.best
    stopped = run(callback=interrupt)
    assert stopped.stopped_by == "interrupt"
    assert stopped.size < shrunk(source, 1).size
    assert is_equal(source, stopped)
    assert is_equal(source, run(islands=2))


def test_the_commands(tmp_path, cli):
    (path := tmp_path / "wide.blif").write_text(array_multiplier(11))
    flags = ["--max-evaluations", 5000, "--json", "--out", tmp_path / "out"]
    assert json.loads(cli("synthesize", path, *flags)[1])["solved"]
    a, b = np.random.default_rng(0).integers(2**11, size=(2, 50, 1))
    names = [f"{side}{at}" for side in "ab" for at in range(11)]
    bits = np.hstack([a >> np.arange(11) & 1, b >> np.arange(11) & 1])
    pd.DataFrame(bits, columns=names).to_csv(tmp_path / "rows.csv", index=False)
    lines = cli("predict", tmp_path / "out", tmp_path / "rows.csv")[1].splitlines()
    assert (np.loadtxt(lines[1:], delimiter=",") == a * b >> np.arange(22) & 1).all()


def test_the_simulation_finds_a_fault_at_the_end_of_a_long_chain(tmp_path):
    names = " ".join(f"i{at}" for at in range(100))
    for name, cube in (("right", "1" * 100), ("wrong", "1" * 99 + "-")):
        text = f".model m\n.inputs {names}\n.outputs y\n.names {names} y\n{cube} 1\n.end\n"
        (tmp_path / f"{name}.blif").write_text(text)
    right, wrong = (make_toolbox(tmp_path / f"{n}.blif").task for n in ("right", "wrong"))
    assert right.fitness(right.circuit, right.train) == 0
    assert right.fitness(wrong.circuit, right.train) > 0
    assert "NOT SOLVED" in right.notes(wrong.solution())[1]


def test_what_needs_every_row_is_refused(source):
    with pytest.raises(InputError, match=r"needs a truth table.*30 inputs"):
        evolve(make_toolbox(source), max_evaluations=10)
    with pytest.raises(InputError, match="max_error is checked on every row"):
        shrunk(source, max_error=1)
    with pytest.raises(InputError, match="give that file as the problem"):
        evolve(make_toolbox(source, "circuit-search"), start=source)
    with pytest.raises(InputError, match="no rows"):
        cgp_plugins.make_toolbox(source).task.rows_for(shrunk(source, 1).model)
