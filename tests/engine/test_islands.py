import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import loky
import pytest

import cgp_plugins
from cgp_plugins import InputError, evolve, make_toolbox
from cgp_plugins.cli.main import main
from cgp_plugins.engine.search import islands, run
from tests.plain_optimizers import plain

from .test_one_seed_one_run import outcome

THREE = {"islands": 3, "max_evaluations": 14_000}


@pytest.mark.parametrize(
    ("problem", "optimizer", "settings"),
    [
        ("pagie-1", "standard", {"constants": 2, "terms": 2}),
        ("parity-8", "steady-state", {"representation": "tree", "population": 10}),
        ("pagie-1", "mmas", {"nodes": 15}),
        ("pagie-1", "plain", {}),
    ],
)
def test_the_result_follows_the_seed_and_not_the_timing(problem, optimizer, settings, monkeypatch):
    cgp_plugins.register("optimizer", plain("mu-plus-lambda"))
    toolbox = make_toolbox(problem, optimizer, **settings)
    expected = outcome(toolbox, **THREE)
    assert expected[0]["evaluations"] == 14_000
    assert outcome(toolbox, **THREE, seed=6) != expected
    monkeypatch.setattr(islands, "TURN_SECONDS", 0)
    monkeypatch.setattr(islands, "TURN_PER_RESTORE", 0.5)
    with ThreadPoolExecutor(2) as threads:
        assert outcome(toolbox, **THREE, executor=threads) == expected


def test_the_best_goes_round_the_ring_one_island_at_a_migration():
    toolbox = make_toolbox("parity-8", functions="and,or,nand,xor")
    solution = evolve(toolbox, seed=1).best
    starts = [solution, *toolbox.population(n=3)]

    def solved_after(each):
        options = {"start": starts, "islands": 4, "stop_below": 0, "stagnation": 0, "seed": 1}
        members = evolve(toolbox, max_evaluations=4 * each, **options).population
        return [member.fitness.values == (0,) for member in members]

    assert solved_after(1000) == [True, False, False, False]
    assert solved_after(1010) == [True, True, False, False]
    assert solved_after(2010) == [True, True, True, False]


def test_islands_go_on_from_a_checkpoint(tmp_path):
    toolbox, path = make_toolbox("pagie-1", "mu-plus-lambda"), tmp_path / "run.json"
    for budget in (3, 3000, 4444):
        evolve(toolbox, seed=5, islands=3, max_evaluations=budget, checkpoint=path)
    assert outcome(toolbox, **THREE, checkpoint=path) == outcome(toolbox, **THREE)


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({"max_generations": 700}, "generations"),
        ({"stagnation": 50}, "stagnation"),
        ({"max_seconds": 0.05}, "seconds"),
        ({"stop_below": 0.2}, "solved"),
        ({"callback": lambda progress: len(progress.population) == 2}, "callback"),
    ],
)
def test_each_limit_ends_them(limit, reason):
    assert evolve(make_toolbox("pagie-1"), seed=1, islands=2, **limit).stopped_by == reason


def test_the_first_turns_count_towards_max_seconds(monkeypatch):
    toolbox, calls = make_toolbox("pagie-1"), []
    evaluate = toolbox.evaluate
    toolbox.register("evaluate", lambda each: calls.append(each) or evaluate(each))
    for module in (islands, run):  # On this clock, an evaluation takes 10 ms.
        monkeypatch.setattr(module, "search_clock", lambda: len(calls) / 100)
    result = evolve(toolbox, seed=1, islands=2, max_seconds=1)
    assert result.seconds == pytest.approx(result.evaluations / 100)
    assert 100 <= result.evaluations < 125


def test_a_dead_worker_costs_only_time(tmp_path):
    toolbox, marker, main = make_toolbox("pagie-1"), tmp_path / "died", os.getpid()
    mutate = toolbox.mutate

    def fatal_once(individual):
        if os.getpid() != main and not marker.exists():
            marker.touch()
            os._exit(1)
        return mutate(individual)

    toolbox.register("mutate", fatal_once)
    options = {"islands": 2, "max_evaluations": 2500}
    assert outcome(toolbox, **options, jobs=2) == outcome(toolbox, **options)
    assert marker.exists()


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_on_dask_with_a_worker_killed():
    from distributed import Client, LocalCluster

    toolbox, here = make_toolbox("pagie-1"), {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **here) as cluster,
        Client(cluster) as client,
    ):
        victims = [cluster.workers[0].pid]

        def kill(progress):
            if victims:
                os.kill(victims.pop(), signal.SIGKILL)

        on_dask = outcome(toolbox, **THREE, executor=client.get_executor(pure=False), callback=kill)
    assert (on_dask, victims) == (outcome(toolbox, **THREE), [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 2}, "Set islands"),
        ({"islands": 0}, "at least 1"),
        ({"islands": 5, "max_evaluations": 4}, "at least as many evaluations"),
    ],
)
def test_what_cannot_work_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        evolve(make_toolbox("koza-3"), **options)


def test_the_log_has_the_mean_of_the_optimizers_figures(tmp_path):
    toolbox = make_toolbox("parity-8", "steady-state", population=10, replacement="B")
    options = {
        "seed": 1,
        "islands": 3,
        "max_evaluations": 7000,
        "checkpoint": tmp_path / "run.json",
    }
    for _ in ("the run", "its checkpoint"):  # B marks one member of each island.
        assert evolve(toolbox, **options).logbook.select("marked") == [1, 1, 1]
    colony = make_toolbox("pagie-1", "mmas", nodes=15)
    first, *_, last = evolve(colony, seed=1, **THREE).logbook.select("entropy")
    assert first > last > 0


def test_the_commands_workers_serve_all_its_runs_and_change_no_result(monkeypatch, capsys):
    def printed(*more):
        command = "run pagie-1 --islands 3 --runs 2 --max-evaluations 5000 --json"
        assert main([*command.split(), *more]) == 0
        runs = map(json.loads, capsys.readouterr().out.splitlines())
        return [figures | {"seconds": None} for figures in runs]

    pools, make_pool = [], loky.ProcessPoolExecutor

    def counted(*arguments, **more):
        pools.append(make_pool(*arguments, **more))
        return pools[-1]

    monkeypatch.setattr(loky, "ProcessPoolExecutor", counted)
    assert printed("--jobs", "1") == printed()
    assert len(pools) == 1
