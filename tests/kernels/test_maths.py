import platform
import subprocess
import sys

import numpy as np
import pytest

from cgp_plugins.models.blockwise import on_numbers
from cgp_plugins.models.real_functions import REAL_FUNCTIONS
from tests.reference import REAL

FUNCTIONS = {function.name: function for function in REAL_FUNCTIONS}
INF, NAN = np.inf, np.nan


def fast(name, *arguments):
    return on_numbers(FUNCTIONS[name], *arguments)


def sample(low, high):
    """Evenly spread numbers, and numbers of every magnitude."""
    rng = np.random.default_rng(0)
    sizes = np.exp(rng.uniform(np.log(1e-44), np.log(max(-low, high)), 300_000))
    x = np.concatenate([rng.uniform(low, high, 300_000), sizes, -sizes, [low, high]])
    return x[(low <= x) & (x <= high)].astype(np.float32)


BOUNDS = {
    "exp": (np.exp, -87, 88.7, 2e-7),
    "sigmoid": (lambda x: 1 / (1 + np.exp(-x)), -87, 3e38, 3e-7),
    "tanh": (np.tanh, -3e38, 3e38, 3e-7),
    "ln": (np.log, 2e-45, 3e38, 3e-7),
    "sin": (np.sin, -(2**20), 2**20, 3e-7),
    "cos": (np.cos, -(2**20), 2**20, 3e-7),
    "tan": (np.tan, -(2**20), 2**20, 5e-7),
}


def arguments_of(name):
    _, low, high, _ = BOUNDS[name]
    x = np.concatenate([sample(low, high), sample(max(low, -10), 10)])
    return x[np.abs(x) > 1e-37] if name != "ln" else x


def assert_within_bound(name, x, y):
    exact, _, _, bound = BOUNDS[name]
    np.testing.assert_allclose(y, exact(x.astype(np.float64)), rtol=bound, atol=0)


@pytest.mark.parametrize("name", BOUNDS)
def test_relative_error_is_within_its_bound(name):
    x = arguments_of(name)
    assert_within_bound(name, x, fast(name, x))


APPLY = """
import pathlib, numba, numpy
from cgp_plugins.kernels import maths
for path in sorted(pathlib.Path().glob("*.npy")):
    function, values = getattr(maths, path.stem), numpy.load(path, mmap_mode="r+")
    @numba.njit(error_model="numpy")
    def loop(x):
        for i in range(len(x)):
            x[i] = function(x[i])
    loop(numpy.asarray(values))
    values.flush()
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for an old x86 processor")
def test_without_fma_instructions_they_are_as_accurate(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "nehalem")
    monkeypatch.setenv("NUMBA_CPU_FEATURES", "")
    arguments = {name: arguments_of(name) for name in BOUNDS}
    for name, x in arguments.items():
        np.save(tmp_path / name, x)
    subprocess.run([sys.executable, "-c", APPLY], cwd=tmp_path, check=True)
    for name, x in arguments.items():
        assert_within_bound(name, x, np.load(tmp_path / f"{name}.npy"))


@pytest.mark.parametrize(
    ("name", "x", "expected"),
    [
        ("exp", [88.8, 200, 3e38, INF, -104, -3e38, -INF], [INF] * 4 + [0] * 3),
        ("sigmoid", [-89, -3e38, -INF, INF], [0, 0, 0, 1]),
        ("tanh", [INF, -INF], [1, -1]),
        ("ln", [0, -1, -INF, INF], [0, 0, 0, INF]),
        *[(name, [2**20 + 1, -1e30, INF, -INF], [NAN] * 4) for name in ("sin", "cos", "tan")],
    ],
)
def test_outside_its_range(name, x, expected):
    np.testing.assert_array_equal(fast(name, x), expected)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_search_and_exact_forms_follow_the_rule_on_awkward_values(name):
    values = [0.0, -0.0, 1.0, -2.5, INF, -INF, NAN]
    arguments = [each.ravel() for each in np.meshgrid(*[values] * FUNCTIONS[name].arity)]
    expected = [REAL[name](*map(float, row)) for row in zip(*arguments, strict=True)]
    np.testing.assert_allclose(fast(name, *arguments), expected, rtol=1e-6)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(FUNCTIONS[name].exact(*arguments), expected, rtol=1e-14)
