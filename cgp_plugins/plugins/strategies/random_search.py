"""Random search, R in Fieldsend and Moraglio."""

from cgp_plugins.api import Component
from cgp_plugins.compiled import (
    BoundKernel,
    Population,
    Search,
    State,
    Stream,
    fresh,
    kernel,
    replace,
)


class RandomSearch(Search):
    """Its population is the latest sample."""

    has_initial_batch = False

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        return _ask.bind(), _tell.bind()


@kernel
def _ask(state: State, population: Population, rng: Stream) -> bool:
    fresh(population, rng)
    return True


@kernel
def _tell(state: State, population: Population, rng: Stream) -> None:
    for sample in range(population.candidates.count):
        replace(population, 0, sample)


RANDOM_SEARCH = Component("random", lambda toolbox: RandomSearch(), "only sample new programs")
