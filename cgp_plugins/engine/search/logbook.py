"""The logbook, DEAP's statistics and the hall of fame, which see the run now and then."""

import math
from copy import deepcopy
from typing import Any, Protocol

import numpy as np
from deap import tools
from numpy.typing import NDArray

from ...api.individual import Individual, fitness_of
from ...api.signatures import TOO_LARGE
from .counts import Counts, Totals
from .records import Record
from .result import Member

# By default the logged generations thin out, so that watching costs a fast run next to nothing.
_THINNING = 1.5


class Logged(Protocol):
    """A run of one population, or of islands."""

    @property
    def population(self) -> list[Individual]: ...
    def fitness(self) -> NDArray[np.float64]: ...
    def observe(self) -> dict[str, float]: ...


class RunLog:
    """It writes a run's logbook, and feeds the user's statistics and hall of fame.

    The run calls `write` once it has reached `next_generation`, and at its end.
    """

    def __init__(self, stats: Any, halloffame: Any, log_every: int | None) -> None:
        self._stats, self._halloffame, self._log_every = stats, halloffame, log_every
        self.logbook = tools.Logbook()
        self.next_generation = 0
        self._offspring_seen = 0

    @property
    def wants_each_best(self) -> bool:
        return self._halloffame is not None

    def see_record(self, record: Record) -> None:
        if self._halloffame is not None and not record.is_too_large:
            self._halloffame.update([record.individual])

    def see_front(self, front: list[Member]) -> None:
        if self._halloffame is not None and len(front) > 1:
            self._halloffame.update([member.individual for member in front])

    def write(self, run: Logged, counts: Counts | Totals, record: Record) -> None:
        if counts.offspring == self._offspring_seen:
            return
        self._offspring_seen = counts.offspring
        generation = max(counts.generation, 0)
        entry = {
            "gen": generations_begun(counts),
            "evaluations": counts.evaluations,
            "best_so_far": math.inf if record.is_too_large else counts.best,
        }
        for name, value in run.observe().items():  # A component may go on editing an array.
            entry.setdefault(name, value if isinstance(value, int | float) else deepcopy(value))
        # DEAP would copy these over the user's own statistics of the same name.
        if self._stats is None:
            entry |= _spread(run.fitness()) | record.figures
        if self._stats is not None or self._halloffame is not None:
            population = run.population
            if self._halloffame is not None:
                self._halloffame.update([each for each in population if not _is_over(each)])
            if self._stats is not None and population:
                with np.errstate(invalid="ignore"):  # A fitness may be infinite.
                    entry.update(self._stats.compile(population))
        self.logbook.header = list(entry)
        self.logbook.record(**entry)
        if self._log_every is None:
            self.next_generation = max(generation + 1, int(generation * _THINNING))
        else:
            self.next_generation = (generation // self._log_every + 1) * self._log_every

    def definition(self) -> dict[str, Any]:
        stats, hall = self._stats, self._halloffame
        return {
            "log_every": self._log_every,
            "stats": None if stats is None else list(map(str, stats.fields)),
            "halloffame": None if hall is None else f"of {getattr(hall, 'maxsize', None)}",
        }

    def saved_state(self) -> Any:
        hall = [] if self._halloffame is None else list(self._halloffame)
        return _contents(self.logbook), hall, self.next_generation, self._offspring_seen

    def restore_state(self, saved: Any) -> None:
        contents, hall, self.next_generation, self._offspring_seen = saved
        _refill(self.logbook, *contents)
        if self._halloffame is not None:
            self._halloffame.clear()
            for member in reversed(hall):  # Of equals, the last to enter comes first.
                self._halloffame.insert(member)


def _is_over(member: Individual) -> bool:
    return TOO_LARGE <= fitness_of(member) < math.inf


def _contents(logbook: Any) -> Any:
    chapters = {name: _contents(chapter) for name, chapter in logbook.chapters.items()}
    return list(logbook), logbook.header, chapters


def _refill(logbook: Any, entries: Any, header: Any, chapters: Any) -> None:
    logbook[:], logbook.header = entries, header
    for name, contents in chapters.items():
        _refill(logbook.chapters[name], *contents)


def generations_begun(counts: Counts | Totals) -> int:
    is_under_way = counts.is_batch_open or counts.batches
    return counts.generation + 1 if is_under_way else counts.generation


def _spread(fitness: NDArray[np.float64]) -> dict[str, float]:
    if len(fitness) == 1 and abs(only := fitness.item()) < TOO_LARGE:  # NumPy is slow on so few.
        return {"best": only, "mean": only, "std": 0.0}
    finite = fitness[np.abs(fitness) < TOO_LARGE]
    if not len(finite):
        return {"best": math.inf, "mean": math.inf, "std": 0.0}
    mean = float(finite.sum()) / len(finite)
    deviations = finite - mean
    std = math.sqrt(deviations.dot(deviations) / len(finite))
    return {"best": float(finite.min()), "mean": mean, "std": std}
