"""One population's run: it calls its driver in short chunks, and keeps the records and the log."""

import math
import random
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...api.individual import Individual, clone
from ...api.optimizer import Toolbox
from ...kernels.kernel import search_clock
from ...kernels.stream import Stream, current_random
from ..bridge.construction import ask_learner
from ..saving.component_state import ComponentState
from ..saving.encoding import Decoder, Encoder
from . import numba_random
from .counts import NEVER, Counts, Totals
from .engine_choice import driver_for, engine_of, python_slots
from .fitness_source import FitnessSource
from .limits import Limits
from .logbook import RunLog, generations_begun
from .loop import Loop
from .records import Records, final_model
from .rescoring import change_of_score
from .result import Progress, Result

# Python sees Ctrl-C and the clock only between chunks.
CHUNK_SECONDS = 0.05
MAX_CHUNK = 2**20
# Of a run's evaluations, what scoring a noisy result afresh may add.
_RESCORING_SHARE = 0.05

_COUNTS = (
    "evaluations", "offspring", "best", "generation", "batches", "is_batch_open",
    "generation_of_best",
)  # fmt: skip


class Run:
    """`toolbox` is as `running` gives it. `arrivals` take the next candidates' places."""

    def __init__(
        self, toolbox: Toolbox, wanted: str, limits: Limits, log: RunLog, rng: Stream
    ) -> None:
        self._toolbox, self._limits, self._log = toolbox, limits, log
        optimizer = toolbox.optimizer
        numba_random.seed(rng.word)
        optimizer.population = []  # An override of `start` may not have called its base.
        optimizer.start()
        self._python_slots = slots = python_slots(toolbox)
        self._engine = engine_of(slots, wanted)
        self.arrivals: deque[Individual] = deque()
        self.records = Records(toolbox.task, FitnessSource(toolbox), toolbox.max_size)
        self._driver = driver_for(slots, wanted)(toolbox, self.records, self.arrivals)
        counts = Counts(rng, optimizer.has_initial_batch, optimizer.batches_per_generation)
        self.counts: Counts = counts if isinstance(self._driver, Loop) else counts.as_plain_object()
        self.counts.max_evaluations = limits.max_evaluations or NEVER
        log.next_generation = self.counts.generation + 1
        self._first_word = rng.word
        self._chunk = 1
        self._start = search_clock()

    def pass_over_new_bests(self) -> None:
        """Come back to Python only for one that may solve the run, unless the log wants each."""
        if isinstance(self._driver, Loop) and not self._log.wants_each_best:
            self.counts.pause_below = self._limits.stop_below

    def start_from(self, starts: Iterable[Individual]) -> None:
        self.arrivals.extend(map(clone, starts))
        if not self.arrivals:
            return
        self._toolbox.optimizer.start_from(list(self.arrivals))
        if "construct" in self._toolbox.built:
            ask_learner(self._toolbox, "start_from", list(self.arrivals))
        self.records.begin_with(clone(self.arrivals[0]))

    @property
    def seconds(self) -> float:
        return search_clock() - self._start

    @property
    def population(self) -> list[Individual]:
        return self._toolbox.optimizer.population

    def fitness(self) -> NDArray[np.float64]:
        return self._driver.fitness()

    def observe(self) -> dict[str, float]:
        return self._toolbox.optimizer.observe()

    def step(self) -> None:
        """Make a chunk of candidates."""
        counts, limits = self.counts, self._limits
        counts.pause_generation = min(self._log.next_generation, limits.last_generation(counts))
        before, start = counts.offspring, search_clock()
        self._driver.advance(counts, min(self._chunk, limits.candidates_left(counts)))
        rate = (counts.offspring - before) / max(search_clock() - start, 1e-9)
        seconds = min(CHUNK_SECONDS, (limits.max_seconds or math.inf) - self.seconds)
        self._chunk = max(1, min(int(rate * seconds), 2 * self._chunk, MAX_CHUNK))
        self._collect_record()

    def _collect_record(self) -> None:
        if self.counts.has_new_best:
            self.counts.has_new_best = False
            self._log.see_record(self.records.latest)

    def ending(self) -> str | None:
        """Log if that is due, and return the reason to stop, if there is one."""
        counts, is_solved_by = self.counts, self._limits.is_solved_by
        if not counts.evaluations:
            return None
        record = self.records.latest
        is_good = is_solved_by(record.search_fitness) and is_solved_by(record.fitness)
        if is_good and not record.is_too_large:
            return "solved"
        if self._toolbox.optimizer.is_solved and not counts.is_batch_open:
            return "solved"
        if counts.generation >= self._log.next_generation:
            self._log.write(self, counts, record)
        return self._limits.reached(counts, self.seconds)

    def progress(self) -> Progress:
        return progress_of(self, self.counts, self.records.latest.individual, self._limits)

    @cached_property
    def components(self) -> ComponentState:
        """Changes count from the first use, which has to come before `start_from`."""
        return ComponentState(self._toolbox)

    def saved(self, may_pickle: bool = False) -> dict[str, Any]:
        """Return all that the run needs in order to go on, as JSON."""
        encode, counts = Encoder(may_pickle), self.counts
        python_stream = random.Random()
        python_stream.setstate(random.getstate())
        return {
            "counts": {name: encode(getattr(counts, name)) for name in _COUNTS},
            "seconds": self.seconds,
            "streams": encode(
                [self._first_word, counts.rng.word, python_stream, np.random.get_state()]
            ),
            "own stream": encode(current_random()),
            "numba's streams": encode(numba_random.saved_state()),
            **self.components.saved(encode),
            "population": encode(list(self.population)),
            "arrivals": encode(list(self.arrivals)),
            "records": encode(self.records.saved_state()),
            "batch": encode(self._driver.saved_state()),
            "log": encode(self._log.saved_state()),
            "individuals": encode.individuals,
        }

    def change_of_fitness(self, saved: dict[str, Any]) -> str | None:
        """Say how the fitness differs from the saved run's, if it does. This leaves no trace."""
        if paths := self.components.other_data(saved):
            return f"the array {paths[0]} has other numbers"
        decode = Decoder(saved["individuals"], self._toolbox.representation)
        best, _ = decode(saved["records"])["holders"][-1]
        try:
            self.components.restore(saved, decode)
            return change_of_score(self._toolbox, best, self.components)
        finally:
            self.components.undo()

    def restore(self, saved: dict[str, Any]) -> None:
        decode, counts = Decoder(saved["individuals"], self._toolbox.representation), self.counts
        for name in _COUNTS:
            setattr(counts, name, decode(saved["counts"][name]))
        self.components.restore(saved, decode)
        self.arrivals.clear()
        self.arrivals.extend(decode(saved["arrivals"]))
        self.records.restore_state(decode(saved["records"]))
        self._driver.restore_state(decode(saved["batch"]))
        self._log.restore_state(decode(saved["log"]))
        self._first_word, counts.rng.word, python_stream, numpy_state = decode(saved["streams"])
        random.setstate(python_stream.getstate())
        current_random().setstate(decode(saved["own stream"]).getstate())
        np.random.set_state(numpy_state)
        numba_random.restore_state(decode(saved["numba's streams"]))
        self._start = search_clock() - saved["seconds"]

    def finish(self, stopped_by: str) -> Result:
        counts, optimizer = self.counts, self._toolbox.optimizer
        self._collect_record()
        if not counts.evaluations or (
            stopped_by == "interrupt" and self.records.best().is_too_large
        ):
            raise KeyboardInterrupt
        if counts.is_batch_open and stopped_by not in ("interrupt", "workers"):
            # `generate` has drawn for the whole batch, and the loop only for the part it made.
            counts.rng.word = self._first_word ^ counts.offspring
            self._driver.end_batch(counts)
        self._log.write(self, counts, self.records.latest)
        optimizer.population = optimizer.population  # A compiled one lets go of its tables.
        # After Ctrl-C nobody wants to wait for more than one score.
        spare = 0 if stopped_by == "interrupt" else int(counts.evaluations * _RESCORING_SHARE)
        seconds = self.seconds
        record, best, front = self.records.outcome(optimizer, spare)
        self._log.see_front(front)
        return Result(
            best=best.individual,
            model=final_model(optimizer, best),
            train_fitness=best.train_fitness,
            test_fitness=best.test_fitness,
            size=best.size,
            front=front,
            details=optimizer.details(best.individual),
            solved=self._limits.is_solved_by(record.fitness) or optimizer.is_solved,
            stopped_by=stopped_by,
            evaluations=counts.evaluations,
            evaluations_to_best=record.evaluations,
            offspring=counts.offspring,
            generations=max(generations_begun(counts), 0),
            seconds=seconds,
            engine=self._engine,
            python_slots=self._python_slots,
            logbook=self._log.logbook,
            population=optimizer.population,
        )


def progress_of(run: Any, counts: Counts | Totals, best: Individual, limits: Limits) -> Progress:
    seconds, generation = run.seconds, max(counts.generation, 0)
    share = limits.share_used(counts, seconds)
    return Progress(
        clone(best), counts.evaluations, generation, seconds, share, lambda: run.population
    )
