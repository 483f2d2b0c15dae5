"""The tree genome: a gene for each node, in prefix order. First come the functions, then inputs."""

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

INITIAL_DEPTH = 10
MAX_NODES = 100_000

U32, U64 = np.uint32, np.uint64


class Tree(Representation):
    name = "tree"
    _checks_own_code = True

    def __init__(self, primitives: Primitives, max_nodes: int) -> None:
        if primitives.outputs > 1:
            raise InputError(
                f"A tree has one output, and this problem needs {primitives.outputs}. "
                "Set representation=cgp."
            )
        super().__init__(primitives, capacity=max_nodes, max_steps=max_nodes)

    @lazy
    def state(self) -> State:
        inputs, _, functions = self.primitives
        return State(
            functions=len(functions),
            arity=np.array([function.arity for function in functions] + [0] * inputs, np.uint8),
            stack=np.zeros(self.capacity + INITIAL_DEPTH + 2, U32),
        )

    def create(self) -> BoundKernel:
        return _create.bind(self.state)

    def decode(self) -> BoundKernel:
        return _decode.bind(self.state)


@kernel
def _create(tree: State, genome: Genome, rng: Stream) -> None:
    """Fieldsend and Moraglio, section 2.1. A tree that outgrows the limit is drawn again."""
    levels, waiting, length = tree.stack, 0, 0
    while waiting or not length:
        if length == 0 or length == len(genome.genes):
            levels[0], waiting, length = 1, 1, 0
        waiting -= 1
        level = levels[waiting]
        if level == 1 or (level < INITIAL_DEPTH and below(rng, 2)):
            symbol = below(rng, tree.functions)
        else:
            symbol = tree.functions + below(rng, len(tree.arity) - tree.functions)
        genome.genes[length] = symbol
        length += 1
        for _ in range(tree.arity[symbol]):
            levels[waiting] = level + 1
            waiting += 1
    genome.length = length


@inline
def arity_at(tree: State, genome: Genome, node: int) -> Any:
    symbol = U32(genome.genes[U64(node)])
    if symbol >= len(tree.arity):
        raise ContractError("an operator made an invalid genome: an unknown symbol")
    return np.int64(tree.arity[symbol])


@inline
def subtree_end(tree: State, genome: Genome, node: int) -> int:
    missing = 1
    while missing:
        if node == genome.length:
            raise ContractError("an operator made an invalid genome: a function lacks an argument")
        missing += arity_at(tree, genome, node) - 1
        node += 1
    return node


@kernel(boundscheck=False)
def _decode(tree: State, genome: Genome, code: Code) -> None:
    # Whether a node is a leaf cannot be predicted, so a leaf writes a step too, which the next
    # node overwrites.
    stack, top, steps, inputs, functions = tree.stack, 0, 0, code.inputs, tree.functions
    for node in range(genome.length - 1, -1, -1):
        symbol, arity = genome.genes[U64(node)], arity_at(tree, genome, node)
        if top < arity:
            raise ContractError("an operator made an invalid genome: a function lacks an argument")
        step, is_function = U64(steps), (arity + 1) >> 1
        code.function[step] = symbol
        code.left[step], code.right[step] = stack[U64(top)], stack[U64(top - (arity >> 1))]
        top += 1 - arity
        leaf = symbol - functions
        stack[U64(top)] = leaf + is_function * (inputs + steps - leaf)
        steps += is_function
    if top != 1:
        raise ContractError("an operator made an invalid genome: it is more than one tree")
    code.outputs[0], code.steps, code.size = stack[1], steps, genome.length


TREE = Component(
    Tree.name,
    Tree,
    "a tree with one output, as in TinyGP",
    settings=[
        Setting(
            "max_nodes", int, 10_000, "a tree's limit", at_least=3, at_most=MAX_NODES, tune=False
        )
    ],
    defaults={"mutation": "point", "crossover": "subtree"},
)
