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
    genomes,
    inline,
    kernel,
    signatures,
)

from .distance import DISTANCES
from .draw import draw, set_beta, total_up
from .trails import Trails, choices, key_in, level, smooth, touch, visibility_of, write_key

MAX_NODES = 10_000
ARCHIVE_SIZE = 256
STAGNATION = 500
_SAMPLE = 4096  # So many entries stand for a row, which may have 10^8.

# (ants, the best of them) -> whether a trail has changed
UPDATE = boolean(signatures.MEMBERS, int64)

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


class ColonyState(State):
    """What the kernels of a colony share. The `leader` is the best ant since a restart.

    `idle` counts the iterations since the leader improved, and `revision` the changes of the
    trails. The `archive` has the leader of each earlier restart.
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


class AntConstructor(Constructor, ABC):
    """A subclass says how an ant is built, and how the trails are updated."""

    wins_ties = False
    picks = 2
    """How many of a node's sources make one decision."""

    def __init__(self, toolbox: Toolbox, distance: str, tau0: float = 1.0, **settings: Any) -> None:
        self.cgp = require(toolbox, Cartesian, "An ant colony")
        if self.cgp.nodes > MAX_NODES:
            raise InputError(f"An ant colony has at most {MAX_NODES:,} nodes.")
        self.cgp.refuse_levels_back("An ant may choose any earlier node as a source")
        self.distance = DISTANCES.index(distance)
        self.settings = {"tau0": tau0, **settings}
        # Restarts are how a colony goes on after it has stalled.
        self.stagnation = 0 if settings["restart_after"] else STAGNATION

    def rows(self) -> list[tuple[int, int, int, int]]:
        """Return an ant's decisions as `Trails` takes them: (gene, picks, values, reach)."""
        cgp, picks = self.cgp, self.picks
        rows = []
        for gene, values in enumerate(cgp.choices.tolist()):
            node, place = divmod(gene, cgp.genes_per_node)
            is_output = node >= cgp.nodes and gene < cgp.first_constant
            if node < cgp.nodes and place in range(1, cgp.genes_per_node, picks):
                rows.append((gene, min(picks, cgp.genes_per_node - place), values, node + 1))
            elif node >= cgp.nodes or place == 0:
                rows.append((gene, 1, values, cgp.nodes + 1 if is_output else 1))
        return rows

    @abstractmethod
    def kernels(self, colony: ColonyState) -> tuple[BoundKernel, BoundKernel]:
        """Return the kernel that builds an ant, and one in the role UPDATE."""

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        trails = Trails(np.array(self.rows()), self.distance)
        colony = ColonyState(self.cgp, trails, self.wins_ties, self.settings)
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
        figures = {"entropy": state.colony.trails.entropy()}
        if state.colony.restart_after:
            figures["restarts"] = state.colony.restarts
        return figures

    def archive(self, state: State) -> list[Individual]:
        colony = state.colony
        individuals = self.cgp.individuals(colony.archive)
        if colony.iterations:
            leader = Individual(self.cgp, colony.leader.genes)
            leader.fitness.values = (colony.leader_fitness,)
            individuals.append(leader)
        return individuals


@inline
def quality(colony: ColonyState, fitness: float) -> float:
    """The paper's 1 / (1 + f), with f measured from the leader's fitness if that is negative.

    Until an ant is within `max_size`, f is the number of nodes that it has more than the leader.
    """
    if signatures.TOO_LARGE <= colony.leader_fitness < np.inf:
        return 1 / (1 + (fitness - colony.leader_fitness) / signatures.TOO_LARGE)
    return 1 / (1 + (fitness - min(colony.leader_fitness, 0.0)))


@kernel(boundscheck=False)
def build_whole(colony: ColonyState, genome: Genome, rng: Stream) -> None:
    genome.length = len(genome.genes)
    for row in range(len(colony.trails.base)):
        write_key(colony.trails, row, draw(colony.trails, row, rng), genome.genes)


@kernel(boundscheck=False)
def _reset(colony: ColonyState) -> None:
    for row in range(len(colony.trails.base)):
        level(colony.trails, row, colony.tau0)
    set_beta(colony.trails, colony.beta)
    colony.iterations = colony.idle = 0
    colony.leader_fitness = np.inf
    colony.revision += 1


@kernel
def _lay_trail(state: State) -> None:
    """Make a program's decisions so heavy that an ant leaves them about once."""
    trails = state.colony.trails
    for row in state.rows:
        place = touch(trails, row, key_in(trails, row, state.genes))
        total = 0.0
        stride = 1 + choices(trails, row) // _SAMPLE
        for key in range(choices(trails, row) - 1, -1, -stride):
            total += stride * visibility_of(trails, row, key)
        trails.tau[row, place] *= len(state.rows) * total / trails.visibility[row, place]
        total_up(trails, row)
    state.colony.revision += 1


@kernel(boundscheck=False)
def _reinforce(state: State, ants: Members) -> None:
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


@inline
def best_ant(colony: ColonyState, ants: Members, best: int, is_global: bool) -> tuple[Any, float]:
    """Return the genes and the quality of the ant that deposits."""
    if is_global:
        return colony.leader.genes, quality(colony, colony.leader_fitness)
    return ants.genes[best], quality(colony, ants.fitness[best])
