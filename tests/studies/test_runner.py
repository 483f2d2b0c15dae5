import hashlib
import json
import shutil
import warnings
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

from cgp_plugins import InputError, StudyWarning, evolve, load_study, make_toolbox, run_study
from cgp_plugins.studies.folder import writing_to

PENDULUM = Path(__file__).parents[2] / "examples/pendulum.csv"
SAMPLES = Path(__file__).parent / "samples"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.json*")}


def test_a_run_of_a_study_is_that_of_the_run_command(tmp_path, cli, lines):
    (tmp_path / "study.toml").write_text(
        """
        problems = ["koza-3", "swing"]
        runs = 2
        seed = 5
        max_evaluations = 500
        [tables.swing]
        path = "pendulum.csv"
        drop = "mass"
        test-size = 0.5
        [variants.plain]
        grid.nodes = [10, 20]
        [variants.wide]
        optimizer = "mu-plus-lambda"
        mu-plus-lambda.lambda = 6
        on.swing.nodes = 30
        """
    )
    status, output, _ = cli(
        "study", tmp_path / "study.toml", "--out", tmp_path / "out", "--data", PENDULUM.parent
    )
    assert (status, "12 are new" in output) == (0, True)
    saved = {
        (run["problem"], run["variant"], run["seed"]): run
        for run in lines(tmp_path / "out/runs.jsonl")
    }
    wide = "--optimizer mu-plus-lambda --set lambda=6"
    for key, flags in {
        ("koza-3", "plain nodes=20", 6): "koza-3 --set nodes=20",
        ("koza-3", "wide", 5): f"koza-3 {wide}",
        ("swing", "wide", 6): f"{PENDULUM} {wide} --set nodes=30 --drop mass --test-size 0.5",
    }.items():
        alone = cli("run", *flags.split(), "--seed", key[2], "--max-evaluations", 500, "--json")[1]
        same = {"problem": key[0], "variant": key[1], "seconds": saved[key]["seconds"]}
        figures = {"train_r2", "test_r2", "train_rmse", "test_rmse"}
        assert saved[key].keys() - json.loads(alone).keys() == {"variant", *figures}
        assert saved[key].items() >= (json.loads(alone) | same).items()
    manifest = json.loads((tmp_path / "out/study.json").read_text())
    assert (
        manifest["problems"]["swing"]["sha256"] == hashlib.sha256(PENDULUM.read_bytes()).hexdigest()
    )
    assert manifest["packages"][0]["numba"] == version("numba")


def test_the_frames_have_the_grid_and_the_logbooks(study, tmp_path):
    runs = run_study(study, tmp_path)
    assert runs.nodes.tolist() == ([10] * 3 + [20] * 3) * 2
    assert runs.seed.tolist() == [0, 1, 2] * 4
    logs = load_study(tmp_path, "logs").query("problem == 'koza-3' and nodes == 20 and seed == 1")
    alone = evolve(make_toolbox("koza-3", data_seed=1, nodes=20), seed=1, max_evaluations=300)
    for field in ("gen", "evaluations", "best_so_far", "size"):
        assert logs[field].tolist() == pytest.approx(alone.logbook.select(field), rel=1e-6)


def test_a_dataframe_is_a_problem_and_data_seed_fixes_its_split(study, tmp_path):
    frame = pd.read_csv(PENDULUM)
    study |= {"problems": ["mine"], "tables": {"mine": {"data": frame}}, "data_seed": 7}
    alone = evolve(make_toolbox(frame, data_seed=7, nodes=20), seed=2, max_evaluations=300)
    assert run_study(study, tmp_path).test_fitness.iloc[-1] == alone.test_fitness
    frame.iloc[0, 0] += 1
    with pytest.raises(InputError, match=r"'mine' has changed.*its data differs"):
        run_study(study, tmp_path)


def test_more_runs_and_variants_add_only_what_is_new(study, tmp_path, lines, outcomes):
    run_study(study, tmp_path / "grown")
    before = (tmp_path / "grown/runs.jsonl").read_bytes()
    study["runs"], study["variants"]["other"] = 4, {"optimizer": "random"}
    study["variants"]["plain"] |= {"mutation": "single"}  # Spelling out a default is no change.
    grown = run_study(study, tmp_path / "grown")
    assert (tmp_path / "grown/runs.jsonl").read_bytes().startswith(before)
    assert len(lines(tmp_path / "grown/runs.jsonl")) == 24
    assert outcomes(grown) == outcomes(run_study(study, tmp_path / "at once"))
    assert len(run_study(study | {"runs": 1}, tmp_path / "grown")) == 6


@pytest.mark.parametrize("cut", [1, 2, 40, 700])
@pytest.mark.parametrize("names", [["runs"], ["runs", "logs"]])
def test_a_half_written_line_is_made_again(study, tmp_path, lines, outcomes, cut, names):
    whole, logs = run_study(study, tmp_path), load_study(tmp_path, "logs")
    for name in names:
        path = tmp_path / f"{name}.jsonl"
        # A run's line follows its log's, so a log that is cut has lost its run.
        is_gone = name == "runs" and len(names) > 1
        data = path.read_bytes()
        path.write_bytes(b"".join(data.splitlines(True)[:-3]) if is_gone else data[:-cut])
    assert outcomes(run_study(study, tmp_path)) == outcomes(whole)
    assert len(lines(tmp_path / "runs.jsonl")) == 12
    pd.testing.assert_frame_equal(load_study(tmp_path, "logs"), logs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"max_evaluations": 400},
            "'plain nodes=10' on 'koza-3'.*max_evaluations was 300, and is now 400",
        ),
        ({"test_size": 0.3}, "problem 'koza-3'.*test_size was 0.2"),
        (
            {"variants": {"new": {}, "plain": {"skip": True, "grid": {"nodes": [10]}}}},
            "skip was false",
        ),
        (
            {"variants": {"plain": {"optimizer": "random", "grid": {"nodes": [10]}}}},
            "optimizer was",
        ),
        ({"variants": {"stranger": {}}}, "another study"),
    ],
)
def test_a_change_is_refused_and_nothing_is_written(study, tmp_path, change, message):
    run_study(study, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        run_study(study | change, tmp_path)
    assert contents(tmp_path) == before


def test_a_second_writer_is_refused(study, tmp_path):
    with writing_to(tmp_path), pytest.raises(InputError, match="Another study is writing"):
        run_study(study, tmp_path)
    assert not contents(tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("runs.jsonl", '"seed": 1', '"se', "Line 5 of .*runs.jsonl is damaged"),
        ("study.json", '"version": 1', '"version": 2', "format version 2.*Upgrade"),
        ("study.json", '"variants"', '"other"', "study.json is damaged"),
    ],
)
def test_a_damaged_folder_is_named(study, tmp_path, name, old, new, message):
    run_study(study, tmp_path)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new, 1))
    for attempt in (lambda: run_study(study, tmp_path), lambda: load_study(tmp_path)):
        with pytest.raises(InputError, match=message):
            attempt()


def test_a_failed_run_is_recorded_and_tried_again(study, tmp_path, offer, cli):
    unlucky = make_toolbox("koza-3", data_seed=1).task.train.y[0]
    mended = tmp_path / "mended"
    offer("flaky", lambda toolbox: mended.exists() or 1 / bool(toolbox.task.train.y[0] != unlucky))
    path = tmp_path / "study.toml"
    path.write_text(
        'problems = ["koza-3"]\nruns = 3\nmax_evaluations = 50\nvariants.v.mutation = "flaky"'
    )
    with pytest.warns(
        StudyWarning, match="1 of 3 runs failed.*'v' on 'koza-3' with seed 1: ZeroDiv"
    ):
        assert run_study(path, tmp_path).seed.tolist() == [0, 2]
    with warnings.catch_warnings(action="default"):
        status, _, errors = cli("study", path, "--out", tmp_path)
    assert (status, "ZeroDivisionError" in errors) == (1, True)
    (failure,) = load_study(tmp_path, "failures").itertuples()
    assert (failure.seed, "in mutate" in failure.traceback) == (1, True)
    mended.touch()
    assert run_study(path, tmp_path).seed.tolist() == [0, 1, 2]
    assert load_study(tmp_path, "failures").empty


def test_an_interrupted_run_is_not_saved(study, tmp_path, offer):
    def interrupt(toolbox):
        if toolbox.task.test is None:
            raise KeyboardInterrupt

    offer("stops", interrupt)
    study["variants"]["plain"]["mutation"] = "stops"
    with pytest.raises(KeyboardInterrupt):
        run_study(study, tmp_path)
    assert load_study(tmp_path).problem.tolist() == ["koza-3"] * 2


@pytest.mark.filterwarnings("ignore:The earlier runs were made with other versions")
def test_a_folder_of_format_version_1_opens_and_goes_on(tmp_path):
    folder = shutil.copytree(SAMPLES / "study-version-1", tmp_path / "out")
    old = load_study(folder)
    assert (old.variant.tolist(), old.seed.tolist()) == (["plain nodes=5"] * 2, [0, 1])
    assert load_study(folder, "logs").evaluations.max() == 9
    study = {"problems": ["koza-3"], "runs": 3, "max_evaluations": 9}
    runs = run_study(study | {"variants": {"plain": {"grid": {"nodes": [5]}}}}, folder)
    pd.testing.assert_frame_equal(runs[:2][old.columns], old)
    assert len(runs) == 3


def test_other_versions_are_recorded_and_told_of(study, tmp_path):
    run_study(study, tmp_path)
    path = tmp_path / "study.json"
    path.write_text(path.read_text().replace(f'"deap": "{version("deap")}"', '"deap": "0.1"'))
    with pytest.warns(StudyWarning, match='deap was "0.1"'):
        run_study(study | {"runs": 4}, tmp_path)
    assert [each["deap"] for each in json.loads(path.read_text())["packages"]] == [
        "0.1",
        version("deap"),
    ]


@pytest.mark.parametrize("name", ["old", "new"])
def test_an_absolute_threshold_is_not_mixed_with_the_relative_default(tmp_path, name):
    frame = pd.DataFrame({"x": [1.5, 7, 3, 9, 4, 8], "y": [30.5, 10, 80, 20, 70, 50]})
    study = {"problems": ["t"], "tables": {"t": {"data": frame}}, "runs": 1, "max_evaluations": 9}
    raw, absolute = {"scaling": "none"}, {"stop_below": 1e-4}
    run_study(study | absolute | {"variants": {"old": raw, "z-scored": {}}}, tmp_path)
    study |= {"runs": 2, "variants": {name: raw, "z-scored": {}}}
    with pytest.raises(InputError, match=r"put stop_below = 0\.0001"):
        run_study(study, tmp_path)
    assert len(run_study(study | absolute, tmp_path)) == 4
