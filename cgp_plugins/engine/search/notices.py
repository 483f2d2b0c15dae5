"""Warnings of what a user has set up, and a run would otherwise ignore in silence."""

import operator
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

from ...api.optimizer import Toolbox
from ..bridge.search_optimizer import SearchOptimizer
from ..bridge.slots import is_compiled, unwrap
from .engine import SLOTS


def warn(message: str) -> None:
    """Warn at the line that called `evolve`."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals["__name__"].startswith(("cgp_plugins.", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def _own_slots(toolbox: Toolbox) -> list[str]:
    built = SimpleNamespace(**toolbox.built)
    return [slot for slot in SLOTS if unwrap(toolbox, slot) not in (None, unwrap(built, slot))]


def _warn_of_idle(slots: list[str]) -> None:
    for slot in slots:
        warn(f"The toolbox's {slot} has no effect on this run: the optimizer never calls it.")


def warn_of_idle_operators(toolbox: Toolbox) -> None:
    optimizer = toolbox.optimizer
    is_known = all(is_compiled(toolbox, slot) for slot in ("generate", "update"))
    if isinstance(optimizer, SearchOptimizer) and is_known:
        _warn_of_idle([slot for slot in _own_slots(toolbox) if slot not in optimizer.slots])


@contextmanager
def watching_mate(view: Toolbox) -> Iterator[None]:
    """An optimizer in Python does not say what it calls, so this warns after its run."""
    is_watched = "mate" in _own_slots(view) and not isinstance(view.optimizer, SearchOptimizer)
    idle = ["mate"] * is_watched

    def noted(mate: Any, *arguments: Any, **more: Any) -> Any:
        idle.clear()
        return mate(*arguments, **more)

    if is_watched:
        view.register("mate", partial(noted, view.mate))
    yield
    _warn_of_idle(idle)


def note_population(toolbox: Toolbox, population: list[Any]) -> None:
    toolbox.last_population = population, tuple(population)


def warn_of_edited_population(toolbox: Toolbox) -> None:
    population, as_it_was = getattr(toolbox, "last_population", ((), ()))
    if len(population) != len(as_it_was) or any(map(operator.is_not, population, as_it_was)):
        warn(
            "The last run's population has been changed, but this run starts from random "
            "programs. To go on from it, pass it as `start`."
        )


def warn_of_unsaved_state(doubts: list[str]) -> None:
    if doubts:
        warn(
            f"This cannot be saved: {'; '.join(doubts)}. If it changes during the run, the run "
            "will not go on from a checkpoint, or in another worker, exactly as it would have. "
            "Keep such state in an object's attributes, as numbers, text, arrays, individuals, "
            "lists or dicts."
        )
