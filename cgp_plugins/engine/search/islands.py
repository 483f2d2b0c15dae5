"""Several populations that pass their best round a ring, at fixed counts of evaluations.

An island is a saved `Run`. A worker restores it, runs it for a second or so, and returns it saved
again. That is exact, so neither the workers nor their timing can change the result.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...api.individual import Individual, clone, fitness_of
from ...api.optimizer import Toolbox
from ...api.parallel import one_run_at_a_time, outcomes
from ...api.pickled import Pickled
from ...errors import InputError
from ...kernels.kernel import search_clock
from ...kernels.stream import seeded
from ..saving.component_state import ComponentState
from ..saving.encoding import Decoder, Encoder
from .counts import NEVER, Totals
from .fitness_source import FitnessSource
from .front import exact_front
from .limits import Limits
from .logbook import RunLog
from .records import Record, Records, final_model
from .result import Progress, Result
from .run import Run, progress_of
from .run_toolbox import running

# An island's evaluations at the first migration. They double up to the longest gap.
FIRST_MIGRATION, LONGEST_GAP = 1_000, 128_000
# A large population is slow to restore, which a longer turn repays.
TURN_SECONDS, TURN_PER_RESTORE = 1.0, 30

Saved = dict[str, Any]


@contextmanager
def _island(toolbox: Toolbox, engine: str, limits: Limits, seed: int) -> Iterator[Run]:
    """The islands share the toolbox's objects, so each leaves them as it has found them."""
    with one_run_at_a_time, seeded(seed) as rng, running(toolbox) as view:
        run = Run(view, engine, limits, RunLog(None, None, NEVER), rng)
        components = run.components
        try:
            yield run
        finally:
            components.undo()


def take_turn(
    toolbox: Pickled[Any],
    engine: str,
    limits: Limits,
    seed: int,
    saved: Saved,
    seconds: float,
    may_pickle: bool,
) -> Saved:
    """Run an island for some seconds or until it meets a limit, as a worker does."""
    begun = search_clock()
    with _island(toolbox.contents, engine, limits, seed) as run:
        run.restore(saved)
        run.pass_over_new_bests()
        run.arrivals.extend(_decoded(saved["migrants"], toolbox.contents))
        length = max(TURN_SECONDS, TURN_PER_RESTORE * (search_clock() - begun))
        end = search_clock() + min(seconds, length)
        while not (ending := run.ending()):
            run.step()
            if search_clock() >= end:
                ending = run.ending()
                break
        return _saved_island(run, ending, may_pickle)


def _saved_island(run: Run, ending: str | None, may_pickle: bool) -> Saved:
    saved = run.saved(may_pickle)
    return saved | {"ending": ending, "migrants": _encoded([]), "figures": _figures(run)}


def _figures(run: Run) -> Saved:
    figures = run.observe() if run.counts.evaluations else {}
    return _encoded({name: float(each) for name, each in figures.items() if isinstance(each, Real)})


def _encoded(value: Any, may_pickle: bool = False) -> Saved:
    encode = Encoder(may_pickle)
    return {"value": encode(value), "individuals": encode.individuals}


def _decoded(saved: Saved, toolbox: Toolbox, key: str = "value") -> Any:
    return Decoder(saved["individuals"], toolbox.representation)(saved[key])


class Islands:
    """It is driven as a `Run` is. Without `may_pickle`, `saved` is JSON."""

    def __init__(
        self,
        toolbox: Toolbox,
        engine: str,
        limits: Limits,
        log: RunLog,
        seeds: Sequence[int],
        workers: Executor,
        may_pickle: bool,
    ) -> None:
        if (limits.max_evaluations or NEVER) < len(seeds):
            raise InputError(f"{len(seeds)} islands need at least as many evaluations.")
        self._toolbox, self._engine, self._limits, self._run_log = toolbox, engine, limits, log
        self._seeds, self._workers, self._may_pickle = seeds, workers, may_pickle
        self._records = Records(toolbox.task, FitnessSource(toolbox), toolbox.max_size)
        self._islands: list[Saved] = []
        self._migration = FIRST_MIGRATION
        self.seconds = 0.0
        self._is_warm = False

    @property
    def components(self) -> ComponentState:
        with _island(self._toolbox, self._engine, self._limits, self._seeds[0]) as run:
            return run.components

    def start_from(self, starts: Sequence[Individual]) -> None:
        """Deal the starts out, or if there are too few, give each island all."""
        count = len(self._seeds)
        shares = np.array_split(np.arange(len(starts)), count)
        for seed, share in zip(self._seeds, shares, strict=True):
            with _island(self._toolbox, self._engine, self._limits, seed) as run:
                run.start_from([starts[at] for at in share] if len(starts) >= count else starts)
                self._islands.append(_saved_island(run, None, self._may_pickle))

    @cached_property
    def _pickled(self) -> Pickled[Any]:
        return Pickled(self._toolbox)

    def _budget(self, index: int) -> int:
        whole, count = self._limits.max_evaluations, len(self._seeds)
        return NEVER if whole is None else whole // count + (index < whole % count)

    def _spent(self, index: int) -> int:
        return self._islands[index]["counts"]["evaluations"]

    def _is_due(self, index: int) -> bool:
        """Whether an island has to run before the next migration."""
        is_going = self._islands[index]["ending"] in (None, "evaluations")
        return is_going and self._spent(index) < self._goal(index)

    def _goal(self, index: int) -> int:
        return min(self._migration, self._budget(index))

    def _until_migration(self, index: int) -> Limits:
        return replace(self._limits, max_evaluations=self._goal(index), max_seconds=None)

    def step(self) -> None:
        """Give each island that is due a turn."""
        start, count = search_clock(), len(self._seeds)
        left = max((self._limits.max_seconds or np.inf) - self.seconds, 0) / count
        due = list(filter(self._is_due, range(count)))
        turns = outcomes(self._workers, take_turn, [self._turn(index, left) for index in due])
        searched = 0.0
        for index, island in zip(due, turns, strict=True):
            searched += island["seconds"] - self._islands[index]["seconds"]
            self._islands[index] = island
        elapsed = search_clock() - start
        # The first turns also wait for workers to start and to compile, which is not searching.
        self.seconds += elapsed if self._is_warm else min(elapsed, searched)
        self._is_warm = True

    def _turn(self, index: int, seconds: float) -> tuple[Any, ...]:
        limits = self._until_migration(index)
        seed, island = self._seeds[index], self._islands[index]
        return self._pickled, self._engine, limits, seed, island, seconds, self._may_pickle

    def _best_of(self, index: int) -> Record:
        holders = _decoded(self._islands[index], self._toolbox, "records")["holders"]
        return self._records.record_of(*holders[-1])

    def _best(self) -> Record:
        begun = (index for index in range(len(self._seeds)) if self._spent(index))
        return min(map(self._best_of, begun), key=lambda record: record.search_fitness)

    @property
    def counts(self) -> Totals:
        counts = [island["counts"] for island in self._islands]
        decode = Decoder([], self._toolbox.representation)
        return Totals(
            evaluations=sum(each["evaluations"] for each in counts),
            offspring=sum(each["offspring"] for each in counts),
            generation=max(each["generation"] for each in counts),
            best=min(decode(each["best"]) for each in counts),
        )

    @property
    def population(self) -> list[Individual]:
        return [
            each for saved in self._islands for each in _decoded(saved, self._toolbox, "population")
        ]

    def fitness(self) -> NDArray[np.float64]:
        return np.array(list(map(fitness_of, self.population)))

    def observe(self) -> dict[str, float]:
        """Return each figure's mean over the islands that have it."""
        by_name = defaultdict(list)
        for island in self._islands:
            for name, value in _decoded(island["figures"], self._toolbox).items():
                by_name[name].append(value)
        return {name: sum(values) / len(values) for name, values in by_name.items()}

    def ending(self) -> str | None:
        """Migrate if that is due, and return the reason to stop, if there is one."""
        indices, endings = range(len(self._seeds)), [each["ending"] for each in self._islands]
        if not any(map(self._is_due, indices)):
            if "solved" in endings:
                return "solved"
            going = [index for index in indices if endings[index] == "evaluations"]
            if not any(self._budget(index) > self._spent(index) for index in going):
                return "evaluations" if going else endings[0]
            self._migrate()
        is_late = self._limits.max_seconds is not None and self.seconds >= self._limits.max_seconds
        return "seconds" if is_late else None

    def _migrate(self) -> None:
        self._log()
        for index, island in enumerate(self._islands):
            migrant = clone(self._best_of(index - 1).individual)
            migrant.fitness.wvalues = ()
            island["migrants"] = _encoded([migrant], self._may_pickle)
        self._migration += min(self._migration, LONGEST_GAP)

    def _log(self) -> None:
        self._run_log.see_record(best := self._best())
        self._run_log.write(self, self.counts, best)

    def progress(self) -> Progress:
        return progress_of(self, self.counts, self._best().individual, self._limits)

    def saved(self) -> Saved:
        log = _encoded(self._run_log.saved_state())
        return {
            "islands": self._islands,
            "migration": self._migration,
            "seconds": self.seconds,
            "log": log,
        }

    def change_of_fitness(self, saved: Saved) -> str | None:
        for seed, island in zip(self._seeds, saved["islands"], strict=True):
            if island["counts"]["evaluations"]:
                with _island(self._toolbox, self._engine, self._limits, seed) as run:
                    if change := run.change_of_fitness(island):
                        return change
        return None

    def restore(self, saved: Saved) -> None:
        # The limits may be new, so each island finds its ending again.
        self._migration, self.seconds = saved["migration"], saved["seconds"]
        self._islands = saved["islands"]
        self._run_log.restore_state(_decoded(saved["log"], self._toolbox))
        for index, island in enumerate(self._islands):
            limits = self._until_migration(index)
            with _island(self._toolbox, self._engine, limits, self._seeds[index]) as run:
                run.restore(island)
                island["ending"], island["figures"] = run.ending(), _figures(run)

    def finish(self, stopped_by: str) -> Result:
        results, count = {}, len(self._seeds)
        begun = list(filter(self._spent, range(count)))
        within = [index for index in begun if not self._best_of(index).is_too_large]
        for index in within or begun:  # If none is within `max_size`, the first one says so.
            with _island(self._toolbox, self._engine, self._limits, self._seeds[index]) as run:
                run.restore(self._islands[index])
                result = run.finish(stopped_by)
                results[index] = replace(result, population=list(result.population))
        if not results:
            raise KeyboardInterrupt
        self._log()
        index = min(results, key=lambda at: (results[at].train_fitness, results[at].size))
        counts, best = self.counts, results[index]
        optimizer = self._toolbox.optimizer
        members = [member for each in (best, *results.values()) for member in each.front]
        places = optimizer.front([member.individual for member in members])
        front = exact_front(members) if places is None else [members[at] for at in places]
        self._run_log.see_front(front)
        chosen = front[optimizer.choose([member.individual for member in front])]
        optimizer.population = best.population
        return replace(
            best,
            best=chosen.individual,
            model=final_model(optimizer, chosen),
            details=best.details if places is None else optimizer.details(chosen.individual),
            size=chosen.size,
            train_fitness=chosen.train_fitness,
            test_fitness=chosen.test_fitness,
            evaluations=counts.evaluations,
            # As if the islands had taken turns.
            evaluations_to_best=min(
                (best.evaluations_to_best - 1) * count + index + 1, counts.evaluations
            ),
            offspring=counts.offspring,
            generations=max(each.generations for each in results.values()),
            seconds=self.seconds,
            logbook=self._run_log.logbook,
            population=[member for each in results.values() for member in each.population],
            front=front,
        )
