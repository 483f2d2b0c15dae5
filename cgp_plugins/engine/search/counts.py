"""The counts of a run. The loop and the batch driver both keep them with these functions."""

from typing import NamedTuple

import numpy as np

from ...api.typed_state import TypedState
from ...kernels.kernel import inline
from ...kernels.stream import Stream

NEVER = 2**62


class Counts(TypedState):
    rng: Stream
    evaluations: int
    offspring: int
    """The candidates that were made, evaluated or not."""
    best: float
    has_new_best: bool
    generation: int
    batches_per_generation: int
    batches: int
    """Those of the present generation that have ended."""
    is_batch_open: bool
    generation_of_best: int
    # A driver returns to Python at any of these, the first of which is for a new best.
    pause_below: float
    max_evaluations: int
    pause_generation: int

    def __init__(self, rng: Stream, has_initial_batch: bool, batches_per_generation: int) -> None:
        super().__init__(
            rng=rng,
            evaluations=0,
            offspring=0,
            best=np.inf,
            has_new_best=False,
            # The initial members are generation 0.
            generation=-1 if has_initial_batch else 0,
            batches_per_generation=batches_per_generation,
            batches=0,
            is_batch_open=False,
            generation_of_best=0,
            pause_below=np.inf,
            max_evaluations=NEVER,
            pause_generation=NEVER,
        )

    def as_plain_object(self) -> "Counts":
        """Return a copy that Python reads more quickly, and kernels not at all."""
        return _PlainCounts(self)


class _PlainCounts(Counts):
    __setattr__ = object.__setattr__  # type: ignore[assignment]

    def __init__(self, counts: Counts) -> None:
        for name in Counts.__annotations__:
            setattr(self, name, getattr(counts, name))


class Totals(NamedTuple):
    """The counts of all islands together, as far as the log and a callback read them."""

    evaluations: int
    offspring: int
    generation: int
    best: float
    is_batch_open: bool = False
    batches: int = 0


@inline
def is_new_best(counts: Counts, fitness: float) -> bool:
    return fitness < counts.best or not counts.evaluations


@inline
def count_evaluation(counts: Counts, fitness: float) -> None:
    if is_new_best(counts, fitness):
        counts.best, counts.has_new_best = fitness, True
        counts.generation_of_best = counts.generation + 1
    counts.offspring += 1
    counts.evaluations += 1


@inline
def count_spent(counts: Counts, evaluations: int) -> None:
    """Count those that an optimizer has made on its way to a candidate."""
    counts.offspring += evaluations
    counts.evaluations += evaluations


@inline
def count_skip(counts: Counts) -> None:
    counts.offspring += 1


@inline
def count_batch(counts: Counts) -> None:
    counts.batches += 1
    if counts.generation < 0 or counts.batches == counts.batches_per_generation:
        counts.generation += 1
        counts.batches = 0


@inline
def is_due(counts: Counts) -> bool:
    """Whether there is something for `evolve` to see to."""
    return (
        (counts.has_new_best and counts.best <= counts.pause_below)
        or counts.evaluations >= counts.max_evaluations
        or counts.generation >= counts.pause_generation
    )


COUNTS = Counts(Stream(), True, 1)._numba_type_
