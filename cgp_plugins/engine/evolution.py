"""`evolve`: run whatever is in a toolbox, compiled as far as it has kernels."""

import os
import random
import weakref
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any

from ..api.optimizer import Toolbox
from ..api.setting import Setting
from ..errors import InputError
from ..kernels.lazy import Lazy
from ..kernels.stream import current_random, seeded
from .compiling_ahead import compiling_ahead
from .executors import executor_for
from .search import user_warnings
from .search.checkpoint import Checkpoint, checkpoint_at
from .search.definition import definition_of, problem_of
from .search.islands import Islands
from .search.limits import Limits
from .search.logbook import RunLog
from .search.rescoring import forget_scores
from .search.result import Progress, Result
from .search.run import Run
from .search.run_toolbox import running
from .signals import deferred_stops
from .starts.start import starting_individuals

SEED = Setting("seed", int, None, "seeds the search", at_least=0)
ENGINE = Setting("engine", str, "auto", "which one runs", choices=("auto", "compiled", "python"))
ISLANDS = Setting("islands", int, 1, "populations", at_least=1, at_most=1024)
LOG_EVERY = Setting("log_every", int, None, "generations between log entries", at_least=1)


def evolve(
    toolbox: Toolbox,
    *,
    seed: int | None = None,
    max_evaluations: int | None = None,
    max_generations: int | None = None,
    max_seconds: float | None = None,
    stagnation: int | None = None,
    stop_below: float | None = None,
    stats: Any = None,
    halloffame: Any = None,
    log_every: int | None = None,
    callback: Callable[[Progress], Any] | None = None,
    engine: str = "auto",
    start: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    islands: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Result:
    """Search with a toolbox from `make_toolbox`, until the first limit is reached.

    With no `max_` limit, a run has 400,000 evaluations. It is solved under `stop_below`, and never
    if that is 0. Only the problem's own fitness has a default, which is 1e-4, and on a table that
    share of the target's variance. Without a `seed`, one is drawn from `random`. `callback` stops
    the run by returning True. So do Ctrl-C and the loss of the workers. All return the best so far.

    `start` is a result, individuals, a model, its path, or a formula. With a `checkpoint` file, the
    same call goes on where it stopped. `islands` run here, on `jobs` processes or on `executor`.
    """
    if not hasattr(toolbox, "optimizer"):
        raise InputError("evolve needs a toolbox that make_toolbox has made.")
    limits = Limits.of(
        toolbox,
        max_evaluations=max_evaluations,
        max_generations=max_generations,
        max_seconds=max_seconds,
        stagnation=stagnation,
        stop_below=stop_below,
    )
    log = RunLog(stats, halloffame, LOG_EVERY.parse(log_every))
    engine = ENGINE.parse(engine)
    count = ISLANDS.parse(islands)
    seed = SEED.parse(seed)
    has_workers = jobs is not None or executor is not None
    if has_workers and islands is None and not toolbox.optimizer.uses_workers:
        raise InputError("Workers run islands, and this run has none. Set islands (--islands) too.")
    if start is None:
        user_warnings.warn_of_edited_population(toolbox)
    user_warnings.warn_of_idle_operators(toolbox)
    forget_scores(toolbox)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(checkpoint_at(checkpoint))
            if file:
                _keep_split(file, toolbox)
            seed = file.seed if seed is None and file else seed
            seed = random.getrandbits(64) if seed is None else seed
            rng = stack.enter_context(seeded(seed))
            starts = starting_individuals(start, toolbox)
            user_warnings.warn_of_large_starts(starts, toolbox.max_size)
            run: Run | Islands
            if count == 1:
                view = stack.enter_context(running(toolbox))
                run = Run(view, engine, limits, log, rng)
                if callback is None:
                    run.pass_over_new_bests()
                if has_workers and toolbox.optimizer.uses_workers:
                    toolbox.optimizer.workers = stack.enter_context(executor_for(jobs, executor))
                    stack.callback(delattr, toolbox.optimizer, "workers")
                elif warm_up := toolbox.optimizer.warm_up:
                    stack.enter_context(compiling_ahead(warm_up))
            else:
                workers = stack.enter_context(executor_for(jobs, executor))
                seeds = [current_random().getrandbits(64) for _ in range(count)]
                run = Islands(toolbox, engine, limits, log, seeds, workers, may_pickle=not file)
            if file or (count > 1 and has_workers):
                user_warnings.warn_of_unsaved_state(run.components.doubts)
            run.start_from(starts)
            if file:
                definition = definition_of(toolbox, engine, starts) | log.definition()
                definition = {"seed": seed, "islands": count, **definition}
                file.resume(run, definition, toolbox.representation)
            elif count == 1:
                stack.enter_context(user_warnings.watching_mate(view))
            try:
                reason, fault = _search(run, callback, file), None
            except BrokenExecutor as error:
                if not run.counts.evaluations:
                    raise
                reason, fault = "workers", f"The workers are gone: {str(error).rstrip('.')}."
                if file and count > 1:  # One population is then in the middle of a step.
                    file.write(run)
            result = run.finish(reason)
    except Exception as error:
        # Compiled code leaves no frames in a traceback.
        names = (f"{kind}={name}" for kind, name in toolbox.components.items() if kind != "run")
        error.add_note(f"The toolbox was made with {', '.join(names)}.")
        raise
    user_warnings.note_population(toolbox, result.population)
    if fault:
        user_warnings.warn(f"{fault} The result is the best so far.")
    if file and file.fault:
        user_warnings.warn(f"{file.fault} It has an earlier state of the run than the result.")
    return result


def _keep_split(file: Checkpoint, toolbox: Toolbox) -> None:
    """A saved run that has held rows out goes on without them, if the user has named no split."""
    if (usual := toolbox.usual_task) is None or file.problem != problem_of(usual):
        return
    evaluate = toolbox.built["evaluate"]
    toolbox.task = evaluate.task = usual
    toolbox.usual_task = None
    toolbox.representation.serve(usual)
    for part in (toolbox.representation, evaluate, toolbox.optimizer):
        if isinstance(part, Lazy):
            part._scratch.clear()


def _search(
    run: Run | Islands, callback: Callable[[Progress], Any] | None, file: Checkpoint | None
) -> str:
    """Go on until there is a reason to stop, and return it."""
    # A run can be saved only between two steps.
    held: AbstractContextManager[list[int]] = deferred_stops() if file else nullcontext([])
    try:
        with held as stops:
            reason = run.ending()
            while not reason:
                run.step()
                reason = run.ending()
                if callback and reason != "solved" and _asks_to_stop(callback, run):
                    reason = reason or "callback"
                if stops and not reason:
                    reason = "interrupt"
                if file:
                    if reason:
                        file.write(run)
                    else:
                        file.write_if_due(run)
                        reason = "checkpoint" if file.is_lost else None
    except KeyboardInterrupt:
        return "interrupt"
    return reason


def _asks_to_stop(callback: Callable[[Progress], Any], run: Run | Islands) -> bool:
    progress = run.progress()
    answer = callback(progress)
    still_held = weakref.ref(progress)
    del progress
    if held := still_held():
        held.population  # noqa: B018 (it is found on first use, which must not come later)
    return bool(answer)
