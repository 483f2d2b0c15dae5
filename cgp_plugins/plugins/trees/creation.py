"""Random trees: as TinyGP grows them, and by Koza's ramped half-and-half."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Genome, State, Stream, below, inline, kernel

from .nodes import leaf_for


@kernel
def grow(tree: State, genome: Genome, rng: Stream) -> None:
    """Fieldsend and Moraglio, section 2.1. A tree that outgrows the limit is drawn again."""
    depths = tree.stack
    waiting = length = 0
    while waiting or not length:
        if length == 0 or length == len(genome.genes):
            depths[0], waiting, length = 0, 1, 0
        waiting -= 1
        depth = depths[waiting]
        if depth == 0 or (depth < tree.max_initial_depth and below(rng, 2)):
            symbol = below(rng, tree.functions)
        else:
            symbol = leaf_for(tree, below(rng, tree.terminals), rng)
        genome.genes[length] = symbol
        length += 1
        for _ in range(tree.arity[symbol]):
            depths[waiting] = depth + 1
            waiting += 1
    genome.length = length


@kernel
def ramped(tree: State, genome: Genome, rng: Stream) -> None:
    genome.length = half_and_half(
        tree, genome.genes, tree.min_initial_depth, tree.max_initial_depth, rng
    )


@inline
def half_and_half(tree: State, genes: NDArray[np.int32], least: int, most: int, rng: Stream) -> Any:
    """Write a tree as DEAP's `genHalfAndHalf` draws it, and return its length.

    A function whose arguments would not fit in `genes` gives way to a leaf.
    """
    height, is_full = least + below(rng, most - least + 1), below(rng, 2)
    depths, waiting, length = tree.stack, 1, 0
    depths[0] = 0
    while waiting:
        waiting -= 1
        depth = depths[waiting]
        may_end = depth >= least and not is_full
        symbol = below(rng, tree.functions + tree.terminals if may_end else tree.functions)
        is_function = depth < height and symbol < tree.functions
        if not is_function or length + 1 + tree.arity[symbol] + waiting > len(genes):
            symbol = leaf_for(tree, below(rng, tree.terminals), rng)
        genes[length] = symbol
        length += 1
        for _ in range(tree.arity[symbol]):
            depths[waiting] = depth + 1
            waiting += 1
    return length
