"""Shrink a correct circuit by simulated annealing, with resubstitution as the move."""

from typing import Any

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

from .circuit import WIRE, Circuit, measure_depth, read_genes, simulate, write_genes
from .resubstitution import Offers, find_offers
from .specification import Specification, holds_everywhere, set_inputs

LEVEL_COST = 1_000_000
"""What a level beyond the greatest depth counts for, in gates."""
_WORK_A_CALL = 20_000_000
_MOST_UNCHECKED = 256
U32 = np.uint32


class Annealer:
    """It keeps nothing between two calls, apart from `sample`."""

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

    def _make_room(self, gates: int) -> None:
        self._room = 2 * gates + 200
        blocks = self.sample.shape[1]
        circuit = Circuit(self._inputs, self._outputs, self._room, blocks)
        checked, best, before = np.zeros((3, self._outputs + 3 * self._room), np.int32)
        self._state = Scratch(
            specification=self._specification,
            circuit=circuit,
            offers=Offers(circuit, self._has_xor),
            sample=self.sample,
            scratch=bit_blocks.empty_table(circuit.room, blocks),
            max_depth=self._max_depth,
            most_gates=0,
            heat=1.0,
            work=0,
            released=np.zeros(2 * circuit.room + 4, U32),
            # Genes: the latest that hold on all rows, the best of those, and those before a move.
            checked=checked,
            checked_length=0,
            best=best,
            best_length=0,
            best_cost=0,
            before=before,
        )
        self._anneal = CompiledKernel(
            _anneal.bind(self._state), int64(int64, signatures.STREAM)
        ).call

    def advance(
        self, genes: NDArray[np.int32], heat: float, moves: int, rng: Stream
    ) -> tuple[Any, Any, int, int]:
        """Make up to so many moves. Return the last genes, the best, their cost, and the moves."""
        gates = (len(genes) - self._outputs) // 3
        if (most := gates + gates // 2 + 50) > self._room:
            self._make_room(gates)
        state = self._state
        state.checked[: len(genes)], state.checked_length = genes, len(genes)
        state.heat, state.most_gates = heat, most
        made = self._anneal(moves, rng)
        last, best = state.checked[: state.checked_length], state.best[: state.best_length]
        return last.copy(), best.copy(), state.best_cost, made


@kernel(boundscheck=False)
def _anneal(state: State, moves: int, rng: Stream) -> int:
    """Moves hold on the sample. After `interval` of them, the circuit is checked on all rows."""
    circuit = state.circuit
    is_sampled = len(state.specification.parts) > 1
    state.work = 0
    state.best_cost = 2**62
    made = unchecked = 0
    interval = 4
    must_reload = True
    while True:
        if must_reload:
            set_inputs(circuit, circuit.values, state.sample)
            read_genes(circuit, state.checked, state.checked_length)
        depth, smooth = measure_depth(circuit) if state.max_depth else (0, 0.0)
        excess = max(depth - state.max_depth, 0)
        cost = circuit.count + LEVEL_COST * excess
        is_over = made >= moves or state.work >= _WORK_A_CALL or not circuit.count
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
            state.best_cost = cost
            state.best_length = write_genes(circuit, state.best)
        if is_over:
            return made
        made += 1
        # Small circuits need heat to leave a local minimum, which would keep large ones bloated.
        temperature = state.heat * min(1.2, 0.2 + 30 / circuit.count)
        unchecked += _move(state, temperature, excess > 0, smooth, rng)


@inline
def _move(state: State, temperature: float, is_too_deep: bool, smooth: float, rng: Stream) -> bool:
    circuit, offers = state.circuit, state.offers
    place = below(rng, circuit.count)
    node = circuit.order[place]
    state.work += 100
    find_offers(state, place, rng)
    if not offers.count:
        return False
    growth, released = _count_readers(state, node)
    allowed = -temperature * np.log(1 - uniform(rng))
    if (growth > allowed and not is_too_deep) or (
        circuit.count + 2 > state.most_gates and growth > 0
    ):
        for source in state.released[:released]:
            circuit.readers[source] += 1
        _read_offer(circuit, offers, node, -1)
        return False
    length = write_genes(circuit, state.before) if state.max_depth else 0
    _replace(circuit, offers, node)
    if state.max_depth:
        depth, now = measure_depth(circuit)
        state.work += 10 * circuit.count
        if depth > state.max_depth and (
            not is_too_deep or growth + 40 * (now - smooth) > 2 * allowed
        ):
            read_genes(circuit, state.before, length)
            return False
    return True


@inline
def _read_offer(circuit: Circuit, offers: Offers, node: int, sign: int) -> int:
    """Count, or uncount, the readers that the offer adds. Return its number of spare gates."""
    spares = 0
    if offers.kind == WIRE:
        circuit.readers[offers.left >> 1] += sign * circuit.readers[node]
        return 0
    for source in (offers.left >> 1, offers.right >> 1):
        if source < circuit.room:
            circuit.readers[source] += sign
        else:
            circuit.readers[circuit.left[source] >> 1] += sign
            circuit.readers[circuit.right[source] >> 1] += sign
            spares += 1
    return spares


@inline
def _count_readers(state: State, node: int) -> tuple[int, int]:
    """Count the readers as if the offer were taken. Return the growth, and the readers lost."""
    circuit = state.circuit
    released = 0
    depth = 1
    growth = _read_offer(circuit, state.offers, node, 1) - (state.offers.kind == WIRE)
    circuit.stack[0] = node
    while depth:
        depth -= 1
        gate = circuit.stack[depth]
        for source in (circuit.left[gate] >> U32(1), circuit.right[gate] >> U32(1)):
            circuit.readers[source] -= 1
            state.released[released] = source
            released += 1
            if source >= circuit.first and not circuit.readers[source]:
                circuit.stack[depth] = source
                depth += 1
                growth -= 1
    return growth, released


@inline
def _replace(circuit: Circuit, offers: Offers, node: int) -> None:
    """The new order is the divisors that are still read, the new gates, and then the downstream."""
    circuit.count = 0
    for gate in offers.divisors[circuit.first : offers.divisor_count]:
        if gate < circuit.room:
            _append(circuit, gate)
    downstream = offers.downstream[: offers.downstream_count]
    if offers.kind == WIRE:
        for gate in downstream:
            circuit.left[gate] = _rewired(circuit.left[gate], node, offers.left)
            circuit.right[gate] = _rewired(circuit.right[gate], node, offers.left)
        for output, literal in enumerate(circuit.outputs):
            circuit.outputs[output] = _rewired(literal, node, offers.left)
        circuit.readers[node] = 0
    else:
        circuit.left[node] = _made_real(circuit, offers.left)
        circuit.right[node] = _made_real(circuit, offers.right)
        circuit.kind[node] = offers.kind
    changed = circuit.count
    _append(circuit, node)
    for gate in downstream:
        _append(circuit, gate)
    for gate in circuit.order[changed : circuit.count]:
        simulate(circuit.values, gate, circuit.left[gate], circuit.right[gate], circuit.kind[gate])


@inline
def _append(circuit: Circuit, gate: Any) -> None:
    if circuit.readers[gate]:
        circuit.order[circuit.count] = gate
        circuit.count += 1
    else:
        circuit.free[circuit.free_count] = gate
        circuit.free_count += 1


@inline
def _rewired(literal: Any, node: Any, wire: int) -> Any:
    return U32(wire ^ (literal & 1)) if literal >> 1 == node else literal


@inline
def _made_real(circuit: Circuit, literal: int) -> int:
    spare = literal >> 1
    if spare < circuit.room:
        return literal
    circuit.free_count -= 1
    gate = circuit.free[circuit.free_count]
    circuit.left[gate], circuit.right[gate] = circuit.left[spare], circuit.right[spare]
    circuit.kind[gate], circuit.readers[gate] = circuit.kind[spare], 1
    for block in range(circuit.values.shape[1]):
        bit_blocks.store(circuit.values, gate, block, bit_blocks.load(circuit.values, spare, block))
    _append(circuit, gate)
    return 2 * gate + (literal & 1)
