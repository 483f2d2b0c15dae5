"""A netlist that kernels edit in place, with the values of its nodes on some rows."""

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Scratch, bit_blocks, inline

from ..simulation import simulate

SPARE_GATES = 20
# In place of a gate's kind: it is only its first literal.
WIRE = 3


class Circuit(Scratch):
    """The first `count` of `order` are the gates, each after those that it reads.

    Nodes from `room` on are spare gates. `readers` counts the gates and outputs that read a node.
    The row of a node's value in a trial is `shown[node]`, which is the node unless it would change.
    It can take a circuit of fewer inputs and outputs than it was made for.
    """

    first: int
    room: int
    left: NDArray[np.uint32]
    right: NDArray[np.uint32]
    kind: NDArray[np.uint32]
    order: NDArray[np.uint32]
    count: int
    outputs: NDArray[np.uint32]
    output_count: int
    readers: NDArray[np.uint32]
    free: NDArray[np.uint32]
    free_count: int
    values: NDArray[np.uint64]
    shown: NDArray[np.uint32]
    stack: NDArray[np.uint32]
    number: NDArray[np.uint32]

    def __init__(self, inputs: int, outputs: int, most_gates: int, blocks: int) -> None:
        room = 1 + inputs + most_gates
        nodes = room + SPARE_GATES
        left, right, kind, order, readers, free, stack, number = np.zeros((8, nodes), np.uint32)
        super().__init__(
            first=1 + inputs,
            room=room,
            left=left,
            right=right,
            kind=kind,
            order=order,
            count=0,
            outputs=np.zeros(outputs, np.uint32),
            output_count=outputs,
            readers=readers,
            free=free,
            free_count=0,
            values=bit_blocks.empty_table(2 * nodes, blocks),
            shown=np.arange(nodes, dtype=np.uint32),
            stack=stack,
            number=number,
        )


@inline
def simulate_all(circuit: Circuit, values: NDArray[np.uint64]) -> None:
    for node in circuit.order[: circuit.count]:
        simulate(values, node, circuit.left[node], circuit.right[node], circuit.kind[node])


@inline
def read_genes(circuit: Circuit, genes: NDArray[np.int32], length: int) -> None:
    outputs, first = circuit.output_count, circuit.first
    circuit.count = count = (length - outputs) // 3
    for node in range(first + count):
        circuit.readers[node] = 0
    for gate in range(count):
        node, at = first + gate, outputs + 3 * gate
        circuit.left[node], circuit.right[node] = genes[at], genes[at + 1]
        circuit.kind[node] = genes[at + 2]
        circuit.order[gate] = node
        circuit.readers[genes[at] >> 1] += 1
        circuit.readers[genes[at + 1] >> 1] += 1
    for output in range(outputs):
        circuit.outputs[output] = genes[output]
        circuit.readers[genes[output] >> 1] += 1
    circuit.free_count = circuit.room - first - count
    for place in range(circuit.free_count):
        circuit.free[place] = circuit.room - 1 - place
    simulate_all(circuit, circuit.values)


@inline
def write_genes(circuit: Circuit, genes: NDArray[np.int32]) -> int:
    """Return their number."""
    number, at = circuit.number, circuit.output_count
    for node in range(circuit.first):
        number[node] = 2 * node
    for gate, node in enumerate(circuit.order[: circuit.count]):
        left, right = circuit.left[node], circuit.right[node]
        genes[at], genes[at + 1] = number[left >> 1] + (left & 1), number[right >> 1] + (right & 1)
        genes[at + 2] = circuit.kind[node]
        number[node] = 2 * (circuit.first + gate)
        at += 3
    for output, literal in enumerate(circuit.outputs[: circuit.output_count]):
        genes[output] = number[literal >> 1] + (literal & 1)
    return at
