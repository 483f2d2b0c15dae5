"""Runs that go on: starts, checkpoints and islands. These are sections of `speed`."""

import tempfile
import time
from pathlib import Path
from unittest import mock

from cgp_plugins import evolve, make_toolbox
from cgp_plugins.engine.search.checkpoint import Checkpoint

from .harness import compare, show, wall_seconds


def continued():
    toolbox = make_toolbox("pagie-1", nodes=950)

    def rate(seed, budget=2_000_000, spent=0, **options):
        start = time.process_time()
        result = evolve(toolbox, seed=seed, max_evaluations=budget, stop_below=0, **options)
        return (result.evaluations - spent) / (time.process_time() - start)

    def started(seed):
        return rate(seed, start=evolve(toolbox, seed=seed, max_evaluations=1000))

    def saving(seed, budget, spent=0):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.json")
            if spent:
                rate(seed, spent, checkpoint=path)
            return rate(seed, budget, spent, checkpoint=path)

    write, writes = Checkpoint.write, []

    def timed(*arguments):
        start = time.perf_counter()
        write(*arguments)
        writes.append(time.perf_counter() - start)

    rate(0, 1000)
    compare("A started run on pagie-1, to a fresh one", "0.9", started, rate, 9)
    compare("A resumed run, to the same", "0.9", lambda s: saving(s, 2_000_000, 1000), rate, 5)
    # The machine's drift would hide so small a cost in a comparison of two runs.
    with mock.patch.object(Checkpoint, "write", autospec=True, side_effect=timed):
        start = time.perf_counter()
        saving(0, 4_000_000)
    share = sum(writes) / (time.perf_counter() - start)
    show("The share of a run that goes into its checkpoint", f"{share:.2%}", "", "", "under 2%")


def islands():
    def seconds(jobs):
        run = "run pagie-1 --set nodes=950 --stop-below 0 --max-evaluations 7000000 --islands 4"
        return lambda _: wall_seconds("-m", "cgp_plugins", *run.split(), "--jobs", jobs)

    compare("Seconds for four islands on one worker, to two", "1.7", seconds(1), seconds(2), 3)
