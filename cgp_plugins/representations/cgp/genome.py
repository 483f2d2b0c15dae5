"""The CGP genome: (function, source, source) for each node, and then a source for each output.

A gene for each constant follows. Sources are numbered: the inputs, the constants, and the nodes.
"""

from typing import Any

import numpy as np

from ...contracts.code import Code, Primitives
from ...contracts.component import Component
from ...contracts.genome import Genome
from ...contracts.lazy import lazy
from ...contracts.representation import Representation
from ...contracts.setting import Setting
from ...errors import ContractError, InputError
from ...kernels.intrinsics import highest_bit
from ...kernels.kernel import BoundKernel, inline, kernel
from ...kernels.state import State
from ...kernels.stream import Stream, below

GENES_PER_NODE = 3
MAX_NODES = 100_000
# A constant's gene counts ten-thousandths from -5 to 5.
CONSTANT_STEPS, CONSTANT_ZERO = 10_000, 50_000
CONSTANT_CHOICES = 2 * CONSTANT_ZERO + 1

U64 = np.uint64


class Cartesian(Representation):
    """Gene i takes the values from 0 to `choices[i]` - 1."""

    name = "cgp"

    def __init__(self, primitives: Primitives, nodes: int, constants: int) -> None:
        if constants and primitives.functions[0].value_type is bool:
            raise InputError("Constants are real numbers. A circuit has the gates true and false.")
        self.nodes, self.constants = nodes, constants
        self.terminals = primitives.inputs + constants
        self.first_constant = GENES_PER_NODE * nodes + primitives.outputs
        super().__init__(primitives, self.first_constant + constants, nodes)

    @lazy
    def choices(self) -> np.ndarray:
        _, outputs, functions = self.primitives
        sources = self.terminals + np.arange(self.nodes)
        by_node = np.column_stack([np.full(self.nodes, len(functions)), sources, sources])
        others = [self.terminals + self.nodes] * outputs + [CONSTANT_CHOICES] * self.constants
        return np.append(by_node, others).astype(np.int32)

    @lazy
    def _state(self) -> State:
        number = np.arange(self.terminals + self.nodes, dtype=np.uint32)
        return State(
            terminals=self.terminals,
            nodes=self.nodes,
            first_constant=self.first_constant,
            choices=self.choices,
            arity=np.array([function.arity for function in self.primitives.functions], np.uint8),
            wanted=np.zeros(len(number) // 64 + 1, U64),
            traced=np.zeros((self.nodes, 4), np.uint32),
            number=number,
        )

    def create(self) -> BoundKernel:
        return _create.bind(self._state)

    def decode(self) -> BoundKernel:
        return _decode.bind(self._state)

    def mark_active(self) -> BoundKernel:
        return _mark_active.bind(self._state)

    def is_valid(self) -> BoundKernel:
        return _is_valid.bind(self._state)


@kernel(boundscheck=False)
def _create(cgp: State, genome: Genome, rng: Stream) -> None:
    genome.length = len(cgp.choices)
    for gene in range(genome.length):
        genome.genes[gene] = below(rng, cgp.choices[gene])


@kernel(boundscheck=False)
def _is_valid(cgp: State, genome: Genome) -> bool:
    is_valid = genome.length == len(cgp.choices)
    for gene in range(genome.length):
        is_valid &= np.uint32(genome.genes[gene]) < np.uint32(cgp.choices[gene])
    return is_valid


@inline
def _want(wanted: np.ndarray, source: np.uint32, reader: Any, flag: Any) -> Any:
    """Set a source's bit to `flag`, and return that bit if it is in its reader's word."""
    if source >= reader:
        raise ContractError("an operator made an invalid genome: a node reads a later one")
    word, bit = source >> U64(6), flag << (source & U64(63))
    wanted[word] |= bit
    return bit if word == reader >> U64(6) else U64(0)


@inline
def _trace(cgp: State, genes: np.ndarray) -> int:
    """List the active nodes from last to first, as (source number, function, left, right).

    The wanted sources are bits in words, so that the cost follows the active nodes alone.
    """
    wanted, terminals, count = cgp.wanted, U64(cgp.terminals), 0
    for gene in range(GENES_PER_NODE * cgp.nodes, cgp.first_constant):
        _want(wanted, np.uint32(genes[gene]), terminals + U64(cgp.nodes), U64(1))
    for word in range(len(wanted) - 1, -1, -1):
        bits = wanted[U64(word)]
        while bits:
            bit = U64(highest_bit(bits))
            source = U64(64 * word) + bit
            if source < terminals:
                break
            first = U64(GENES_PER_NODE) * (source - terminals)
            function, left = np.uint32(genes[first]), np.uint32(genes[first + U64(1)])
            if function >= len(cgp.arity):
                raise ContractError("an operator made an invalid genome: an unknown function")
            # The next node waits for `bits`, so both genes are read before the arity is known.
            right, is_binary = np.uint32(genes[first + U64(2)]), U64(cgp.arity[function] - 1)
            bits ^= U64(1) << bit
            bits |= _want(wanted, left, source, U64(1)) | _want(wanted, right, source, is_binary)
            right = np.uint32(genes[first + cgp.arity[function]])
            row = cgp.traced[U64(count)]
            row[0], row[1], row[2], row[3] = source, function, left, right
            count += 1
        wanted[U64(word)] = 0
    return count


@kernel(boundscheck=False)
def _decode(cgp: State, genome: Genome, code: Code) -> None:
    steps, number = _trace(cgp, genome.genes), cgp.number
    for step in range(steps):
        row = cgp.traced[U64(steps - 1 - step)]
        number[row[0]] = cgp.terminals + step
        code.function[step] = row[1]
        code.left[step], code.right[step] = number[row[2]], number[row[3]]
    for output in range(len(code.outputs)):
        code.outputs[output] = number[genome.genes[GENES_PER_NODE * cgp.nodes + output]]
    for index in range(len(code.constants)):
        gene = genome.genes[cgp.first_constant + index]
        code.constants[index] = (gene - CONSTANT_ZERO) / CONSTANT_STEPS
    code.steps = code.size = steps


@kernel(boundscheck=False)
def _mark_active(cgp: State, genome: Genome) -> None:
    active, outputs = genome.active, range(GENES_PER_NODE * cgp.nodes, cgp.first_constant)
    for gene in range(len(active)):
        active[gene] = 0
    for gene in outputs:
        _mark_source(cgp, genome, gene)
    for node in range(_trace(cgp, genome.genes)):
        first = GENES_PER_NODE * (cgp.traced[node, 0] - cgp.terminals)
        active[first] = 1
        _mark_source(cgp, genome, first + 1)
        _mark_source(cgp, genome, first + cgp.arity[cgp.traced[node, 1]])


@inline
def _mark_source(cgp: State, genome: Genome, gene: int) -> None:
    genome.active[U64(gene)] = 1
    # The constants are the last of the genes, and the last of the terminals.
    constant = len(genome.active) + genome.genes[U64(gene)] - cgp.terminals
    if U64(constant - cgp.first_constant) < U64(len(genome.active) - cgp.first_constant):
        genome.active[constant] = 1


CGP = Component(
    Cartesian.name,
    Cartesian,
    "one row of nodes, each of which may read any input or earlier node",
    settings=[
        Setting("nodes", int, 100, "the number of nodes", at_least=1, at_most=MAX_NODES),
        Setting("constants", int, 0, "the number of evolvable constants", at_least=0, at_most=1000),
    ],
    defaults={"mutation": "single"},
)
