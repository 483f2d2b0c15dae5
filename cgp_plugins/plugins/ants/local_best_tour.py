"""The Ant System with each ant's local best tour (section 3.4)."""

import numpy as np

from cgp_plugins.compiled import BoundKernel, Members, State, inline, kernel, signatures

from .ant_system import all_deposit
from .colony import MAX_ANTS
from .colony_state import ColonyState
from .constructor import AntConstructor
from .pheromones import quality


class LocalBestTour(AntConstructor):
    def update(self, colony: ColonyState) -> BoundKernel:
        amount, own_best = np.zeros((2, MAX_ANTS))
        return _by_own_best.bind(colony=colony, amount=amount, own_best=own_best)


@kernel
def _by_own_best(state: State, ants: Members, best: int) -> bool:
    if not state.colony.iterations:
        state.own_best[:] = np.inf
    for ant in range(ants.count):
        state.own_best[ant] = min(state.own_best[ant], ants.fitness[ant])
        state.amount[ant] = _nearness(state.colony, state.own_best[ant], ants.fitness[ant])
    return all_deposit(state.colony, ants, state.amount)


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


LOCAL_BEST_TOUR = LocalBestTour.component(
    "aslbt", "Ant System Local Best Tour: every ant deposits by how near it came to its own best"
)
