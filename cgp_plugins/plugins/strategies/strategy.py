"""The (mu + lambda) and (mu, lambda) evolution strategies."""

from functools import partial

import numpy as np

from cgp_plugins.api import Component, InputError, Setting, Toolbox
from cgp_plugins.compiled import (
    BoundKernel,
    Population,
    State,
    Stream,
    crossed,
    keep,
    kernel,
    mutant,
    mutate_again,
    other_below,
    select,
    uniform,
)

from .mating import CROSSOVER_RATE, Mating


class EvolutionStrategy(Mating):
    """With a crossover, a child is crossed with any other parent and then mutated."""

    def __init__(
        self,
        toolbox: Toolbox,
        mu: int,
        lambda_: int,
        keeps_parents: bool,
        skip: bool,
        crossover_rate: float | None = 0,
    ) -> None:
        # A `mate` that is only in the toolbox for DEAP's algorithms stays unused.
        is_crossed = "crossover" in toolbox.settings or crossover_rate
        super().__init__(crossover_rate if is_crossed else 0)
        if is_crossed and mu == 1:
            raise InputError("A crossover needs two parents, and mu is 1. Set mu=2 or more.")
        if not keeps_parents and lambda_ < mu:
            raise InputError(
                f"mu-comma-lambda selects its {mu} parents from the children alone, so lambda "
                f"must be at least {mu}, but is {lambda_}."
            )
        self.size, self.batch = mu, lambda_
        self.keeps_parents = keeps_parents
        self.skip = skip

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        chosen = np.zeros(self.size, np.int64)
        state = State(
            lambda_=self.batch,
            keeps_parents=self.keeps_parents,
            turn=0,
            chosen=chosen,
            crossover_rate=float(self.crossover_rate),
        )
        return _ask.bind(state), _tell.bind(state)


@kernel(boundscheck=False)
def _ask(strategy: State, population: Population, rng: Stream) -> bool:
    parents, children = population.members, population.candidates
    if strategy.keeps_parents and not children.count:
        # A child that is worse than every parent cannot be among the best.
        population.cutoff = parents.fitness[0]
        for parent in range(1, parents.count):
            population.cutoff = max(population.cutoff, parents.fitness[parent])
    elif strategy.keeps_parents and parents.count == 1:
        population.cutoff = min(population.cutoff, children.fitness[children.count - 1])
    parent = strategy.turn if strategy.turn < parents.count else 0
    strategy.turn = parent + 1
    if strategy.crossover_rate and parents.count > 1 and uniform(rng) < strategy.crossover_rate:
        crossed(population, parent, other_below(rng, parents.count, parent), rng)
        mutate_again(population, rng)
    else:
        mutant(population, parent, rng)
    return children.count + 1 == strategy.lambda_


@kernel(boundscheck=False)
def _tell(strategy: State, population: Population, rng: Stream) -> None:
    pool = population.candidates.count
    if strategy.keeps_parents:
        pool += population.members.count
    if pool >= len(strategy.chosen):  # The last batch may be too short to select from.
        select(population, strategy.chosen, rng, strategy.keeps_parents)
        keep(population, strategy.chosen)


SKIP = Setting(
    "skip", bool, False, "do not count a child whose active genes are its parent's", tune=False
)
_SIZES = [
    Setting("mu", int, 4, "parents", at_least=1, at_most=10_000, tune=(1, 30)),
    Setting(
        "lambda", int, 16, "children in a generation", at_least=1, at_most=10_000, tune=(4, 40)
    ),
]
_strategy = partial(
    Component,
    settings=[*_SIZES, SKIP, CROSSOVER_RATE],
    uses=["mutation", "crossover", "selection"],
    defaults={"crossover": None},
)

STRATEGIES = (
    Component(
        "standard",
        partial(EvolutionStrategy, mu=1, lambda_=4, keeps_parents=True),
        "the (1 + 4) evolution strategy",
        settings=[SKIP],
        uses=["mutation", "selection"],
        keeps=["selection"],
    ),
    _strategy(
        "mu-plus-lambda",
        partial(EvolutionStrategy, keeps_parents=True),
        "select from the children and the parents",
    ),
    _strategy(
        "mu-comma-lambda",
        partial(EvolutionStrategy, keeps_parents=False),
        "select from the children alone",
    ),
)
