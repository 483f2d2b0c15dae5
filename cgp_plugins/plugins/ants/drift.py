"""Drifting ants: a colony that keeps the small steps and the neutral drift of (1 + 4) CGP.

An ant copies the leader, and rebuilds random genes from the pheromones until it has changed one
that the program reads. It wins ties. Each improvement lays a trail, in every node, to the functions
that the leader's program uses. Sources are drawn by distance alone: trails to those in use make
programs smaller and worse.
"""

from typing import Any

import numpy as np

from cgp_plugins.api import Component, Individual, Toolbox
from cgp_plugins.compiled import (
    BoundKernel,
    Genome,
    Members,
    State,
    Stream,
    below,
    genomes,
    kernel,
    other_below,
)

from .colony_state import ColonyState
from .constructor import AntConstructor
from .pheromones import deposit_in, draw, rescale
from .settings import trust, usual

_REPEATS = 50


class Drift(AntConstructor):
    wins_ties = True
    picks = 1

    def __init__(self, toolbox: Toolbox, **settings: Any) -> None:
        super().__init__(toolbox, **settings)
        self.stagnation = 0

    def start_from(self, state: State, starts: list[Individual]) -> None:
        """The start lays its trail as any improvement does, once it has become the leader."""

    def kernels(self, colony: ColonyState) -> tuple[BoundKernel, BoundKernel]:
        state = State(
            colony=colony,
            create=self.cgp.kernels.create,
            **self.cgp.layout,
            trust=self.settings["trust"],
            uses=np.zeros(len(self.cgp.primitives.functions)),
        )
        return _build.bind(state), _update.bind(state)


@kernel(boundscheck=False)
def _build(state: State, genome: Genome, rng: Stream) -> None:
    colony, leader = state.colony, state.colony.leader
    if not colony.iterations:
        state.create(genome, rng)
        return
    genomes.load(genome, leader.genes, leader.length)
    repeats = 0
    while True:
        gene = below(rng, genome.length)
        value, own = draw(colony.trails, gene, rng), leader.genes[gene]
        if leader.active[gene] and value == own and colony.trails.values[gene] > 1:
            # With a high beta, the leader's own value may be all but certain.
            repeats += 1
            value = other_below(rng, colony.trails.values[gene], own) if repeats > _REPEATS else own
        genome.genes[gene] = value
        if leader.active[gene] and value != own:
            return


@kernel
def _update(state: State, ants: Members, best: int) -> bool:
    colony, uses = state.colony, state.uses
    if colony.idle:
        return False
    function_genes = range(0, state.first_output, state.genes_per_node)
    active = 0
    uses[:] = 0
    for gene in function_genes:
        if colony.leader.active[gene] and colony.leader.genes[gene] < len(uses):  # No affine.
            uses[colony.leader.genes[gene]] += 1
            active += 1
    # In the long run a row's trails weigh `trust` times as much as its base.
    amount = (1 - colony.rho) * state.trust * colony.tau0 * len(uses) / max(active, 1)
    for gene in function_genes:
        rescale(colony.trails, gene, colony.rho, 0.0, colony.tau0, np.inf)
        for function in range(len(uses)):
            deposit_in(colony.trails, gene, function, amount * uses[function])
    return True


DRIFT_ANTS = Component(
    "drift-ants",
    Drift,
    "ants rebuild a few genes of the best so far, always an active one, and win ties",
    settings=[*usual(0.5, distance="manhattan"), trust(1.0)],
)
