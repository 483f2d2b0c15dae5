"""`run_study`: make the runs that a folder lacks, and save each as it finishes."""

import os
import traceback
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from queue import SimpleQueue
from typing import Any

import pandas as pd
from tqdm import tqdm

from ..api.parallel import InThisProcess
from ..engine.executors import executor_for
from ..engine.local_workers import Processes
from ..errors import StudyWarning
from .cell import Cell, perform, script_components
from .code_record import admitted
from .folder import Folder, load_study, writing_to
from .logged_stats import LoggedStats
from .plan import Plan, read_plan

# An outside executor may copy each run's problem as soon as it is submitted.
MAX_SUBMITTED, MAX_SUBMITTED_BYTES = 2_000, 2**29


def run_study(
    study: Any,
    out: str | os.PathLike[str],
    *,
    data: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    stats: Any = None,
) -> pd.DataFrame:
    """Run a study file, or a dict of the same keys, and return a row for each finished run.

    Runs that `out` already has are kept. The others take place in this process, in `jobs`
    processes, or on `executor`. One that fails is left out, with a `StudyWarning`.
    `stats` are DEAP's `Statistics` or `MultiStatistics`, which each run logs.
    """
    plan = read_plan(study, data)
    if stats is not None:
        logged = LoggedStats.of(stats)
        plan = plan._replace(cells=[cell.with_stats(logged) for cell in plan.cells])
    complete(plan, out, jobs, executor)
    return runs_of(plan, load_study(out))


def complete(plan: Plan, out: Any, jobs: int | None, executor: Executor | None) -> tuple[int, int]:
    """Return the numbers of runs that were made now, and that failed."""
    with executor_for(jobs, executor) as workers, writing_to(out) as folder:
        return run_missing(plan, folder, workers)


def runs_of(plan: Plan, runs: pd.DataFrame) -> pd.DataFrame:
    """The folder may hold more than the plan has now."""
    keys = {cell.key(seed) for cell in plan.cells for seed in plan.seeds}
    is_planned = [key in keys for key in zip(runs.problem, runs.variant, runs.seed, strict=True)]
    return runs.loc[is_planned].reset_index(drop=True)


def run_missing(plan: Plan, folder: Folder, executor: Executor) -> tuple[int, int]:
    with admitted(plan.cells, folder):
        return _run_admitted(plan, folder, executor)


def _run_admitted(plan: Plan, folder: Folder, executor: Executor) -> tuple[int, int]:
    # Seed by seed, so that a study that is cut short still covers every cell.
    runs = [(cell, seed) for seed in plan.seeds for cell in plan.cells]
    missing = [(cell, seed) for cell, seed in runs if cell.key(seed) not in folder.finished]
    components, room = script_components(), _room(plan.cells, executor)
    pending: dict[Future[Any], tuple[Cell, int]] = {}
    done: SimpleQueue[Future[Any]] = SimpleQueue()
    errors: list[str] = []
    done_before = len(runs) - len(missing)
    bar = tqdm(total=len(runs), initial=done_before, unit="run", leave=False, disable=None)

    def collect(until_pending: int) -> None:
        while len(pending) > until_pending or not done.empty():
            future = done.get()
            errors.extend(_save(future, *pending.pop(future), folder))
            bar.update()

    try:
        for cell, seed in missing:
            future = executor.submit(perform, cell, seed, components)
            pending[future] = cell, seed
            future.add_done_callback(done.put)
            collect(room - 1)
        collect(0)
    finally:
        bar.close()
        for future in pending:
            if not future.cancel() and future.done() and not future.exception():
                folder.save(*future.result())
    if errors:
        warnings.warn(
            f"{len(errors):,} of {len(runs):,} runs failed, and are tried again next time. "
            f"{folder.path / 'failures.jsonl'} has the tracebacks. The first was {errors[0]}",
            StudyWarning,
            stacklevel=5,
        )
    return len(missing) - len(errors), len(errors)


def _room(cells: Sequence[Cell], executor: Executor) -> int:
    if isinstance(executor, InThisProcess | Processes):
        return MAX_SUBMITTED
    largest = max(len(cell.problem.loaded.packed) for cell in cells)
    return min(MAX_SUBMITTED, max(8, MAX_SUBMITTED_BYTES // largest))


def _save(future: Future[Any], cell: Cell, seed: int, folder: Folder) -> list[str]:
    """Return what went wrong, if anything did."""
    if future.cancelled():
        raise BrokenExecutor("the executor has cancelled a run")
    error = future.exception()
    if error is None:
        folder.save(*future.result())
        return []
    if isinstance(error, KeyboardInterrupt | BrokenExecutor):  # Neither is this run's fault.
        raise error
    summary = f"{type(error).__name__}: {error}"
    whole = "".join(traceback.format_exception(error))
    folder.save_failure(cell.names(seed) | {"error": summary, "traceback": whole})
    return [f"{cell.variant.name!r} on {cell.problem.name!r} with seed {seed}: {summary}"]
