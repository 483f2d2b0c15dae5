"""Whether a run's fitness still gives its saved best the score that it had."""

import math
import random
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from inspect import getclosurevars
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ...api.individual import Individual, clone, objectives_of
from ...api.objectives import checked_values
from ...api.optimizer import Toolbox
from ...kernels.stream import current_random
from ..bridge.evaluation import Evaluate
from ..bridge.size_limit import is_too_large
from ..bridge.slots import has_built_in_evaluate
from ..custom.problem import CustomTask, calls_python
from ..saving.changes import GENERATORS, contents_of, fill
from ..saving.component_state import ComponentState
from ..saving.encoding import Encoder

# Another processor rounds in another way, and the problem's own fitness works in float32.
_TOLERANCE, _FLOAT32_TOLERANCE = 1e-6, 1e-3
_REPEATS = 8
# How far from a fitness its generators are looked for.
_MOST_OBJECTS, _MOST_ITEMS = 5_000, 100


def forget_scores(toolbox: Toolbox) -> None:
    """A custom problem remembers its scores, and its fitness may have changed since."""
    if isinstance(toolbox.task, CustomTask):
        toolbox.built["evaluate"]._scratch.clear()


def change_of_score(toolbox: Toolbox, best: Individual, components: ComponentState) -> str | None:
    """Say how the score differs, unless chance or the fitness's own state can account for that.

    `components` have the saved state, and may be left in any.
    """
    saved = objectives_of(best)
    if toolbox.task.is_noisy or not math.isfinite(saved[0]) or is_too_large(best, toolbox.max_size):
        return None

    def score() -> tuple[float, ...]:
        forget_scores(toolbox)
        candidate = clone(best)
        del candidate.fitness.values
        (values,) = toolbox.map(toolbox.evaluate, [candidate])
        return checked_values(values, len(saved), "evaluate")

    with _put_back(_generators(toolbox)) as generators:
        now = score()
        if _agree(saved, now, toolbox):
            return None
        # From here on, since a fitness that seeds a generator each time is not random.
        before = _positions(generators)
        for _ in range(_REPEATS):
            if score() != now or _positions(generators) != before:
                return None
        components.undo()
        if score() != now:
            return None
    return f"its best program scored {_shown(saved)}, and now scores {_shown(now)}"


def _agree(saved: Sequence[float], now: Sequence[float], toolbox: Toolbox) -> bool:
    relative, absolute = _TOLERANCE, 0.0
    if has_built_in_evaluate(toolbox) and toolbox.task.resolution is not None:
        relative, absolute = _FLOAT32_TOLERANCE, toolbox.task.resolution
    return bool(np.allclose(now, saved, rtol=relative, atol=absolute))


def _shown(values: Sequence[float]) -> str:
    return ", ".join(f"{value:.7g}" for value in values)


def _positions(generators: list[Any]) -> Any:
    return Encoder()(list(map(contents_of, generators)))


@contextmanager
def _put_back(generators: list[Any]) -> Iterator[list[Any]]:
    positions = list(map(contents_of, generators))
    try:
        yield generators
    finally:
        for generator, position in zip(generators, positions, strict=True):
            fill(generator, position)


def _generators(toolbox: Toolbox) -> list[Any]:
    """Return the global generators, and those that the fitness holds or names."""
    found = [random.random.__self__, np.random.random.__self__, current_random()]  # type: ignore[attr-defined]
    waiting: deque[Any] = deque([toolbox.evaluate])
    if calls_python(toolbox.task):
        waiting.append(toolbox.task)
    seen: dict[int, Any] = {}
    while waiting and len(seen) < _MOST_OBJECTS:
        value = waiting.popleft()
        if id(value) in seen or isinstance(value, ModuleType | type | Evaluate | type(toolbox)):
            continue
        seen[id(value)] = value
        if not isinstance(value, GENERATORS):
            waiting.extend(islice(_parts(value), _MOST_ITEMS))
        elif not isinstance(value, random.SystemRandom):
            found.append(value)
    return found


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, FunctionType):
        with suppress(ValueError):  # A variable of the enclosing scope has no value yet.
            variables = getclosurevars(value)
            yield from (*variables.nonlocals.values(), *variables.globals.values())
        yield from value.__defaults__ or ()
    elif isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, MethodType):
        yield from (value.__self__, value.__func__)
    elif isinstance(value, list | tuple | dict):
        yield from value.values() if isinstance(value, dict) else value
    elif isinstance(getattr(value, "__dict__", None), dict):
        yield vars(type(value)).get("__call__")
        yield from vars(value).values()
