import json
import os
import random
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from deap import tools

import cgp_plugins
from cgp_plugins import InputError, evolve, make_toolbox
from cgp_plugins.engine.registry import registry
from tests.plain_optimizers import plain

from .test_one_seed_one_run import RUNS, outcome

EXAMPLES = Path(__file__).parents[2] / "examples/plugins"
SAMPLE = Path(__file__).parent / "samples/checkpoint-version-1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.json"


def in_pieces(make, path, **options):
    """A new toolbox each time, and budgets that end inside batches."""
    for budget in (1, 2, 37, 1102):
        evolve(make(), checkpoint=path, **{"seed": 5, **options, "max_evaluations": budget})
    return outcome(make(), checkpoint=path, **options)


@pytest.mark.parametrize(("problem", "optimizer", "settings"), RUNS)
def test_a_larger_budget_extends_a_run(problem, optimizer, settings, path):
    def make():
        return make_toolbox(problem, optimizer, **settings)

    assert in_pieces(make, path) == outcome(make())


@pytest.mark.parametrize("name", ["annealing", "abc", "plain", "in batches", "started"])
def test_whoever_wrote_the_optimizer(name, path):
    options = {"in batches": {"engine": "python"}, "started": {"start": "0.3 * x + y"}}.get(
        name, {}
    )
    if name == "plain":
        cgp_plugins.register("optimizer", plain("mu-plus-lambda"))
    elif not options:
        plugin = runpy.run_path(str(EXAMPLES / name / f"cgp_{name}.py"))
        cgp_plugins.register("optimizer", *plugin["cgp_optimizers"]())

    def make():
        return make_toolbox("pagie-1", "mu-plus-lambda" if options else name)

    assert in_pieces(make, path, **options) == outcome(make(), **options)


class Sweep:
    def __init__(self, choices):
        self.choices, self.calls, self.stream = choices, 0, np.random.default_rng(1)

    def __call__(self, individual):
        self.calls += 1
        for gene in (self.calls, random.randrange(999), np.random.randint(999)):
            gene %= len(individual)
            individual[gene] = self.stream.integers(self.choices[gene])
        return (individual,)


def test_a_python_operators_attributes_the_statistics_and_the_hall_go_on(path):
    def run(budget, **options):
        toolbox, hall = make_toolbox("pagie-1", "mu-plus-lambda"), tools.HallOfFame(4)
        toolbox.register("mutate", Sweep(toolbox.representation.choices))
        stats = tools.MultiStatistics(size=tools.Statistics(lambda each: each.size))
        stats.register("mean", np.mean)
        options |= {"stats": stats, "halloffame": hall}
        result = evolve(toolbox, seed=1, max_evaluations=budget, **options)
        return list(result.logbook), list(result.logbook.chapters["size"]), list(hall)

    run(333, checkpoint=path)
    assert run(900, checkpoint=path) == run(900)


def test_state_that_cannot_be_saved_is_named_before_the_search(path):
    toolbox, calls = make_toolbox("koza-3"), []
    toolbox.register("mutate", lambda each: calls.append(each) or (each,))
    with pytest.raises(UserWarning, match=r"cannot be saved.*toolbox.mutate"):
        evolve(toolbox, checkpoint=path)
    assert not calls


KILLED = """
import os, signal, sys
from cgp_plugins import evolve, make_toolbox
from cgp_plugins.engine.search import checkpoint

checkpoint.INTERVAL = checkpoint.PATIENCE = 0
def kill(progress):
    if progress.evaluations > 600:
        os.kill(os.getpid(), signal.SIGKILL)

for name in sys.argv[1:]:
    problem = "pagie-1" if name == "formula-search" else "multiplier-3"
    toolbox = make_toolbox(problem, name, **({} if name.endswith("-search") else {"nodes": 30}))
    evolve(toolbox, max_evaluations=200)
    if not os.fork():
        evolve(toolbox, seed=5, max_evaluations=2003, checkpoint=f"{name}.json", callback=kill)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGKILL
"""


@pytest.mark.skipif(os.name != "posix", reason="forks")
def test_each_optimizer_survives_kill_9(tmp_path):
    names = [each.name for each in registry().components("optimizer") if each.name != "colony"]
    subprocess.run([sys.executable, "-c", KILLED, *names], cwd=tmp_path, check=True)
    assert len(names) >= 10
    for name in names:
        problem = "pagie-1" if name == "formula-search" else "multiplier-3"
        toolbox = make_toolbox(problem, name, **({} if name.endswith("-search") else {"nodes": 30}))
        path, seen = f"{name}.json", []
        resumed = outcome(toolbox, checkpoint=tmp_path / path, callback=seen.append)
        assert resumed == outcome(toolbox), name
        assert seen[0].evaluations > 100


def test_ctrl_c_saves_and_the_seed_need_not_be_given(path):
    def interrupt(progress):
        if progress.evaluations > 300:
            signal.raise_signal(signal.SIGINT)

    toolbox = make_toolbox("pagie-1")
    stopped = evolve(toolbox, seed=5, checkpoint=path, callback=interrupt)
    assert (stopped.stopped_by, stopped.evaluations < 2003) == ("interrupt", True)
    assert evolve(toolbox, checkpoint=path, max_evaluations=1).evaluations == stopped.evaluations
    assert outcome(toolbox, checkpoint=path, seed=None) == outcome(toolbox)


@pytest.mark.parametrize(
    ("toolbox", "options", "edit", "message"),
    [
        ({"problem": "nguyen-7"}, {}, None, "the problem was .* and is "),
        ({"data_seed": 1}, {}, None, "the problem was"),
        ({"nodes": 7}, {}, None, "nodes was 100, and is 7"),
        ({"optimizer": "random"}, {}, None, "optimizer was standard, and is random"),
        ({}, {"seed": 2}, None, "seed was 1, and is 2"),
        ({}, {"islands": 2}, None, "islands was 1, and is 2"),
        ({}, {"start": "x"}, None, "start was None"),
        ({}, {}, lambda text: text.replace('"version": 2', '"version": 99'), "version 99"),
        ({}, {}, lambda text: text[:-40], "damaged"),
        ({}, {}, lambda text: text.replace('"offspring": 9', '"offspring": 8'), "been changed"),
        ({}, {}, lambda text: "", "damaged"),
        ({}, {}, lambda text: "[1]", "not a checkpoint"),
    ],
)
def test_another_runs_file_is_refused_and_kept(toolbox, options, edit, message, path):
    evolve(make_toolbox("koza-3"), seed=1, max_evaluations=9, checkpoint=path)
    path.write_text(text := (edit or str)(path.read_text()))
    with pytest.raises(InputError, match=message):
        evolve(make_toolbox(**{"problem": "koza-3"} | toolbox), checkpoint=path, **options)
    assert path.read_text() == text


def test_a_second_process_cannot_write_it(path):
    line = [sys.executable, "-m", "cgp_plugins", "run", "koza-3", "--checkpoint", path]
    others = []

    def intrude(progress):
        others.append(subprocess.run(line, capture_output=True, text=True))
        return True

    evolve(make_toolbox("koza-3"), seed=0, checkpoint=path, callback=intrude)
    assert (others[0].returncode, "Another run is writing" in others[0].stderr) == (2, True)


def test_a_place_that_cannot_be_written_is_refused(path):
    path.write_text("a file")
    with pytest.raises(InputError, match=r"run.json"):
        evolve(make_toolbox("koza-3"), checkpoint=path / "inner.json")


def test_version_1_goes_on(path):
    """A circuit's fitness is a count, and so the same on every machine."""
    shutil.copy(SAMPLE, path)
    toolbox = make_toolbox("multiplier-3", "steady-state", population=5, nodes=20)
    assert evolve(toolbox, checkpoint=path, max_evaluations=1).evaluations == 500
    assert outcome(toolbox, checkpoint=path) == outcome(toolbox)


def test_each_of_several_runs_of_a_command_has_its_file(cli, path):
    def lines(budget, *more):
        out = cli("run", "pagie-1", "--runs", 2, "--json", "--max-evaluations", budget, *more)[1]
        return [json.loads(line) | {"seconds": 0} for line in out.splitlines()]

    lines(100, "--checkpoint", path)
    assert sorted(each.name for each in path.parent.glob("*.json")) == ["run-2.json", "run.json"]
    assert lines(900, "--checkpoint", path) == lines(900) != []
