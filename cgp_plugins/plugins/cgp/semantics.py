"""What each node of a CGP genome computes on a truth table, for operators that use it."""

from typing import Any

import numpy as np
from numba.core.types import void
from numpy.typing import NDArray

from cgp_plugins.api import ContractError, InputError, Toolbox, require
from cgp_plugins.compiled import (
    CompiledKernel,
    Genome,
    Scratch,
    State,
    bit_blocks,
    inline,
    kernel,
    signatures,
)

from .genome import Cartesian
from .tracing import PLAIN_GENES_PER_NODE as GENES_PER_NODE
from .tracing import source_of

MAX_BYTES = 2**29


class NodeValues(Scratch):
    """`fill(genome)` writes a row of `values` for each source: the inputs, and then the nodes.

    A row is 64-bit words with a bit for each row of the table. `targets` has the wanted bits of
    each output, and `care` has those that count. `blocks` is `values` as a table of
    `bit_blocks`. Bit a + 2b of `tables[f]` is the result of the gate f.
    """

    values: NDArray[np.uint64]
    targets: NDArray[np.uint64]
    care: NDArray[np.uint64]
    blocks: NDArray[np.uint64]
    tables: NDArray[np.int64]
    fill: CompiledKernel

    def __init__(self, toolbox: Toolbox) -> None:
        cgp = require(toolbox, Cartesian, "A semantic operator")
        task = toolbox.task
        # A truth table, whoever offers it, says which of its output bits matter.
        if not hasattr(task, "care"):
            raise InputError("A semantic operator needs a truth table.")
        if cgp.primitives.arity == 3:
            raise InputError("A semantic operator takes no gates of three arguments.")
        x, targets, care = map(bit_blocks.table_of, (*task.train, task.care))
        if cgp.nodes * x[0].nbytes > MAX_BYTES:
            raise InputError(
                f"On this table, a semantic operator takes {MAX_BYTES // x[0].nbytes:,} nodes."
            )
        blocks = bit_blocks.empty_table(len(x) + cgp.nodes, x.shape[1])
        blocks[: len(x)] = x
        tables = np.array([each.truth_table() @ [1, 2, 4, 8] for each in cgp.primitives.functions])
        fill = _fill.bind(Scratch(**cgp.layout, blocks=blocks, tables=tables))
        words = {"values": blocks, "targets": targets, "care": care}
        super().__init__(
            **{name: each.reshape(len(each), -1) for name, each in words.items()},
            blocks=blocks,
            tables=tables,
            fill=CompiledKernel(fill, void(signatures.GENOME)),
        )


@inline
def apply_gate(table: Any, out: Any, row: Any, left: Any, a: Any, right: Any, b: Any) -> None:
    """Fill a row of `out` from a row of `left` and one of `right`, as a gate's `table` says."""
    for block in range(out.shape[1]):
        first, second = bit_blocks.load(left, a, block), bit_blocks.load(right, b, block)
        if_low = (first & bit_blocks.all_if(table >> 1)) | (~first & bit_blocks.all_if(table))
        if_high = (first & bit_blocks.all_if(table >> 3)) | (~first & bit_blocks.all_if(table >> 2))
        bit_blocks.store(out, row, block, (second & if_high) | (~second & if_low))


@kernel
def _fill(state: State, genome: Genome) -> None:
    blocks = state.blocks
    for node in range(state.nodes):
        function, left, right = genome.genes[GENES_PER_NODE * node :][:3]
        source = state.terminals + node
        a, b = source_of(state, node, left), source_of(state, node, right)
        if not (0 <= a < source and 0 <= b < source):
            raise ContractError("an operator made an invalid genome: a node reads a later one")
        apply_gate(state.tables[function], blocks, source, blocks, a, blocks, b)
