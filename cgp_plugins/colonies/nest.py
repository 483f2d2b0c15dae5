"""The constructor that all colonies share, with restarts, smoothing and a decaying beta."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any

import numpy as np
from numba.core.types import boolean, int64, void

from ..contracts.construct import REINFORCE, Constructor
from ..contracts.genome import Genome, Pool, put, take
from ..contracts.individual import Individual
from ..contracts.representation import require
from ..contracts.setting import Setting
from ..errors import InputError
from ..kernels.kernel import BoundKernel, Operator, inline, kernel
from ..kernels.state import State
from ..kernels.stream import Stream
from ..representations.cgp.genome import GENES_PER_NODE, Cartesian
from .distance import DISTANCES
from .draw import draw, set_beta, total_up
from .trails import Trails, level, smooth, write_key

MAX_NODES = 10_000
ARCHIVE_SIZE = 256
STAGNATION = 500

UPDATE = boolean(*REINFORCE.args, int64)  # (ants, the best of them) -> whether a trail has changed

# The paper's systems have none of these, so tuning leaves them off unless it is asked.
_extra = partial(Setting, tune=False)


def settings(rho: float, beta: float = 1.0, distance: str = "logarithmic") -> list[Setting]:
    return [
        Setting(
            "rho",
            float,
            rho,
            "the share of pheromone that is kept",
            above=0,
            below=1,
            tune=(0.1, 0.99),
        ),
        Setting("beta", float, beta, "the weight of distance", at_least=0, at_most=20, tune=(0, 5)),
        Setting("distance", str, distance, "from a node to its sources", choices=DISTANCES),
        _extra("beta_decay", float, 1.0, "beta's factor each iteration", at_least=0, at_most=1),
        _extra("restart_after", int, 0, "idle iterations until a restart; 0 is never", at_least=0),
        _extra("smoothing", float, 0.0, "how far trails are evened out", at_least=0, at_most=1),
        _extra("smooth_after", int, 50, "idle iterations between smoothings", at_least=1),
    ]


def tau0(default: float) -> Setting:
    return Setting("tau0", float, default, "the initial pheromone", at_least=1e-12, at_most=1e12)


BEST = Setting("best", str, "global", "which ant is the best", choices=("global", "iteration"))


class AntConstructor(Constructor, ABC):
    """Its kernels share a state, the *nest*, whose `leader` is the best ant since a restart."""

    wins_ties = False
    picks = 2
    """How many of a node's sources make one decision."""

    def __init__(self, toolbox: Any, distance: str, tau0: float = 1.0, **settings: Any) -> None:
        self.cgp = require(toolbox, Cartesian, "An ant colony")
        if self.cgp.nodes > MAX_NODES:
            raise InputError(f"An ant colony has at most {MAX_NODES:,} nodes.")
        self.distance, self.settings = DISTANCES.index(distance), {"tau0": tau0, **settings}
        # Restarts are how a colony goes on after it has stalled.
        self.stagnation = 0 if settings["restart_after"] else STAGNATION

    def rows(self) -> list[tuple[int, int, int, int]]:
        """Return an ant's decisions as `Trails` takes them: (gene, picks, values, reach)."""
        cgp, picks, rows = self.cgp, self.picks, []
        for gene, values in enumerate(cgp.choices.tolist()):
            node, place = divmod(gene, GENES_PER_NODE)
            is_output = node >= cgp.nodes and gene < cgp.first_constant
            if node < cgp.nodes and place in range(1, GENES_PER_NODE, picks):
                rows.append((gene, picks, values, node + 1))
            elif node >= cgp.nodes or place == 0:
                rows.append((gene, 1, values, cgp.nodes + 1 if is_output else 1))
        return rows

    @abstractmethod
    def kernels(self, nest: State) -> tuple[BoundKernel, BoundKernel]:
        """Return the kernel that builds an ant, and one in the role UPDATE."""

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        settings, capacity = self.settings, self.cgp.capacity
        nest = State(
            trails=Trails(np.array(self.rows()), self.distance),
            leader=Genome(capacity),
            leader_fitness=np.inf,
            mark_active=self.cgp.kernels.mark_active,
            wins_ties=self.wins_ties,
            iterations=0,
            idle=0,
            revision=0,
            restarts=0,
            archive=Pool(ARCHIVE_SIZE, capacity),
            **{name: settings[name] for name in _SHARED},
        )
        reset = Operator(_reset.bind(nest), void())
        reset.call()
        build, update = self.kernels(nest)
        return build, _reinforce.bind(nest=nest, update=Operator(update, UPDATE), reset=reset)

    def observe(self, state: State) -> dict[str, float]:
        restarts = {"restarts": state.nest.restarts} if state.nest.restart_after else {}
        return {"entropy": state.nest.trails.entropy(), **restarts}

    def archive(self, state: State) -> list[Individual]:
        nest = state.nest
        latest = self.cgp.scored(nest.leader.genes, nest.leader_fitness)
        return self.cgp.members(nest.archive) + [latest] * bool(nest.iterations)


_SHARED = ("tau0", "rho", "beta", "beta_decay", "restart_after", "smoothing", "smooth_after")


@inline
def quality(fitness: float) -> float:
    """The paper's 1 / (1 + f). A fitness of the user's own that is negative counts as 0."""
    return 1 / (1 + max(fitness, 0.0))


@kernel(boundscheck=False)
def build_whole(nest: State, genome: Genome, rng: Stream) -> None:
    genome.length = len(genome.genes)
    for row in range(len(nest.trails.base)):
        write_key(nest.trails, row, draw(nest.trails, row, rng), genome.genes)


@kernel(boundscheck=False)
def _reset(nest: State) -> None:
    for row in range(len(nest.trails.base)):
        level(nest.trails, row, nest.tau0)
    set_beta(nest.trails, nest.beta)
    nest.iterations, nest.idle, nest.leader_fitness = 0, 0, np.inf
    nest.revision += 1


@kernel(boundscheck=False)
def _reinforce(state: State, ants: Pool) -> None:
    nest, trails, best = state.nest, state.nest.trails, 0
    for ant in range(ants.count):
        best = ant if ants.fitness[ant] < ants.fitness[best] else best
    is_better = ants.fitness[best] < nest.leader_fitness or not nest.iterations
    if is_better or (nest.wins_ties and ants.fitness[best] == nest.leader_fitness):
        take(ants, best, nest.leader)
        nest.mark_active(nest.leader)
        nest.leader_fitness = ants.fitness[best]
    nest.idle = 0 if is_better else nest.idle + 1
    if nest.restart_after and nest.idle >= nest.restart_after:
        _set_aside(nest.archive, nest.leader, nest.leader_fitness)
        nest.restarts += 1
        state.reset()
        return
    has_changed = state.update(ants, best)
    nest.iterations += 1
    if nest.smoothing and nest.idle and nest.idle % nest.smooth_after == 0:
        has_changed = True
        for row in range(len(trails.base)):
            smooth(trails, row, nest.smoothing)
    if nest.beta_decay < 1 and trails.beta:
        has_changed = True
        set_beta(trails, trails.beta * nest.beta_decay)
    for row in range(len(trails.base) if has_changed else 0):
        total_up(trails, row)
    nest.revision += has_changed


@inline
def _set_aside(archive: Pool, genome: Genome, fitness: float) -> None:
    """A full archive gives up its worst."""
    place = archive.count
    if place == ARCHIVE_SIZE:
        place = 0
        for other in range(ARCHIVE_SIZE):
            place = other if archive.fitness[other] > archive.fitness[place] else place
        if archive.fitness[place] <= fitness:
            return
    put(archive, place, genome, fitness)


@inline
def best_ant(nest: State, ants: Pool, best: int, is_global: bool) -> tuple[Any, float]:
    """Return the genes and the quality of the ant that deposits."""
    if is_global:
        return nest.leader.genes, quality(nest.leader_fitness)
    return ants.genes[best], quality(ants.fitness[best])
