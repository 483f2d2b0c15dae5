"""The steady-state algorithm of Fieldsend and Moraglio (Algorithm 1)."""

from cgp_plugins.api import Component, Setting, Toolbox
from cgp_plugins.compiled import (
    BoundKernel,
    Population,
    Scheme,
    State,
    Stream,
    crossed,
    kernel,
    mutant,
    replace,
    select_parent,
    uniform,
    victim,
)

from .mating import CROSSOVER_RATE, Mating


class SteadyState(Mating):
    def __init__(self, toolbox: Toolbox, population: int, crossover_rate: float | None) -> None:
        super().__init__(crossover_rate)
        self.size = self.batches_per_generation = population

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        return _ask.bind(crossover_rate=self.crossover_rate), _tell.bind()


@kernel(boundscheck=False)
def _ask(state: State, population: Population, rng: Stream) -> bool:
    first = select_parent(population, rng)
    if uniform(rng) < state.crossover_rate:
        crossed(population, first, select_parent(population, rng, first), rng)
    else:
        mutant(population, first, rng)
    return True


@kernel(boundscheck=False)
def _tell(state: State, population: Population, rng: Stream) -> None:
    for child in range(population.candidates.count):
        replace(population, victim(population, rng, child), child)


STEADY_STATE = Component(
    "steady-state",
    SteadyState,
    "one child at a time, in place of the victim that a replacement scheme picks",
    settings=[
        Setting(
            "population", int, 100, "members", at_least=Scheme.smallest_population, at_most=100_000
        ),
        CROSSOVER_RATE,
    ],
    uses=["mutation", "crossover", "selection", "replacement"],
    defaults={"selection": "binary", "replacement": "DP"},
    keeps=["selection"],
)
