"""Checks of the search's results that take too many runs for the tests.

Usage: pytest tests/benchmarks/quality.py
"""

from statistics import median

from cgp_plugins import evolve, make_toolbox
from tests.plugins.ants.test_systems import SYSTEMS, pagie_runs
from tests.plugins.strategies.test_strategy import runs


def test_standard_on_pagie_1():
    assert median(result.test_fitness for result in runs("pagie-1", 10, nodes=950)) <= 0.02


def test_standard_on_white_wine(shared):
    results = runs(shared / "data/tables/winequality-white.csv", 5, nodes=800)
    assert median(result.test_fitness for result in results) <= 0.78


def test_drift_ants_keep_up_with_standard_where_plain_ants_do_not():
    def error(optimizer):
        toolbox = make_toolbox("pagie-1", optimizer)
        runs = (evolve(toolbox, seed=seed, max_evaluations=30_000) for seed in range(40))
        return median(result.test_fitness for result in runs)

    assert error("drift-ants") <= 1.5 * error("standard")


def test_the_plain_systems_stop_early_and_far_behind_standard():
    standard = median(result.test_fitness for result in pagie_runs("standard", 20, 400_000))
    for system in SYSTEMS:
        results = pagie_runs(system, 5, 400_000)
        assert median(result.test_fitness for result in results) > 3 * standard
        assert {result.stopped_by for result in results} == {"stagnation"}
        assert median(result.evaluations for result in results) < 100_000
