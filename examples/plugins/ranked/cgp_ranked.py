"""The rank-based Ant System (Bullnheimer, Hartl and Strauss, 1999), as an update rule."""

import numpy as np

from cgp_plugins import AntConstructor, Setting, hookimpl, pheromones
from cgp_plugins.compiled import kernel


@kernel
def by_rank(state, ants, best):
    colony, ranks = state.colony, state.ranks
    pheromones.evaporate(colony)
    order = np.argsort(ants.fitness[: ants.count])
    for rank, ant in enumerate(order[: ranks - 1], 1):
        quality = pheromones.quality(colony, ants.fitness[ant])
        pheromones.deposit(colony, ants.genes[ant], (ranks - rank) * quality)
    quality = pheromones.quality(colony, colony.leader_fitness)
    pheromones.deposit(colony, colony.leader.genes, ranks * quality)
    return True


class Ranked(AntConstructor):
    def update(self, colony):
        return by_rank.bind(colony=colony, ranks=self.settings["ranks"])


@hookimpl
def cgp_constructors():
    ranks = Setting("ranks", int, 6, "the ants that deposit, with the best so far", at_least=1)
    return [Ranked.component("ranked", "rank-based Ant System", [ranks])]
