import json
import tomllib

import numpy as np
import pytest

from cgp_plugins import (
    InputError,
    Setting,
    load_study,
    make_toolbox,
    regression,
    run_study,
    tune,
)

QUICK = {"max_evaluations": 60}


def test_the_printed_variant_goes_into_a_study(tmp_path, cli):
    command = (
        "tune koza-3 --optimizer mu-comma-lambda --trials 12 --max-evaluations 60 --set lambda=8"
    )
    command = [*command.split(), "--vary", "nodes=5..9", "--out", tmp_path / "tuning"]
    status, output, errors = cli(*command)
    assert (status, errors) == (0, "")
    variant = tomllib.loads(output)["variants"]["tuned"]
    assert (variant["lambda"], 5 <= variant["nodes"] <= 9, variant["mu"] <= 8) == (8, True, True)
    study = {"problems": ["koza-3"], "runs": 1, **QUICK, **tomllib.loads(output)}
    assert run_study(study, tmp_path / "study").optimizer.tolist() == ["mu-comma-lambda"]
    trials = load_study(tmp_path / "tuning").groupby("variant").test_fitness
    assert trials.size().tolist() == [4] * 12
    again = json.loads(cli(*command, "--json")[1])
    assert (again["variant"], again["score"]) == (variant, pytest.approx(trials.mean().min()))


@pytest.mark.parametrize("given", [{"mu": 30}, {"lambda_": 2, "vary": {"mu": [1, 2]}}])
def test_what_is_set_need_not_fit_the_defaults_of_what_is_tuned(tmp_path, given):
    trials = tune("koza-3", "mu-comma-lambda", tmp_path, trials=3, **QUICK, **given).trials
    assert (trials.get("mu", 30) <= trials.get("lambda", 2)).all()
    assert "mutation" in trials


def test_a_study_tests_a_tuned_variant_on_rows_that_tuning_has_not_seen(tmp_path, offer):
    seen = {"train": set(), "test": set()}

    def note_rows(toolbox):
        for part, rows in seen.items():
            rows.update(getattr(toolbox.task, part).x[:, 0].tolist())

    offer("spy", note_rows)
    problem = regression(np.sqrt(np.arange(60.0))[:, None], np.sin(np.arange(60.0)))
    spy = {"mutation": "spy", "scaling": "none", "max_evaluations": 9}
    split = {"data_seed": 4, "test_size": 0.1}
    variant = tune(problem, "standard", tmp_path / "tuning", trials=1, **split, **spy).variant
    tuned_on, seen["test"] = seen["train"] | seen["test"], set()
    study = {"problems": ["p"], "tables": {"p": {"data": problem}}, "runs": 3, **QUICK}
    study["variants"] = {"plain": spy, "tuned": variant}
    run_study(study, tmp_path / "study")
    assert (len(seen["test"]), seen["test"] & tuned_on) == (6, set())
    with pytest.raises(InputError, match="'tuned' has data_seed = 4, and elsewhere it is 0"):
        run_study(study | {"data_seed": 0}, tmp_path / "other")


def test_trials_that_minimise_are_told_apart_by_size(tmp_path):
    trials = tune("adder-1", "standard", tmp_path, trials=1, minimise=True, max_evaluations=20_000)
    runs = load_study(tmp_path)
    assert runs.solved.all()
    assert trials.trials.score[0] == pytest.approx(-1 / (runs["size"].mean() + 1))


def test_a_studys_folder_is_refused(tmp_path):
    run_study({"problems": ["pagie-1"], "runs": 1, **QUICK, "variants": {"a": {}}}, tmp_path)
    with pytest.raises(InputError, match="another study"):
        tune("koza-3", "standard", tmp_path, trials=1, **QUICK)


def test_conditional_settings_follow_their_component(tmp_path):
    trials = tune("koza-3", "standard", tmp_path, trials=10, **QUICK).trials
    assert set(trials.columns) == {"trial", "score", "mutation", "rate", "nodes"}
    assert set(trials.mutation) == {"single", "probabilistic"}
    assert trials.rate.notna().equals(trials.mutation == "probabilistic")


def test_a_colony_keeps_its_constructor_and_has_the_papers_settings(tmp_path):
    variant = tune("koza-3", "acs", tmp_path, trials=1, nodes=10, **QUICK).variant
    table_2 = {"nodes", "beta", "ants", "tau0", "rho", "distance", "global_decay", "best"}
    assert variant.keys() == {"optimizer", "data_seed", "test_size", *table_2}


def test_it_homes_in_on_a_plugins_own_setting(tmp_path, offer):
    offer(
        "picky", lambda toolbox, level: 1 / (level < 3), settings=[Setting("level", float, 10, "")]
    )
    with pytest.warns(UserWarning, match="failed"):
        tuned = tune(
            "koza-3", "standard", tmp_path, trials=28, mutation="picky", nodes=5, max_evaluations=5
        )
    works = np.isfinite(tuned.trials.sort_values("trial").score)
    assert tuned.variant["level"] < 3
    assert works[12:].mean() > 0.5  # By chance it would be a quarter.


def test_a_circuit_is_tuned_for_the_quickest_solution(tmp_path):
    trials = tune("parity-3", "standard", tmp_path, trials=4, mutation="single").trials
    spent = load_study(tmp_path).groupby("variant").evaluations.mean().sort_values()
    assert [f"trial {number}" for number in trials.trial] == spent.index.tolist()


def test_resuming_changes_nothing_and_repeats_nothing(tmp_path, lines):
    whole = tune("koza-3", "standard", tmp_path / "whole", trials=18, **QUICK)
    tune("koza-3", "standard", tmp_path / "parts", trials=14, **QUICK)
    saved = tmp_path / "parts/runs.jsonl"
    saved.write_bytes(saved.read_bytes()[:-500])
    resumed = tune("koza-3", "standard", saved.parent, trials=18, **QUICK)
    assert resumed.trials.equals(whole.trials)
    assert (
        len(lines(saved)),
        len(whole.trials.drop(columns=["trial", "score"]).drop_duplicates()),
    ) == (72, 18)
    for change in (
        {"max_evaluations": 61},
        {**QUICK, "vary": {"nodes": (5, 9)}},
        {**QUICK, "nodes": 7},
    ):
        with pytest.raises(InputError, match="has changed"):
            tune("koza-3", "standard", saved.parent, trials=18, **change)


@pytest.mark.parametrize("data_seed", [0, 3])
def test_the_test_rows_have_no_effect(tmp_path, data_seed):
    x = np.random.default_rng(0).random((60, 2))
    held_out = make_toolbox(regression(x, np.arange(60.0)), data_seed=data_seed).task
    target = held_out.targets[0]
    rows = np.rint(held_out.test.y * target.scale + target.offset).astype(int)
    y, spoilt_x = x[:, 0] * x[:, 1], x.copy()
    spoilt_y = y.copy()
    spoilt_x[rows], spoilt_y[rows] = 50, -1000
    clean, spoilt = (
        tune(regression(*data), "standard", tmp_path / name, trials=3, data_seed=data_seed, **QUICK)
        for name, data in [("clean", (x, y)), ("spoilt", (spoilt_x, spoilt_y))]
    )
    assert clean.trials.equals(spoilt.trials)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--trials 0", "trials must be"),
        ("--trials 1 --set node=5", "Did you mean 'nodes'"),
        ("--trials 1 --set seed=5", "not for --set"),
        ("--trials 1 --vary rho=0.1..0.5", "'rho' cannot vary"),
        ("--trials 1 --vary nodes=9..5", "two rising numbers"),
        ("--trials 1 --vary nodes=0..5", "nodes must be"),
        ("--trials 1 --vary nodes=5..9 --set nodes=7", "it is set"),
        ("--trials 1 --vary mutation=point", "not on cgp"),
        ("--trials 1 --set nodes=7 --set mutation=single", "nothing to tune"),
        ("--trials 1 --jobs 0", "jobs must be"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, cli, flags, words):
    status, _, errors = cli("tune", "koza-3", "--out", tmp_path / "out", *flags.split())
    assert (status, words in errors, (tmp_path / "out").exists()) == (2, True, False), errors
