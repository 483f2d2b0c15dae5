"""The steady-state algorithm as a compiled loop."""

from typing import Any

import numpy as np

from ..contracts import signatures
from ..contracts.faces import select_checked
from ..contracts.genome import Genome, Pool, put, take
from ..contracts.ledger import Ledger, assess
from ..contracts.optimizer import Loop
from ..contracts.scheme import Members, Referee, choose_victim, let_in
from ..kernels.kernel import Operator, inline, kernel
from ..kernels.state import State
from ..kernels.stream import Stream, uniform


def steady_state_loop(
    size: int, crossover_rate: float, judge: State, faces: dict[str, Any]
) -> Loop:
    replace = faces["replace"]
    representation = replace.representation
    referee = Referee(replace.scheme, Members(size, replace.cases))
    never_called = Operator(_no_crossover.bind(), signatures.MATE)
    state = State(
        kernels=representation.kernels,
        judge=judge,
        passed=faces["evaluate"].interpreter.state.passed,
        select=faces["select"].operator,
        mutate=faces["mutate"].operator,
        mate=faces["mate"].operator if crossover_rate else never_called,
        referee=referee,
        crossover_rate=crossover_rate,
        pool=Pool(size, representation.capacity),
        child=Genome(representation.capacity),
        donor=Genome(representation.capacity),
        chosen=np.zeros(1, np.int64),
    )

    def observe() -> dict[str, float]:
        return referee.observe() if state.pool.count == size else {}

    return Loop(state, _step, None, state.pool, observe)


@kernel(boundscheck=False)
def _step(state: State, ledger: Ledger) -> bool:
    pool, child, rng, size = state.pool, state.child, ledger.rng, len(state.pool.fitness)
    is_initial = pool.count < size
    if is_initial:
        state.kernels.create(child, rng)
    else:
        _breed(state, rng)
    fitness = assess(state.judge, ledger, child, np.inf)
    place = pool.count if is_initial else choose_victim(state.referee, rng)
    put(pool, place, child, fitness)
    let_in(state.referee, place, state.passed, state.kernels.code.size)
    return pool.count == size


@inline
def _breed(state: State, rng: Stream) -> None:
    pool, fitness, chosen = state.pool, state.pool.fitness, state.chosen
    select_checked(state.select, fitness, chosen, rng)
    first, last = chosen[0], len(fitness) - 1
    take(pool, first, state.child)
    if uniform(rng) < state.crossover_rate:
        # For the second tournament, the last member stands in the first parent's place.
        own, fitness[first] = fitness[first], fitness[last]
        select_checked(state.select, fitness[:last], chosen, rng)
        fitness[first] = own
        take(pool, last if chosen[0] == first else chosen[0], state.donor)
        state.mate(state.child, state.donor, rng)
    else:
        state.kernels.mark_active(state.child)
        state.mutate(state.child, rng)


@kernel
def _no_crossover(state: State, child: Genome, donor: Genome, rng: Stream) -> None:
    pass
