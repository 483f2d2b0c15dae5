"""These shortcuts leave the search as it would be without them."""

import pytest

from cgp_plugins import evolve, make_toolbox, register
from cgp_plugins.engine.bridge.evaluation import Evaluate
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
    toolbox.register("evaluate", lambda each: Evaluate(toolbox)(each))
    plain = evolve(toolbox, **limits)
    assert plain.logbook.select("best", "size") == quick.logbook.select("best", "size")
