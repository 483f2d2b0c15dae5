"""The logbook, DEAP's statistics and the hall of fame, which see the run now and then."""

import math
from typing import Any

import numpy as np
from deap import tools

from ..contracts.ledger import Ledger
from .engines import Engine
from .records import Record

# By default the logged generations thin out, so that watching costs a fast run next to nothing.
_THINNING = 1.5


class Watch:
    def __init__(self, stats: Any, halloffame: Any, log_every: int | None) -> None:
        self._stats, self._halloffame, self._log_every = stats, halloffame, log_every
        self.logbook = tools.Logbook()
        self.next_generation = 0
        self._offspring_seen = 0

    def see_record(self, record: Record) -> None:
        if self._halloffame is not None:
            self._halloffame.update([record.individual])

    def log(self, engine: Engine, ledger: Ledger, record: Record) -> None:
        if ledger.offspring == self._offspring_seen:
            return
        self._offspring_seen, generation = ledger.offspring, max(ledger.generation, 0)
        entry = {
            "gen": generations_begun(ledger),
            "evaluations": ledger.evaluations,
            "best_so_far": ledger.best,
            **engine.observe(),
        }
        # DEAP would copy these over the user's own statistics of the same name.
        if self._stats is None:
            entry |= _spread(engine.fitness()) | record.figures
        if self._stats is not None or self._halloffame is not None:
            population = engine.population()
            if self._halloffame is not None:
                self._halloffame.update(population)
            if self._stats is not None and population:
                with np.errstate(invalid="ignore"):  # A fitness may be infinite.
                    entry.update(self._stats.compile(population))
        self.logbook.header = list(entry)
        self.logbook.record(**entry)
        if self._log_every is None:
            self.next_generation = max(generation + 1, int(generation * _THINNING))
        else:
            self.next_generation = (generation // self._log_every + 1) * self._log_every


def generations_begun(ledger: Ledger) -> int:
    return ledger.generation + bool(ledger.is_batch_open or ledger.batches)


def _spread(fitness: Any) -> dict[str, float]:
    finite = fitness[np.isfinite(fitness)]
    if not len(finite):
        return {"best": math.inf, "mean": math.inf, "std": 0.0}
    mean = float(finite.sum()) / len(finite)
    deviations = finite - mean
    std = math.sqrt(deviations.dot(deviations) / len(finite))
    return {"best": float(finite.min()), "mean": mean, "std": std}
