"""These shortcuts leave the search as it would be without them."""

import platform
import re
import subprocess
import sys

import pytest

from cgp_plugins import evolve, make_toolbox, register
from tests.plain_optimizers import plain as plain_form


@pytest.mark.parametrize(
    ("problem", "settings"),
    [
        ("koza-3", {"nodes": 50}),
        ("pagie-1", {"nodes": 300}),
        ("pagie-1", {"mutation": "probabilistic", "constants": 3}),
        ("pagie-1", {"optimizer": "mu-plus-lambda"}),
        ("multiplier-6", {"nodes": 60}),
        ("adder-1", {"minimise": True}),
    ],
)
def test_a_run_is_the_same_with_no_cache_no_cutoff_no_undo_and_no_borrowed_order(problem, settings):
    toolbox = make_toolbox(problem, **settings)
    limits = {"seed": 1, "max_evaluations": 1000, "stop_below": 0, "log_every": 1}
    quick = evolve(toolbox, engine="compiled", **limits)
    # The plain optimizer clones each child and decodes it afresh, and this evaluator starts empty.
    register("optimizer", plain_form(settings.get("optimizer", "standard")))
    toolbox = make_toolbox(problem, **settings | {"optimizer": "plain"})
    adapter = type(toolbox.evaluate.func)
    toolbox.register("evaluate", lambda each: adapter(toolbox)(each))
    plain = evolve(toolbox, **limits)
    assert plain.logbook.select("best", "size") == quick.logbook.select("best", "size")


INSPECT = """
import random, numba, numpy, cgp_plugins
from cgp_plugins.kernels import kernel
kernel.DiskCache = lambda function: numba.core.caching.NullCache()  # Cached code has no listing.
random.seed(0)
for problem in ("pagie-1", "multiplexer-8"):
    toolbox = cgp_plugins.make_toolbox(problem, nodes=200)
    task, members = toolbox.task, toolbox.population(n=100)
    exact = [task.fitness(each.program, task.train) for each in members]
    searched = [toolbox.evaluate(each)[0] for each in members]
    assert numpy.isclose(exact, searched, 1e-3).sum() > 80
for compiled in kernel._keep_alive:
    print("KERNEL", compiled.py_func.__qualname__, *compiled.inspect_asm().values())
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86 assembly")
def test_without_avx_512_it_runs_and_the_inner_loops_are_vectorised(monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "haswell")
    monkeypatch.setenv("NUMBA_CPU_FEATURES", "+avx2,+fma")
    listing = subprocess.check_output([sys.executable, "-c", INSPECT], text=True)
    assert "zmm" not in listing
    kernels = listing.split("KERNEL ")
    loops = [each for each in kernels if re.match("_unary|_binary|_squared_error|_scorer", each)]
    assert len(loops) == 14 + 2
    for loop in loops:
        assert re.search(r"v(add|sub|mul|div|max|and|xor|fn?madd\d+)p[sd].*ymm|vpxor.*ymm", loop), (
            loop[:99]
        )
