"""An Artificial Bee Colony (Karaboga, 2005) for CGP, as two kernels.

Each member is a food source. A bee tries a neighbour of one, which is a mutated copy. The plugin
guide has the same optimizer in plain Python.
"""

import numpy as np

from cgp_plugins import Component, Setting, hookimpl
from cgp_plugins.compiled import Search, State, fresh, inline, kernel, mutant, replace, uniform


@inline
def by_nectar(fitness, rng):
    """Draw a source, with a weight of 1 / (1 + its fitness), or 1 - its fitness under 0."""
    drawn, total = 0, 0.0
    for source in range(len(fitness)):
        own = fitness[source]
        nectar = 1 - own if own < 0 else 1 / (1 + own) + 1e-12
        total += nectar
        if uniform(rng) * total < nectar:
            drawn = source
    return drawn


@kernel
def ask(state, population, rng):
    fitness, bee, sources = population.members.fitness, population.candidates.count, state.sources
    if bee == 2 * sources:
        fresh(population, rng)
        population.cutoff = np.inf
        return True
    # Each source has an employed bee, and then the onlookers choose.
    state.visits[bee] = source = bee if bee < sources else by_nectar(fitness, rng)
    mutant(population, source, rng)
    population.cutoff = fitness[source]
    if bee + 1 < 2 * sources:
        return False
    # A scout gives up the source that has failed longest, unless that is the best one.
    state.visits[bee + 1] = stalest = state.failures.argmax()
    return state.failures[stalest] <= state.limit or fitness[stalest] == fitness.min()


@kernel
def tell(state, population, rng):
    sources, bees = population.members, population.candidates
    for bee in range(bees.count):  # The last batch of a run may be short.
        source, is_scout = state.visits[bee], bee == 2 * state.sources
        is_news = is_scout or bees.fitness[bee] < sources.fitness[source]
        state.failures[source] = 0 if is_news else state.failures[source] + 1
        # A bee wins a tie, because CGP depends on neutral drift.
        if is_scout or bees.fitness[bee] <= sources.fitness[source]:
            replace(population, source, bee)


class BeeColony(Search):
    def __init__(self, toolbox, sources, limit):
        self.size, self.batch, self.limit = sources, 2 * sources + 1, limit

    def start(self):
        failures, visits = np.zeros(self.size, np.int64), np.zeros(self.batch, np.int64)
        state = State(sources=self.size, limit=self.limit, failures=failures, visits=visits)
        return ask.bind(state), tell.bind(state)


@hookimpl
def cgp_optimizers():
    settings = [
        Setting("sources", int, 4, "food sources, each with two bees", at_least=1, at_most=10_000),
        Setting("limit", int, 2000, "failures after which a source is given up", at_least=1),
    ]
    summary = "an Artificial Bee Colony"
    return [Component("abc", BeeColony, summary, settings=settings, uses=["mutation"])]
