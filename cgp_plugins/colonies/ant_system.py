"""The Ant System (section 3.1), and its form with each ant's local best tour (section 3.4)."""

import numpy as np

from ..contracts.component import Component
from ..contracts.genome import Pool
from ..kernels.kernel import BoundKernel, inline, kernel
from ..kernels.state import State
from ..optimizers.colony import MAX_ANTS
from .nest import AntConstructor, build_whole, quality, settings, tau0
from .trails import deposit, evaporate, key_in


class AntSystem(AntConstructor):
    def kernels(self, nest: State) -> tuple[BoundKernel, BoundKernel]:
        return build_whole.bind(nest), _by_quality.bind(nest=nest, amount=np.zeros(MAX_ANTS))


class LocalBestTour(AntConstructor):
    def kernels(self, nest: State) -> tuple[BoundKernel, BoundKernel]:
        amount, own_best = np.zeros((2, MAX_ANTS))
        return build_whole.bind(nest), _by_own_best.bind(
            nest=nest, amount=amount, own_best=own_best
        )


@inline
def _all_deposit(nest: State, ants: Pool, amount: np.ndarray) -> bool:
    """Equation 2."""
    trails = nest.trails
    for row in range(len(trails.base)):
        evaporate(trails, row, nest.rho)
        for ant in range(ants.count):
            deposit(trails, row, key_in(trails, row, ants.genes[ant]), amount[ant])
    return True


@kernel
def _by_quality(state: State, ants: Pool, best: int) -> bool:
    for ant in range(ants.count):
        state.amount[ant] = quality(ants.fitness[ant])
    return _all_deposit(state.nest, ants, state.amount)


@kernel
def _by_own_best(state: State, ants: Pool, best: int) -> bool:
    if not state.nest.iterations:
        state.own_best[:] = np.inf
    for ant in range(ants.count):
        fitness = max(ants.fitness[ant], 0.0)
        state.own_best[ant] = min(state.own_best[ant], fitness)
        ratio = state.own_best[ant] / fitness if fitness else 1.0
        state.amount[ant] = ratio if fitness < np.inf else 0.0
    return _all_deposit(state.nest, ants, state.amount)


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
