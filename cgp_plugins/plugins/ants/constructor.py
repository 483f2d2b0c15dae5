"""The base of all colonies, which a plugin gives a heuristic, a distance or an update rule."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.core.types import boolean, int64, void

from cgp_plugins import Cartesian
from cgp_plugins.api import Component, Individual, InputError, Setting, Toolbox, require
from cgp_plugins.compiled import (
    BoundKernel,
    Callback,
    CompiledKernel,
    Constructor,
    Members,
    Scratch,
    State,
    call_python,
    kernel,
    signatures,
)

from . import iteration
from .ant_system import by_quality
from .building import Heuristic, build_whole, with_heuristic
from .colony_state import ColonyState
from .distance import DISTANCES, Distance
from .draw import total_up
from .settings import tau0, usual
from .trails import Trails, choices, key_in, touch, visibility_of

MAX_NODES = 10_000
STAGNATION = 500
_SAMPLE = 4096  # So many entries stand for a row, which may have 10^8.

# (ants, the best of them) -> whether a trail has changed
UPDATE = boolean(signatures.MEMBERS, int64)
Update = BoundKernel | Callable[[list[Individual]], None]

_ANT_SYSTEM_SETTINGS = (*usual(0.9, distance="constant"), tau0(100.0))
_UNLESS_OFFERED = {each.name: each.default for each in _ANT_SYSTEM_SETTINGS} | {"tau0": 1.0}


class AntConstructor(Constructor):
    """The Ant System, and the base of every colony: pheromone tables, drawing, restarts and log.

    A subclass overrides `update`, `heuristic` or `distance`. Each returns a bound kernel or a
    plain function, and is called anew for each run.
    """

    wins_ties = False
    """Whether an ant that is as good as the leader takes its place."""
    picks = 2
    """How many of a node's sources make one decision."""

    def __init__(self, toolbox: Toolbox, **settings: Any) -> None:
        self.cgp = require(toolbox, Cartesian, "An ant colony")
        if self.cgp.nodes > MAX_NODES:
            raise InputError(f"An ant colony has at most {MAX_NODES:,} nodes.")
        self.cgp.refuse_levels_back("An ant may choose any earlier node as a source")
        self.settings: dict[str, Any] = _UNLESS_OFFERED | settings
        # Restarts are how a colony goes on after it has stalled.
        self.stagnation = 0 if self.settings["restart_after"] else STAGNATION

    @classmethod
    def component(cls, name: str, summary: str, settings: Sequence[Setting] = ()) -> Component:
        """Return it with the settings of `as`. Those given are added, or replace a namesake."""
        by_name = {each.name: each for each in (*_ANT_SYSTEM_SETTINGS, *settings)}
        return Component(name, cls, summary, settings=list(by_name.values()))

    def update(self, colony: ColonyState) -> Update:
        """Return the rule that changes the pheromones once an iteration's ants are scored.

        A kernel takes (state, ants, best) and returns whether it has changed any. A function takes
        the list of the ants.
        """
        return by_quality(colony)

    def heuristic(self, colony: ColonyState) -> Heuristic | None:
        """Return what gives a factor from 0 to 1 to the choice that an ant has just written.

        A kernel takes (state, genome, gene), and a function (genome, gene).
        """
        return None

    def distance(self) -> Distance:
        """Return the distance d from a node to its sources, whose weight is (1/d)^beta.

        A kernel takes (state, first gap, second gap), and a function the two gaps.
        """
        return DISTANCES[self.settings["distance"]]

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

    def kernels(self, colony: ColonyState) -> tuple[BoundKernel, Update]:
        """Return the kernel that builds an ant, and the update rule."""
        return build_whole.bind(colony), self.update(colony)

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        distance = self.distance()
        trails = Trails(np.array(self.rows()), distance)
        colony = ColonyState(self.cgp, trails, self.wins_ties, self.settings)
        reset = CompiledKernel(iteration.reset.bind(colony), void())
        reset.call()
        build, update = self.kernels(colony)
        if heuristic := self.heuristic(colony):
            build = with_heuristic(colony, heuristic)
        self.calls_python = any(map(callable, (distance, update, heuristic)))
        if not isinstance(update, BoundKernel):
            update = self._calling(update)
        return build, iteration.reinforce.bind(
            colony=colony, update=CompiledKernel(update, UPDATE), reset=reset
        )

    def _calling(self, rule: Callable[[list[Individual]], None]) -> BoundKernel:
        """Return a kernel that hands Python the ants one by one, and the rule all of them."""
        ants: list[Individual] = []
        ant = Members(1, self.cgp.capacity)
        ant.count = 1

        def take(left: int) -> None:
            ants.extend(self.cgp.individuals(ant))
            if not left:
                given = ants.copy()
                ants.clear()
                rule(given)

        return _update_in_python.bind(Scratch(ant=ant, take=Callback(take)))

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


@kernel
def _update_in_python(state: State, ants: Members, best: int) -> bool:
    for ant in range(ants.count):
        state.ant.genes[0], state.ant.lengths[0] = ants.genes[ant], ants.lengths[ant]
        state.ant.fitness[0] = ants.fitness[ant]
        call_python(state.take, ants.count - ant - 1)
    return True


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


ANT_SYSTEM = AntConstructor.component("as", "Ant System: every ant deposits by its fitness")
