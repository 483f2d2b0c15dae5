"""Subtree crossover and point mutation (Fieldsend and Moraglio, section 2.1)."""

import numpy as np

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
    low_level,
    other_below,
    set_gene,
    streams,
)

from .genome import Tree, arity_at, subtree_end


@kernel(boundscheck=False)
def _subtree(tree: State, child: Genome, donor: Genome, rng: Stream) -> None:
    while True:
        cut, graft = below(rng, child.length), below(rng, donor.length)
        rest = subtree_end(tree, child, cut)
        grafted, kept = subtree_end(tree, donor, graft) - graft, child.length - rest
        if cut + grafted + kept <= len(child.genes):
            break
    low_level.copy(child.genes[rest:], child.genes[cut + grafted :], kept)
    low_level.copy(donor.genes[graft:], child.genes[cut:], grafted)
    child.length = cut + grafted + kept


@inline
def _change(state: State, genome: Genome, node: int, rng: Stream) -> None:
    """Put another symbol of the same arity in a node, if there is one."""
    arity = arity_at(state.tree, genome, node)
    if state.peer_count[arity] > 1:
        peer = other_below(rng, state.peer_count[arity], state.place[genome.genes[node]])
        set_gene(genome, node, state.peers[arity, peer])


@kernel
def _point(state: State, genome: Genome, rng: Stream) -> None:
    node = streams.gap(rng, state.log_miss)
    while node < genome.length:
        _change(state, genome, node, rng)
        node += 1 + streams.gap(rng, state.log_miss)
    while not genome.edits and _can_change(state, genome):
        _change(state, genome, below(rng, genome.length), rng)


@inline
def _can_change(state: State, genome: Genome) -> bool:
    for node in range(genome.length):
        if state.peer_count[arity_at(state.tree, genome, node)] > 1:
            return True
    return False


def subtree(toolbox: Toolbox) -> BoundKernel:
    return _subtree.bind(require(toolbox, Tree, "Subtree crossover").state)


def point(toolbox: Toolbox, rate: float) -> BoundKernel:
    tree = require(toolbox, Tree, "Point mutation").state
    peers, peer_count = np.zeros((4, tree.symbols), np.int64), np.zeros(4, np.int64)
    place = np.full(len(tree.arity), tree.symbols)
    for symbol, arity in enumerate(tree.arity[: tree.symbols]):
        place[symbol] = peer_count[arity]
        peers[arity, place[symbol]] = symbol
        peer_count[arity] += 1
    return _point.bind(
        Scratch(
            tree=tree,
            log_miss=streams.log_miss(rate),
            peers=peers,
            peer_count=peer_count,
            place=place,
        )
    )


SUBTREE = Component("subtree", subtree, "put a subtree of the other parent in place of one")
POINT = Component(
    "point",
    point,
    "change each node of a tree with some probability, and at least one",
    settings=[Setting("rate", float, 0.05, "each node's chance to change", above=0, at_most=1)],
)
