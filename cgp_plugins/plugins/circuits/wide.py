"""A netlist with too many inputs for a truth table. Other circuits are simulated beside it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numba import typeof
from numba.core.types import int64
from numpy.typing import NDArray

from cgp_plugins.api import Column, InputError, Primitives, Program, Rows
from cgp_plugins.compiled import (
    BoundKernel,
    Code,
    CompiledKernel,
    State,
    Stream,
    bit_blocks,
    inline,
    kernel,
    signatures,
    streams,
)

from .netlist import Netlist
from .simulation import simulate
from .task import CircuitTask

SIMULATED_ROWS = 2**16
# A row's inputs are 1, or else 0, with a chance from 1/2 to 1/2^this. Even rows alone would never
# reach the end of a long chain.
_MOST_HALVINGS = 8


class WideNetlist(CircuitTask):
    """It has no rows of its own."""

    circuit: Program

    def __init__(
        self, netlist: Netlist, inputs: Sequence[Column], targets: Sequence[Column]
    ) -> None:
        self.inputs, self.targets, self.outputs = tuple(inputs), tuple(targets), len(targets)
        self.train = Rows(np.zeros((0, len(inputs)), bool), np.zeros((0, len(targets)), bool))
        self.circuit, self._genes = netlist.program(), netlist.genes()

    @property
    def identity(self) -> bytes:
        return self._genes.tobytes()

    @property
    def _checked_on(self) -> str:
        return f"the netlist by construction, and on {SIMULATED_ROWS:,} random rows"

    def _with_max_error(self, max_error: int) -> CircuitTask:
        raise InputError(f"max_error is checked on every row, and {self._why_no_table}.")

    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        raise InputError(
            f"This optimizer needs a truth table, and {self._why_no_table}. Use synthesize, or "
            "the optimizer circuit-search."
        )

    @property
    def _why_no_table(self) -> str:
        ports = f"{len(self.inputs):,} inputs and {self.outputs:,} outputs"
        return f"this netlist of {ports} is too large for a table of its rows"

    def fault_count(self, program: Program) -> int:
        theirs, inputs = Netlist.of(program).genes(), len(self.inputs)
        tables = [
            bit_blocks.empty_table(1 + inputs + (len(genes) - self.outputs) // 3, 1)
            for genes in (self._genes, theirs)
        ]
        return _compiled().call(self._genes, theirs, *tables, inputs, self.outputs, Stream())


@cache
def _compiled() -> CompiledKernel:
    genes, table = signatures.GENES, typeof(bit_blocks.empty_table(1, 1))
    signature = int64(genes, genes, table, table, int64, int64, signatures.STREAM)
    return CompiledKernel(_differing_bits.bind(), signature)


@kernel(boundscheck=False)
def _differing_bits(
    state: State,
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    of_first: NDArray[np.uint64],
    of_second: NDArray[np.uint64],
    inputs: int,
    outputs: int,
    rng: Stream,
) -> int:
    count = 0
    for turn in range(SIMULATED_ROWS // bit_blocks.BITS):
        for node in range(1, 1 + inputs):
            for word in range(bit_blocks.WORDS):
                of_first[node, 0, word] = of_second[node, 0, word] = _biased_word(turn, rng)
        _simulate_genes(first, of_first, inputs, outputs)
        _simulate_genes(second, of_second, inputs, outputs)
        for output in range(outputs):
            a, b = first[output], second[output]
            gap = bit_blocks.load(of_first, a >> 1, 0) ^ bit_blocks.load(of_second, b >> 1, 0)
            count += bit_blocks.count_bits(gap ^ bit_blocks.all_if(a ^ b))
    return count


@inline
def _biased_word(turn: int, rng: Stream) -> Any:
    word = streams.random_word(rng)
    for _ in range(turn // 2 % _MOST_HALVINGS):
        word &= streams.random_word(rng)
    return word if turn % 2 else ~word


@inline
def _simulate_genes(genes: Any, values: Any, inputs: int, outputs: int) -> None:
    for gate in range((len(genes) - outputs) // 3):
        at = outputs + 3 * gate
        simulate(values, 1 + inputs + gate, genes[at], genes[at + 1], genes[at + 2])
