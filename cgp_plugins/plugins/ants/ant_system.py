"""The Ant System (section 3.1), and its form with each ant's local best tour (section 3.4)."""

import numpy as np

from cgp_plugins.api import Component
from cgp_plugins.compiled import BoundKernel, Members, State, inline, kernel, signatures

from .colony import MAX_ANTS
from .constructor import AntConstructor, ColonyState, build_whole, quality, settings, tau0
from .trails import deposit, evaporate, key_in


class AntSystem(AntConstructor):
    def kernels(self, colony: ColonyState) -> tuple[BoundKernel, BoundKernel]:
        return build_whole.bind(colony), _by_quality.bind(colony=colony, amount=np.zeros(MAX_ANTS))


class LocalBestTour(AntConstructor):
    def kernels(self, colony: ColonyState) -> tuple[BoundKernel, BoundKernel]:
        amount, own_best = np.zeros((2, MAX_ANTS))
        return build_whole.bind(colony), _by_own_best.bind(
            colony=colony, amount=amount, own_best=own_best
        )


@inline
def _all_deposit(colony: ColonyState, ants: Members, amount: np.ndarray) -> bool:
    """Equation 2."""
    trails = colony.trails
    for row in range(len(trails.base)):
        evaporate(trails, row, colony.rho)
        for ant in range(ants.count):
            deposit(trails, row, key_in(trails, row, ants.genes[ant]), amount[ant])
    return True


@kernel
def _by_quality(state: State, ants: Members, best: int) -> bool:
    for ant in range(ants.count):
        state.amount[ant] = quality(state.colony, ants.fitness[ant])
    return _all_deposit(state.colony, ants, state.amount)


@kernel
def _by_own_best(state: State, ants: Members, best: int) -> bool:
    if not state.colony.iterations:
        state.own_best[:] = np.inf
    for ant in range(ants.count):
        state.own_best[ant] = min(state.own_best[ant], ants.fitness[ant])
        state.amount[ant] = _nearness(state.colony, state.own_best[ant], ants.fitness[ant])
    return _all_deposit(state.colony, ants, state.amount)


@inline
def _nearness(colony: ColonyState, own_best: float, fitness: float) -> float:
    if colony.leader_fitness < 0:  # A ratio of fitnesses means nothing then.
        present = quality(colony, fitness)
        return present / quality(colony, own_best) if present else 0.0
    if fitness == np.inf:
        return 0.0
    if fitness >= signatures.TOO_LARGE:  # To be as large as ever is no merit.
        return quality(colony, fitness)
    return own_best / fitness if fitness else 1.0


ANT_SYSTEM = Component(
    "as",
    AntSystem,
    "Ant System: every ant deposits by its fitness",
    settings=[*settings(rho=0.9, distance="constant"), tau0(100.0)],
)
LOCAL_BEST_TOUR = Component(
    "aslbt",
    LocalBestTour,
    "Ant System Local Best Tour: every ant deposits by how near it came to its own best",
    settings=[*settings(rho=0.9, distance="constant"), tau0(100.0)],
)
