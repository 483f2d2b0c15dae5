"""Semantic mutation, after the idea of Hodan, Mrazek and Vasicek's SOMO.

It inverts one active connection, and sees on which rows that mends more output bits than it breaks.
Then it draws the earlier inactive nodes afresh, and connects to the source that fits best.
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
    below,
    bit_blocks,
    inline,
    kernel,
    set_gene,
    streams,
    uniform,
)

from .genome import Cartesian
from .semantics import NodeValues, apply_gate
from .tracing import PLAIN_GENES_PER_NODE as GENES_PER_NODE
from .tracing import gene_for, source_of

# The rows of `desired`: the values that the connection should have, and where they matter.
_VALUES, _CARE = 0, 1
# The share of mutations that only spread the active nodes out.
_SPREAD_RATE = 0.002
# The share that take the first connection drawn. The others try some, until one could mend a bit.
_DRIFT_RATE = 0.2
_TRIES = 8
# The share in which a new node loses a tie with an active one.
_PARSIMONY_RATE = 0.7
U64 = np.uint64


def semantic(toolbox: Toolbox) -> BoundKernel:
    nodes = NodeValues(toolbox)
    cgp = require(toolbox, Cartesian, "Semantic mutation")
    sources, blocks, _ = nodes.blocks.shape
    tables = nodes.tables
    # Wires and constants would only take up room.
    reads_both = ((tables ^ tables >> 1) & 0b0101 != 0) & ((tables ^ tables >> 2) & 0b0011 != 0)
    state = Scratch(
        values=nodes.blocks,
        tables=tables,
        targets=nodes.targets.reshape(-1, blocks, bit_blocks.WORDS),
        care=nodes.care.reshape(-1, blocks, bit_blocks.WORDS),
        **cgp.layout,
        # The genes as they would be with no levels-back.
        genes=np.zeros(cgp.capacity, np.int32),
        drawn_from=np.flatnonzero(reads_both | ~reads_both.any()),
        inverted=bit_blocks.empty_table(sources, blocks),
        is_reached=np.zeros(sources, bool),
        active=np.zeros(sources, np.int64),
        drawn=np.zeros((sources, GENES_PER_NODE), np.int32),
        used=np.zeros(sources, np.int64),
        keys=np.zeros(sources),
        moved=np.arange(sources),
        desired=bit_blocks.empty_table(2, blocks),
        # The bits of a signed count for each row of a block.
        votes=bit_blocks.empty_table(toolbox.task.outputs.bit_length() + 1, 1),
    )
    return _mutate.bind(state)


@kernel(boundscheck=False)
def _mutate(state: State, genome: Genome, rng: Stream) -> None:
    genes = _with_sources(state, genome)
    values, inputs = state.values, state.terminals
    count = 0
    for source in range(inputs, len(values)):
        state.active[count] = source
        count += genome.active[U64(GENES_PER_NODE * (source - inputs))]
    if uniform(rng) < _SPREAD_RATE and count and state.levels_back == state.nodes:
        _spread_out(state, genome, count, rng)
        return
    for source in state.active[:count]:
        first = GENES_PER_NODE * (source - inputs)
        apply_gate(
            state.tables[genes[first]],
            values,
            source,
            values,
            genes[first + 1],
            values,
            genes[first + 2],
        )
    for _ in range(_TRIES if uniform(rng) > _DRIFT_RATE else 1):
        pick = below(rng, count + len(state.targets))
        if pick < count:
            reader = state.active[pick]
            gene = GENES_PER_NODE * (reader - inputs) + 1 + below(rng, 2)
            gene -= not genome.active[gene]  # The gate has one argument.
            _invert(state, genes, gene, state.active[pick:count])
        else:
            reader, gene = len(values), state.first_output + pick - count
        can_mend = _vote(state, genes, gene)
        for source in state.active[min(pick, count) : count]:
            state.is_reached[source] = False
        if can_mend:
            break
    best = _best_source(state, genome, reader, genes[gene], rng)
    set_gene(genome, gene, _gene(state, reader, best))
    _take_drawn_nodes(state, genome, best)


@inline
def _with_sources(state: State, genome: Genome) -> Any:
    if state.levels_back == state.nodes:
        return genome.genes
    for gene in range(genome.length):
        is_connection = gene < state.first_output and gene % GENES_PER_NODE > 0
        node = gene // GENES_PER_NODE if is_connection else 0
        state.genes[gene] = source_of(state, node, genome.genes[gene])
    return state.genes


@inline
def _gene(state: State, reader: Any, source: Any) -> Any:
    """As `gene_for`. The reader after the last node is an output, which reaches any source."""
    node = reader - state.terminals
    return gene_for(state, node if node < state.nodes else 0, source)


@inline
def _within_reach(state: State, reader: int, source: Any) -> Any:
    return source if _gene(state, reader, np.int64(source)) >= 0 else source % U64(state.terminals)


@inline
def _invert(state: State, genes: Any, gene: int, later: Any) -> None:
    """Fill in what the nodes that it reaches would be, with that connection inverted."""
    values, inverted, is_reached = state.values, state.inverted, state.is_reached
    for source in later:
        first = GENES_PER_NODE * (source - state.terminals)
        table, a, b = state.tables[genes[first]], genes[first + 1], genes[first + 2]
        if gene == first + 1:
            table = (table & 0b0101) << 1 | (table & 0b1010) >> 1
        elif gene == first + 2:
            table = (table & 0b0011) << 2 | (table & 0b1100) >> 2
        elif not (is_reached[a] or is_reached[b]):
            continue
        left, right = inverted if is_reached[a] else values, inverted if is_reached[b] else values
        apply_gate(table, inverted, source, left, a, right, b)
        is_reached[source] = True


@inline
def _vote(state: State, genes: Any, gene: int) -> bool:
    """On each row, an output that would be broken counts 1, and one that would be mended -1."""
    values, votes, mended = state.values, state.votes, bit_blocks.all_if(0)
    for block in range(values.shape[1]):
        for bit in range(len(votes)):
            bit_blocks.store(votes, bit, 0, bit_blocks.all_if(0))
        for output in range(len(state.targets)):
            output_gene = state.first_output + output
            source, is_own = genes[output_gene], gene == output_gene
            if not (is_own or state.is_reached[source]):
                continue
            now = bit_blocks.load(values, source, block)
            carry = bit_blocks.load(state.care, output, block) & (
                bit_blocks.all_if(1)
                if is_own
                else now ^ bit_blocks.load(state.inverted, source, block)
            )
            is_wrong = now ^ bit_blocks.load(state.targets, output, block)
            for bit in range(len(votes)):
                before = bit_blocks.load(votes, bit, 0)
                bit_blocks.store(votes, bit, 0, before ^ carry)
                carry &= before ^ is_wrong
        matters = bit_blocks.all_if(0)
        for bit in range(len(votes)):
            matters |= bit_blocks.load(votes, bit, 0)
        bit_blocks.store(
            state.desired,
            _VALUES,
            block,
            bit_blocks.load(values, genes[gene], block) ^ bit_blocks.load(votes, len(votes) - 1, 0),
        )
        bit_blocks.store(state.desired, _CARE, block, matters)
        mended |= bit_blocks.load(votes, len(votes) - 1, 0)
    return bit_blocks.has_bit(mended)


@inline
def _spread_out(state: State, genome: Genome, count: int, rng: Stream) -> None:
    """Put the active nodes in a random order that keeps the program, with even room between."""
    genes, inputs, active, keys = genome.genes, state.terminals, state.active[:count], state.keys
    for source in active:
        first = GENES_PER_NODE * (source - inputs)
        a = genes[first + 1]
        b = genes[first + 2] if genome.active[first + 2] else a
        state.drawn[source, 0], state.drawn[source, 1], state.drawn[source, 2] = genes[first], a, b
        keys[source] = max(keys[a], keys[b]) + 1e-3 + uniform(rng)
    for place, at in enumerate(np.argsort(keys[active])):
        node = (place + 1) * (len(keys) - inputs) // count - 1
        function, a, b = state.drawn[active[at]]
        state.moved[active[at]] = inputs + node
        set_gene(genome, GENES_PER_NODE * node, function)
        set_gene(genome, GENES_PER_NODE * node + 1, state.moved[a])
        set_gene(genome, GENES_PER_NODE * node + 2, state.moved[b])
    for gene in range(state.first_output, genome.length):
        set_gene(genome, gene, state.moved[genes[gene]])


@inline
def _drawn_source(state: State, word: Any, limit: int, used: int) -> Any:
    """Draw from the first `used` of the inputs and active nodes, or else from all under `limit`."""
    share, is_used = word & U64(2**22 - 1), word >> U64(22) & U64(1)
    return (
        U64(state.used[share * U64(used) >> U64(22)]) if is_used else share * U64(limit) >> U64(22)
    )


@inline
def _best_source(state: State, genome: Genome, reader: int, present: int, rng: Stream) -> int:
    """Random ties let the search drift. Many drawn nodes read `present`, and so correct it."""
    values = state.values
    best = ties = used = 0
    least = 2**62
    new_node_penalty = int(uniform(rng) < _PARSIMONY_RATE)
    is_limited = state.levels_back < state.nodes
    for source in range(reader):
        distance = 0
        if (
            source < state.terminals
            or genome.active[U64(GENES_PER_NODE * (source - state.terminals))]
        ):
            state.used[used] = source
            used += 1
        else:
            distance = new_node_penalty
            # One random word has enough bits for all that the node draws.
            word = streams.random_word(rng)
            a = _drawn_source(state, word, source, used)
            b = _drawn_source(state, word >> U64(38), source, used)
            a = U64(present) if source > present and word >> U64(34) & U64(1) else a
            if is_limited:
                a, b = _within_reach(state, source, a), _within_reach(state, source, b)
            function = state.drawn_from[
                (word >> U64(26) & U64(255)) * U64(len(state.drawn_from)) >> U64(8)
            ]
            state.drawn[source, 0], state.drawn[source, 1], state.drawn[source, 2] = function, a, b
            apply_gate(state.tables[U64(function)], values, source, values, a, values, b)
        for block in range(values.shape[1]):
            gap = bit_blocks.load(values, source, block) ^ bit_blocks.load(
                state.desired, _VALUES, block
            )
            distance += 2 * bit_blocks.count_bits(
                gap & bit_blocks.load(state.desired, _CARE, block)
            )
        if distance <= least and not (is_limited and _gene(state, reader, source) < 0):
            ties = ties + 1 if distance == least else 1
            least = distance
            if below(rng, ties) == 0:
                best = source
    return best


@inline
def _take_drawn_nodes(state: State, genome: Genome, root: int) -> None:
    """Only those that become active enter the genome."""
    is_needed = state.is_reached
    is_needed[root] = True
    for source in range(root, -1, -1):
        if is_needed[source]:
            is_needed[source] = False
            first = GENES_PER_NODE * (source - state.terminals)
            if source >= state.terminals and not genome.active[first]:
                set_gene(genome, first, state.drawn[source, 0])
                for part in range(1, GENES_PER_NODE):
                    set_gene(genome, first + part, _gene(state, source, state.drawn[source, part]))
                is_needed[state.drawn[source, 1]] = is_needed[state.drawn[source, 2]] = True


SEMANTIC = Component(
    "semantic", semantic, "rewire one connection of a circuit to the node that mends the most"
)
