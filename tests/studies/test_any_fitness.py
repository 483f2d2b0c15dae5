"""Studies and tuning with a fitness that is negative, or in a table's own units."""

import numpy as np
import pandas as pd

from cgp_plugins import custom_problem, load_study, regression, run_study, tune
from cgp_plugins.studies.report.measures import for_ranking


def reward(program):
    return -100.0 - len(program.steps)


def test_a_solution_ranks_before_a_negative_fitness_that_is_none():
    runs = pd.DataFrame(
        {
            "variant": ["stuck", "slow", "nearly", "quick"],
            "seed": 0,
            "solved": [False, True, False, True],
            "train_fitness": [-3.0, -12.0, -9.0, -11.0],
            "test_fitness": np.nan,
            "evaluations": [900, 500, 900, 20],
        }
    )
    assert list(for_ranking(runs).iloc[0].sort_values().index) == [
        "quick",
        "slow",
        "nearly",
        "stuck",
    ]


def test_tuning_prefers_the_trial_that_solves_a_negative_fitness(tmp_path):
    problem = custom_problem(reward, 1, stop_below=-102.5)
    options = {"vary": {"nodes": [2, 30]}, "mutation": "single", "max_evaluations": 200}
    variant, trials = tune(problem, "standard", tmp_path, trials=4, **options)
    assert (variant["nodes"], set(trials.nodes)) == (30, {2, 30})
    assert trials.attrs["outcome"].endswith("evaluations")


def test_a_relative_threshold_lets_a_study_go_on_with_other_seeds(tmp_path):
    x, y = np.random.default_rng(0).random((2, 30))
    study = {
        "problems": ["noise"],
        "tables": {"noise": {"data": regression(x[:, None], 1e-3 * y)}},
        "variants": {"raw": {"scaling": "none"}},
        "runs": 1,
        "max_evaluations": 200,
    }
    run_study(study, tmp_path)
    run_study(study | {"seed": 1}, tmp_path)
    assert load_study(tmp_path).solved.tolist() == [False, False]
