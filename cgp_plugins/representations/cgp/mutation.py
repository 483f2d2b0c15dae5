"""Single and probabilistic mutation (Trautwein et al., section 2.2)."""

from typing import Any

import numpy as np

from ...contracts.component import Component
from ...contracts.genome import Genome, set_gene
from ...contracts.representation import require
from ...contracts.setting import Setting
from ...kernels.kernel import BoundKernel, inline, kernel
from ...kernels.state import State
from ...kernels.stream import Stream, below, gap, log_miss, other_below, uniform
from .genome import CONSTANT_CHOICES, CONSTANT_ZERO, GENES_PER_NODE, Cartesian


@inline
def _change(state: State, genome: Genome, gene: Any, rng: Stream) -> bool:
    """Give a gene a different value, if it has one."""
    if state.choices[gene] == 1:
        return False
    if gene < state.first_constant:
        value = other_below(rng, state.choices[gene], genome.genes[gene])
    else:
        # Steps of every size are equally likely, so a constant can both jump and be fine-tuned.
        step = np.int64(CONSTANT_ZERO ** uniform(rng)) * (2 * below(rng, 2) - 1)
        value = (genome.genes[gene] + step) % CONSTANT_CHOICES
    set_gene(genome, gene, value)
    return True


@kernel(boundscheck=False)
def _single(state: State, genome: Genome, rng: Stream) -> None:
    while True:
        gene = np.uint64(below(rng, genome.length))
        # A node is active when its function gene is.
        first = gene - gene % np.uint64(GENES_PER_NODE) if gene < state.node_genes else gene
        if _change(state, genome, gene, rng) and genome.active[first]:
            return


@kernel
def _probabilistic(state: State, genome: Genome, rng: Stream) -> None:
    gene = gap(rng, state.log_miss)
    while gene < genome.length:
        _change(state, genome, np.uint64(gene), rng)
        gene += 1 + gap(rng, state.log_miss)


def _layout(toolbox: Any, user: str) -> dict[str, Any]:
    cgp = require(toolbox, Cartesian, user)
    bounds = {"node_genes": GENES_PER_NODE * cgp.nodes, "first_constant": cgp.first_constant}
    return {"choices": cgp.choices, **{name: np.uint64(at) for name, at in bounds.items()}}


def single(toolbox: Any) -> BoundKernel:
    return _single.bind(**_layout(toolbox, "Single mutation"))


def probabilistic(toolbox: Any, rate: float) -> BoundKernel:
    layout = _layout(toolbox, "Probabilistic mutation")
    return _probabilistic.bind(**layout, log_miss=log_miss(rate))


SINGLE = Component("single", single, "change genes until one of an active node or an output has")
PROBABILISTIC = Component(
    "probabilistic",
    probabilistic,
    "change each gene with some probability",
    settings=[Setting("rate", float, 0.03, "each gene's chance to change", above=0, at_most=1)],
)
