"""Shrink a correct circuit by simulated annealing, with resubstitution as the move."""

from typing import NamedTuple

import numpy as np
from numba.core.types import int64
from numpy.typing import NDArray

from cgp_plugins.compiled import (
    CompiledKernel,
    Scratch,
    State,
    Stream,
    below,
    bit_blocks,
    inline,
    kernel,
    signatures,
    uniform,
)

from .circuit import Circuit, read_genes, write_genes
from .replacing import count_readers, replace, uncount_readers
from .resubstitution import Offers, find_offers
from .specification import Specification, holds_everywhere, set_inputs
from .timing import Timing, forget_offer, time_all, time_offer

LEVEL_COST = 1_000_000
"""What a level beyond the greatest depth counts for, in gates."""
URGENT = 6.0
"""The weight of a soft level in a circuit that is too deep. With much more, the search freezes."""
TIE_BREAK = 1e-4
"""A price of a level that only tells circuits of the same gates apart."""
_WORK_A_CALL = 20_000_000
_MOST_UNCHECKED = 256

Genes = NDArray[np.int32]


def annealing(
    specification: Specification,
    sample: NDArray[np.uint64],
    shape: tuple[int, int, int],
    has_xor: bool,
) -> CompiledKernel:
    """Return a kernel of (moves, rng) for circuits of at most `shape`: inputs, outputs and gates.

    It goes on from the genes `checked` of its state, and returns the moves that it has made. A move
    is weighed by its growth plus `weight` times the soft levels that it adds. The `best` genes have
    the fewest gates plus `level_price` times their lateness. With `has_limit`, none may be late.
    Without a weight or a limit, only circuits of up to `tie_gates` are timed.
    """
    _, outputs, gates = shape
    circuit = Circuit(*shape, sample.shape[1])
    checked, best = np.zeros((2, outputs + 3 * gates), np.int32)
    state = Scratch(
        specification=specification,
        circuit=circuit,
        offers=Offers(circuit, has_xor),
        timing=Timing(circuit),
        sample=sample,
        scratch=bit_blocks.empty_table(circuit.room, sample.shape[1]),
        has_limit=False,
        weight=0.0,
        level_price=0.0,
        tie_gates=0,
        most_gates=0,
        heat=1.0,
        work=0,
        first_interval=4,
        most_work=_WORK_A_CALL,
        released=np.zeros(2 * circuit.room + 4, np.uint32),
        checked=checked,
        checked_length=0,
        best=best,
        best_length=0,
        best_cost=0.0,
        best_lateness=0,
    )
    return CompiledKernel(_anneal.bind(state), int64(int64, signatures.STREAM))


class Annealed(NamedTuple):
    last: Genes
    best: Genes
    gates: int
    depth: int
    """That of the best, as `gates` is."""
    moves: int


class Annealer:
    """For a whole table. It keeps nothing between two calls, apart from `sample`."""

    def __init__(
        self,
        specification: Specification,
        shape: tuple[int, int],
        has_xor: bool,
        max_depth: int | None,
    ) -> None:
        self._specification = specification
        self._inputs, self._outputs = shape
        self._has_xor = has_xor
        self._max_depth = max_depth or 0
        self._room = -1
        self.sample = specification.sample()

    def reset_sample(self) -> None:
        """Forget the rows that an earlier run has added."""
        self.sample[:] = self._specification.sample()

    def advance(
        self,
        genes: Genes,
        heat: float,
        moves: int,
        rng: Stream,
        weight: float = 0.0,
        level_price: float = TIE_BREAK,
        tie_gates: int = 0,
    ) -> Annealed:
        """Make up to so many moves."""
        gates = (len(genes) - self._outputs) // 3
        if (most := gates + gates // 2 + 50) > self._room:
            self._room = 2 * gates + 200
            shape = self._inputs, self._outputs, self._room
            self._anneal = annealing(self._specification, self.sample, shape, self._has_xor)
        state = self._anneal.state
        state.checked[: len(genes)], state.checked_length = genes, len(genes)
        state.heat, state.most_gates = heat, most
        state.weight, state.level_price, state.tie_gates = weight, level_price, tie_gates
        state.has_limit, state.timing.required[:] = self._max_depth > 0, self._max_depth
        made = self._anneal.call(moves, rng)
        last, best = state.checked[: state.checked_length], state.best[: state.best_length]
        size, depth = (len(best) - self._outputs) // 3, self._max_depth + state.best_lateness
        return Annealed(last.copy(), best.copy(), size, depth, made)


@kernel(boundscheck=False)
def _anneal(state: State, moves: int, rng: Stream) -> int:
    """Moves hold on the sample. After `interval` of them, the circuit is checked on all rows."""
    circuit, timing = state.circuit, state.timing
    is_sampled = state.specification.part_count > 1
    is_timed = state.has_limit or state.weight > 0
    state.work = 0
    state.best_cost = np.inf
    made = unchecked = 0
    interval = state.first_interval
    must_reload = True
    while True:
        if must_reload:
            set_inputs(circuit, circuit.values, state.sample)
            read_genes(circuit, state.checked, state.checked_length)
            time_all(timing, circuit)
        cost = _cost(state)
        is_over = made >= moves or state.work >= state.most_work or not circuit.count
        is_due = unchecked > 0 and (
            is_over or cost < state.best_cost or (is_sampled and unchecked >= interval)
        )
        must_reload = is_due and is_sampled and not holds_everywhere(state, rng)
        if is_due:
            unchecked = 0
            if must_reload:
                interval = max(interval // 2, 1)
            else:
                interval = min(interval + 1 + interval // 8, _MOST_UNCHECKED)
        if must_reload:
            continue
        if is_due:
            state.checked_length = write_genes(circuit, state.checked)
        if cost < state.best_cost:
            time_all(timing, circuit)
            state.best_cost, state.best_lateness = _cost(state), timing.lateness
            state.best_length = write_genes(circuit, state.best)
        if is_over:
            return made
        made += 1
        # Small circuits need heat to leave a local minimum, which would keep large ones bloated.
        temperature = state.heat * min(1.2, 0.2 + 30 / circuit.count)
        unchecked += _move(state, temperature, is_timed, rng)


@inline
def _cost(state: State) -> float:
    lateness = state.timing.lateness
    excess = max(lateness, 0) if state.has_limit else 0
    return state.circuit.count + LEVEL_COST * excess + state.level_price * lateness


@inline
def _move(state: State, temperature: float, is_timed: bool, rng: Stream) -> bool:
    circuit, offers = state.circuit, state.offers
    place = below(rng, circuit.count)
    node = circuit.order[place]
    state.work += 100
    find_offers(state, place, rng)
    if not offers.count:
        return False
    growth, released = count_readers(state, node)
    allowed = -temperature * np.log(1 - uniform(rng))
    if circuit.count + 2 > state.most_gates and growth > 0:
        is_taken = False
    elif is_timed:
        is_taken = _is_worth_its_delay(state, node, allowed - growth)
    else:
        is_taken = growth <= allowed
    if not is_taken:
        uncount_readers(state, node, released)
        return False
    replace(circuit, offers, node)
    if is_timed or circuit.count <= state.tie_gates:
        state.work += 4 * circuit.count
        time_all(state.timing, circuit)
    return True


@inline
def _is_worth_its_delay(state: State, node: int, spare_gates: float) -> bool:
    timing, circuit, offers = state.timing, state.circuit, state.offers
    was_too_deep, before = state.has_limit and timing.lateness > 0, timing.soft_lateness
    weight = URGENT if was_too_deep else state.weight
    if spare_gates < 0 and not weight:
        return False
    time_offer(timing, circuit, offers, node)
    state.work += 4 * offers.downstream_count
    is_worth_it = weight * (timing.soft_lateness - before) <= spare_gates
    if state.has_limit and was_too_deep != (timing.lateness > 0):
        is_worth_it = was_too_deep
    if not is_worth_it:
        forget_offer(timing, circuit, offers, node)
    return is_worth_it
