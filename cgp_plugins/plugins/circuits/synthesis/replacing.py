"""Put an offer in a gate's place, and find out beforehand how many gates that saves."""

from typing import Any

import numpy as np

from cgp_plugins.compiled import State, bit_blocks, inline

from ..simulation import simulate
from .circuit import WIRE, Circuit
from .resubstitution import Offers

U32 = np.uint32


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
def count_readers(state: State, node: int) -> tuple[int, int]:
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
def uncount_readers(state: State, node: int, released: int) -> None:
    for source in state.released[:released]:
        state.circuit.readers[source] += 1
    _read_offer(state.circuit, state.offers, node, -1)


@inline
def replace(circuit: Circuit, offers: Offers, node: int) -> None:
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
        for output, literal in enumerate(circuit.outputs[: circuit.output_count]):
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
