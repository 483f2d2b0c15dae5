"""An Artificial Bee Colony (Karaboga, 2005) for CGP, in plain Python with ask and tell.

Each member is a food source. A bee tries a neighbour of one, which is a mutated copy.
"""

import random

from cgp_plugins import Component, Optimizer, Setting, hookimpl


class BeeColony(Optimizer):
    def __init__(self, toolbox, sources, limit):
        super().__init__(toolbox)
        self.sources, self.limit = sources, limit

    def start(self):
        super().start()
        self.failures = [0] * self.sources

    def generate(self):
        if not self.population:
            return self.toolbox.population(n=self.sources)
        fitness = [max(source.fitness.values[0], 0) for source in self.population]
        nectar = [1 / (1 + each) + 1e-12 for each in fitness]
        employed = list(range(self.sources))
        onlookers = random.choices(employed, nectar, k=self.sources)
        self.visits = employed + onlookers
        bees = [self.neighbour(self.population[index]) for index in self.visits]

        # A scout gives up the source that has failed longest, unless that is the best one.
        stalest = max(employed, key=self.failures.__getitem__)
        if self.failures[stalest] > self.limit and fitness[stalest] > min(fitness):
            self.visits.append(stalest)
            bees.append(self.toolbox.individual())
        return bees

    def neighbour(self, source):
        return self.toolbox.mutate(self.toolbox.clone(source))[0]

    def update(self, bees):
        if not self.population:
            self.population = list(bees)
            return
        # The last batch of a run may be short.
        for number, (index, bee) in enumerate(zip(self.visits, bees, strict=False)):
            source, is_scout = self.population[index], number == 2 * self.sources
            is_news = is_scout or bee.fitness > source.fitness
            self.failures[index] = 0 if is_news else self.failures[index] + 1
            # A bee wins a tie, because CGP depends on neutral drift.
            if is_scout or bee.fitness >= source.fitness:
                self.population[index] = bee


@hookimpl
def cgp_optimizers():
    settings = [
        Setting("sources", int, 4, "food sources, each with two bees", at_least=1, at_most=10_000),
        Setting("limit", int, 2000, "failures after which a source is given up", at_least=1),
    ]
    summary = "an Artificial Bee Colony"
    return [Component("abc", BeeColony, summary, settings=settings, uses=["mutation"])]
