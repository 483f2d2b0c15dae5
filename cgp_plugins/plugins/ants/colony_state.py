"""The state of a colony, and what an update rule does with it."""

from typing import Any

import numpy as np
from numba.core.types import float64, void
from numpy.typing import NDArray

from cgp_plugins import Cartesian
from cgp_plugins.api import ContractError
from cgp_plugins.compiled import CompiledKernel, Genome, Members, State, inline, kernel, signatures

from .trails import FLOOR, Trails, deposit_in, evaporate_in, key_in, rescale

ARCHIVE_SIZE = 256


class ColonyState(State):
    """What the kernels of a colony share. The `leader` is the best ant since a restart.

    `idle` counts the iterations since the leader improved, and `revision` the changes of the
    trails. The `archive` has the leader of each earlier restart. The methods are for a rule in
    Python, and a kernel calls the functions of the same names in `pheromones`.
    """

    trails: Trails
    leader: Genome
    leader_fitness: float
    mark_active: CompiledKernel
    wins_ties: bool
    iterations: int
    idle: int
    revision: int
    restarts: int
    archive: Members
    tau0: float
    rho: float
    beta: float
    beta_decay: float
    restart_after: int
    smoothing: float
    smooth_after: int

    def __init__(
        self, cgp: Cartesian, trails: Trails, wins_ties: bool, settings: dict[str, Any]
    ) -> None:
        super().__init__(
            trails=trails,
            leader=Genome(cgp.capacity),
            leader_fitness=np.inf,
            mark_active=cgp.kernels.mark_active,
            wins_ties=wins_ties,
            iterations=0,
            idle=0,
            revision=0,
            restarts=0,
            archive=Members(ARCHIVE_SIZE, cgp.capacity),
            tau0=settings["tau0"],
            rho=settings["rho"],
            beta=settings["beta"],
            beta_decay=settings["beta_decay"],
            restart_after=settings["restart_after"],
            smoothing=settings["smoothing"],
            smooth_after=settings["smooth_after"],
        )

    def quality(self, fitness: float) -> float:
        return quality(self, fitness)

    def evaporate(self) -> None:
        CompiledKernel(_evaporate.bind(self), void()).call()

    def deposit(self, genes: Any, amount: float) -> None:
        compiled = CompiledKernel(_deposit.bind(self), void(signatures.GENES, float64))
        compiled.call(np.array(genes, np.int32), float(amount))

    def limit(self, low: float, high: float) -> None:
        CompiledKernel(_limit.bind(self), void(float64, float64)).call(float(low), float(high))


@inline
def quality(colony: ColonyState, fitness: float) -> float:
    """The paper's 1 / (1 + f), with f measured from the leader's fitness if that is negative.

    Until an ant is within `max_size`, f is the number of nodes that it has more than the leader.
    """
    if signatures.TOO_LARGE <= colony.leader_fitness < np.inf:
        return 1 / (1 + (fitness - colony.leader_fitness) / signatures.TOO_LARGE)
    return 1 / (1 + (fitness - min(colony.leader_fitness, 0.0)))


@inline
def best_ant(colony: ColonyState, ants: Members, best: int, is_global: bool) -> tuple[Any, float]:
    """Return the genes and the quality of the ant that deposits."""
    if is_global:
        return colony.leader.genes, quality(colony, colony.leader_fitness)
    return ants.genes[best], quality(colony, ants.fitness[best])


@inline(boundscheck=False)
def evaporate(colony: ColonyState) -> None:
    """Multiply every entry by `rho`."""
    for row in range(len(colony.trails.base)):
        evaporate_in(colony.trails, row, colony.rho)


@inline(boundscheck=False)
def deposit(colony: ColonyState, genes: NDArray[np.int32], amount: float) -> None:
    """Add to the entry of each decision in an ant's genes."""
    if not 0 <= amount < np.inf or len(genes) != len(colony.leader.genes):
        raise ContractError("a deposit takes an ant's genes, and a finite amount from 0 up")
    for row in range(len(colony.trails.base)):
        deposit_in(colony.trails, row, key_in(colony.trails, row, genes), amount)


@inline(boundscheck=False)
def limit(colony: ColonyState, low: float, high: float) -> None:
    """Bring every entry within two limits."""
    for row in range(len(colony.trails.base)):
        rescale(colony.trails, row, 1.0, 0.0, max(low, FLOOR), max(high, FLOOR))


_evaporate, _deposit, _limit = kernel(evaporate), kernel(deposit), kernel(limit)
