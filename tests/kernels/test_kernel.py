import pickle
import platform
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.types import float64, int64, uint64
from scipy.stats import chisquare

from cgp_plugins.kernels.fingerprint import fingerprint
from cgp_plugins.kernels.kernel import CompiledKernel, kernel
from cgp_plugins.kernels.state import State
from cgp_plugins.kernels.stream import Stream, other_below, random_word


@kernel
def add_up(state, column):
    state.calls += 1
    state.was_called = True
    state.table[1, column] += state.step
    return state.table[1, column]


@kernel
def twice(state, column):
    return state.inner(column) + state.inner(column)


def nested():
    inner = add_up.bind(calls=0, was_called=False, table=np.zeros((2, 3)), step=0.5)
    outer = twice.bind(inner=CompiledKernel(inner, float64(int64)))
    return CompiledKernel(outer, float64(int64)), inner.state


def test_python_and_kernels_share_a_state():
    operator, state = nested()
    state.step = 2.0
    assert operator.call(2) == 6
    assert (state.calls, state.was_called, state.table[1].tolist()) == (2, True, [0, 0, 4])


def test_an_exception_travels_through_a_compiled_caller():
    with pytest.raises(IndexError):
        nested()[0].call(3)


def test_a_pickled_state_goes_on_from_where_it_was():
    operator, state = nested()
    operator.call(0)
    assert pickle.loads(pickle.dumps(operator)).call(0) == 3.5
    assert state.calls == 2


def test_a_state_refuses_what_a_kernel_could_not_read():
    with pytest.raises(TypeError, match="'column'"):
        State(column=np.zeros((3, 3))[:, 0])
    with pytest.raises(AttributeError, match="'table'"):
        nested()[1].table = np.zeros((2, 3))


def test_compiled_code_is_reused_until_a_helper_in_another_file_changes(tmp_path):
    (tmp_path / "main.py").write_text(
        "from numba import int64\n"
        "from cgp_plugins.kernels.kernel import CompiledKernel, kernel\n"
        "import helper\n"
        "@kernel\n"
        "def answer(state): return helper.value() + helper.Choice.A.value + helper.scaled(1)\n"
        "print(CompiledKernel(answer.bind(), int64()).call())\n"
    )

    def run(constant, member, factor):
        (tmp_path / "helper.py").write_text(
            f"import enum, numba\nVALUE = {constant}\n@numba.njit\ndef value(): return VALUE\n"
            f"class Choice(enum.IntEnum): A = {member}\n"
            f"@numba.vectorize\ndef scaled(x): return {factor} * x\n"
        )
        command = [sys.executable, "-B", "main.py"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling" in done.stderr

    edits = [(1, 1, 1), (1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2)]
    assert [run(*edit) for edit in edits] == [
        (3, True),
        (3, False),
        (4, True),
        (5, True),
        (6, True),
    ]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
def test_processors_that_share_a_cache_share_no_file(tmp_path, monkeypatch):
    (tmp_path / "main.py").write_text(
        "from numba import int64\n"
        "from cgp_plugins.kernels.kernel import CompiledKernel, kernel\n"
        "@kernel\n"
        "def answer(state): return 42\n"
        "CompiledKernel(answer.bind(), int64())\n"
    )
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    for name, features in [("core2", ""), ("nehalem", ""), ("nehalem", "-popcnt")]:
        monkeypatch.setenv("NUMBA_CPU_NAME", name)
        monkeypatch.setenv("NUMBA_CPU_FEATURES", features)
        subprocess.run([sys.executable, "main.py"], cwd=tmp_path, capture_output=True, check=True)
    assert len(list((tmp_path / "cache").rglob("*answer*.nbi"))) == 3


@pytest.mark.parametrize("damage", ["cut short", "unwritable"])
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again(damage, ending, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def answer():
        return CompiledKernel(kernel(forty_two).bind(), int64()).call()

    answer()
    (file,) = tmp_path.rglob(f"*.{ending}")
    whole = file.read_bytes()
    file.write_bytes(whole[:40])
    if damage == "unwritable":  # The tests may run as root, whom no file mode stops.
        file.unlink()
        file.mkdir()
    assert answer() == 42
    assert damage == "unwritable" or len(file.read_bytes()) > len(whole) / 2


def forty_two(state):
    return 42


@pytest.mark.parametrize(
    "pair",
    [
        (slice(0, 2), slice(0, 4)),
        (b"a", b"b"),
        (frozenset({1}), frozenset({2})),
        (numba.int32, numba.int64),
        (((1,), 2), (1, (2,))),
    ],
)
def test_any_constant_is_part_of_a_fingerprint(pair):
    assert fingerprint(pair[0]) != fingerprint(pair[1])


def test_a_later_process_compiles_none_of_the_built_in_kernels(monkeypatch):
    script = (
        "from cgp_plugins import evolve, make_toolbox\n"
        "trees = make_toolbox('parity-6', 'steady-state', representation='tree')\n"
        "for toolbox in (make_toolbox('koza-3'), make_toolbox('koza-3', 'acs'), trees):\n"
        "    evolve(toolbox, max_evaluations=200)\n"
    )
    for process in range(3):
        monkeypatch.setenv("PYTHONHASHSEED", str(process))
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        assert not process or b"Compiling" not in done.stderr


@kernel
def draw(rng, words, others):
    for i in range(len(words)):
        words[i] = random_word(rng)
    for i in range(len(others)):
        others[i] = other_below(rng, 7, 3)
    return 0


def test_the_stream_is_splitmix64():
    words, others = np.zeros(2, np.uint64), np.zeros(60_000, np.int64)
    CompiledKernel(draw.bind(Stream(1234567)), int64(uint64[::1], int64[::1])).call(words, others)
    assert words.tolist() == [6457827717110365317, 3203168211198807973]
    counts = np.bincount(others)
    assert len(counts) == 7
    assert counts[3] == 0
    assert chisquare(np.delete(counts, 3)).pvalue > 1e-3
