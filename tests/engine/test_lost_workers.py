"""A run whose workers are gone returns, and saves, its best so far."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from cgp_plugins import evolve, load_model, make_toolbox
from cgp_plugins.api.parallel import outcomes
from cgp_plugins.cli import run as command
from cgp_plugins.engine.local_workers import Processes

from .test_one_seed_one_run import outcome

TWO = {"islands": 2, "max_evaluations": 9000}


@pytest.mark.parametrize(
    ("optimizer", "options"), [("standard", TWO), ("formula-search", {"max_evaluations": 130_000})]
)
def test_an_executor_that_is_shut_down(optimizer, options, tmp_path):
    toolbox, path, seen = make_toolbox("pagie-1", optimizer), tmp_path / "run.json", []

    def shut_down(progress):
        seen.append(progress.best.fitness.values[0])
        threads.shutdown()

    more = {"checkpoint": path, "callback": shut_down, "seed": 5}
    with ThreadPoolExecutor(1) as threads, pytest.warns(UserWarning, match="workers are gone"):
        result = evolve(toolbox, executor=threads, **more, **options)
    assert (result.stopped_by, result.train_fitness) == ("workers", pytest.approx(seen[-1], 1e-3))
    if "islands" in options:
        assert outcome(toolbox, checkpoint=path, **options) == outcome(toolbox, **options)


def test_with_nothing_found_yet_it_is_an_error():
    with ThreadPoolExecutor(1) as threads:
        pass
    with pytest.raises(BrokenExecutor):
        evolve(make_toolbox("koza-3"), islands=2, executor=threads)


def test_processes_that_keep_dying(tmp_path, monkeypatch):
    monkeypatch.setattr("cgp_plugins.api.parallel._ATTEMPTS", 1)
    toolbox, marker = make_toolbox("pagie-1"), tmp_path / "fatal"
    mutate = toolbox.mutate
    toolbox.register("mutate", lambda each: os._exit(1) if marker.exists() else mutate(each))
    with pytest.warns(UserWarning, match="lost its worker"):
        result = evolve(toolbox, seed=1, jobs=1, callback=lambda _: marker.touch(), **TWO)
    assert (result.stopped_by, result.evaluations > 0) == ("workers", True)


def test_an_exception_that_does_not_pickle_is_no_dead_worker():
    class TwoPartError(Exception):
        def __init__(self, what, why):
            super().__init__(f"{what}, since {why}")

    def fail(holds_a_lock):
        raise KeyError(threading.Lock()) if holds_a_lock else TwoPartError("no", "wrong")

    with Processes(1) as workers:
        for holds_a_lock, message in [(False, "TwoPartError: no, since wrong"), (True, "KeyError")]:
            with pytest.raises(RuntimeError, match=message) as caught:
                list(outcomes(workers, fail, [(holds_a_lock,)]))
            assert "in fail" in str(caught.value.__cause__)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal masks")
def test_a_worker_is_born_with_ctrl_c_blocked():
    with Processes(1) as workers:
        mask = workers.submit(signal.pthread_sigmask, signal.SIG_BLOCK, []).result()
    assert signal.SIGINT in mask
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


@contextmanager
def dask_process(*words):
    line = [sys.executable, "-m", "dask", *map(str, words), "--host=127.0.0.1", "--no-dashboard"]
    with subprocess.Popen([*line, "--dashboard-address=127.0.0.1:0"]) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.filterwarnings(
    "default:The workers are gone",
    "ignore::ResourceWarning",
    "ignore::pytest.PytestUnraisableExceptionWarning",
)
def test_a_dask_scheduler_that_is_killed(cli, tmp_path, monkeypatch):
    import dask

    file, checkpoint = tmp_path / "scheduler.json", tmp_path / "run.json"

    @contextmanager
    def killing(label):
        yield lambda progress: scheduler.kill()

    monkeypatch.setattr(command, "progress_bar", killing)
    with (
        dask_process("scheduler", "--port=0", "--scheduler-file", file) as scheduler,
        dask_process("worker", "--no-nanny", "--nthreads=1", "--scheduler-file", file),
    ):
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        words = ["run", "pagie-1", "--islands", 2, "--json", "--checkpoint", checkpoint]
        more = [
            "--out",
            tmp_path,
            "--runs",
            2,
            "--scheduler",
            json.loads(file.read_text())["address"],
        ]
        with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
            status, out, errors = cli(*words, *more)
    assert (status, "The workers are gone" in errors) == (1, True), errors
    assert json.loads(out)["expression"] == str(load_model(tmp_path))
    resumed = json.loads(cli(*words, "--max-evaluations", 2)[1])
    assert resumed["evaluations"] == json.loads(out)["evaluations"]
