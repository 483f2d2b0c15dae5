"""Each new best of a run and each member of its front, with its exact fitness.

The search works in float32, and evolution exploits whatever rounding gives it. So a candidate that
would be the best so far is scored again in float64 before the optimizer is told of it.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...api.individual import Individual, clone, fitness_of, objectives_of, set_objectives
from ...api.optimizer import Optimizer
from ...api.problem import Task
from ...errors import InputError
from ...models.model import Model
from ...models.program import Program
from ..bridge.size_limit import is_too_large
from .fitness_source import FitnessSource
from .front import Front, exact_front
from .result import Member

_KEPT, _MOST_REPEATS = 256, 100
# The share of its fitness that a new best may owe to rounding. With ten times as much, a parent
# can gain more by rounding than its children can by real steps.
_TOLERANCE = 1e-3


@dataclass
class Record:
    individual: Individual
    evaluations: int
    task: Task
    is_task_fitness: bool
    """False if the user's function scored it, or float64 did: then that score is the exact one."""
    is_too_large: bool = False
    """It is over `max_size`, and holds the record only until a program is within that."""

    @property
    def search_fitness(self) -> float:
        return fitness_of(self.individual)

    @cached_property
    def program(self) -> Program:
        return self.individual.representation.program(self.individual.genes)

    @cached_property
    def task_fitness(self) -> float:
        return self.task.fitness(self.program, self.task.train)

    @property
    def fitness(self) -> float:
        return self.task_fitness if self.is_task_fitness else self.search_fitness

    @property
    def values(self) -> tuple[float, ...]:
        """Its objectives, as they are reported."""
        return self.fitness, *objectives_of(self.individual)[1:]

    @cached_property
    def figures(self) -> dict[str, float]:
        return {"size": self.individual.size, **self.task.observe(lambda: self.program)}


class Records:
    def __init__(self, task: Task, source: FitnessSource, max_size: int | None) -> None:
        self._task, self.source, self._max_size = task, source, max_size
        self.holders: deque[Record] = deque(maxlen=_KEPT)
        self.start: Record | None = None
        self.front = Front(task.objectives.total)

    @property
    def latest(self) -> Record:
        return self.holders[-1]

    def begin_with(self, start: Individual) -> None:
        record = self.record_of(start, 1)
        if self.source.can_score_again and not record.is_too_large:
            self.start = record

    def record_of(self, individual: Individual, evaluations: int) -> Record:
        if is_too_large(individual, self._max_size):
            return Record(individual, evaluations, self._task, False, is_too_large=True)
        is_known = self.source.is_exact and individual.fitness.valid and not self._task.needs
        return Record(
            individual, evaluations, self._task, self.source.can_score_again and not is_known
        )

    def offer(self, individual: Individual, values: Sequence[float], evaluations: int) -> float:
        """Keep a would-be best, or member of the front, with the objectives that it has scored.

        Return its fitness, or infinity if it owes that to rounding.
        """
        if max(individual.fitness.weights) >= 0:
            raise InputError(
                "evolve minimises every objective, but this individual's fitness has a positive "
                "weight, or one of 0. Give it negative weights, and return the negative of what "
                "you maximise."
            )
        set_objectives(individual, values)
        record = self.record_of(individual, evaluations)
        if not record.is_too_large and self._is_good_by_rounding(record):
            values = (math.inf, *values[1:])
            set_objectives(individual, values)
        if not self.holders or record.search_fitness < self.latest.search_fitness:
            if self.holders:  # Many lasting steps would set off full garbage collections.
                vars(self.latest).pop("program", None)
            self.holders.append(record)
        self._add_to_front(record)
        return values[0]

    def _add_to_front(self, record: Record) -> None:
        if self.front.is_kept:
            self.front.add(record, objectives_of(record.individual))

    def _is_good_by_rounding(self, record: Record) -> bool:
        source, resolution = self.source, self._task.resolution
        if resolution is None or source.is_exact or not source.uses_built_in:
            return False
        if source.is_built_in:
            rounded = record.search_fitness
        else:
            rounded = source.built_in(record.individual)[0]
        return record.task_fitness > _loosened(rounded) + resolution

    def best(self) -> Record:
        """Look back for as long as an earlier holder could be the better one in float64."""
        best = self.latest
        for record in reversed(self.holders):
            if record.search_fitness > _loosened(best.fitness):
                break
            if record.fitness < best.fitness and not record.is_too_large:
                best = record
        # float32 may have failed on a start that is good in float64.
        return self.start if self.start and self.start.fitness < best.fitness else best

    def outcome(self, optimizer: Optimizer, spare: int) -> tuple[Record, Member, list[Member]]:
        """Return the record of the result, the same as a member, and the front.

        A noisy program holds its record by luck, so `spare` evaluations go into fresh scores.
        """
        front = [self.best()]
        if front[0].is_too_large:
            raise InputError(
                f"The run has found no program of at most max_size={self._max_size} nodes with a "
                f"finite fitness. The nearest has {front[0].individual.size}. Raise max_size or "
                "the budget."
            )
        if self.front.is_kept and not front[0].individual.fitness.valid:  # It is the start.
            front[0].individual.fitness.values = self.source.built_in(front[0].individual)
        if self.front.is_kept or optimizer.keeps_front:
            front = self._front_of([*self.front.records, *front], optimizer)
        if self._task.is_noisy:
            repeats = max(1, min(_MOST_REPEATS, spare // len(front)))
            front = exact_front([self._scored_afresh(record, repeats) for record in front])
        members = list(map(self._member, front))
        chosen = optimizer.choose([member.individual for member in members])
        return front[chosen], members[chosen], members

    def _front_of(self, records: list[Record], optimizer: Optimizer) -> list[Record]:
        """A member that never held a record counts as found with the latest that did."""
        individuals = [*(each.individual for each in records), *optimizer.population]
        if (places := optimizer.front(individuals)) is None:
            return exact_front(records)
        latest = max(each.evaluations for each in records)
        return [
            records[at] if at < len(records) else self.record_of(individuals[at], latest)
            for at in places
        ]

    def _scored_afresh(self, record: Record, repeats: int) -> Record:
        individual = clone(record.individual)
        count = self._task.objectives.total
        scores = [self.source.score(individual, count) for _ in range(repeats)]
        set_objectives(individual, [sum(each) / repeats for each in zip(*scores, strict=True)])
        return self.record_of(individual, record.evaluations)

    def _member(self, record: Record) -> Member:
        task = self._task
        individual = clone(record.individual)
        set_objectives(individual, record.values)
        return Member(
            individual=individual,
            model=self._model(record),
            size=individual.size,
            train_fitness=record.fitness,
            test_fitness=None if task.test is None else task.fitness(record.program, task.test),
        )

    def _model(self, record: Record) -> Model:
        """The task's own fitness may have swapped two labels, which another fitness has not."""
        model = self._task.model(record.program, self.source.uses_built_in)
        if self.source.is_unseen and self._task.model(record.program).targets != model.targets:
            return self._task.model(record.program, self.source.calls_built_in(record.individual))
        return model

    def saved_state(self) -> Any:
        """Leave out the holders that `best` will never look back to."""
        latest = self.latest.search_fitness if self.holders else 0
        reach = _loosened(_loosened(latest) + (self._task.resolution or 0.0))
        holders = [each for each in self.holders if each.search_fitness <= reach]
        return {
            "start": _saved(self.start),
            "holders": list(map(_saved, holders if self.source.can_score_again else holders[-1:])),
            "uses_built_in": self.source.uses_built_in,
            "front": list(map(_saved, self.front.records)) if self.front.is_kept else [],
        }

    def restore_state(self, saved: Any) -> None:
        self.start = saved["start"] and self.record_of(*saved["start"])
        self.holders = deque((self.record_of(*each) for each in saved["holders"]), _KEPT)
        self.source.has_used_built_in = saved["uses_built_in"]
        self.front.clear()
        for each in saved["front"]:
            self._add_to_front(self.record_of(*each))


def final_model(optimizer: Optimizer, choice: Member) -> Model:
    if (final := optimizer.final(choice.individual)) is None:
        return choice.model
    return optimizer.toolbox.task.model(final.representation.program(final.genes))


def _loosened(fitness: float) -> float:
    return fitness * (1 + math.copysign(_TOLERANCE, fitness))


def _saved(record: Record | None) -> Any:
    return record and (record.individual, record.evaluations)
