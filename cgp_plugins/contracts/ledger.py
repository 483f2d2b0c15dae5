"""The counts of a run. Both engines keep them with these functions, one of them uncompiled."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numba.core.types import boolean, void

from ..kernels.arrays import copy
from ..kernels.kernel import inline
from ..kernels.state import State
from ..kernels.stream import Stream
from .genome import Genome

NEVER = 2**62


class Ledger(State):
    def __init__(self, rng: Stream, has_initial_batch: bool, batches_per_generation: int) -> None:
        super().__init__(
            rng=rng,
            evaluations=0,
            offspring=0,
            best=np.inf,
            evaluations_to_best=0,
            has_new_best=False,
            # The initial members are generation 0.
            generation=-1 if has_initial_batch else 0,
            batches_per_generation=batches_per_generation,
            batches=0,
            is_batch_open=False,
            generation_of_best=0,
            max_evaluations=NEVER,
            pause_generation=NEVER,
        )

    def as_plain_object(self) -> Any:
        """Return a copy that Python reads more quickly, and kernels not at all."""
        return SimpleNamespace(**{name: getattr(self, name) for name in self._numba_type_.fields})


@inline
def count_evaluation(ledger: Ledger, fitness: float) -> bool:
    """Count a candidate, and say whether it is the best so far."""
    ledger.offspring += 1
    ledger.evaluations += 1
    if fitness >= ledger.best and ledger.evaluations > 1:
        return False
    ledger.best, ledger.has_new_best = fitness, True
    ledger.evaluations_to_best = ledger.evaluations
    ledger.generation_of_best = ledger.generation + 1
    return True


@inline
def count_skip(ledger: Ledger) -> None:
    ledger.offspring += 1


@inline
def advance(engine: Any, ledger: Ledger, candidates: int) -> None:
    """Make candidates, until there is something for `evolve` to see to."""
    for _ in range(candidates):
        ledger.is_batch_open = not engine.step(ledger)
        if not ledger.is_batch_open:
            engine.update(ledger)
            ledger.batches += 1
            if ledger.generation < 0 or ledger.batches == ledger.batches_per_generation:
                ledger.generation += 1
                ledger.batches = 0
        if (
            ledger.has_new_best
            or ledger.evaluations >= ledger.max_evaluations
            or ledger.generation >= ledger.pause_generation
        ):
            return


@inline
def assess(judge: State, ledger: Ledger, genome: Genome, cutoff: float) -> float:
    """Evaluate and count a candidate in a compiled loop. `judge` keeps a copy of the best."""
    fitness = judge.evaluate(genome, cutoff)
    if count_evaluation(ledger, fitness):
        copy(genome.genes, judge.best.genes, genome.length)
        judge.best.length = genome.length
    return fitness


LEDGER = Ledger(Stream(), True, 1)._numba_type_
STEP = boolean(LEDGER)  # Make and assess one candidate, and say whether its batch is complete.
UPDATE = void(LEDGER)  # Take in the batch, which at the end of a run may be short.
