"""The update rule of the Ant System (section 3.1), which a colony has unless it gives another."""

import numpy as np

from cgp_plugins.compiled import BoundKernel, Members, State, inline, kernel

from .colony import MAX_ANTS
from .colony_state import ColonyState
from .pheromones import deposit_in, evaporate_in, key_in, quality


def by_quality(colony: ColonyState) -> BoundKernel:
    return _by_quality.bind(colony=colony, amount=np.zeros(MAX_ANTS))


@inline
def all_deposit(colony: ColonyState, ants: Members, amount: np.ndarray) -> bool:
    """Equation 2."""
    trails = colony.trails
    for row in range(len(trails.base)):
        evaporate_in(trails, row, colony.rho)
        for ant in range(ants.count):
            deposit_in(trails, row, key_in(trails, row, ants.genes[ant]), amount[ant])
    return True


@kernel
def _by_quality(state: State, ants: Members, best: int) -> bool:
    for ant in range(ants.count):
        state.amount[ant] = quality(state.colony, ants.fitness[ant])
    return all_deposit(state.colony, ants, state.amount)
