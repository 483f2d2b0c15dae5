"""The one compiled loop: it asks a `Search` for a candidate, scores it, stores it, and tells."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
from numba.core.types import int64, void
from numpy.typing import NDArray

from ...api import signatures
from ...api.effort import allow, collect
from ...api.genome import NOBODY, Genome, detach
from ...api.individual import Individual
from ...api.members import Members, copy_scores, put
from ...api.optimizer import Toolbox
from ...api.population import ASKING, fresh
from ...api.typed_state import TypedState
from ...kernels.callback import Callback, call_python
from ...kernels.kernel import CompiledKernel, inline, kernel
from ...kernels.state import State
from ..bridge.batches import ask_for_one, store_candidate, tell_batch
from ..bridge.evaluation import draw_noise
from ..bridge.python_operators import PythonOperators
from ..bridge.search_optimizer import CompiledSearch, SearchOptimizer
from ..bridge.shared_population import SharedPopulation, introduce
from ..bridge.size_limit import limited
from ..bridge.slots import has_built_in_evaluate, unwrap
from .counts import (
    COUNTS,
    Counts,
    count_batch,
    count_evaluation,
    count_skip,
    count_spent,
    is_due,
    is_new_best,
)
from .front import Points, is_wanted
from .records import Records


class LoopState(TypedState):
    search: CompiledSearch
    evaluate: Callable[[Genome, Members, int, float], None]
    kernels: State
    """The representation's."""
    is_noisy: bool
    # A new best, or a new member of the front, is put in `offered` and shown to Python.
    front: Points
    offered: Members
    offer: Callback
    # So many starts and migrants are waiting, and `arrive` makes the next one the candidate.
    arrivals: int
    arrive: Callback
    inherits: bool
    """Whether a child with its parent's program takes its parent's scores."""
    cuts_off: bool
    """Whether scoring may stop once a candidate is worse than the cutoff."""
    needs_size: bool


class Loop:
    """The driver of a toolbox whose optimizer is a `Search`. `BatchDriver` runs any other."""

    def __init__(self, toolbox: Toolbox, records: Records, arrivals: deque[Individual]) -> None:
        self._arrivals = arrivals
        shared, search = cast(SearchOptimizer, toolbox.optimizer).share()
        self.shared = shared
        if is_built_in := has_built_in_evaluate(toolbox):
            evaluate = unwrap(toolbox, "evaluate").compiled
        else:
            in_python = PythonOperators(shared, toolbox).evaluate()
            evaluate = CompiledKernel(in_python, signatures.EVALUATE)
            evaluate = limited(evaluate, toolbox.representation, toolbox.max_size)
        offered = shared.members.alike(1)
        # Its own methods as callbacks would leave the whole run to the garbage collector.
        self._state = state = LoopState(
            search=search,
            evaluate=evaluate,
            offer=Callback(partial(_offer, shared, offered, records)),
            offered=offered,
            front=records.front.state,
            kernels=toolbox.representation.kernels,
            is_noisy=is_built_in and toolbox.task.is_noisy,
            arrive=Callback(partial(_arrive, shared, arrivals)),
            arrivals=0,
            # The shortcuts. A user's fitness may be noisy, or depend on inactive genes.
            inherits=is_built_in and not toolbox.task.is_noisy,
            cuts_off="fitness" not in shared.needs,
            needs_size="size" in shared.needs,
        )
        self._advance = CompiledKernel(_advance.bind(state), void(COUNTS, int64)).call

    def advance(self, counts: Counts, candidates: int) -> None:
        self._state.arrivals = len(self._arrivals)
        self._advance(counts, candidates)

    def end_batch(self, counts: Counts) -> None:
        self.advance(counts, 0)

    def saved_state(self) -> None:
        """The optimizer has it all."""

    def restore_state(self, saved: None) -> None:
        pass

    def fitness(self) -> NDArray[np.float64]:
        return self.shared.members.fitness[: self.shared.members.count]


def _arrive(shared: SharedPopulation, arrivals: deque[Individual], waiting: int) -> None:
    individual, genome = arrivals.popleft(), shared.population.genome
    genome.genes[: len(individual)], genome.length = individual.genes, len(individual)
    if genome.handle or vars(individual):
        # It takes the candidate's classes, so that its fitness compares with the others'.
        candidate = shared.individuals.copy_being_made()
        vars(candidate).update(vars(individual))
        genome.handle = shared.individuals.remember(candidate)


def _offer(shared: SharedPopulation, offered: Members, records: Records, evaluations: int) -> float:
    best = shared.individuals.copy_being_made()
    return records.offer(best, offered.objectives_in(0), evaluations)


@kernel(boundscheck=False)
def _advance(loop: LoopState, counts: Counts, candidates: int) -> None:
    """Make so many candidates, unless something falls due first. With 0, end the open batch."""
    search, population = loop.search, loop.search.population
    end = counts.offspring + candidates
    while True:
        is_initial, is_last = counts.generation < 0, True
        if candidates:
            is_last = _add_member(loop, counts) if is_initial else _add_candidate(loop, counts)
            counts.is_batch_open = not is_last
        if is_last:
            if not is_initial:
                tell_batch(search.tell, population, counts.rng)
            elif candidates:
                introduce(population, population.members.count)
            if candidates:
                count_batch(counts)
        if is_due(counts) or counts.offspring >= end:
            return


@inline
def _add_member(loop: LoopState, counts: Counts) -> bool:
    """Add one of the initial members, and return whether it is the last."""
    population = loop.search.population
    members, genome = population.members, population.genome
    row = members.count
    population.phase = ASKING
    fresh(population, counts.rng)
    _admit_arrival(loop)
    _score(loop, counts, members, row, np.inf)
    put(members, row, genome)
    members.birth[row] = row
    members.count = population.births = row + 1
    return members.count == len(members.fitness)


@inline
def _add_candidate(loop: LoopState, counts: Counts) -> bool:
    """Ask for a candidate, score and store it, and return whether it ends its batch."""
    search, population = loop.search, loop.search.population
    candidates, row = population.candidates, population.candidates.count
    # An arrival takes the candidate's place, so no work may go into that.
    allow(search.effort, 0 if loop.arrivals else counts.max_evaluations - counts.evaluations - 1)
    is_last, is_new_program = ask_for_one(search.ask, population, counts.rng)
    count_spent(counts, collect(search.effort))
    is_new_program |= _admit_arrival(loop)
    # Whatever the optimizer says, a new best has to be scored in full.
    cutoff = max(population.cutoff, counts.best) if loop.cuts_off else np.inf
    if is_new_program or not (loop.inherits or search.skip):
        _score(loop, counts, candidates, row, cutoff)
    else:
        copy_scores(population.members, population.genome.source, candidates, row)
        if search.skip:
            count_skip(counts)
        else:
            count_evaluation(counts, candidates.fitness[row])
    store_candidate(population, is_new_program, candidates.fitness[row] > cutoff)
    return is_last


@inline
def _admit_arrival(loop: LoopState) -> bool:
    """Put a start or a migrant, if one is waiting, in place of the candidate."""
    if not loop.arrivals:
        return False
    genome = loop.search.population.genome
    detach(genome, genome.handle)
    call_python(loop.arrive, loop.arrivals)
    loop.arrivals -= 1
    return True


@inline
def _score(loop: LoopState, counts: Counts, table: Members, row: int, cutoff: float) -> None:
    genome = loop.search.population.genome
    genome.needs_size = loop.needs_size or genome.source == NOBODY
    if loop.is_noisy:
        draw_noise(loop.kernels, counts.rng)
    loop.evaluate(genome, table, row, cutoff)
    if is_new_best(counts, table.fitness[row]) or is_wanted(loop.front, table, row):
        copy_scores(table, row, loop.offered, 0)
        table.fitness[row] = call_python(loop.offer, counts.evaluations + 1)
    count_evaluation(counts, table.fitness[row])
