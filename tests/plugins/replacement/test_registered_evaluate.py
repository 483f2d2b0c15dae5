import pytest

from cgp_plugins import evolve, make_toolbox


@pytest.mark.parametrize("scheme", ["B", "FP", "S", "DP"])
def test_the_best_by_a_registered_fitness_is_never_the_victim(scheme):
    toolbox = make_toolbox("parity-3", "steady-state", replacement=scheme, population=5)
    errors = toolbox.evaluate
    toolbox.register("evaluate", lambda individual: (8 - errors(individual)[0],))
    result = evolve(toolbox, seed=0, max_evaluations=500, log_every=1)
    assert result.logbook.select("best") == result.logbook.select("best_so_far")
