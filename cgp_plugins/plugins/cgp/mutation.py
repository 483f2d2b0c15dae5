"""Single and probabilistic mutation (Trautwein et al., section 2.2)."""

from functools import partial
from typing import Any

import numpy as np

from cgp_plugins.api import Component, InputError, Setting, Toolbox, require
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

from .genome import Cartesian


@inline
def _change(state: State, genome: Genome, gene: Any, rng: Stream) -> bool:
    """Give a gene a different value, if it has one."""
    if state.choices[gene] == 1:
        return False
    if gene < state.first_constant:
        value = other_below(rng, state.choices[gene], genome.genes[gene])
    else:
        # Steps of every size are equally likely, so a constant can both jump and be fine-tuned.
        step = np.int64((state.choices[gene] // 2) ** uniform(rng)) * (2 * below(rng, 2) - 1)
        value = (genome.genes[gene] + step) % state.choices[gene]
    set_gene(genome, gene, value)
    return True


@kernel(boundscheck=False)
def _single(state: State, genome: Genome, rng: Stream) -> None:
    while True:
        gene = np.uint64(below(rng, genome.length))
        if _change(state, genome, gene, rng) and genome.active[state.function_gene[gene]]:
            return


@kernel(boundscheck=False)
def _probabilistic(state: State, genome: Genome, rng: Stream) -> None:
    for group in range(len(state.log_miss)):
        place = state.bounds[group] + streams.gap(rng, state.log_miss[group])
        while place < state.bounds[group + 1]:
            _change(state, genome, np.uint64(state.genes[place]), rng)
            place += 1 + streams.gap(rng, state.log_miss[group])


def _fields(cgp: Cartesian) -> dict[str, Any]:
    return {"choices": cgp.choices, "first_constant": np.uint64(cgp.first_constant)}


def single(toolbox: Toolbox) -> BoundKernel:
    cgp = require(toolbox, Cartesian, "Single mutation")
    # A node is active when its function gene is. Any other gene stands for itself.
    genes = np.arange(cgp.capacity, dtype=np.uint32)
    genes[: cgp.first_output] -= genes[: cgp.first_output] % cgp.genes_per_node
    return _single.bind(Scratch(**_fields(cgp), function_gene=genes))


def probabilistic(toolbox: Toolbox, rate: float, **own_rates: float | None) -> BoundKernel:
    cgp = require(toolbox, Cartesian, "Probabilistic mutation")
    function, connection, output = (
        rate if own_rates[name] is None else own_rates[name] for name in _KINDS
    )
    rates = np.full(cgp.capacity, rate)
    rates[: cgp.first_output] = connection
    rates[: cgp.first_output : cgp.genes_per_node] = function
    rates[cgp.first_output : cgp.first_constant] = output
    if not rates.any():
        raise InputError(f"No gene would ever change: {', '.join(_KINDS)} are all 0.")
    # The genes of one rate are skipped through together.
    distinct = np.unique(rates[rates > 0])
    groups = [np.flatnonzero(rates == each) for each in distinct]
    state = Scratch(
        **_fields(cgp),
        genes=np.concatenate(groups).astype(np.uint32),
        bounds=np.cumsum([0, *map(len, groups)]),
        log_miss=np.array([streams.log_miss(each) for each in distinct]),
    )
    return _probabilistic.bind(state)


_KINDS = {"function_rate": "function", "connection_rate": "connection", "output_rate": "output"}
_own_rate = partial(Setting, type=float, default=None, at_least=0, at_most=1)

SINGLE = Component("single", single, "change genes until one of an active node or an output has")
PROBABILISTIC = Component(
    "probabilistic",
    probabilistic,
    "change each gene with some probability",
    settings=[
        Setting("rate", float, 0.03, "each gene's chance to change", above=0, at_most=1),
        *(_own_rate(name, help=f"the rate of {kind} genes alone") for name, kind in _KINDS.items()),
    ],
)
