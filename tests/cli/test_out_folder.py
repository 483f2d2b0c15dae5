"""`--out` loses no earlier result, and touches no file of anybody else's."""

import json
import shutil

import pytest

from cgp_plugins import load_model
from cgp_plugins.cli import run
from cgp_plugins.cli.out_folder import RECORD, out_folder

RUN = ["run", "pagie-1", "--max-evaluations", 300]
FRONT = [*RUN, "--optimizer", "nsga2"]
FIT = ["fit", "examples/pendulum.csv", "--max-evaluations", 500]


def files_in(folder):
    """All but the record, the lock and the earlier results."""
    names = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file())
    return {str(name): (folder / name).read_bytes() for name in names if name.parts[0] != "earlier"}


@pytest.mark.parametrize("has_record", [True, False])
def test_earlier_results_move_whole_and_other_files_stay(cli, tmp_path, has_record):
    cli(*FIT, "--out", tmp_path)
    first = files_in(tmp_path)
    assert {"model.json", "front.png"} < first.keys()
    if not has_record:  # The first release wrote none.
        (tmp_path / RECORD).unlink()
    mine = dict.fromkeys(["front/size-999.json", "front/size-a.json", "model.json.part"], b"mine")
    for name, contents in mine.items():
        (tmp_path / name).write_bytes(contents)
    assert "earlier/1" in cli(*RUN, "--out", tmp_path)[2]
    second = {"model.json": (tmp_path / "model.json").read_bytes()}
    assert (files_in(tmp_path), files_in(tmp_path / "earlier/1")) == (second | mine, first)
    cli(*FRONT, "--out", tmp_path)
    assert (files_in(tmp_path / "earlier/1"), files_in(tmp_path / "earlier/2")) == (first, second)


def test_a_name_that_somebody_else_has_taken_stays_theirs(cli, tmp_path):
    cli(*FRONT, "--out", tmp_path)
    first, taken = files_in(tmp_path), min((tmp_path / "front").iterdir())
    taken.write_text("mine")
    shutil.copy(tmp_path / "model.json", copy := tmp_path / "front/size-900.json")
    assert "is taken" in cli(*FRONT, "--out", tmp_path)[2]
    assert (taken.read_text(), copy.exists()) == ("mine", True)
    assert set(first.values()) < set(files_in(tmp_path).values())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("model.json", '{"layers": 3}', "is in the way"),
        ("earlier", "notes", "is in the way"),
        (RECORD, "[", "damaged"),
        (RECORD, '{"format": "cgp-plugins results", "version": 99}', "version 99"),
    ],
)
def test_what_is_in_the_way_is_refused_before_the_search(cli, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    status, out, errors = cli(*RUN, "--out", tmp_path)
    assert (status, out, message in errors, (tmp_path / name).read_text()) == (2, "", True, text)


def test_a_refused_command_moves_nothing(cli, tmp_path):
    cli(*RUN, "--out", tmp_path)
    first = files_in(tmp_path)
    assert cli(*RUN, "--out", tmp_path, "--set", "nodes=0")[0] == 2
    assert (files_in(tmp_path), (tmp_path / "earlier").exists()) == (first, False)


def test_several_seeds_leave_only_the_best_ones_files(cli, tmp_path):
    out = cli(*FRONT, "--runs", 4, "--json", "--out", tmp_path / "all")[1]
    best = min(map(json.loads, out.splitlines()), key=lambda line: line["train_fitness"])
    cli(*FRONT, "--seed", best["seed"], "--out", tmp_path / "best")
    assert files_in(tmp_path / "all") == files_in(tmp_path / "best")
    assert not (tmp_path / "all/earlier").exists()


@pytest.mark.parametrize("start", ["out", "out/model.json"])
def test_a_start_in_the_folder_serves_every_seed_and_every_resumption(cli, tmp_path, start):
    out, kept = tmp_path / "out", tmp_path / "kept.json"
    cli(*RUN, "--out", out)
    shutil.copy(out / "model.json", kept)

    def lines(budget, *more):
        words = ["run", "pagie-1", "--seed", 1, "--runs", 2, "--json", "--max-evaluations", budget]
        return [json.loads(line) | {"seconds": 0} for line in cli(*words, *more)[1].splitlines()]

    for budget in (500, 700, 900):
        more = ["--start", tmp_path / start, "--out", out, "--checkpoint", out / "run.json"]
        assert lines(budget, *more) == lines(budget, "--start", kept) != []
    assert (out / "earlier/1/model.json").read_bytes() == kept.read_bytes()


def test_a_second_run_into_the_folder_is_refused_at_once(cli, tmp_path):
    with out_folder(tmp_path, None, None):
        status, out, errors = cli(*RUN, "--out", tmp_path)
    assert (status, out, "Another run is writing" in errors) == (2, "", True)


def test_a_picture_that_fails_does_not_cost_the_model(cli, tmp_path, monkeypatch):
    def save(report, folder, save=run.Report.save):
        save(report, folder)
        raise ZeroDivisionError

    monkeypatch.setattr(run.Report, "save", save)
    with pytest.raises(ZeroDivisionError):
        cli(*RUN, "--out", tmp_path)
    assert load_model(tmp_path).inputs
