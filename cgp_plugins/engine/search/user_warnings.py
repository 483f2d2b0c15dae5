"""Warnings of what a user has set up, and a run would otherwise ignore in silence."""

import operator
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ...api.individual import Individual
from ...api.optimizer import Toolbox
from ..bridge.search_optimizer import SearchOptimizer
from ..bridge.size_limit import is_too_large
from ..bridge.slots import Slot, is_compiled, replaced_slots, unwrap


def warn(message: str) -> None:
    """Warn at the line that called `evolve`."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals["__name__"].startswith(("cgp_plugins.", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def _users_slots(toolbox: Toolbox) -> list[Slot]:
    return [slot for slot in replaced_slots(toolbox) if unwrap(toolbox, slot) is not None]


def _warn_of_idle(slot: Slot) -> None:
    cure = (
        " A strategy with several parents does, given a crossover_rate." if slot == "mate" else ""
    )
    warn(f"The toolbox's {slot} has no effect on this run: the optimizer never calls it.{cure}")


def warn_of_idle_operators(toolbox: Toolbox) -> None:
    optimizer = toolbox.optimizer
    is_known = is_compiled(toolbox, "generate") and is_compiled(toolbox, "update")
    if isinstance(optimizer, SearchOptimizer) and is_known:
        for slot in _users_slots(toolbox):
            if slot not in optimizer.slots:
                _warn_of_idle(slot)


@contextmanager
def watching_mate(view: Toolbox) -> Iterator[None]:
    """An optimizer in Python does not say what it calls, so this warns after its run."""
    if isinstance(view.optimizer, SearchOptimizer) or "mate" not in _users_slots(view):
        yield
        return
    is_called = False

    def noted(mate: Any, *arguments: Any, **more: Any) -> Any:
        nonlocal is_called
        is_called = True
        return mate(*arguments, **more)

    view.register("mate", partial(noted, view.mate))
    yield
    if not is_called:
        _warn_of_idle("mate")


def note_population(toolbox: Toolbox, population: list[Individual]) -> None:
    toolbox.last_population = population, tuple(population)


def warn_of_edited_population(toolbox: Toolbox) -> None:
    population, as_it_was = toolbox.last_population
    if len(population) != len(as_it_was) or any(map(operator.is_not, population, as_it_was)):
        warn(
            "The last run's population has been changed, but this run starts from random "
            "programs. To go on from it, pass it as `start`."
        )


def warn_of_large_starts(starts: Sequence[Individual], max_size: int | None) -> None:
    if starts and all(is_too_large(start, max_size) for start in starts):
        warn(
            f"The start has {min(start.size for start in starts)} active nodes, and max_size is "
            f"{max_size}. The search will shrink it without regard to its fitness."
        )


def warn_of_unsaved_state(doubts: list[str]) -> None:
    if doubts:
        warn(
            f"This cannot be saved: {'; '.join(doubts)}. If it changes during the run, the run "
            "will not go on from a checkpoint, or in another worker, exactly as it would have. "
            "Keep such state in an object's attributes, as numbers, text, arrays, individuals, "
            "lists or dicts."
        )
