"""The record holders of a run, and their exact fitness.

The search works in float32, and evolution can exploit its rounding. So the result is the holder
that is best in float64.
"""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

from ..contracts.individual import Individual
from ..contracts.problem import Task
from ..programs.program import Program

_KEPT = 256
_ROUNDING = 1e-3


@dataclass
class Record:
    individual: Individual
    evaluations: int
    task: Task
    is_own_fitness: bool
    """False if the user's `evaluate` scored it: then that score is the exact one."""

    @property
    def search_fitness(self) -> float:
        return -self.individual.fitness.wvalues[0]

    @cached_property
    def program(self) -> Program:
        return self.individual.program

    @cached_property
    def fitness(self) -> float:
        if not self.is_own_fitness:
            return self.search_fitness
        return self.task.fitness(self.program, self.task.train)

    @cached_property
    def figures(self) -> dict[str, float]:
        return {"size": self.individual.size, **self.task.observe(self.individual)}


class Records:
    def __init__(self) -> None:
        self.holders: deque[Record] = deque(maxlen=_KEPT)

    @property
    def latest(self) -> Record:
        return self.holders[-1]

    def best(self) -> Record:
        """Look back for as long as an earlier holder could be the better one."""
        best = self.latest
        for record in reversed(self.holders):
            if record.search_fitness > best.fitness * (1 + _ROUNDING):
                break
            if record.fitness < best.fitness:
                best = record
        return best
