"""What a tree's genes mean, and walks over its nodes.

The genes count the functions and then the inputs, which together are the `symbols`. There follow
a start's affines, as nodes of one argument; the same again as leaves, for those that are plain
numbers; and from `first_number` on the tree's own numbers, from which its constants are drawn.
"""

from typing import Any

import numpy as np

from cgp_plugins.api import ContractError
from cgp_plugins.compiled import Genome, State, Stream, below, codes, inline

U32, U64 = np.uint32, np.uint64
MAX_AFFINES = codes.MAX_AFFINES


@inline
def arity_at(tree: State, genome: Genome, node: int) -> Any:
    symbol = U32(genome.genes[U64(node)])
    if symbol >= tree.symbols and not _is_affine_or_number(tree, np.int64(symbol)):
        raise ContractError("an operator made an invalid genome: an unknown symbol")
    return np.int64(tree.arity[symbol])


@inline
def _is_affine_or_number(tree: State, gene: Any) -> Any:
    if gene >= tree.first_number:
        return gene < len(tree.arity)
    return (gene - tree.symbols) % MAX_AFFINES < tree.affines.count


@inline
def subtree_end(tree: State, genome: Genome, node: int) -> int:
    missing = 1
    while missing:
        if node == genome.length:
            raise ContractError("an operator made an invalid genome: a function lacks an argument")
        missing += arity_at(tree, genome, node) - 1
        node += 1
    return node


@inline
def depths(tree: State, genome: Genome, root: int, end: int) -> tuple[int, int]:
    """Return the depths below `root` of the last and of the deepest node before `end`."""
    depth: Any = 0
    stack, waiting, deepest = tree.stack, 1, 0
    stack[0] = 0
    for node in range(root, end):
        if not waiting:
            raise ContractError("an operator made an invalid genome: it is more than one tree")
        waiting -= 1
        depth = np.int64(stack[waiting])
        deepest = max(deepest, depth)
        for _ in range(arity_at(tree, genome, node)):
            stack[waiting] = depth + 1
            waiting += 1
    return depth, deepest


@inline
def depth_left(tree: State, genome: Genome, node: int) -> int:
    """Return how deep a subtree in a node's place may be."""
    if not tree.limits_depth:
        return tree.max_depth
    return max(tree.max_depth - depths(tree, genome, 0, node + 1)[0], 0)


@inline
def leaf_for(tree: State, terminal: int, rng: Stream) -> Any:
    """Return a gene for a terminal. The inputs count first, and a constant draws its value."""
    constant = tree.functions + terminal - tree.symbols
    if constant < 0:
        return tree.functions + terminal
    return tree.first_value[constant] + below(rng, tree.value_count[constant])
