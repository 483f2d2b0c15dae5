"""The constructor that all colonies share, with restarts, smoothing and a decaying beta."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any

import numpy as np
from numba.core.types import boolean, int64, void

from cgp_plugins import Cartesian
from cgp_plugins.api import Individual, InputError, Setting, Toolbox, require
from cgp_plugins.compiled import (
    BoundKernel,
    CompiledKernel,
    Constructor,
    Genome,
    Members,
    State,
    Stream,
    inline,
    kernel,
    put,
    signatures,
    take,
)

from .distance import DISTANCES
from .draw import draw, set_beta, total_up
from .trails import Trails, choices, key_in, level, smooth, touch, visibility_of, write_key

MAX_NODES = 10_000
ARCHIVE_SIZE = 256
STAGNATION = 500
_SAMPLE = 4096  # So many entries stand for a row, which may have 10^8.

UPDATE = boolean(
    *signatures.REINFORCE.args, int64
)  # (ants, the best of them) -> whether a trail has changed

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
        _extra(
            "restart_after",
            int,
            0,
            "idle iterations until a restart; 0 is never",
            at_least=0,
            at_most=2**62,
        ),
        _extra("smoothing", float, 0.0, "how far trails are evened out", at_least=0, at_most=1),
        _extra(
            "smooth_after", int, 50, "idle iterations between smoothings", at_least=1, at_most=2**62
        ),
    ]


def tau0(default: float) -> Setting:
    return Setting("tau0", float, default, "the initial pheromone", at_least=1e-12, at_most=1e12)


BEST = Setting("best", str, "global", "which ant is the best", choices=("global", "iteration"))


class AntConstructor(Constructor, ABC):
    """Its kernels share a state, the colony, whose `leader` is the best ant since a restart."""

    wins_ties = False
    picks = 2
    """How many of a node's sources make one decision."""

    def __init__(self, toolbox: Toolbox, distance: str, tau0: float = 1.0, **settings: Any) -> None:
        self.cgp = require(toolbox, Cartesian, "An ant colony")
        if self.cgp.nodes > MAX_NODES:
            raise InputError(f"An ant colony has at most {MAX_NODES:,} nodes.")
        self.cgp.refuse_levels_back("An ant may choose any earlier node as a source")
        self.distance, self.settings = DISTANCES.index(distance), {"tau0": tau0, **settings}
        # Restarts are how a colony goes on after it has stalled.
        self.stagnation = 0 if settings["restart_after"] else STAGNATION

    def rows(self) -> list[tuple[int, int, int, int]]:
        """Return an ant's decisions as `Trails` takes them: (gene, picks, values, reach)."""
        cgp, picks, rows = self.cgp, self.picks, []
        for gene, values in enumerate(cgp.choices.tolist()):
            node, place = divmod(gene, cgp.genes_per_node)
            is_output = node >= cgp.nodes and gene < cgp.first_constant
            if node < cgp.nodes and place in range(1, cgp.genes_per_node, picks):
                rows.append((gene, min(picks, cgp.genes_per_node - place), values, node + 1))
            elif node >= cgp.nodes or place == 0:
                rows.append((gene, 1, values, cgp.nodes + 1 if is_output else 1))
        return rows

    @abstractmethod
    def kernels(self, colony: State) -> tuple[BoundKernel, BoundKernel]:
        """Return the kernel that builds an ant, and one in the role UPDATE."""

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        settings, capacity = self.settings, self.cgp.capacity
        colony = State(
            trails=Trails(np.array(self.rows()), self.distance),
            leader=Genome(capacity),
            leader_fitness=np.inf,
            mark_active=self.cgp.kernels.mark_active,
            wins_ties=self.wins_ties,
            iterations=0,
            idle=0,
            revision=0,
            restarts=0,
            archive=Members(ARCHIVE_SIZE, capacity),
            **{name: settings[name] for name in _SHARED},
        )
        reset = CompiledKernel(_reset.bind(colony), void())
        reset.call()
        build, update = self.kernels(colony)
        return build, _reinforce.bind(
            colony=colony, update=CompiledKernel(update, UPDATE), reset=reset
        )

    def start_from(self, state: State, starts: list[Individual]) -> None:
        genes = starts[0].genes
        rows = np.flatnonzero(self.cgp.active_genes(genes)[state.colony.trails.gene])
        CompiledKernel(_lay_trail.bind(colony=state.colony, genes=genes, rows=rows), void()).call()

    def observe(self, state: State) -> dict[str, float]:
        restarts = {"restarts": state.colony.restarts} if state.colony.restart_after else {}
        return {"entropy": state.colony.trails.entropy(), **restarts}

    def archive(self, state: State) -> list[Individual]:
        colony = state.colony
        latest = Individual(self.cgp, colony.leader.genes)
        latest.fitness.values = (colony.leader_fitness,)
        return self.cgp.individuals(colony.archive) + [latest] * bool(colony.iterations)


_SHARED = ("tau0", "rho", "beta", "beta_decay", "restart_after", "smoothing", "smooth_after")


@inline
def quality(colony: State, fitness: float) -> float:
    """The paper's 1 / (1 + f), with f measured from the leader's fitness if that is negative."""
    return 1 / (1 + (fitness - min(colony.leader_fitness, 0.0)))


@kernel(boundscheck=False)
def build_whole(colony: State, genome: Genome, rng: Stream) -> None:
    genome.length = len(genome.genes)
    for row in range(len(colony.trails.base)):
        write_key(colony.trails, row, draw(colony.trails, row, rng), genome.genes)


@kernel(boundscheck=False)
def _reset(colony: State) -> None:
    for row in range(len(colony.trails.base)):
        level(colony.trails, row, colony.tau0)
    set_beta(colony.trails, colony.beta)
    colony.iterations, colony.idle, colony.leader_fitness = 0, 0, np.inf
    colony.revision += 1


@kernel
def _lay_trail(state: State) -> None:
    """Make a program's decisions so heavy that an ant leaves them about once."""
    trails = state.colony.trails
    for row in state.rows:
        place, total = touch(trails, row, key_in(trails, row, state.genes)), 0.0
        stride = 1 + choices(trails, row) // _SAMPLE
        for key in range(choices(trails, row) - 1, -1, -stride):
            total += stride * visibility_of(trails, row, key)
        trails.tau[row, place] *= len(state.rows) * total / trails.visibility[row, place]
        total_up(trails, row)
    state.colony.revision += 1


@kernel(boundscheck=False)
def _reinforce(state: State, ants: Members) -> None:
    colony, trails, best = state.colony, state.colony.trails, 0
    for ant in range(ants.count):
        best = ant if ants.fitness[ant] < ants.fitness[best] else best
    is_better = ants.fitness[best] < colony.leader_fitness or not colony.iterations
    if is_better or (colony.wins_ties and ants.fitness[best] == colony.leader_fitness):
        take(ants, best, colony.leader)
        colony.mark_active(colony.leader)
        colony.leader_fitness = ants.fitness[best]
    colony.idle = 0 if is_better else colony.idle + 1
    if colony.restart_after and colony.idle >= colony.restart_after:
        _set_aside(colony.archive, colony.leader, colony.leader_fitness)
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
    for row in range(len(trails.base) if has_changed else 0):
        total_up(trails, row)
    colony.revision += has_changed


@inline
def _set_aside(archive: Members, genome: Genome, fitness: float) -> None:
    """A full archive gives up its worst."""
    place = archive.count
    if place == ARCHIVE_SIZE:
        place = 0
        for other in range(ARCHIVE_SIZE):
            place = other if archive.fitness[other] > archive.fitness[place] else place
        if archive.fitness[place] <= fitness:
            return
    put(archive, place, genome)
    archive.fitness[place], archive.count = fitness, max(archive.count, place + 1)


@inline
def best_ant(colony: State, ants: Members, best: int, is_global: bool) -> tuple[Any, float]:
    """Return the genes and the quality of the ant that deposits."""
    if is_global:
        return colony.leader.genes, quality(colony, colony.leader_fitness)
    return ants.genes[best], quality(colony, ants.fitness[best])
