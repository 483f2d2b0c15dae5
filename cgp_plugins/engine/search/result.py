"""What `evolve` tells its caller, during a run and after it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...api.individual import Individual, clone, objectives_of
from ...models.model import Model

SUMMARY = (
    "engine",
    "solved",
    "evaluations",
    "evaluations_to_best",
    "offspring",
    "train_fitness",
    "test_fitness",
    "size",
    "seconds",
    "expression",
)


@dataclass(frozen=True)
class Progress:
    """What a callback is shown. `best` is the best individual so far."""

    best: Individual
    evaluations: int
    generation: int
    seconds: float
    share_used: float
    """How much of the tightest budget is spent, from 0 to 1."""
    _members: Callable[[], list[Individual]] = field(default=list, repr=False, compare=False)

    @cached_property
    def population(self) -> list[Individual]:
        """Copies of the present members."""
        return list(map(clone, self._members()))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"population": self.population, "_members": list}


class _HasModel:
    model: Model

    @property
    def expression(self) -> str:
        return str(self.model)

    def _repr_latex_(self) -> str | None:
        return self.model._repr_latex_()


@dataclass(frozen=True)
class Member(_HasModel):
    """One program of a result's front. `values` are all its objectives."""

    individual: Individual = field(repr=False)
    model: Model = field(repr=False)
    size: int
    train_fitness: float
    test_fitness: float | None

    @property
    def values(self) -> tuple[float, ...]:
        return objectives_of(self.individual)


@dataclass(frozen=True)
class Result(_HasModel):
    """What `evolve` returns: the best program that it found, and the figures of the run."""

    best: Individual
    model: Model = field(repr=False)
    """`best` in the user's own units and labels. If rows were held out, `formula-search` has fitted
    its constants again on all rows. The figures and the front are from before that.
    """
    train_fitness: float
    test_fitness: float | None
    size: int
    solved: bool
    stopped_by: str
    """solved, evaluations, generations, seconds, stagnation, callback or interrupt, and if the run
    could not go on, workers or checkpoint"""
    evaluations: int
    evaluations_to_best: int
    offspring: int
    generations: int
    seconds: float
    engine: str
    python_slots: tuple[str, ...]
    """The slots that have no kernel, and so rule out the compiled engine."""
    logbook: Any = field(repr=False)
    population: list[Individual] = field(default_factory=list, repr=False)
    """The last members, of all islands."""
    front: list[Member] = field(default_factory=list, repr=False)
    """The programs that no other beats in all objectives, the smallest first."""
    details: dict[str, Any] = field(default_factory=dict)
    """The optimizer's own figures, such as a circuit's `gates` and `depth`."""

    def summary(self) -> dict[str, Any]:
        """Return the main figures, ready for JSON: one that is not finite is None."""
        return for_json({name: getattr(self, name) for name in SUMMARY} | self.details)


def for_json(figures: dict[str, Any]) -> dict[str, Any]:
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in figures.items()
    }
