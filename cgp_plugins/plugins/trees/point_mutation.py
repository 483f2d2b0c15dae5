"""Point mutation (Fieldsend and Moraglio, section 2.1), which also tunes constants."""

from typing import Any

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
    other_below,
    set_gene,
    streams,
    uniform,
)

from .genome import Tree
from .nodes import arity_at, leaf_for

# The place of a start's affine or number, which is never drawn.
NOWHERE = -1


@inline
def _other_peers(state: State, genome: Genome, node: int) -> Any:
    arity = arity_at(state.tree, genome, node)
    return state.peer_count[arity] - (state.place[genome.genes[node]] != NOWHERE)


@inline
def _change(state: State, genome: Genome, node: int, rng: Stream) -> None:
    """Put another symbol of the same arity in a node, or another value in a constant."""
    tree, gene, others = state.tree, genome.genes[node], _other_peers(state, genome, node)
    if state.is_tunable[gene] and (not others or below(rng, 2)):
        set_gene(genome, node, _near_value(state, gene, rng))
    elif others:
        arity, place = tree.arity[gene], state.place[gene]
        peer = below(rng, others) if place == NOWHERE else other_below(rng, others + 1, place)
        set_gene(genome, node, state.peers[arity, peer] if arity else leaf_for(tree, peer, rng))


@inline
def _near_value(state: State, gene: int, rng: Stream) -> Any:
    """Steps of every size are equally likely, so a constant can both jump and be fine-tuned."""
    tree = state.tree
    constant = state.place[gene] - (tree.symbols - tree.functions)
    first, count = tree.first_value[constant], tree.value_count[constant]
    values, old = tree.numbers[first - tree.first_number :], gene - first
    direction = 2 * below(rng, 2) - 1
    new = (old + direction * np.int64(count ** uniform(rng))) % count
    while values[new] == values[old]:
        new = (new + direction) % count
    return first + new


@inline
def change_points(state: State, genome: Genome, rng: Stream) -> None:
    node = streams.gap(rng, state.log_miss)
    while node < genome.length:
        _change(state, genome, node, rng)
        node += 1 + streams.gap(rng, state.log_miss)
    while not genome.edits and _can_change(state, genome):
        _change(state, genome, below(rng, genome.length), rng)


@inline
def _can_change(state: State, genome: Genome) -> bool:
    for node in range(genome.length):
        if _other_peers(state, genome, node) or state.is_tunable[genome.genes[node]]:
            return True
    return False


@kernel
def _point(state: State, genome: Genome, rng: Stream) -> None:
    change_points(state, genome, rng)


def point_state(tree: State, rate: float) -> State:
    """A gene has a place among its peers: the functions of its arity, or the terminals."""
    peers, peer_count = np.zeros((4, tree.symbols), np.int64), np.zeros(4, np.int64)
    place, is_tunable = np.full(len(tree.arity), NOWHERE), np.zeros(len(tree.arity), np.bool_)
    for symbol, arity in enumerate(tree.arity[: tree.symbols]):
        place[symbol] = peer_count[arity]
        peers[arity, place[symbol]] = symbol
        peer_count[arity] += 1
    for first, count in zip(tree.first_value, tree.value_count, strict=True):
        values = tree.numbers[first - tree.first_number :][:count]
        place[first : first + count] = peer_count[0]
        is_tunable[first : first + count] = values[0] < values[-1]
        peer_count[0] += 1
    return Scratch(
        tree=tree,
        log_miss=streams.log_miss(rate),
        peers=peers,
        peer_count=peer_count,
        place=place,
        is_tunable=is_tunable,
    )


def point(toolbox: Toolbox, rate: float) -> BoundKernel:
    return _point.bind(point_state(require(toolbox, Tree, "Point mutation").state, rate))


RATE = Setting("rate", float, 0.05, "each node's chance to change", above=0, at_most=1)
POINT = Component(
    "point",
    point,
    "change each node of a tree with some probability, and at least one",
    settings=[RATE],
)
