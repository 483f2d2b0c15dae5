"""What follows each iteration in every colony: the leader, restarts, smoothing and beta."""

import numpy as np

from cgp_plugins.compiled import Genome, Members, State, genomes, inline, kernel

from .colony_state import ARCHIVE_SIZE, ColonyState
from .draw import set_beta, total_up
from .trails import level, smooth


@kernel(boundscheck=False)
def reset(colony: ColonyState) -> None:
    for row in range(len(colony.trails.base)):
        level(colony.trails, row, colony.tau0)
    set_beta(colony.trails, colony.beta)
    colony.iterations = colony.idle = 0
    colony.leader_fitness = np.inf
    colony.revision += 1


@kernel(boundscheck=False)
def reinforce(state: State, ants: Members) -> None:
    colony, trails = state.colony, state.colony.trails
    best = 0
    for ant in range(ants.count):
        best = ant if ants.fitness[ant] < ants.fitness[best] else best
    is_better = ants.fitness[best] < colony.leader_fitness or not colony.iterations
    if is_better or (colony.wins_ties and ants.fitness[best] == colony.leader_fitness):
        genomes.take(ants, best, colony.leader)
        colony.mark_active(colony.leader)
        colony.leader_fitness = ants.fitness[best]
    colony.idle = 0 if is_better else colony.idle + 1
    if colony.restart_after and colony.idle >= colony.restart_after:
        _add_to_archive(colony.archive, colony.leader, colony.leader_fitness)
        colony.restarts += 1
        state.reset()
        return
    has_changed = state.update(ants, best)
    colony.iterations += 1
    if colony.smoothing and colony.idle and colony.idle % colony.smooth_after == 0:
        has_changed = True
        for row in range(len(trails.base)):
            smooth(trails, row, colony.smoothing)
    if colony.beta_decay < 1 and trails.beta:
        has_changed = True
        set_beta(trails, trails.beta * colony.beta_decay)
    if has_changed:
        for row in range(len(trails.base)):
            total_up(trails, row)
        colony.revision += 1


@inline
def _add_to_archive(archive: Members, genome: Genome, fitness: float) -> None:
    """A full archive gives up its worst."""
    place = archive.count
    if place == ARCHIVE_SIZE:
        place = 0
        for other in range(ARCHIVE_SIZE):
            place = other if archive.fitness[other] > archive.fitness[place] else place
        if archive.fitness[place] <= fitness:
            return
    genomes.put(archive, place, genome)
    archive.fitness[place] = fitness
    archive.count = max(archive.count, place + 1)
