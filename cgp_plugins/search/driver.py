"""`evolve`: run whatever is in a toolbox, on the fastest engine that honours all of it."""

import random
from collections.abc import Callable
from typing import Any

from ..contracts.faces import Face
from ..contracts.setting import Setting
from ..errors import InputError
from ..kernels.stream import seeded
from .engines import CompiledEngine, Engine, PythonEngine
from .limits import Limits
from .result import Progress, Result
from .run import Run
from .slots import runs_compiled, unwrap, with_twins
from .watch import Watch

SEED = Setting("seed", int, None, "seeds the search", at_least=0)
ENGINE = Setting("engine", str, "auto", "which one runs", choices=("auto", "compiled", "python"))
LOG_EVERY = Setting("log_every", int, None, "generations between log entries", at_least=1)


def evolve(
    toolbox: Any,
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
) -> Result:
    """Search afresh with a toolbox from `make_toolbox`, until the first limit is reached.

    With no `max_` limit, a run has 400,000 evaluations. It is solved under `stop_below`, which is
    1e-4 by default, and never if that is 0. Without a `seed`, one is drawn from `random`.
    `callback` stops the run by returning True. So does Ctrl-C, and both return the best so far.
    """
    if not hasattr(toolbox, "optimizer"):
        raise InputError("evolve needs a toolbox that make_toolbox has made.")
    optimizer = toolbox.optimizer
    limits = Limits.parse(
        max_evaluations=max_evaluations,
        max_generations=max_generations,
        max_seconds=max_seconds,
        stagnation=optimizer.stagnation if stagnation is None else stagnation,
        stop_below=stop_below,
    )
    watch = Watch(stats, halloffame, LOG_EVERY.parse(log_every))
    view = with_twins(toolbox)
    with seeded(random.getrandbits(64) if seed is None else SEED.parse(seed)) as rng:
        own_toolbox, optimizer.toolbox = optimizer.toolbox, view
        try:
            optimizer.start()
            run = Run(view, _engine(view, ENGINE.parse(engine)), limits, watch, rng)
            try:
                stopped_by = run.search(callback)
            except KeyboardInterrupt:
                stopped_by = "interrupt"
            return run.finish(stopped_by)
        except Exception as error:
            # Compiled code leaves no frames in a traceback.
            names = (f"{kind}={name}" for kind, name in toolbox.components.items() if kind != "run")
            error.add_note(f"The toolbox was made with {', '.join(names)}.")
            raise
        finally:
            optimizer.toolbox = own_toolbox


def _engine(toolbox: Any, wanted: str) -> Engine:
    """Return an engine with all its kernels compiled, so that the clock times only the search."""
    is_compiled = runs_compiled(toolbox, wanted)
    toolbox.representation.prepare()
    if is_compiled:
        return CompiledEngine(toolbox)
    for slot in vars(toolbox):
        if isinstance(face := unwrap(toolbox, slot), Face):
            face.prepare()
    return PythonEngine(toolbox)
