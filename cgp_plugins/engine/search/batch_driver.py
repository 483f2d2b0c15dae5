"""Run an optimizer through the toolbox's `generate`, `map` and `update`, a batch at a time."""

from collections import deque
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...api.individual import Individual, clone, fitness_of, individuals_from, set_objectives
from ...api.objectives import checked_values
from ...api.optimizer import Toolbox
from ...errors import ContractError
from ..bridge.size_limit import is_too_large, objectives_over_limit
from .counts import (
    NEVER,
    Counts,
    count_batch,
    count_evaluation,
    count_skip,
    count_spent,
    is_due,
    is_new_best,
)
from .records import Records


class BatchDriver:
    """It keeps the same counts as `Loop`, so that a seed gives one run on both."""

    def __init__(self, toolbox: Toolbox, records: Records, arrivals: deque[Individual]) -> None:
        self._toolbox, self._optimizer, self._records = toolbox, toolbox.optimizer, records
        self._batch: list[Individual] = []
        self._is_skipped: list[bool] = []
        self._done = 0
        self._arrivals = arrivals
        self._scores: Iterator[Any] | None = None

    def advance(self, counts: Counts, candidates: int) -> None:
        """Take so many candidates, unless something falls due first."""
        has_spent = False
        for made in count(1):
            if not self._batch:
                has_spent = self._ask(counts)
            if self._scores is None:
                self._scores = self._map(counts)
            if self._is_skipped[self._done]:
                count_skip(counts)
            else:
                self._score(self._batch[self._done], next(self._scores), counts)
            self._done += 1
            counts.is_batch_open = self._done < len(self._batch)
            if not counts.is_batch_open:
                self.end_batch(counts)
                count_batch(counts)
            if has_spent:  # Such candidates cost much to find, so only the budget cuts them short.
                if not counts.is_batch_open or counts.evaluations >= counts.max_evaluations:
                    return
            elif made >= candidates or is_due(counts):
                return

    def _ask(self, counts: Counts) -> bool:
        """Return whether the optimizer has spent evaluations of its own."""
        optimizer = self._optimizer
        # An arrival takes the next candidate's place, so no work may go into that candidate.
        left = 1 if self._arrivals else counts.max_evaluations - counts.evaluations
        optimizer.allowance, optimizer.spent = left, 0
        batch = individuals_from("generate", self._toolbox.generate())
        if not 0 <= optimizer.spent < optimizer.allowance:
            raise ContractError("an optimizer has spent all its allowance of evaluations, or more")
        optimizer.allowance = NEVER  # DEAP's own loops have no budget.
        count_spent(counts, optimizer.spent)
        may_skip = self._optimizer.skip and counts.generation >= 0 and counts.evaluations
        self._is_skipped = [bool(may_skip and each.fitness.valid) for each in batch]
        self._batch, self._scores = batch, None
        return optimizer.spent > 0

    def _map(self, counts: Counts) -> Iterator[Any]:
        """Put starts and migrants in place of the next candidates, and evaluate what is left."""
        rest = range(self._done, len(self._batch))
        for place in rest[: len(self._arrivals)]:
            # In place, since the optimizer may have kept hold of its candidate.
            candidate, arrival = self._batch[place], self._arrivals.popleft()
            candidate.genes, candidate.fitness.wvalues = arrival.genes, ()
            vars(candidate).update(vars(arrival))
            self._is_skipped[place] = False
        unscored = (self._batch[place] for place in rest if not self._is_skipped[place])
        # A parallel map would otherwise evaluate past the budget.
        affordable = list(islice(unscored, counts.max_evaluations - counts.evaluations))
        if self._toolbox.max_size is not None:
            return self._map_within_limit(affordable)
        return iter(self._toolbox.map(self._toolbox.evaluate, affordable))

    def _map_within_limit(self, candidates: list[Individual]) -> Iterator[Any]:
        """A user's `evaluate` knows nothing of the limit, and is spared what is over it."""
        toolbox = self._toolbox
        are_over = [is_too_large(each, toolbox.max_size) for each in candidates]
        within = [each for each, is_over in zip(candidates, are_over, strict=True) if not is_over]
        scores = iter(toolbox.map(toolbox.evaluate, within))
        for candidate, is_over in zip(candidates, are_over, strict=True):
            if is_over:
                yield objectives_over_limit(candidate.size, toolbox.task.objectives.total)
            else:
                yield next(scores)

    def _score(self, candidate: Individual, values: Any, counts: Counts) -> None:
        values = checked_values(values, self._toolbox.task.objectives.total, "evaluate")
        if is_new_best(counts, values[0]) or self._records.front.wants(values):
            fitness = self._records.offer(clone(candidate), values, counts.evaluations + 1)
            values = (fitness, *values[1:])
        set_objectives(candidate, values)
        count_evaluation(counts, values[0])

    def end_batch(self, counts: Counts) -> None:
        scored = self._batch[: self._done]
        self._batch, self._done = [], 0
        self._toolbox.update(scored)

    def saved_state(self) -> Any:
        return self._batch, self._is_skipped, self._done

    def restore_state(self, saved: Any) -> None:
        self._batch, self._is_skipped, self._done = saved

    def fitness(self) -> NDArray[np.float64]:
        return np.array(list(map(fitness_of, self._optimizer.population)))
