"""A netlist as kernels cut and splice it.

Row n of `gates` has the two literals and the kind of node n, and the rows before `first` are
unused. The netlist is *tidy* if each gate comes after its sources, is read, and has no twin.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Stream, below, inline, low_level

from ...netlist import AND, FALSE, NAND, TRUE, XOR
from ..circuit import WIRE

_UNSEEN = -1
I32 = np.int32


class Network(NamedTuple):
    first: int
    gates: NDArray[I32]
    outputs: NDArray[I32]


class Part(NamedTuple):
    """Some gates as a `network` of their own. Its inputs are `leaves`, and its outputs `roots`."""

    network: Network
    leaves: NDArray[np.int64]
    roots: NDArray[np.int64]


@inline
def from_genes(genes: NDArray[I32], inputs: int, outputs: int) -> Network:
    gates = np.concatenate((np.zeros(3 * (1 + inputs), I32), genes[outputs:])).reshape(-1, 3)
    return Network(1 + inputs, gates, genes[:outputs].copy())


@inline
def to_genes(network: Network) -> NDArray[I32]:
    return np.concatenate((network.outputs, network.gates[network.first :].reshape(-1)))


@inline
def gate_count(network: Network) -> int:
    return len(network.gates) - network.first


@inline
def cut_out(network: Network, is_inside: NDArray[np.bool_]) -> Part:
    gates = network.gates
    is_leaf, is_root = np.zeros(len(gates), np.bool_), np.zeros(len(gates), np.bool_)
    for literal in network.outputs:
        is_root[literal >> 1] = is_inside[literal >> 1]
    for node in range(network.first, len(gates)):
        for source in (gates[node, 0] >> 1, gates[node, 1] >> 1):
            is_leaf[source] |= is_inside[node] and not is_inside[source]
            is_root[source] |= is_inside[source] and not is_inside[node]
    leaves, members, roots = _places(is_leaf), _places(is_inside), _places(is_root)
    first, literals = 1 + len(leaves), np.zeros(len(gates), I32)
    for place in range(len(leaves)):
        literals[leaves[place]] = 2 * place + 2
    own = np.zeros((first + len(members), 3), I32)
    for place in range(len(members)):
        literals[members[place]] = 2 * (first + place)
        _copy_gate(gates, members[place], own, first + place, literals)
    outputs = np.zeros(len(roots), I32)
    for place in range(len(roots)):
        outputs[place] = literals[roots[place]]
    return Part(Network(first, own, outputs), leaves, roots)


@inline
def _places(is_marked: NDArray[np.bool_]) -> NDArray[np.int64]:
    places, count = np.zeros(len(is_marked) + 1, np.int64), 0
    for node in range(len(is_marked)):
        places[count] = node
        count += is_marked[node]
    return places[:count].copy()


@inline
def _copy_gate(gates: Any, node: int, target: Any, place: int, literals: Any) -> None:
    for side in range(2):
        target[place, side] = literals[gates[node, side] >> 1] ^ gates[node, side] & 1
    target[place, 2] = gates[node, 2]


@inline
def spliced(
    network: Network, leaves: NDArray[np.int64], roots: NDArray[np.int64], new: Network
) -> Network:
    """Add the new gates, and make each root a wire from them. Nodes keep their numbers."""
    end = len(network.gates)
    gates, literals = np.zeros((end + gate_count(new), 3), I32), np.zeros(len(new.gates), I32)
    low_level.copy(network.gates.reshape(-1), gates.reshape(-1), 3 * end)
    for place in range(len(leaves)):
        literals[1 + place] = 2 * leaves[place]
    for node in range(new.first, len(new.gates)):
        literals[node] = 2 * (end + node - new.first)
        _copy_gate(new.gates, node, gates, end + node - new.first, literals)
    for place in range(len(roots)):
        root, literal = roots[place], new.outputs[place]
        gates[root, 0] = gates[root, 1] = literals[literal >> 1] ^ literal & 1
        gates[root, 2] = WIRE
    return Network(network.first, gates, network.outputs)


@inline
def tidied(network: Network, has_xor: bool, rng: Stream) -> Network:
    """The gates come in a random order in which each output's cone is close together."""
    # A gate that one pass simplifies may leave its sources unread, or make a twin of another.
    while True:
        before, network = len(network.gates), _rebuilt(network, has_xor, rng)
        if len(network.gates) == before:
            return network


@inline
def _rebuilt(network: Network, has_xor: bool, rng: Stream) -> Network:
    first, old, outputs = network.first, network.gates, network.outputs.copy()
    gates, literals = np.zeros((len(old), 3), I32), np.full(len(old), _UNSEEN, I32)
    for node in range(first):
        literals[node] = 2 * node
    buckets, stack = np.zeros(4 * len(old), I32), np.zeros(len(old) + 1, I32)
    end, start, is_backwards = first, below(rng, len(outputs)), below(rng, 2)
    for turn in range(len(outputs)):
        output = (start + (len(outputs) - turn if is_backwards else turn)) % len(outputs)
        stack[0], depth = outputs[output] >> 1, 0
        while literals[stack[0]] == _UNSEEN:
            node = stack[depth]
            side = below(rng, 2)
            a, b = old[node, side], old[node, 1 - side]
            if _UNSEEN in (literals[a >> 1], literals[b >> 1]):
                depth += 1
                stack[depth] = a >> 1 if literals[a >> 1] == _UNSEEN else b >> 1
                continue
            a, b, kind = literals[a >> 1] ^ a & 1, literals[b >> 1] ^ b & 1, old[node, 2]
            literal = a if kind == WIRE else _literal_of(gates, buckets, end, a, b, kind, has_xor)
            literals[node] = literal
            end += literal >> 1 == end
            depth -= 1
        outputs[output] = literals[stack[0]] ^ outputs[output] & 1
    return Network(first, gates[:end], outputs)


@inline
def _literal_of(
    gates: Any, buckets: Any, end: int, a: int, b: int, kind: int, has_xor: bool
) -> Any:
    """Return that of a gate, which becomes the node `end` unless it is a wire or has a twin."""
    inverse = int(kind == NAND)
    if kind != XOR and has_xor and _is_xor(gates, a, b):
        a, b, kind = gates[a >> 1, 0], gates[a >> 1, 1], XOR
    a, b = min(a, b), max(a, b)
    if kind == XOR:
        if a <= TRUE or a >> 1 == b >> 1:
            return a ^ b ^ inverse
        a, b, inverse = a & ~1, b & ~1, inverse ^ (a ^ b) & 1
    elif a in (FALSE, b ^ 1):
        return FALSE ^ inverse
    elif a in (TRUE, b):
        return b ^ inverse
    else:
        kind = AND
    key = low_level.scramble(np.uint64((a << 32 | b) * 2 + (kind == XOR)))
    at = np.int64((key >> np.uint64(32)) * np.uint64(len(buckets)) >> np.uint64(32))
    while buckets[at]:
        node = buckets[at]
        if gates[node, 0] == a and gates[node, 1] == b and gates[node, 2] == kind:
            return 2 * node ^ inverse
        at = (at + 1) % len(buckets)
    buckets[at], gates[end, 0], gates[end, 1], gates[end, 2] = end, a, b, kind
    return 2 * end ^ inverse


@inline
def _is_xor(gates: Any, a: int, b: int) -> bool:
    """Whether the AND of two literals is: not (p and q), and not (not p and not q)."""
    left, right = a >> 1, b >> 1
    if not (a & b & 1 and gates[left, 2] == AND and gates[right, 2] == AND):
        return False
    return gates[left, 0] ^ gates[right, 0] == 1 and gates[left, 1] ^ gates[right, 1] == 1
