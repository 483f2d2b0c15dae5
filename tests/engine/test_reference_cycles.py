import gc
import weakref

import pytest

from cgp_plugins import evolve, make_toolbox
from cgp_plugins.engine.search.loop import Loop


@pytest.mark.parametrize(
    ("problem", "settings"),
    [("koza-3", {}), ("parity-6", {"optimizer": "steady-state", "representation": "tree"})],
)
def test_a_compiled_run_is_freed_without_the_garbage_collector(problem, settings, monkeypatch):
    held, start = [], Loop.__init__

    def watched(loop, view, *more):
        start(loop, view, *more)
        held.extend(map(weakref.ref, (loop, view, loop.shared.members.genes)))

    toolbox = make_toolbox(problem, **settings)
    evolve(toolbox, seed=0, max_evaluations=500)  # Compiling keeps frames in cycles.
    monkeypatch.setattr(Loop, "__init__", watched)
    gc.disable()
    try:
        evolve(toolbox, seed=1, max_evaluations=500)
        assert [each() is None for each in held] == [True] * 3
    finally:
        gc.enable()
