"""Crossovers of two CGP genomes. A gene stays at its place, and so within its levels-back."""

from typing import Any

import numpy as np

from cgp_plugins.api import Component, Toolbox, require
from cgp_plugins.compiled import (
    Genome,
    Kernel,
    Scratch,
    State,
    Stream,
    below,
    inline,
    kernel,
    low_level,
    streams,
)

from .genome import Cartesian
from .tracing import gene_for, out_of_reach, source_of

U64 = np.uint64


@kernel(boundscheck=False)
def _uniform(cgp: State, child: Genome, donor: Genome, rng: Stream) -> None:
    """Syswerda (1989), "Uniform Crossover in Genetic Algorithms": each gene is either parent's."""
    own, other = child.genes, donor.genes
    for first in range(0, child.length, 64):
        word = streams.random_word(rng)
        for bit in range(min(64, child.length - first)):
            gene = U64(first + bit)
            own[gene] = other[gene] if word >> U64(bit) & U64(1) else own[gene]


@kernel(boundscheck=False)
def _discrete(cgp: State, child: Genome, donor: Genome, rng: Stream) -> None:
    """Kalkreuth (2022), "Towards Discrete Phenotypic Recombination in CGP".

    The parents' active nodes are paired in order, and half of the pairs exchange their functions.
    By its boundary extension, the last pair takes any of the longer parent's remaining nodes.
    """
    own, other = _active(cgp, child, cgp.own), _active(cgp, donor, cgp.other)
    pairs = min(len(own), len(other))
    for pair in range(pairs):
        if below(rng, 2):
            at = other_at = pair
            if pair == pairs - 1:
                at += below(rng, len(own) - pair)
                other_at += below(rng, len(other) - pair)
            function = donor.genes[cgp.genes_per_node * other[other_at]]
            child.genes[cgp.genes_per_node * own[at]] = function


@kernel(boundscheck=False)
def _subgraph(cgp: State, child: Genome, donor: Genome, rng: Stream) -> None:
    """Kalkreuth, Rudolph and Droschinsky (2017), "A New Subgraph Crossover for CGP".

    The child keeps its nodes up to a cut, and takes the rest and the outputs from the donor. Those
    are then wired to what was active before the cut, so that no inactive node comes to life.
    """
    own, other = _active(cgp, child, cgp.own), _active(cgp, donor, cgp.other)
    if not len(own) or not len(other):
        return
    cut = min(_among(own[0], own[-1], rng), _among(other[0], other[-1], rng))
    rest, genes = cgp.genes_per_node * (cut + 1), child.genes
    low_level.copy(donor.genes[rest:], genes[rest:], cgp.first_constant - rest)
    front, back = own[: _count_below(own, cut + 1)], other[_count_below(other, cut + 1) :]
    for node in back:
        reached = front[_count_below(front, out_of_reach(cgp, node)) :]
        for gene in range(cgp.genes_per_node * node + 1, cgp.genes_per_node * (node + 1)):
            source = source_of(cgp, node, genes[gene])
            if gene == cgp.genes_per_node * back[0] + 1 and len(reached):  # Neighbourhood connect.
                source = cgp.terminals + reached[-1]
            elif donor.active[gene]:
                source = _reconnected(cgp, child, source, cut, reached, rng)
            genes[gene] = gene_for(cgp, node, source)
    for gene in range(cgp.first_output, cgp.first_constant):
        genes[gene] = _reconnected(cgp, child, np.int64(genes[gene]), cut, front, rng)


@inline
def _reconnected(cgp: State, child: Genome, source: Any, cut: int, front: Any, rng: Stream) -> Any:
    """Random active connect: an inactive node gives way to an active one or, as often, an input."""
    node = source - cgp.terminals
    if not 0 <= node <= cut or child.active[cgp.genes_per_node * node]:
        return source
    if len(front) and below(rng, 2):
        return cgp.terminals + front[below(rng, len(front))]
    return below(rng, cgp.terminals)


@inline
def _active(cgp: State, genome: Genome, nodes: Any) -> Any:
    count = 0
    for node in range(cgp.nodes):
        nodes[U64(count)] = node
        count += genome.active[U64(cgp.genes_per_node * node)]
    return nodes[:count]


@inline
def _among(first: int, last: int, rng: Stream) -> Any:
    return first + below(rng, last - first + 1)


@inline
def _count_below(nodes: Any, limit: int) -> int:
    count = 0
    while count < len(nodes) and nodes[count] < limit:
        count += 1
    return count


def _crossover(name: str, cross: Kernel, summary: str) -> Component:
    def build(toolbox: Toolbox) -> Any:
        cgp = require(toolbox, Cartesian, f"The crossover {name}")
        own, other = np.zeros((2, cgp.nodes), np.int64)
        return cross.bind(Scratch(**cgp.layout, own=own, other=other))

    return Component(name, build, summary)


CROSSOVERS = (
    _crossover("subgraph", _subgraph, "join the active front of one genome to another's back"),
    _crossover("discrete", _discrete, "exchange the functions of the parents' active nodes"),
    _crossover("uniform", _uniform, "take each gene from either parent"),
)
