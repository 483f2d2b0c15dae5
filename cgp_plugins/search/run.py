"""One run: call an engine in short chunks, and see to records, logging and stopping in between."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from ..contracts.individual import clone
from ..contracts.ledger import NEVER, Ledger
from ..kernels.stream import Stream
from .engines import Engine
from .limits import Limits
from .records import Record, Records
from .result import Progress, Result
from .slots import has_own_evaluate, python_slots
from .watch import Watch, generations_begun

# Python sees Ctrl-C and the clock only between chunks.
CHUNK_SECONDS = 0.05
MAX_CHUNK = 2**20


class Run:
    def __init__(
        self, toolbox: Any, engine: Engine, limits: Limits, watch: Watch, rng: Stream
    ) -> None:
        self._toolbox, self._engine, self._limits, self._watch = toolbox, engine, limits, watch
        optimizer = toolbox.optimizer
        ledger = Ledger(rng, optimizer.has_initial_batch, optimizer.batches_per_generation)
        self._ledger: Ledger = ledger if engine.name == "compiled" else ledger.as_plain_object()
        self._ledger.max_evaluations = limits.max_evaluations or NEVER
        watch.next_generation = self._ledger.generation + 1
        self._is_own_fitness = has_own_evaluate(toolbox)
        self._records = Records()
        self._first_word = rng.word
        self._chunk = 1
        self._start = perf_counter()

    @property
    def _seconds(self) -> float:
        return perf_counter() - self._start

    def search(self, callback: Callable[[Progress], Any] | None) -> str:
        """Go on until there is a reason to stop, and return it."""
        ledger, limits, records = self._ledger, self._limits, self._records
        while True:
            self._advance()
            if self._collect_record() and self._is_solved(records.latest):
                return "solved"
            if ledger.generation >= self._watch.next_generation:
                self._watch.log(self._engine, ledger, records.latest)
            is_stopped = callback is not None and callback(self._progress())
            if reason := limits.reached(ledger, self._seconds):
                return reason
            if is_stopped:
                return "callback"

    def _advance(self) -> None:
        ledger, limits = self._ledger, self._limits
        ledger.pause_generation = min(self._watch.next_generation, limits.last_generation(ledger))
        before, start = ledger.offspring, perf_counter()
        self._engine.advance(ledger, min(self._chunk, limits.candidates_left(ledger)))
        rate = (ledger.offspring - before) / max(perf_counter() - start, 1e-9)
        self._chunk = max(1, min(int(rate * CHUNK_SECONDS), 2 * self._chunk, MAX_CHUNK))

    def _collect_record(self) -> bool:
        ledger = self._ledger
        if not ledger.has_new_best:
            return False
        best, task = self._engine.best(ledger), self._toolbox.task
        record = Record(best, ledger.evaluations_to_best, task, self._is_own_fitness)
        self._records.holders.append(record)
        ledger.has_new_best = False
        self._watch.see_record(record)
        return True

    def _is_solved(self, record: Record) -> bool:
        is_solved_by = self._limits.is_solved_by
        return is_solved_by(record.search_fitness) and is_solved_by(record.fitness)

    def _progress(self) -> Progress:
        ledger, seconds = self._ledger, self._seconds
        best, generation = clone(self._records.latest.individual), max(ledger.generation, 0)
        share = self._limits.share_used(ledger, seconds)
        return Progress(best, ledger.evaluations, generation, seconds, share)

    def finish(self, stopped_by: str) -> Result:
        ledger, task = self._ledger, self._toolbox.task
        self._collect_record()
        if not self._records.holders:
            raise KeyboardInterrupt
        if ledger.is_batch_open and stopped_by != "interrupt":
            # Ask and tell has drawn for the whole batch, and a loop only for the part it made.
            ledger.rng.word = self._first_word ^ ledger.offspring
            self._engine.update(ledger)
        self._watch.log(self._engine, ledger, self._records.latest)
        self._toolbox.optimizer.population = self._engine.population()
        seconds = self._seconds
        record = self._records.best()
        best = clone(record.individual)
        best.fitness.wvalues = (-record.fitness,)
        return Result(
            best=best,
            model=task.model(record.program),
            train_fitness=record.fitness,
            test_fitness=None if task.test is None else task.fitness(record.program, task.test),
            size=best.size,
            solved=self._limits.is_solved_by(record.fitness),
            stopped_by=stopped_by,
            evaluations=ledger.evaluations,
            evaluations_to_best=record.evaluations,
            offspring=ledger.offspring,
            generations=max(generations_begun(ledger), 0),
            seconds=seconds,
            engine=self._engine.name,
            python_slots=python_slots(self._toolbox),
            logbook=self._watch.logbook,
        )
