"""The tree genome: a gene for each node, in prefix order. Functions count first, then inputs."""

from typing import Any

import numpy as np

from cgp_plugins.api import (
    Component,
    ContractError,
    InputError,
    Primitives,
    Program,
    Representation,
    Setting,
    lazy,
)
from cgp_plugins.compiled import (
    BoundKernel,
    Code,
    Genome,
    Scratch,
    State,
    Stream,
    below,
    codes,
    inline,
    kernel,
)

INITIAL_DEPTH = 10
MAX_NODES = 100_000

U32, U64 = np.uint32, np.uint64


class Tree(Representation):
    name = "tree"
    max_arity = 3
    checks_own_code = True

    def __init__(self, primitives: Primitives, max_nodes: int) -> None:
        if primitives.outputs > 1:
            raise InputError(
                f"A tree has one output, and the targets, classes or `terms` need "
                f"{primitives.outputs}. Set representation=cgp."
            )
        if max_nodes <= min(function.arity for function in primitives.functions):
            raise InputError("A tree of functions of three arguments needs max_nodes of 4 or more.")
        super().__init__(primitives, capacity=max_nodes, max_steps=max_nodes)

    @property
    def arguments(self) -> dict[str, Any]:
        return {"max_nodes": self.capacity}

    @lazy
    def state(self) -> State:
        inputs, _, functions = self.primitives
        arity = [function.arity for function in functions] + [0] * inputs
        numbers = np.arange(len(functions) + codes.MAX_AFFINES, dtype=U32)
        return Scratch(
            functions=len(functions),
            # Those that operators draw from. A start's affines follow them.
            symbols=len(arity),
            affines=self.affine_table,
            arity=np.append(arity, np.ones(codes.MAX_AFFINES)).astype(np.uint8),
            # The number of each symbol's function or input, as `Code` has it.
            meaning=np.insert(numbers, len(functions), np.arange(inputs)),
            stack=np.zeros(self.capacity + 2 * INITIAL_DEPTH + 2, U32),
        )

    def genes_for(self, program: Program) -> list[int]:
        inputs, functions = program.inputs, len(self.primitives.functions)
        sizes = [1] * inputs
        for step in program.steps:
            sizes.append(1 + sum(sizes[source] for source in step.arguments))
        if (needed := sizes[program.outputs[0]]) > self.capacity:
            cure = f"max_nodes={needed}" if needed <= MAX_NODES else "representation=cgp"
            raise InputError(
                f"As a tree the start has {needed:,} nodes, and the limit is {self.capacity:,}. "
                f"Set {cure}."
            )
        genes, waiting = [], list(program.outputs)
        while waiting:
            if (source := waiting.pop()) < inputs:
                genes.append(functions + source)
            else:
                function, arguments = program.steps[source - inputs]
                number = self.function_number(function)
                genes.append(number if number < functions else number + inputs)
                waiting += arguments[::-1]
        return genes

    def create(self) -> BoundKernel:
        return _create.bind(self.state)

    def decode(self) -> BoundKernel:
        return (_decode_ternary if self.primitives.arity == 3 else _decode).bind(self.state)


@kernel
def _create(tree: State, genome: Genome, rng: Stream) -> None:
    """Fieldsend and Moraglio, section 2.1. A tree that outgrows the limit is drawn again."""
    levels = tree.stack
    waiting = length = 0
    while waiting or not length:
        if length == 0 or length == len(genome.genes):
            levels[0], waiting, length = 1, 1, 0
        waiting -= 1
        level = levels[waiting]
        if level == 1 or (level < INITIAL_DEPTH and below(rng, 2)):
            symbol = below(rng, tree.functions)
        else:
            symbol = tree.functions + below(rng, tree.symbols - tree.functions)
        genome.genes[length] = symbol
        length += 1
        for _ in range(tree.arity[symbol]):
            levels[waiting] = level + 1
            waiting += 1
    genome.length = length


@inline
def arity_at(tree: State, genome: Genome, node: int) -> Any:
    symbol = U32(genome.genes[U64(node)])
    if symbol >= tree.symbols and symbol >= tree.symbols + tree.affines.count:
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
    _write_steps(tree, genome, code, False)


@kernel(boundscheck=False)
def _decode_ternary(tree: State, genome: Genome, code: Code) -> None:
    _write_steps(tree, genome, code, True)


@inline
def _write_steps(tree: State, genome: Genome, code: Code, has_third: bool) -> None:
    stack, genes, arities, meanings = tree.stack, genome.genes, tree.arity, tree.meaning
    highest = U32(0)
    for node in range(genome.length):
        highest = max(highest, U32(genes[node]))
    if highest >= tree.symbols + tree.affines.count:
        raise ContractError("an operator made an invalid genome: an unknown symbol")
    # Whether a node is a leaf cannot be predicted, so a leaf writes a step too, which the next
    # node overwrites. `latest` is the top of the stack.
    functions, lefts, rights, inputs = code.function, code.left, code.right, U64(code.inputs)
    top, steps, latest = np.int64(0), U64(0), U32(0)
    for node in range(genome.length - 1, -1, -1):
        symbol = U32(genes[U64(node)])
        arity, meaning = np.int64(arities[symbol]), meanings[symbol]
        if top < arity:
            raise ContractError("an operator made an invalid genome: a function lacks an argument")
        functions[steps], lefts[steps] = meaning, latest
        rights[steps] = stack[U64(top - (arity >> 1))]
        if has_third:
            code.third[steps] = stack[U64(top - 2 * (arity == 3))]
        top += 1 - arity
        latest = U32(inputs + steps) if arity else meaning
        stack[U64(top)] = latest
        steps += U64(arity > 0)
    if top != 1:
        raise ContractError("an operator made an invalid genome: it is more than one tree")
    code.outputs[0], code.steps, code.size = latest, int(steps), genome.length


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
