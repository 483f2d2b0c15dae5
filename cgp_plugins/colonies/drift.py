"""Drifting ants: a colony that keeps the small steps and the neutral drift of (1 + 4) CGP.

An ant copies the leader, and rebuilds random genes from the pheromones until it has changed one
that the program reads. It wins ties. Each improvement lays a trail, in every node, to the functions
that the leader's program uses. Sources are drawn by distance alone: trails to those in use make
programs smaller and worse.
"""

from typing import Any

import numpy as np

from ..contracts.component import Component
from ..contracts.genome import Genome, Pool, load
from ..contracts.setting import Setting
from ..kernels.kernel import BoundKernel, kernel
from ..kernels.state import State
from ..kernels.stream import Stream, below, other_below
from ..representations.cgp.genome import GENES_PER_NODE
from .draw import draw
from .nest import AntConstructor, settings
from .trails import deposit, rescale

_REPEATS = 50


class Drift(AntConstructor):
    wins_ties, picks = True, 1

    def __init__(self, toolbox: Any, **settings: Any) -> None:
        super().__init__(toolbox, **settings)
        self.stagnation = 0

    def kernels(self, nest: State) -> tuple[BoundKernel, BoundKernel]:
        state = State(
            nest=nest,
            create=self.cgp.kernels.create,
            nodes=self.cgp.nodes,
            trust=self.settings["trust"],
            uses=np.zeros(len(self.cgp.primitives.functions)),
        )
        return _build.bind(state), _update.bind(state)


@kernel(boundscheck=False)
def _build(state: State, genome: Genome, rng: Stream) -> None:
    nest, leader = state.nest, state.nest.leader
    if not nest.iterations:
        state.create(genome, rng)
        return
    load(genome, leader.genes, leader.length)
    repeats = 0
    while True:
        gene = below(rng, genome.length)
        value, own = draw(nest.trails, gene, rng), leader.genes[gene]
        if leader.active[gene] and value == own and nest.trails.values[gene] > 1:
            # With a high beta, the leader's own value may be all but certain.
            repeats += 1
            value = other_below(rng, nest.trails.values[gene], own) if repeats > _REPEATS else own
        genome.genes[gene] = value
        if leader.active[gene] and value != own:
            return


@kernel
def _update(state: State, ants: Pool, best: int) -> bool:
    nest, uses = state.nest, state.uses
    if nest.idle:
        return False
    function_genes, active = range(0, GENES_PER_NODE * state.nodes, GENES_PER_NODE), 0
    uses[:] = 0
    for gene in function_genes:
        uses[nest.leader.genes[gene]] += nest.leader.active[gene]
        active += nest.leader.active[gene]
    # In the long run a row's trails weigh `trust` times as much as its base.
    amount = (1 - nest.rho) * state.trust * nest.tau0 * len(uses) / max(active, 1)
    for gene in function_genes:
        rescale(nest.trails, gene, nest.rho, 0.0, nest.tau0, np.inf)
        for function in range(len(uses)):
            deposit(nest.trails, gene, function, amount * uses[function])
    return True


DRIFT_ANTS = Component(
    "drift-ants",
    Drift,
    "ants rebuild a few genes of the best so far, always an active one, and win ties",
    settings=[
        *settings(rho=0.5, distance="manhattan"),
        Setting("trust", float, 1.0, "the trails' weight; 0 is uniform", at_least=0, at_most=100),
    ],
)
