"""The CGP genome: a function and its sources for each node, and then a source for each output.

A gene for each constant follows. Sources are numbered: the inputs, the constants, and the nodes.
With levels-back (Miller and Thomson, 2000), a node's genes count only the nodes within its reach.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import (
    Component,
    Constant,
    InputError,
    Primitives,
    Program,
    Representation,
    Setting,
    lazy,
)
from cgp_plugins.compiled import BoundKernel, Code, Genome, Scratch, State, Stream, below, kernel

from . import tracing
from .tracing import CONSTANT_CHOICES, CONSTANT_STEPS, CONSTANT_ZERO, NOT_YET, U32, gene_for

MAX_NODES = 100_000
# In a tree, each use of an ephemeral constant has a value of its own. Here it has so many.
COPIES_OF_EPHEMERAL = 4


class Cartesian(Representation):
    """The representation `cgp`. An operator gets it by `require(toolbox, Cartesian, its_name)`.

    Each of the `nodes` has `genes_per_node` genes: its function, and then its sources. The genes
    of the outputs begin at `first_output`, and those of the constants at `first_constant`. The
    first `terminals` sources are the inputs and the constants, and the nodes follow.
    """

    name = "cgp"
    max_arity = 3
    checks_own_code = True

    def __init__(
        self, primitives: Primitives, nodes: int, constants: int, levels_back: int | None = None
    ) -> None:
        if constants and primitives.functions[0].value_type is bool:
            raise InputError("Constants are real numbers. A circuit has the gates true and false.")
        # The constants of the primitives follow the evolvable ones. Their genes index these values.
        self._samples: list[NDArray[np.float64]] = []
        for values in map(np.unique, primitives.constants):
            self._samples += [values] * min(len(values), COPIES_OF_EPHEMERAL)
        self._evolvable = constants
        constants += len(self._samples)
        self.nodes, self.constants = nodes, constants
        self.levels_back = min(levels_back or nodes, nodes)
        self.genes_per_node = 1 + primitives.arity
        self.terminals = primitives.inputs + constants
        self.first_output = self.genes_per_node * nodes
        self.first_constant = self.first_output + primitives.outputs
        self._is_plain = primitives.arity == 2 and self.levels_back == nodes
        super().__init__(primitives, self.first_constant + constants, nodes)

    @property
    def arguments(self) -> dict[str, Any]:
        return {"nodes": self.nodes, "constants": self._evolvable, "levels_back": self.levels_back}

    def refuse_levels_back(self, reason: str) -> None:
        """Raise an error if levels-back limits the nodes, for an operator that ignores it."""
        if self.levels_back < self.nodes:
            raise InputError(f"{reason}, which levels_back forbids. Leave out one of the two.")

    @property
    def layout(self) -> dict[str, int]:
        """Where the genes are, as fields for a kernel's state."""
        return {
            "terminals": self.terminals,
            "nodes": self.nodes,
            "levels_back": self.levels_back,
            "genes_per_node": self.genes_per_node,
            "first_output": self.first_output,
            "first_constant": self.first_constant,
        }

    def reads_as(self, other: Representation) -> bool:
        return super().reads_as(other) and getattr(other, "levels_back", None) == self.levels_back

    @property
    def summary(self) -> str:
        if self.levels_back == self.nodes:
            return super().summary
        return f"{super().summary}, with levels_back={self.levels_back}"

    @lazy
    def choices(self) -> np.ndarray:
        """Gene i takes the values from 0 to `choices[i]` - 1."""
        _, outputs, functions = self.primitives
        sources = self.terminals + np.minimum(np.arange(self.nodes), self.levels_back)
        by_node = np.repeat(sources[:, np.newaxis], self.genes_per_node, axis=1)
        by_node[:, 0] = len(functions)
        others = [self.terminals + self.nodes] * outputs + [CONSTANT_CHOICES] * self._evolvable
        others += map(len, self._samples)
        return np.append(by_node, others).astype(np.int32)

    @lazy
    def _state(self) -> State:
        number = np.full(self.terminals + self.nodes, NOT_YET, U32)
        number[: self.terminals] = np.arange(self.terminals)
        order, marked, stack = np.zeros((3, self.nodes + 1), U32)
        by_node = np.repeat(np.arange(self.nodes), self.genes_per_node)
        outputs = self.nodes + np.arange(self.primitives.outputs)
        return Scratch(
            **self.layout,
            choices=self.choices,
            evolvable=self._evolvable,
            samples=np.concatenate([np.zeros(0), *self._samples]),
            first_sample=np.cumsum([0, *map(len, self._samples)]),
            # Each source's value in the latest code, and the source of each of its steps.
            number=number,
            order=order,
            ordered=0,
            stack=stack,
            # The same two for the genome that was last marked, with its address and its code.
            known=number.copy(),
            marked=marked,
            marked_genome=0,
            parent=Code(self.primitives, self.nodes, self.constants, self.affine_table),
            is_found=np.zeros(len(number) // 64 + 1, np.uint64),
            found=0,
            # For each gene its node, as a source. The outputs count on from there.
            owner=(self.terminals + np.append(by_node, outputs)).astype(U32),
        )

    def program(self, genes: Any) -> Program:
        if self.levels_back == self.nodes:
            return super().program(genes)
        # In the order of the nodes, its steps fit within levels-back again when it is a start.
        self.active_genes(genes)
        self._state.parent.constants[:] = self.kernels.code.constants
        return self._state.parent.program(self.primitives.functions)

    def active_nodes(self, genes: Any) -> NDArray[np.bool_]:
        return self.active_genes(genes)[: self.first_output : self.genes_per_node].copy()

    def can_evolve(self, constant: float) -> bool:
        gene = _constant_gene(constant)
        return 0 <= gene < CONSTANT_CHOICES and (gene - CONSTANT_ZERO) / CONSTANT_STEPS == constant

    def genes_for(self, program: Program) -> np.ndarray:
        genes = self.individual().genes
        sources = list(range(program.inputs))
        nodes, constants = iter(self._places(program)), iter(range(self.constants))
        for function, arguments in program.steps:
            if isinstance(function, Constant):
                index = next(constants)
                genes[self.first_constant + index] = _constant_gene(function.value)
                sources.append(program.inputs + index)
            else:
                node = next(nodes)
                first = self.genes_per_node * node
                read = (gene_for(self, node, sources[each]) for each in arguments)
                genes[first : first + 1 + len(arguments)] = self.function_number(function), *read
                sources.append(self.terminals + node)
        genes[self.first_output : self.first_constant] = [sources[at] for at in program.outputs]
        return genes

    def _places(self, program: Program) -> list[int]:
        """Spread the steps evenly among random nodes, so that each has room to grow before it."""
        rank: dict[int, int] = {}
        reach = 1
        for value, (function, arguments) in enumerate(program.steps, program.inputs):
            if not isinstance(function, Constant):
                rank[value] = own = len(rank)
                reach = max(reach, *(own - rank.get(source, own) for source in arguments))
        if (needed := len(rank)) > self.nodes:
            raise InputError(
                f"The start needs {needed:,} nodes, and the genome has {self.nodes:,}. "
                f"Set nodes={2 * needed}, which leaves it room to grow."
            )
        if reach > self.levels_back:
            raise InputError(
                f"A step of the start reads one that lies {reach} back, and levels_back is "
                f"{self.levels_back}. Set levels_back={reach} or more."
            )
        span = min(self.nodes, needed * self.levels_back // reach)
        return [(count + 1) * span // needed - 1 for count in range(needed)]

    def create(self) -> BoundKernel:
        return _create.bind(self._state)

    def decode(self) -> BoundKernel:
        return (tracing.decode_plain if self._is_plain else tracing.decode_any).bind(self._state)

    def mark_active(self) -> BoundKernel:
        return (tracing.mark_plain if self._is_plain else tracing.mark_any).bind(self._state)

    def is_valid(self) -> BoundKernel:
        return _is_valid.bind(self._state)


def _constant_gene(value: float) -> int:
    return round(min(max(value, -10), 10) * CONSTANT_STEPS) + CONSTANT_ZERO


@kernel(boundscheck=False)
def _create(cgp: State, genome: Genome, rng: Stream) -> None:
    genome.length = len(cgp.choices)
    for gene in range(genome.length):
        genome.genes[gene] = below(rng, cgp.choices[gene])


@kernel(boundscheck=False)
def _is_valid(cgp: State, genome: Genome) -> bool:
    genes, code = genome.genes, cgp.parent
    strays = 0
    for gene in range(genome.length):
        strays += int(U32(genes[gene]) >= U32(cgp.choices[gene]))
    if strays:  # A start's affines are valid functions, though none is among the choices.
        for node in range(cgp.nodes):
            affine = genes[cgp.genes_per_node * node] - code.functions
            strays -= int(0 <= affine < code.affines.count)
    return not strays and genome.length == len(cgp.choices)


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
        Setting(
            "levels_back",
            int,
            None,
            "how many of the nodes before it a node may read; by default all",
            at_least=1,
        ),
    ],
    defaults={"mutation": "single"},
)
