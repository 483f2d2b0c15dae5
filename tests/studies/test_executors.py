"""Real processes, really killed."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from pathlib import Path

import pytest

from cgp_plugins import Component, StudyWarning, load_study, register, run_study
from cgp_plugins.compiled import below, inline, kernel, set_gene

PENDULUM = Path(__file__).parents[2] / "examples/pendulum.csv"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def count_lines(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def test_results_do_not_depend_on_the_workers(study, tmp_path, offer, outcomes):
    @inline
    def any_gene(genome, rng):
        return below(rng, genome.length)

    @kernel
    def one_gene(state, genome, rng):
        gene = any_gene(genome, rng)
        set_gene(genome, gene, below(rng, state.choices[gene]))

    def build(toolbox):
        return one_gene.bind(choices=toolbox.representation.choices)

    register("mutation", Component("compiled", build))
    offer("python", lambda toolbox: time.sleep(0))
    study["variants"]["own"] = {"grid": {"mutation": ["compiled", "python"]}}
    alone = run_study(study, tmp_path / "alone")
    assert alone.engine.value_counts().to_dict() == {"compiled": 18, "python": 6}
    assert outcomes(run_study(study, tmp_path / "processes", jobs=2)) == outcomes(alone)
    with ThreadPoolExecutor(4) as threads:
        assert outcomes(run_study(study, tmp_path / "threads", executor=threads)) == outcomes(alone)


def test_kernels_from_a_file_that_was_loaded_by_its_path_reach_the_workers(
    study, tmp_path, outcomes
):
    example = runpy.run_path(str(PENDULUM.parent / "plugins/annealing/cgp_annealing.py"))
    register("optimizer", *example["cgp_optimizers"]())
    study |= {"problems": ["koza-3"], "variants": {"own": {"optimizer": "annealing"}}}
    alone = run_study(study, tmp_path / "alone")
    assert outcomes(run_study(study, tmp_path / "processes", jobs=1)) == outcomes(alone)


def test_a_run_that_kills_its_process_fails_alone(study, tmp_path, offer):
    offer("fatal", lambda toolbox: os._exit(1))
    study |= {"problems": ["koza-3"], "runs": 1}
    study["variants"] = {"fatal": {"mutation": "fatal"}, **study["variants"]}
    with pytest.warns(StudyWarning, match="1 of 3 runs failed.*process died"):
        assert len(run_study(study, tmp_path, jobs=1)) == 2


def test_a_lost_executor_stops_the_study_and_blames_no_run(study, tmp_path):
    class Lost(Executor):
        def submit(self, *arguments):
            future = Future()
            future.cancel()
            return future

    with pytest.raises(BrokenExecutor):
        run_study(study, tmp_path, executor=Lost())
    assert load_study(tmp_path, "failures").empty


def test_ctrl_c_and_kill_lose_and_repeat_nothing(tmp_path, lines, outcomes):
    path, saved = tmp_path / "study.toml", tmp_path / "out/runs.jsonl"
    path.write_text(
        'problems = ["koza-3"]\nruns = 100\nmax_evaluations = 9000\nstop_below = 0\n[variants.a]'
    )
    whole = run_study(path, tmp_path / "whole")
    command = [
        sys.executable,
        "-m",
        "cgp_plugins",
        "study",
        path,
        "--out",
        saved.parent,
        "--jobs=1",
    ]
    for stop, status in [
        (lambda pid: os.killpg(pid, signal.SIGINT), 130),
        (lambda pid: os.kill(pid, signal.SIGKILL), -signal.SIGKILL),
    ]:
        enough = count_lines(saved) + 3
        with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
            wait_until(lambda enough=enough: count_lines(saved) >= enough)
            stop(process.pid)
            # The pipe stays open for as long as any worker lives.
            errors = process.communicate(timeout=60)[1]
        assert (process.returncode, b"Traceback" in errors) == (status, False), errors
    before = saved.read_bytes()
    assert count_lines(saved) < 100
    assert outcomes(run_study(path, saved.parent)) == outcomes(whole)
    assert saved.read_bytes().startswith(before)
    assert len(lines(saved)) == 100


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_dask_without_a_shared_disk_and_with_a_worker_killed(tmp_path, cli, lines, outcomes):
    from distributed import LocalCluster

    data, path, saved = tmp_path / "t.csv", tmp_path / "study.toml", tmp_path / "out/runs.jsonl"
    shutil.copy(PENDULUM, data)
    path.write_text('problems = ["t.csv"]\nruns = 60\nmax_evaluations = 9000\n[variants.a]')
    whole = run_study(path, tmp_path / "whole")

    def sabotage(victim):
        wait_until((saved.parent / "study.json").exists)
        data.unlink()
        wait_until(lambda: count_lines(saved) >= 3)
        os.kill(victim, signal.SIGKILL)
        return count_lines(saved)

    with (
        LocalCluster(
            n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        ThreadPoolExecutor() as thread,
    ):
        killed_at = thread.submit(sabotage, cluster.workers[0].pid)
        status = cli(
            "study", path, "--out", saved.parent, "--scheduler", cluster.scheduler_address
        )[0]
    assert (status, len(lines(saved)), killed_at.result() < 60) == (0, 60, True)
    assert outcomes(load_study(saved.parent)) == outcomes(whole)
