import importlib
import time

import loky
import numba
import pytest

from cgp_plugins import evolve, make_toolbox
from cgp_plugins.engine.compiling_ahead import compiling_ahead
from cgp_plugins.engine.local_workers import Processes

KERNELS = """
from numba import int64
from cgp_plugins.compiled import CompiledKernel, kernel

@kernel
def now(state):
    return 1

@kernel
def later(state):
    return 2

def use(which):
    return CompiledKernel(which.bind(), int64()).call()

def warm_up():
    use(later)
"""


@pytest.mark.skipif(loky.cpu_count() < 2, reason="there is no second core")
def test_a_helper_leaves_the_later_kernels_in_the_disk_cache(tmp_path, monkeypatch):
    (tmp_path / "two_kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    module = importlib.import_module("two_kernels")
    with compiling_ahead(module.warm_up):
        assert module.use(module.now) == 1
        deadline = time.monotonic() + 120
        while not list(tmp_path.glob("__pycache__/*later*.nbc")) and time.monotonic() < deadline:
            time.sleep(0.1)
    with numba.core.event.install_recorder("numba:compile") as compiled:
        assert module.use(module.later) == 2
    assert not compiled.buffer


def test_a_fit_that_compiles_nothing_starts_no_helper(monkeypatch):
    def fit():
        evolve(make_toolbox("koza-3", "formula-search"), seed=0, max_evaluations=2000)

    fit()
    submitted = []
    monkeypatch.setattr(Processes, "submit", lambda *arguments: submitted.append(arguments))
    fit()
    assert not submitted
