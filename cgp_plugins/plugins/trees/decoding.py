"""From a tree's genes to its code, and the check of its depth."""

import numpy as np

from cgp_plugins.api import ContractError
from cgp_plugins.compiled import Code, Genome, State, inline, kernel

from .nodes import U32, U64, arity_at, depths


@kernel
def is_valid(tree: State, genome: Genome) -> bool:
    """Decoding refuses every other fault."""
    if tree.limits_depth and depths(tree, genome, 0, genome.length)[1] > tree.max_depth:
        raise ContractError("an operator made an invalid genome: it is deeper than max_depth")
    return True


@kernel(boundscheck=False)
def decode(tree: State, genome: Genome, code: Code) -> None:
    _write_steps(tree, genome, code, False)


@kernel(boundscheck=False)
def decode_ternary(tree: State, genome: Genome, code: Code) -> None:
    _write_steps(tree, genome, code, True)


@inline
def _write_steps(tree: State, genome: Genome, code: Code, has_third: bool) -> None:
    highest = U32(0)
    for node in range(genome.length):
        highest = max(highest, U32(genome.genes[node]))
    if highest < tree.symbols:
        _write_known(tree, genome, code, has_third, False)
        return
    for node in range(genome.length):
        arity_at(tree, genome, node)  # It refuses an unknown gene.
    _write_known(tree, genome, code, has_third, True)


@inline
def _write_known(
    tree: State, genome: Genome, code: Code, has_third: bool, has_numbers: bool
) -> None:
    stack, genes, arities, meanings = tree.stack, genome.genes, tree.arity, tree.meaning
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
        is_step = bool(arity)
        if has_numbers and not arity and symbol >= tree.symbols:
            # A number is an affine step of slope 0. It reads an input, so that it has one hash.
            lefts[steps] = rights[steps] = 0
            is_step = True
        top += 1 - arity
        latest = U32(inputs + steps) if is_step else meaning
        stack[U64(top)] = latest
        steps += U64(is_step)
    if top != 1:
        raise ContractError("an operator made an invalid genome: it is more than one tree")
    code.outputs[0], code.steps, code.size = latest, int(steps), genome.length
