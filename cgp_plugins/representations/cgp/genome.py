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
from ...kernels.kernel import BoundKernel, inline, kernel
from ...kernels.state import State
from ...kernels.stream import Stream, below

GENES_PER_NODE = 3
MAX_NODES = 100_000
# A constant's gene counts ten-thousandths from -5 to 5.
CONSTANT_STEPS, CONSTANT_ZERO = 10_000, 50_000
CONSTANT_CHOICES = 2 * CONSTANT_ZERO + 1

U32, U64 = np.uint32, np.uint64
_NOT_YET = U32(2**32 - 1)


class Cartesian(Representation):
    """Gene i takes the values from 0 to `choices[i]` - 1."""

    name = "cgp"
    _checks_own_code = True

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
        number = np.full(self.terminals + self.nodes, _NOT_YET, U32)
        number[: self.terminals] = np.arange(self.terminals)
        order, marked, stack = np.zeros((3, self.nodes), U32)
        return State(
            terminals=self.terminals,
            nodes=self.nodes,
            first_constant=self.first_constant,
            choices=self.choices,
            # Each source's value in the latest code, and the source of each of its steps.
            number=number,
            order=order,
            ordered=0,
            # The same order, for the latest genome whose active genes were marked.
            marked=marked,
            marked_count=0,
            stack=stack,
            code=Code(self.primitives, self.nodes, self.constants),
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
def _add_steps(cgp: State, genes: np.ndarray, code: Code, source: Any, steps: Any) -> Any:
    """Write the step of a node, after those of its sources that have none yet."""
    number, terminals, depth = cgp.number, U64(cgp.terminals), U64(0)
    while number[source] == _NOT_YET:
        first = U64(GENES_PER_NODE) * (source - terminals)
        function = U32(genes[first])
        if function >= len(code.arity):
            raise ContractError("an operator made an invalid genome: an unknown function")
        left, right = U32(genes[first + U64(1)]), U32(genes[first + code.arity[function]])
        if max(left, right) >= source:
            raise ContractError("an operator made an invalid genome: a node reads a later one")
        a, b = number[left], number[right]
        if max(a, b) == _NOT_YET:
            cgp.stack[depth], source = source, left if a == _NOT_YET else right
            depth += U64(1)
            continue
        code.function[steps], code.left[steps], code.right[steps] = function, a, b
        number[source], cgp.order[steps] = terminals + steps, source
        steps += U64(1)
        cgp.ordered = steps
        if not depth:
            break
        depth -= U64(1)
        source = cgp.stack[depth]
    return steps


@inline
def _trace(cgp: State, genes: np.ndarray, code: Code, likely: int) -> None:
    """Write the steps of the first `likely` marked nodes, and of all that the outputs need.

    The cost follows those nodes, and not the length of the genome.
    """
    for step in range(cgp.ordered):
        cgp.number[cgp.order[step]] = _NOT_YET
    cgp.ordered, steps = 0, U64(0)
    for index in range(likely):
        steps = _add_steps(cgp, genes, code, cgp.marked[index], steps)
    for output in range(len(code.outputs)):
        source = U32(genes[GENES_PER_NODE * cgp.nodes + output])
        if source >= len(cgp.number):
            raise ContractError("an operator made an invalid genome: an output reads no node")
        steps = _add_steps(cgp, genes, code, source, steps)
        code.outputs[output] = cgp.number[source]
    code.steps = code.size = cgp.ordered


@kernel(boundscheck=False)
def _decode(cgp: State, genome: Genome, code: Code) -> None:
    # A child needs nearly the nodes that its parent does. Taking those in order is much quicker
    # than searching from the outputs, and the few that it has dropped do no harm.
    _trace(cgp, genome.genes, code, 0 if genome.needs_size else cgp.marked_count)
    for index in range(len(code.constants)):
        gene = genome.genes[cgp.first_constant + index]
        code.constants[index] = (gene - CONSTANT_ZERO) / CONSTANT_STEPS


@kernel(boundscheck=False)
def _mark_active(cgp: State, genome: Genome) -> None:
    active, code = genome.active, cgp.code
    for gene in range(len(active)):
        active[gene] = 0
    _trace(cgp, genome.genes, code, 0)
    cgp.marked_count = code.steps
    for step in range(code.steps):
        cgp.marked[step] = cgp.order[step]
        first = GENES_PER_NODE * (cgp.order[step] - cgp.terminals)
        active[first] = 1
        _mark_source(cgp, genome, first + 1)
        _mark_source(cgp, genome, first + code.arity[code.function[step]])
    for gene in range(GENES_PER_NODE * cgp.nodes, cgp.first_constant):
        _mark_source(cgp, genome, gene)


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
        Setting(
            "nodes", int, 100, "the number of nodes", at_least=1, at_most=MAX_NODES, tune=(50, 1000)
        ),
        Setting(
            "constants",
            int,
            0,
            "the number of evolvable constants",
            at_least=0,
            at_most=1000,
            tune=False,
        ),
    ],
    defaults={"mutation": "single"},
)
