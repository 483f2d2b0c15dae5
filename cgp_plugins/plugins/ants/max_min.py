"""The Max-Min Ant System (section 3.3), with Stützle and Hoos's limits."""

from cgp_plugins.api import Component
from cgp_plugins.compiled import BoundKernel, Members, State, kernel

from .colony_state import ColonyState
from .constructor import AntConstructor
from .pheromones import best_ant, choices, deposit_in, evaporate_in, key_in, level, quality, rescale
from .settings import BEST, usual
from .trails import FLOOR

# The chance that a converged colony builds its best genome again.
P_BEST = 0.05


class MaxMin(AntConstructor):
    def update(self, colony: ColonyState) -> BoundKernel:
        return _update.bind(
            colony=colony,
            is_global=self.settings["best"] == "global",
            root=P_BEST ** (1 / self.cgp.nodes),
            has_limits=False,
        )


@kernel
def _update(state: State, ants: Members, best: int) -> bool:
    colony, trails, root = state.colony, state.colony.trails, state.root
    tau_max = quality(colony, colony.leader_fitness) / (1 - colony.rho)
    had_limits = state.has_limits and colony.iterations > 0
    # Until some ant has a finite fitness, there is nothing to set the limits by.
    state.has_limits = tau_max > FLOOR
    if not state.has_limits:
        return False
    genes, amount = best_ant(colony, ants, best, state.is_global)
    for row in range(len(trails.base)):
        if not had_limits and trails.touched[row]:  # A start has laid this trail.
            rescale(trails, row, tau_max / trails.tau[row, 0], 0.0, FLOOR, tau_max)
        elif not had_limits:
            level(trails, row, tau_max)
        evaporate_in(trails, row, colony.rho)
        deposit_in(trails, row, key_in(trails, row, genes), amount)
        tau_min = tau_max * (1 - root) / ((choices(trails, row) - 1) * root)
        rescale(trails, row, 1.0, 0.0, min(tau_min, tau_max), tau_max)
    return True


MAX_MIN = Component(
    "mmas",
    MaxMin,
    "Max-Min Ant System: the best ant deposits, and trails stay within limits",
    settings=[*usual(0.9, beta=2.0), BEST],
)
