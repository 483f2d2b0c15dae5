"""Shrink a slice of a netlist: cut out one window after another, anneal it, and splice it back."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import typeof
from numba.core.types import int64
from numba.core.types.containers import Tuple
from numpy.typing import NDArray

from cgp_plugins.compiled import (
    CompiledKernel,
    Scratch,
    State,
    Stream,
    below,
    bit_blocks,
    inline,
    kernel,
    low_level,
    signatures,
)

from ..annealing import Genes, annealing
from ..circuit import read_genes, simulate_all
from ..specification import Specification, set_inputs
from .cutting import grow_window
from .network import (
    Network,
    Part,
    cut_out,
    from_genes,
    gate_count,
    spliced,
    tidied,
    to_genes,
)
from .schedule import lateness_of, window_bounds

MOST_LEAVES, _MOST_GATES = 18, 300
# A window has up to so many leaves fewer than it may.
_LEAF_SPREAD = 6
# The sample is one block of rows.
_SAMPLE_BITS = bit_blocks.BITS.bit_length() - 1
# A part that is this much earlier than it need be gains nothing by being earlier still.
_EARLY_ENOUGH = -2
_HOT, _COLD = 0.5, 0.05


class Slice(NamedTuple):
    """A netlist with the level at which each input arrives, and by which each output is needed."""

    genes: Genes
    arrivals: NDArray[np.int64]
    required: NDArray[np.int64]


class Recipe(NamedTuple):
    """`weight` and `level_price` are the annealing's. An output may be `slack` levels late."""

    has_xor: bool
    heat: float
    most_leaves: int
    moves_per_gate: int
    weight: float
    level_price: float
    slack: int


def shrink(given: Slice, recipe: Recipe, moves: int, seed: int) -> tuple[Genes, int]:
    """Return the genes of an equal netlist, and the moves that were made."""
    compiled = _shrinker(recipe.has_xor, typeof(given), typeof(recipe))
    return compiled.call(given, recipe, moves, Stream(seed))


@cache
def _shrinker(has_xor: bool, slice_type: Any, recipe_type: Any) -> CompiledKernel:
    parts, columns = 2 ** (MOST_LEAVES - _SAMPLE_BITS), MOST_LEAVES + 2 * _MOST_GATES
    tables = bit_blocks.empty_table(parts * columns, 1).reshape(parts, columns, 1, -1)
    specification = Specification(tables, list(range(_MOST_GATES)), has_bound=False)
    shape = MOST_LEAVES, _MOST_GATES, 2 * _MOST_GATES
    anneal = annealing(specification, specification.sample(), shape, has_xor)
    anneal.state.timing.floor, anneal.state.most_work = _EARLY_ENOUGH, 2**62
    anneal.state.has_limit = True
    state = Scratch(anneal=anneal, annealing=anneal.state, patterns=_patterns())
    signature = Tuple((signatures.GENES, int64))(slice_type, recipe_type, int64, signatures.STREAM)
    return CompiledKernel(_shrink.bind(state), signature)


def _patterns() -> NDArray[np.uint64]:
    """The first leaves take all their values in each part. The others are random bits, which the
    part's number inverts. So the parts hold each row once, and any one of them is a fair sample.
    """
    rows = np.arange(2**_SAMPLE_BITS)[:, np.newaxis]
    counted = rows >> np.arange(_SAMPLE_BITS) & 1
    drawn = np.random.default_rng(0).integers(2, size=(len(rows), MOST_LEAVES - _SAMPLE_BITS))
    return bit_blocks.table_of(np.hstack([counted, drawn]).astype(bool))


@kernel(boundscheck=False)
def _shrink(
    state: State, given: Slice, recipe: Recipe, moves: int, rng: Stream
) -> tuple[Genes, int]:
    network, made = from_genes(given.genes, len(given.arrivals), len(given.required)), 0
    cost = _cost(network, given, recipe)
    while made < moves and gate_count(network):
        leaves = recipe.most_leaves - below(rng, 1 + _LEAF_SPREAD)
        is_inside = grow_window(network, leaves, _MOST_GATES, rng)
        window = cut_out(network, is_inside)
        _load(state, window)
        _set_times(state.annealing, window, network, is_inside, given, recipe)
        effort = min(recipe.moves_per_gate * gate_count(window.network), moves - made)
        genes, spent = _annealed(state, recipe, effort, rng)
        made += max(spent, 1)
        new = from_genes(genes, len(window.leaves), len(window.roots))
        changed = tidied(spliced(network, window.leaves, window.roots, new), recipe.has_xor, rng)
        new_cost = _cost(changed, given, recipe)
        if new_cost <= cost:
            network, cost = changed, new_cost
    return to_genes(network), made


@inline
def _cost(network: Network, given: Slice, recipe: Recipe) -> float:
    lateness = max(lateness_of(network, given.arrivals, given.required), _EARLY_ENOUGH)
    return gate_count(network) + recipe.level_price * lateness


@inline
def _load(state: State, window: Part) -> None:
    """Make the window the annealer's circuit, and what it computes the specification."""
    annealer, leaves, roots = state.annealing, len(window.leaves), len(window.roots)
    circuit, specification, values = annealer.circuit, annealer.specification, annealer.scratch
    circuit.first, circuit.output_count = 1 + leaves, roots
    genes = to_genes(window.network)
    low_level.copy(genes, annealer.checked, len(genes))
    annealer.checked_length = len(genes)
    read_genes(circuit, annealer.checked, annealer.checked_length)
    specification.part_count = 1 << max(leaves - _SAMPLE_BITS, 0)
    # A check on all rows costs as much as a move for every few parts.
    annealer.first_interval = 8 + specification.part_count // 4
    for part in range(specification.part_count):
        table = specification.parts[part]
        for leaf in range(leaves):
            inversion = bit_blocks.all_if(part << _SAMPLE_BITS >> leaf)
            bit_blocks.store(table, leaf, 0, bit_blocks.load(state.patterns, leaf, 0) ^ inversion)
        set_inputs(circuit, values, table)
        simulate_all(circuit, values)
        for root in range(roots):
            wanted = bit_blocks.load(values, circuit.outputs[root] >> 1, 0)
            bit_blocks.store(table, leaves + root, 0, wanted)
            bit_blocks.store(table, leaves + roots + root, 0, bit_blocks.all_if(1))
    words = (leaves + 2 * roots) * bit_blocks.WORDS
    low_level.copy(specification.parts[0].reshape(-1), annealer.sample.reshape(-1), words)


@inline
def _set_times(
    annealer: State,
    window: Part,
    network: Network,
    is_inside: NDArray[np.bool_],
    given: Slice,
    recipe: Recipe,
) -> None:
    levels, deadlines = window_bounds(
        network, is_inside, given.arrivals, given.required, recipe.slack
    )
    for place, leaf in enumerate(window.leaves):
        annealer.timing.levels[1 + place] = annealer.timing.soft[1 + place] = levels[leaf]
    for place, root in enumerate(window.roots):
        annealer.timing.required[place] = deadlines[root]


@inline
def _annealed(state: State, recipe: Recipe, moves: int, rng: Stream) -> tuple[Genes, int]:
    """Heat the window, and cool it. Taking the last circuit lets the netlist drift."""
    annealer, gates = state.annealing, state.annealing.circuit.count
    annealer.most_gates, annealer.weight = gates + gates // 2 + 50, recipe.weight
    annealer.level_price = recipe.level_price if recipe.weight else 0.0
    annealer.heat = _HOT * recipe.heat
    made = state.anneal(moves - moves // 4, rng)
    best, least = annealer.best[: annealer.best_length].copy(), annealer.best_cost
    annealer.heat = _COLD
    made += state.anneal(moves - made, rng)
    if least < annealer.best_cost and least < gates:
        return best, made
    return annealer.checked[: annealer.checked_length].copy(), made
