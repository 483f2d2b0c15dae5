"""Find another way to compute one gate, which may differ on the rows where that does no harm."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Scratch, State, Stream, below, bit_blocks, inline, streams

from ..netlist import AND, NAND, XOR
from ..simulation import simulate
from .circuit import SPARE_GATES, WIRE, Circuit
from .specification import faults_in

_ON, _OFF = 0, 1
_MOST_PAIRED = 96
U32, U64 = np.uint32, np.uint64


class Offers(Scratch):
    """`divisors` are the nodes that a gate may read, and `downstream` are the gates that read it.

    One of the `count` ways that were found is kept, each with the same chance.
    """

    has_xor: bool
    divisors: NDArray[np.uint32]
    divisor_count: int
    downstream: NDArray[np.uint32]
    downstream_count: int
    rows: NDArray[np.uint64]
    covers: NDArray[np.uint32]
    cover_count: NDArray[np.int64]
    hashes: NDArray[np.uint64]
    chain: NDArray[np.uint32]
    buckets: NDArray[np.uint32]
    count: int
    left: int
    right: int
    kind: int

    def __init__(self, circuit: Circuit, has_xor: bool) -> None:
        nodes = len(circuit.left)
        divisors, downstream, chain = np.zeros((3, nodes + 1), U32)
        super().__init__(
            has_xor=has_xor,
            divisors=divisors,
            divisor_count=0,
            downstream=downstream,
            downstream_count=0,
            # The rows on which the gate has to be on, and off, and the literals that are 1 on them.
            rows=bit_blocks.empty_table(2, circuit.values.shape[1]),
            covers=np.zeros((2, 2 * nodes + 2), U32),
            cover_count=np.zeros(2, np.int64),
            hashes=np.zeros(nodes, U64),
            chain=chain,
            buckets=np.zeros(2 ** (4 * nodes).bit_length(), U32),
            count=0,
            left=0,
            right=0,
            kind=0,
        )


@inline
def find_offers(state: State, place: int, rng: Stream) -> None:
    circuit, offers = state.circuit, state.offers
    node = circuit.order[place]
    _find_cared_rows(state, place)
    offers.count = offers.cover_count[_ON] = offers.cover_count[_OFF] = 0
    real = offers.divisor_count
    _classify(circuit, offers, 0, real, node, rng)
    if offers.count:  # A wire will do.
        return
    if below(rng, 2):
        _add_spare_gates(circuit, offers, node, rng)
        _classify(circuit, offers, real, offers.divisor_count, node, rng)
    for side in (_ON, _OFF):
        state.work += _offer_ands(circuit, offers, side, node, rng)
    if offers.has_xor:
        _offer_xors(circuit, offers, node, rng)
    state.work += (offers.divisor_count + 2 * offers.downstream_count) * (
        2 + circuit.values.shape[1]
    )


@inline
def _find_cared_rows(state: State, place: int) -> None:
    """Invert the gate, and see on which rows the outputs will then not do."""
    circuit, offers = state.circuit, state.offers
    values, shown = circuit.values, circuit.shown
    node = circuit.order[place]
    shift = U32(len(shown))
    for block in range(values.shape[1]):
        bit_blocks.store(values, node + shift, block, ~bit_blocks.load(values, node, block))
    shown[node] = node + shift
    divisors: Any = U64(circuit.first + place)
    downstream: Any = U64(0)
    for index in range(circuit.first):
        offers.divisors[index] = index
    for index in range(place):
        offers.divisors[U64(circuit.first + index)] = circuit.order[index]
    for gate in circuit.order[place + 1 : circuit.count]:
        is_changed = U32(
            max(shown[circuit.left[gate] >> U32(1)], shown[circuit.right[gate] >> U32(1)]) >= shift
        )
        shown[gate] = gate + is_changed * shift
        offers.divisors[divisors] = offers.downstream[downstream] = gate
        divisors, downstream = divisors + U64(1) - is_changed, downstream + is_changed
    offers.divisor_count, offers.downstream_count = divisors, downstream
    for gate in offers.downstream[:downstream]:
        left, right = circuit.left[gate], circuit.right[gate]
        a, b = 2 * shown[left >> U32(1)] + (left & 1), 2 * shown[right >> U32(1)] + (right & 1)
        simulate(values, shown[gate], a, b, circuit.kind[gate])
    for block in range(values.shape[1]):
        care = faults_in(circuit, values, state.sample, state.specification, block)
        bit_blocks.store(offers.rows, _ON, block, bit_blocks.load(values, node, block) & care)
        bit_blocks.store(offers.rows, _OFF, block, ~bit_blocks.load(values, node, block) & care)
    shown[node] = node
    for gate in offers.downstream[:downstream]:
        shown[gate] = gate


@inline
def _offer(
    circuit: Circuit, offers: Offers, node: int, a: Any, b: Any, kind: int, rng: Stream
) -> None:
    old_a, old_b = circuit.left[node] >> 1, circuit.right[node] >> 1
    if kind == WIRE or not (
        (a >> 1 == old_a and b >> 1 == old_b) or (a >> 1 == old_b and b >> 1 == old_a)
    ):
        offers.count += 1
        if not below(rng, offers.count):
            offers.left, offers.right, offers.kind = a, b, kind


@inline
def _classify(
    circuit: Circuit, offers: Offers, start: int, end: int, node: int, rng: Stream
) -> None:
    """Hash each divisor's cared rows, and note its literals that are 1 on all of one side."""
    values, rows = circuit.values, offers.rows
    ons, offs = U64(offers.cover_count[_ON]), U64(offers.cover_count[_OFF])
    for divisor in offers.divisors[start:end]:
        one_on = zero_on = one_off = zero_off = cared = bit_blocks.all_if(0)
        for block in range(values.shape[1]):
            value = bit_blocks.load(values, divisor, block)
            on, off = bit_blocks.load(rows, _ON, block), bit_blocks.load(rows, _OFF, block)
            one_on, zero_on = one_on | (value & on), zero_on | (~value & on)
            one_off, zero_off = one_off | (value & off), zero_off | (~value & off)
            cared ^= value & (on | off)
        offers.hashes[divisor] = bit_blocks.folded(cared)
        varies_on, varies_off = bit_blocks.has_bit(one_on), bit_blocks.has_bit(one_off)
        is_on, is_off = not bit_blocks.has_bit(zero_on), not bit_blocks.has_bit(zero_off)
        offers.covers[_ON, ons] = 2 * divisor + (not is_on)
        offers.covers[_OFF, offs] = 2 * divisor + (not is_off)
        ons, offs = ons + U64(is_on | (not varies_on)), offs + U64(is_off | (not varies_off))
        if ((is_on & (not varies_off)) | (is_off & (not varies_on))) and not start:
            _offer(circuit, offers, node, 2 * divisor + (varies_off or not is_on), 0, WIRE, rng)
    offers.cover_count[_ON], offers.cover_count[_OFF] = ons, offs


@inline
def _add_spare_gates(circuit: Circuit, offers: Offers, node: int, rng: Stream) -> None:
    """Random gates let one gate become two, which is the way out of a local minimum."""
    real = offers.divisor_count
    for spare in range(circuit.room, circuit.room + SPARE_GATES):
        a, b = _near(circuit, offers, node, real, rng), _near(circuit, offers, node, real, rng)
        b = b if a != b else offers.divisors[1 + below(rng, real - 1)]
        draw = below(rng, 5 if offers.has_xor else 4)
        left, right, kind = 2 * a + (draw & 1), 2 * b + (draw >> 1 & 1), XOR if draw == 4 else AND
        circuit.left[spare], circuit.right[spare], circuit.kind[spare] = left, right, kind
        simulate(circuit.values, spare, left, right, kind)
        offers.divisors[offers.divisor_count] = spare
        offers.divisor_count += a != b


@inline
def _near(circuit: Circuit, offers: Offers, node: int, divisors: int, rng: Stream) -> Any:
    """Draw any divisor, or as often one that the gate reads within two steps."""
    word = streams.random_word(rng)
    near = (circuit.left[node] if word & U64(1) else circuit.right[node]) >> U32(1)
    further = (circuit.left[near] if word & U64(2) else circuit.right[near]) >> U32(1)
    near = further if (near >= circuit.first) & ((word >> U64(8) & U64(255)) >= U64(85)) else near
    anyone = offers.divisors[U64(1) + ((word >> U64(32)) * U64(divisors - 1) >> U64(32))]
    return anyone if word & U64(4) else near


@inline
def _offer_ands(circuit: Circuit, offers: Offers, side: int, node: int, rng: Stream) -> int:
    """Two literals that cover one side make an AND, if they are never both 1 on the other."""
    values, covers, count = circuit.values, offers.covers[side], offers.cover_count[side]
    if count > _MOST_PAIRED:
        for place in range(_MOST_PAIRED):
            other = place + below(rng, count - place)
            covers[place], covers[other] = covers[other], covers[place]
        count = _MOST_PAIRED
    for place, a in enumerate(covers[:count]):
        leak = (bit_blocks.load(values, a >> 1, 0) ^ bit_blocks.all_if(a)) & bit_blocks.load(
            offers.rows, 1 - side, 0
        )
        for b in covers[:place]:
            if bit_blocks.has_bit(
                leak & (bit_blocks.load(values, b >> 1, 0) ^ bit_blocks.all_if(b))
            ):
                continue
            both = bit_blocks.all_if(0)
            for block in range(1, values.shape[1]):
                pair = (bit_blocks.load(values, a >> 1, block) ^ bit_blocks.all_if(a)) & (
                    bit_blocks.load(values, b >> 1, block) ^ bit_blocks.all_if(b)
                )
                both |= pair & bit_blocks.load(offers.rows, 1 - side, block)
            if not bit_blocks.has_bit(both):
                _offer(circuit, offers, node, a, b, NAND if side == _OFF else AND, rng)
    return count * count // 2


@inline
def _offer_xors(circuit: Circuit, offers: Offers, node: int, rng: Stream) -> None:
    """The hash is linear, so a divisor's partner is found by looking it up."""
    values, rows = circuit.values, offers.rows
    on = cared = bit_blocks.all_if(0)
    for block in range(values.shape[1]):
        on ^= bit_blocks.load(rows, _ON, block)
        cared ^= bit_blocks.load(rows, _ON, block) | bit_blocks.load(rows, _OFF, block)
    goal, inversion = bit_blocks.folded(on), bit_blocks.folded(cared)
    bits = 6
    while 1 << bits < 4 * offers.divisor_count:
        bits += 1
    for bucket in range(1 << bits):
        offers.buckets[bucket] = 0
    for a in offers.divisors[1 : offers.divisor_count]:
        own = offers.hashes[a]
        b = offers.buckets[_bucket(own ^ goal, inversion, bits)]
        while b:
            gap = offers.hashes[b] ^ own ^ goal
            if gap in (U64(0), inversion):
                wrong, inverse = bit_blocks.all_if(0), gap != U64(0)
                for block in range(values.shape[1]):
                    both = (
                        bit_blocks.load(values, a, block)
                        ^ bit_blocks.load(values, b, block)
                        ^ bit_blocks.all_if(inverse)
                    )
                    wrong |= (~both & bit_blocks.load(rows, _ON, block)) | (
                        both & bit_blocks.load(rows, _OFF, block)
                    )
                if not bit_blocks.has_bit(wrong):
                    _offer(circuit, offers, node, 2 * a + inverse, 2 * b, XOR, rng)
            b = offers.chain[b]
        at = _bucket(own, inversion, bits)
        offers.chain[a], offers.buckets[at] = offers.buckets[at], a


@inline
def _bucket(key: Any, inversion: Any, bits: int) -> Any:
    """A value and its inverse share one."""
    return min(key, key ^ inversion) * U64(0x9E3779B97F4A7C15) >> U64(64 - bits)
