"""The two engines. Given one seed, they make the same candidates in the same order."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numba.core.types import int64, void
from numpy.typing import NDArray

from ..contracts.genome import Genome
from ..contracts.individual import Individual, clone, individuals_from
from ..contracts.ledger import LEDGER, STEP, UPDATE, Ledger, advance, count_evaluation, count_skip
from ..errors import ContractError
from ..kernels.kernel import Kernel, Operator, kernel
from ..kernels.state import State
from .slots import unwrap

_advance = Kernel(advance)


@kernel
def _no_update(state: State, ledger: Ledger) -> None:
    pass


class CompiledEngine:
    """Runs the optimizer's loop."""

    name = "compiled"

    def __init__(self, toolbox: Any) -> None:
        self._representation = toolbox.representation
        self._best = Genome(self._representation.capacity)
        faces = {slot: unwrap(toolbox, slot) for slot in ("evaluate", *toolbox.optimizer.slots)}
        judge = State(evaluate=faces["evaluate"].operator, best=self._best)
        self._loop = loop = toolbox.optimizer.loop(judge, faces)
        step = Operator(loop.step.bind(loop.state), STEP)
        update = Operator(
            loop.update.bind(loop.state) if loop.update else _no_update.bind(), UPDATE
        )
        self.advance = Operator(_advance.bind(step=step, update=update), void(LEDGER, int64)).call
        self.update, self.observe = update.call, loop.observe

    def best(self, ledger: Ledger) -> Individual:
        return self._representation.scored(self._best.genes[: self._best.length], ledger.best)

    def population(self) -> list[Individual]:
        return self._representation.members(self._loop.population)

    def fitness(self) -> NDArray[np.float64]:
        pool = self._loop.population
        return pool.fitness[: pool.count]


class PythonEngine:
    """Asks the toolbox for candidates, evaluates them one at a time, and tells it the results."""

    name = "python"

    def __init__(self, toolbox: Any) -> None:
        self._toolbox, self._optimizer = toolbox, toolbox.optimizer
        self._batch: list[Individual] = []
        self._done = 0
        self.advance, self.observe = partial(advance, self), self._optimizer.observe

    def step(self, ledger: Ledger) -> bool:
        if not self._batch:
            self._ask(ledger)
        candidate = self._batch[self._done]
        if self._is_skipped[self._done]:
            count_skip(ledger)
        else:
            fitness = _as_fitness(next(self._scores))
            candidate.fitness.wvalues = (-fitness,)
            if fitness < ledger.best or not ledger.evaluations:
                self._best = clone(candidate)
            count_evaluation(ledger, fitness)
        self._done += 1
        return self._done == len(self._batch)

    def _ask(self, ledger: Ledger) -> None:
        batch = individuals_from("generate", self._toolbox.generate())
        may_skip = self._optimizer.skip and ledger.generation >= 0 and ledger.evaluations
        self._is_skipped = [may_skip and each.fitness.valid for each in batch]
        unscored = (each for each, skip in zip(batch, self._is_skipped, strict=True) if not skip)
        # A parallel map would otherwise evaluate past the budget.
        affordable = list(islice(unscored, ledger.max_evaluations - ledger.evaluations))
        self._scores: Iterator[Any] = iter(self._toolbox.map(self._toolbox.evaluate, affordable))
        self._batch = batch

    def update(self, ledger: Ledger) -> None:
        scored, self._batch, self._done = self._batch[: self._done], [], 0
        self._toolbox.update(scored)

    def best(self, ledger: Ledger) -> Individual:
        return self._best

    def population(self) -> list[Individual]:
        return self._optimizer.population

    def fitness(self) -> NDArray[np.float64]:
        return np.array([-member.fitness.wvalues[0] for member in self.population()])


Engine = CompiledEngine | PythonEngine


def _as_fitness(values: Any) -> float:
    try:
        (fitness,) = map(float, values)
    except (TypeError, ValueError):
        raise ContractError(
            f"evaluate must return a tuple of one number, such as (0.5,), not {values!r:.60}"
        ) from None
    return fitness if math.isfinite(fitness) else math.inf
