"""The mutations that change a tree's size: subtree, hoist, and their mix with point mutation."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Component, Setting, Toolbox, require
from cgp_plugins.compiled import (
    BoundKernel,
    Genome,
    Scratch,
    State,
    Stream,
    below,
    inline,
    kernel,
    set_gene,
    uniform,
)

from .creation import half_and_half
from .genome import MAX_NODES, Tree
from .nodes import arity_at, depth_left, subtree_end
from .point_mutation import RATE, change_points, point_state

POINT_SHARE, HOIST_SHARE = 0.3, 0.2


@inline
def _splice(genome: Genome, cut: int, rest: int, graft: NDArray[np.int32]) -> None:
    """Put `graft` in place of the genes from `cut` up to `rest`, and log every change."""
    shift = len(graft) - (rest - cut)
    if shift > 0:
        for node in range(genome.length - 1, rest - 1, -1):
            set_gene(genome, node + shift, genome.genes[node])
    # In this order, the graft may be a part of what it replaces.
    for node in range(len(graft)):
        set_gene(genome, cut + node, graft[node])
    if shift < 0:
        for node in range(rest, genome.length):
            set_gene(genome, node + shift, genome.genes[node])
    genome.length += shift


@inline
def _regrow(state: State, genome: Genome, rng: Stream) -> None:
    """DEAP's `mutUniform`, with a subtree that is drawn to fit within the limits."""
    tree, cut = state.tree, below(rng, genome.length)
    rest = subtree_end(tree, genome, cut)
    room = len(genome.genes) - genome.length + rest - cut
    most = min(state.subtree_depth, depth_left(tree, genome, cut))
    length = half_and_half(tree, state.graft[:room], 0, most, rng)
    _splice(genome, cut, rest, state.graft[:length])


@inline
def _lift(tree: State, genome: Genome, rng: Stream) -> None:
    """Put one of the subtrees below a function in that function's place."""
    if not arity_at(tree, genome, 0):
        return
    cut = below(rng, genome.length)
    while not arity_at(tree, genome, cut):
        cut = below(rng, genome.length)
    rest = subtree_end(tree, genome, cut)
    lifted = cut + 1 + below(rng, rest - cut - 1)
    _splice(genome, cut, rest, genome.genes[lifted : subtree_end(tree, genome, lifted)])


@kernel
def _subtree(state: State, genome: Genome, rng: Stream) -> None:
    _regrow(state, genome, rng)


@kernel
def _hoist(tree: State, genome: Genome, rng: Stream) -> None:
    _lift(tree, genome, rng)


@kernel
def _mixed(state: State, genome: Genome, rng: Stream) -> None:
    draw = uniform(rng)
    if draw < POINT_SHARE:
        change_points(state.point, genome, rng)
    elif draw < POINT_SHARE + HOIST_SHARE and genome.length > 1:
        _lift(state.subtree.tree, genome, rng)
    else:
        _regrow(state.subtree, genome, rng)


def _subtree_state(tree: Tree, subtree_depth: int) -> State:
    graft = np.zeros(tree.capacity, np.int32)
    return Scratch(tree=tree.state, subtree_depth=subtree_depth, graft=graft)


def subtree(toolbox: Toolbox, subtree_depth: int) -> BoundKernel:
    return _subtree.bind(_subtree_state(require(toolbox, Tree, "Subtree mutation"), subtree_depth))


def hoist(toolbox: Toolbox) -> BoundKernel:
    return _hoist.bind(require(toolbox, Tree, "Hoist mutation").state)


def mixed(toolbox: Toolbox, rate: float, subtree_depth: int) -> BoundKernel:
    tree = require(toolbox, Tree, "Mixed mutation")
    point = point_state(tree.state, rate)
    return _mixed.bind(Scratch(point=point, subtree=_subtree_state(tree, subtree_depth)))


SUBTREE_DEPTH = Setting(
    "subtree_depth", int, 3, "a new subtree's limit", at_least=1, at_most=MAX_NODES, tune=(1, 6)
)
SUBTREE_MUTATION = Component(
    "subtree", subtree, "put a random subtree in place of one", settings=[SUBTREE_DEPTH]
)
HOIST = Component("hoist", hoist, "put a part of a subtree in its place")
MIXED = Component(
    "mixed",
    mixed,
    "subtree, point or hoist mutation of a tree, at random",
    settings=[replace(RATE, default=0.01), SUBTREE_DEPTH],
)
