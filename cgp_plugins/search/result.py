"""What `evolve` tells its caller, during a run and after it."""

import math
from dataclasses import dataclass, field
from typing import Any

from ..contracts.individual import Individual
from ..programs.model import Model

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


@dataclass(frozen=True)
class Result:
    best: Individual
    model: Model = field(repr=False)
    """`best` in the user's own units and labels."""
    train_fitness: float
    test_fitness: float | None
    size: int
    solved: bool
    stopped_by: str
    """solved, evaluations, generations, seconds, stagnation, callback or interrupt"""
    evaluations: int
    evaluations_to_best: int
    offspring: int
    generations: int
    seconds: float
    engine: str
    python_slots: tuple[str, ...]
    """The slots that have no kernel, and so rule out the compiled engine."""
    logbook: Any = field(repr=False)

    @property
    def expression(self) -> str:
        return str(self.model)

    def summary(self) -> dict[str, Any]:
        """Return the main figures, ready for JSON: one that is not finite is None."""
        figures = {name: getattr(self, name) for name in SUMMARY}
        return {
            name: None if isinstance(value, float) and not math.isfinite(value) else value
            for name, value in figures.items()
        }
