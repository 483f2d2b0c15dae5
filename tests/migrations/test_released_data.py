"""What the releases stored still opens, and gives the answers that it gave them."""

import gzip
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import cgp_plugins
from cgp_plugins import evolve, find_component, load_model

from . import make_samples as made

SAMPLES = Path(__file__).parent / "samples"
RELEASES = FIRST, SECOND = "e8f7567", "23894d7"
ANSWERS = {each: json.loads((SAMPLES / each / "answers.json").read_text()) for each in RELEASES}


def named(section):
    return [(release, name) for release in RELEASES for name in ANSWERS[release][section]]


def unpickled(release, name):
    return pickle.loads(gzip.decompress((SAMPLES / release / f"{name}.pickle.gz").read_bytes()))


def assert_answers(predictions, expected):
    if predictions.dtype.kind == "f":
        np.testing.assert_allclose(predictions, expected, rtol=1e-12, atol=1e-12)
    else:
        assert predictions.tolist() == expected


@pytest.mark.parametrize(("release", "name"), named("results"))
def test_a_result_prints_and_predicts_as_it_did_and_can_be_pickled_again(release, name):
    answers, loaded = ANSWERS[release]["results"][name], unpickled(release, name)
    for result in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert result.summary() == answers["summary"]
        assert [member.expression for member in result.front] == answers["front"]
        assert_answers(result.model.predict(made.rows_for(result.model)), answers["predictions"])
        if name != "own-evaluate":
            assert str(result.best) == answers["individual"]


def test_an_individual_keeps_the_linear_scaling_that_its_own_evaluate_saw():
    result = unpickled(SECOND, "own-evaluate")
    toolbox = made.toolbox_for(*made.LATER_RESULTS["own-evaluate"])
    rows = toolbox.task.train.x
    np.testing.assert_allclose(result.best.program(rows), result.model.program(rows), atol=1e-9)


@pytest.mark.parametrize(("release", "name"), named("results"))
def test_a_model_file_prints_and_predicts_as_it_did(release, name):
    answers = ANSWERS[release]["results"][name]
    model = load_model(SAMPLES / release / f"{name}.model.json")
    assert str(model) == answers["summary"]["expression"]
    assert_answers(model.predict(made.rows_for(model)), answers["predictions"])


@pytest.mark.parametrize(
    ("release", "name"), [each for each in named("results") if each[1] != "own-evaluate"]
)
def test_a_result_and_its_individual_are_starts(release, name):
    result = unpickled(release, name)
    toolbox = made.toolbox_for(*(made.RESULTS | made.LATER_RESULTS)[name])
    for start in (result, result.best):
        again = evolve(toolbox, start=start, max_evaluations=1)
        assert again.train_fitness == pytest.approx(result.train_fitness, abs=1e-12)


@pytest.mark.parametrize("release", RELEASES)
def test_individuals_keep_their_attributes_and_share_a_representation(release):
    many = unpickled(release, "individuals")
    assert list(map(str, many)) == ANSWERS[release]["individuals"]
    assert [(each.age, *each.fitness.values) for each in many] == [(n, n) for n in range(30)]
    assert len({id(each.representation) for each in many}) == 1


@pytest.mark.parametrize("release", RELEASES)
def test_every_built_in_function_is_todays(release):
    functions = unpickled(release, "functions")
    assert functions == [find_component("function", f"cgp-plugins:{f.name}") for f in functions]


@pytest.mark.parametrize(("release", "name"), named("estimators"))
def test_a_fitted_estimator_predicts_as_it_did_and_can_be_cloned(release, name):
    answers, estimator = ANSWERS[release]["estimators"][name], unpickled(release, name)
    assert str(estimator.model_) == answers["expression"]
    assert_answers(estimator.predict(made.X), answers["predictions"])
    assert clone(estimator).get_params() == estimator.get_params()


@pytest.mark.parametrize("release", RELEASES)
def test_a_fresh_process_needs_nothing_but_pickle(release):
    code = "import gzip, pickle, sys; print(pickle.load(gzip.open(sys.argv[1])).expression)"
    line = [sys.executable, "-c", code, SAMPLES / release / "constants.pickle.gz"]
    printed = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    assert printed.strip() == ANSWERS[release]["results"]["constants"]["summary"]["expression"]


@pytest.mark.parametrize("name", made.CHECKPOINTS)
def test_a_checkpoint_goes_on_as_it_did(name, tmp_path):
    path, case = tmp_path / "run.json", made.CHECKPOINTS[name]
    path.write_bytes(gzip.decompress((SAMPLES / SECOND / f"{name}.checkpoint.gz").read_bytes()))
    options = {"checkpoint": path, **made.options_for(name)}
    stored = evolve(made.toolbox_for(*case), max_evaluations=2, **options)
    assert stored.evaluations == case[-1]
    result = evolve(made.toolbox_for(*case), max_evaluations=2 * case[-1], **options)
    if name == "formula-search":  # Its course depends on the last bits of the machine's maths.
        assert result.evaluations == 2 * case[-1]
        assert result.front[-1].train_fitness <= stored.front[-1].train_fitness
    elif name == "circuit-search":  # It now spends some of its moves on the depth.
        assert (result.evaluations, result.solved) == (2 * case[-1], True)
        assert result.size <= stored.size
    else:
        assert made.outcome_of(result) == ANSWERS[SECOND]["checkpoints"][name]


@pytest.mark.filterwarnings("ignore:The earlier runs were made with other versions")
@pytest.mark.parametrize("release", RELEASES)
def test_a_study_keeps_its_runs_and_takes_more(release, tmp_path):
    folder = shutil.copytree(SAMPLES / release / "study", tmp_path / "study")
    earlier = cgp_plugins.load_study(folder)
    assert earlier.train_fitness.tolist() == ANSWERS[release]["folders"]["fitness"]
    runs = cgp_plugins.run_study(made.STUDY | {"runs": 3}, folder)
    assert len(runs) == 6
    assert runs[runs.seed.isin(earlier.seed)].seconds.tolist() == earlier.seconds.tolist()


@pytest.mark.filterwarnings("ignore:The earlier runs were made with other versions")
@pytest.mark.parametrize("release", RELEASES)
def test_a_tuning_keeps_its_trials_and_takes_more(release, tmp_path):
    folder = shutil.copytree(SAMPLES / release / "tuning", tmp_path / "tuning")
    earlier = (folder / "runs.jsonl").read_text()
    tuned = cgp_plugins.tune("multiplier-2", "standard", folder, trials=2, **made.TUNING)
    assert tuned.variant == ANSWERS[release]["folders"]["tuned"]
    assert (folder / "runs.jsonl").read_text() == earlier
    more = cgp_plugins.tune("multiplier-2", "standard", folder, trials=3, **made.TUNING)
    assert len(more.trials) == 3
