"""What a circuit has to do, on all rows and on a sample of them.

Moves are found on the sample. When they turn out wrong on another row, that row joins the sample.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Scratch, State, Stream, below, bit_blocks, inline, low_level

from ..table import TruthTable, bits_of, by_significance, numbers_of
from .circuit import Circuit, simulate_all

_MOST_BLOCKS = 4
_ONE = np.uint64(1)


class Specification(Scratch):
    """`parts` has the rows in tables of the sample's shape, in random order, with some repeated.

    A table has the inputs and then two rows of blocks for each output: the wanted bit and whether
    it matters, or with `has_bound` the bits of the least and the greatest number that will do.
    Those bits are in the `order` of the outputs' significance.
    """

    parts: NDArray[np.uint64]
    part_count: int
    order: NDArray[np.int64]
    has_bound: bool
    faults: NDArray[np.uint64]

    def __init__(self, parts: NDArray[np.uint64], order: list[int], has_bound: bool) -> None:
        super().__init__(
            parts=parts,
            part_count=len(parts),
            order=np.array(order),
            has_bound=has_bound,
            faults=bit_blocks.empty_table(1, parts.shape[2]),
        )

    @classmethod
    def of(cls, task: TruthTable) -> "Specification":
        x, y = task.train
        bounds = [y, task.care]
        order = list(range(task.outputs))
        if task.max_error:
            order = by_significance(task.targets)
            numbers = numbers_of(y[:, order])
            top = 2**task.outputs - 1
            reach = min(task.max_error, top)
            bounds = [
                bits_of((numbers + each).clip(0, top), task.outputs) for each in (-reach, reach)
            ]
        blocks = min(-(-len(x) // bit_blocks.BITS), _MOST_BLOCKS)
        count = -(-len(x) // (blocks * bit_blocks.BITS))
        rows = np.random.default_rng(0).permutation(count * blocks * bit_blocks.BITS) % len(x)
        table = bit_blocks.table_of(np.hstack([x, *bounds])[rows])
        parts = np.array(
            table.reshape(len(table), count, blocks, bit_blocks.WORDS).swapaxes(0, 1), order="C"
        )
        return cls(parts, order, bool(task.max_error))

    def sample(self) -> NDArray[np.uint64]:
        sample = bit_blocks.empty_table(*self.parts.shape[1:3])
        sample[:] = self.parts[0]
        return sample


@inline
def faults_in(
    circuit: Circuit, values: Any, table: Any, specification: Specification, block: int
) -> Any:
    """Return the rows of a block on which the values that are `shown` will not do."""
    outputs = circuit.output_count
    under = over = bit_blocks.all_if(0)
    for place, output in enumerate(specification.order[:outputs]):
        literal = circuit.outputs[np.uint64(output)]
        value = bit_blocks.load(values, circuit.shown[literal >> 1], block) ^ bit_blocks.all_if(
            literal
        )
        first = bit_blocks.load(table, circuit.first - 1 + place, block)
        second = bit_blocks.load(table, circuit.first - 1 + outputs + place, block)
        if specification.has_bound:  # A higher bit overrules the lower ones, unless it is equal.
            under = (~value & first) | (~(value ^ first) & under)
            over = (value & ~second) | (~(value ^ second) & over)
        else:
            over |= (value ^ first) & second
    return under | over


@inline
def set_inputs(circuit: Circuit, values: Any, table: Any) -> None:
    for node in range(1, circuit.first):
        for block in range(values.shape[1]):
            bit_blocks.store(values, node, block, bit_blocks.load(table, node - 1, block))


@inline
def holds_everywhere(state: State, rng: Stream) -> bool:
    """If it does not, some rows on which it fails take random places in the sample."""
    specification, circuit, values = state.specification, state.circuit, state.scratch
    parts, found = specification.part_count, 0
    start = below(rng, parts)
    for turn in range(parts):
        table = specification.parts[(start + turn) % parts]
        set_inputs(circuit, values, table)
        simulate_all(circuit, values)
        state.work += circuit.count * values.shape[1] // 2
        for block in range(values.shape[1]):
            faults = faults_in(circuit, values, table, specification, block)
            if bit_blocks.has_bit(faults):
                bit_blocks.store(specification.faults, 0, 0, faults)
                _take_row(state, table, block, rng)
                found += 1
        if found:
            return False
    return True


@inline
def _take_row(state: State, table: Any, block: int, rng: Stream) -> None:
    faults, sample, word = state.specification.faults[0, 0], state.sample, 0
    while not faults[word]:
        word += 1
    bit, place = (
        np.uint64(low_level.lowest_bit(faults[word])),
        below(rng, sample.shape[1] * bit_blocks.BITS),
    )
    at, shift = (place // bit_blocks.BITS, place % bit_blocks.BITS // 64), np.uint64(place % 64)
    for column in range(state.circuit.first - 1 + 2 * state.circuit.output_count):
        kept = sample[column, at[0], at[1]] & ~(_ONE << shift)
        sample[column, at[0], at[1]] = kept | (table[column, block, word] >> bit & _ONE) << shift
