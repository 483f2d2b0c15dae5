"""Single and probabilistic mutation (Trautwein et al., section 2.2)."""

from typing import Any

import numpy as np

from ...contracts.component import Component
from ...contracts.genome import Genome, set_gene
from ...contracts.representation import require
from ...contracts.setting import Setting
from ...kernels.kernel import BoundKernel, inline, kernel
from ...kernels.state import State
from ...kernels.stream import Stream, below, gap, log_miss, other_below
from .genome import GENES_PER_NODE, Cartesian


@inline
def _change(state: State, genome: Genome, gene: Any, rng: Stream) -> bool:
    """Give a gene a different value, if it has one."""
    if state.choices[gene] == 1:
        return False
    set_gene(genome, gene, other_below(rng, state.choices[gene], genome.genes[gene]))
    return True


@kernel
def _single(state: State, genome: Genome, rng: Stream) -> None:
    while True:
        gene = np.uint64(below(rng, genome.length))
        # A node is active when its function gene is. Outputs always are.
        first = gene - gene % np.uint64(GENES_PER_NODE)
        if _change(state, genome, gene, rng) and genome.active[first]:
            return


@kernel
def _probabilistic(state: State, genome: Genome, rng: Stream) -> None:
    gene = gap(rng, state.log_miss)
    while gene < genome.length:
        _change(state, genome, gene, rng)
        gene += 1 + gap(rng, state.log_miss)


def single(toolbox: Any) -> BoundKernel:
    return _single.bind(choices=require(toolbox, Cartesian, "Single mutation").choices)


def probabilistic(toolbox: Any, rate: float) -> BoundKernel:
    choices = require(toolbox, Cartesian, "Probabilistic mutation").choices
    return _probabilistic.bind(choices=choices, log_miss=log_miss(rate))


SINGLE = Component("single", single, "change genes until one of an active node or an output has")
PROBABILISTIC = Component(
    "probabilistic",
    probabilistic,
    "change each gene with some probability",
    settings=[Setting("rate", float, 0.03, "each gene's chance to change", above=0, at_most=1)],
)
