"""Reorder, from Goldman and Punch (2013), "Length Bias and Search Limitations in CGP".

Their shuffle places one source after another, drawn evenly from those whose own sources are all
placed. The same order arises if each waits an exponential time once its sources are placed, since
such a wait has no memory. That form needs no lists and no branches: only a sort of the times.
"""

from typing import Any

import numpy as np

from cgp_plugins.api import Component, Toolbox, require
from cgp_plugins.compiled import (
    BoundKernel,
    Genome,
    Scratch,
    State,
    Stream,
    inline,
    kernel,
    low_level,
    streams,
)

from .genome import Cartesian

U32, U64 = np.uint32, np.uint64
# A wait is one of 2^12 quantiles, in ticks. None is 0, so that a node comes after its sources.
_WAIT_BITS, _MEAN_WAIT = 12, 1024
_WAITS_A_WORD = 64 // _WAIT_BITS
_DIGIT_BITS = 8


def shuffle(toolbox: Toolbox) -> BoundKernel:
    cgp = require(toolbox, Cartesian, "Reorder")
    cgp.refuse_levels_back("Reorder moves a node any distance from its sources")
    sources = cgp.terminals + cgp.nodes
    shares = (np.arange(2**_WAIT_BITS) + 0.5) / 2**_WAIT_BITS
    state = Scratch(
        **{name: U64(value) for name, value in cgp.layout.items()},
        waits=np.ceil(-_MEAN_WAIT * np.log(shares)).astype(np.uint16),
        times=np.zeros(sources + _WAITS_A_WORD, U32),
        # A node's time in the upper half of a word, and its number in the lower.
        keys=np.zeros(cgp.nodes, U64),
        spare_keys=np.zeros(cgp.nodes, U64),
        counts=np.zeros(2**_DIGIT_BITS, U32),
        moved=np.arange(sources, dtype=np.int32),
        genes=np.zeros(cgp.capacity, np.int32),
    )
    return _shuffle.bind(state)


@kernel(boundscheck=False)
def _shuffle(state: State, genome: Genome, rng: Stream) -> None:
    old, new, times, moved = state.genes, genome.genes, state.times, state.moved
    width, terminals, latest = state.genes_per_node, state.terminals, U32(0)
    low_level.copy(new, old, len(old))
    _draw_waits(state, rng)
    for node in range(state.nodes):
        a, b, c = _sources(old, width * node, width)
        time = U32(times[terminals + node] + max(times[a], times[b], times[c]))
        times[terminals + node] = time
        latest = max(latest, time)
        state.keys[node] = U64(time) << U64(32) | node
    keys = _sorted(state, latest)
    for place in range(state.nodes):
        taken, first = U64(U32(keys[place])), width * place
        a, b, c = _sources(old, width * taken, width)
        moved[terminals + taken] = terminals + place
        new[first], new[first + width - U64(1)] = old[width * taken], moved[c]
        new[first + U64(1)], new[first + U64(2)] = moved[a], moved[b]
    for gene in range(state.first_output, state.first_constant):
        new[gene] = moved[U32(old[gene])]


@inline
def _sources(genes: Any, first: Any, width: Any) -> Any:
    """Even one that its function ignores has to stay before a node."""
    return (
        U32(genes[first + U64(1)]),
        U32(genes[first + U64(2)]),
        U32(genes[first + width - U64(1)]),
    )


@inline
def _draw_waits(state: State, rng: Stream) -> None:
    for first in range(0, len(state.moved), _WAITS_A_WORD):
        word = streams.random_word(rng)
        for part in range(_WAITS_A_WORD):
            quantile = word >> U64(_WAIT_BITS * part) & U64(2**_WAIT_BITS - 1)
            state.times[U64(first + part)] = state.waits[quantile]


@inline
def _sorted(state: State, latest: Any) -> Any:
    """A radix sort, from the lowest digit of the times."""
    keys, spare, counts, shift = state.keys, state.spare_keys, state.counts, U64(32)
    mask = U64(2**_DIGIT_BITS - 1)
    while U64(latest) >> (shift - U64(32)):
        for digit in range(len(counts)):
            counts[digit] = 0
        for at in range(len(keys)):
            counts[keys[at] >> shift & mask] += 1
        total = U32(0)
        for digit in range(len(counts)):
            counts[digit], total = total, U32(total + counts[digit])
        for at in range(len(keys)):
            own = keys[at] >> shift & mask
            spare[counts[own]] = keys[at]
            counts[own] += 1
        keys, spare = spare, keys
        shift += U64(_DIGIT_BITS)
    return keys


SHUFFLE = Component("shuffle", shuffle, "put the nodes in a random order that keeps the program")
