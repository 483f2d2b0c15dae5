"""The Ant Colony System (section 3.2), with Dorigo and Gambardella's equations."""

from cgp_plugins.api import Component, Setting
from cgp_plugins.compiled import BoundKernel, Genome, Members, State, Stream, kernel, uniform

from .colony_state import ColonyState
from .constructor import AntConstructor
from .heaviest import Heaviest, draw_heaviest, survey
from .pheromones import best_ant, draw, find, key_in, touch
from .settings import BEST, tau0, usual
from .trails import FLOOR, UNTOUCHED, write_key


class ColonySystem(AntConstructor):
    def kernels(self, colony: ColonyState) -> tuple[BoundKernel, BoundKernel]:
        state = State(
            colony=colony,
            q0=self.settings["q0"],
            global_decay=self.settings["global_decay"],
            is_global=self.settings["best"] == "global",
            top=Heaviest(len(colony.trails.base)),
            surveyed=0,
        )
        return _build.bind(state), _update.bind(state)


@kernel(boundscheck=False)
def _build(state: State, genome: Genome, rng: Stream) -> None:
    trails, top = state.colony.trails, state.top
    if state.surveyed != state.colony.revision:
        for row in range(len(trails.base)):
            survey(top, trails, row)
        state.surveyed = state.colony.revision
    genome.length = len(genome.genes)
    for row in range(len(trails.base)):
        exploits = uniform(rng) < state.q0
        key = draw_heaviest(top, trails, row, rng) if exploits else draw(trails, row, rng)
        write_key(trails, row, key, genome.genes)


@kernel
def _update(state: State, ants: Members, best: int) -> bool:
    colony, trails, alpha = state.colony, state.colony.trails, state.global_decay
    genes, quality = best_ant(colony, ants, best, state.is_global)
    for row in range(len(trails.base)):
        tau = trails.tau[row]
        for ant in range(ants.count):
            # An entry that is at tau0 stays there, and need not be listed.
            look_up = find(trails, row, key_in(trails, row, ants.genes[ant]))
            if look_up != UNTOUCHED or trails.base[row] != colony.tau0:
                place = touch(trails, row, key_in(trails, row, ants.genes[ant]))
                tau[place] = colony.rho * tau[place] + (1 - colony.rho) * colony.tau0
        place = touch(trails, row, key_in(trails, row, genes))
        tau[place] = max((1 - alpha) * tau[place] + alpha * quality, FLOOR)
    return True


COLONY_SYSTEM = Component(
    "acs",
    ColonySystem,
    "Ant Colony System: ants mostly take the heaviest choice, and the best one deposits",
    settings=[
        *usual(0.99),
        tau0(0.001),
        BEST,
        Setting(
            "q0", float, 0.9, "the chance to take the heaviest", at_least=0, at_most=1, tune=False
        ),
        Setting("global_decay", float, 0.1, "the weight of the best's deposit", above=0, at_most=1),
    ],
)
