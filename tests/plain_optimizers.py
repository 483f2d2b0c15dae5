"""The built-in optimizers in plain Python, with ask and tell: the reference for their kernels."""

from functools import partial

from numba import float64

from cgp_plugins import Component, Optimizer
from cgp_plugins.engine.registry import registry
from cgp_plugins.kernels.kernel import Kernel
from cgp_plugins.kernels.stream import STREAM, current_stream, uniform

_uniform = Kernel(uniform)


def draw_from_the_run():
    return _uniform.compile(float64(STREAM))[0](current_stream())


class Strategy(Optimizer):
    def __init__(self, toolbox, skip, mu=1, lambda_=4, keeps_parents=True, crossover_rate=None):
        super().__init__(toolbox)
        self.mu, self.lambda_, self.keeps_parents, self.skip = mu, lambda_, keeps_parents, skip

    def start(self):
        super().start()
        self.turn = 0

    def generate(self):
        if not self.population:
            return self.toolbox.population(n=self.mu)
        return [self.child() for _ in range(self.lambda_)]

    def child(self):
        parent = self.population[self.turn % len(self.population)]
        self.turn += 1
        (child,) = self.toolbox.mutate(self.toolbox.clone(parent))
        is_same = self.skip and parent.representation.has_same_active_genes(parent, child)
        child.fitness.wvalues = parent.fitness.wvalues if is_same else ()
        return child

    def update(self, candidates):
        if not self.population:
            self.population = list(candidates)
            return
        pool = candidates + self.population if self.keeps_parents else candidates
        if len(pool) >= self.mu:
            self.population = self.toolbox.select(pool, self.mu)


class SteadyState(Optimizer):
    def __init__(self, toolbox, population, crossover_rate):
        super().__init__(toolbox)
        self.size = self.batches_per_generation = population
        self.given_rate = crossover_rate

    @property
    def crossover_rate(self):
        default = 0.9 if hasattr(self.toolbox, "mate") else 0
        return default if self.given_rate is None else self.given_rate

    def generate(self):
        toolbox, population = self.toolbox, self.population
        if not population:
            return toolbox.population(n=self.size)
        (first,) = toolbox.select(population, 1)
        if draw_from_the_run() < self.crossover_rate:
            # The last member takes the first parent's place.
            others = [population[-1] if each is first else each for each in population[:-1]]
            (second,) = toolbox.select(others, 1)
            return [toolbox.mate(toolbox.clone(first), toolbox.clone(second))[0]]
        return list(toolbox.mutate(toolbox.clone(first)))

    def update(self, candidates):
        if not self.population:
            self.population = list(candidates)
            return
        for child in candidates:
            self.population[self.toolbox.replace(self.population)] = child

    def observe(self):
        is_full = len(self.population) == self.size
        return self.toolbox.replace.observe(self.population) if is_full else {}


class Colony(Optimizer):
    has_initial_batch = False

    def __init__(self, toolbox, ants):
        super().__init__(toolbox)
        self.ants, self.learner = ants, toolbox.construct.func
        self.stagnation = self.learner.stagnation

    def start(self):
        super().start()
        self.learner.start()

    def generate(self):
        return [self.toolbox.construct() for _ in range(self.ants)]

    def update(self, candidates):
        self.population = list(candidates)
        self.learner.reinforce(self.population)

    def observe(self):
        return self.learner.observe()


class RandomSearch(Optimizer):
    has_initial_batch = False

    def generate(self):
        return self.toolbox.population(n=1)

    def update(self, candidates):
        self.population = list(candidates)


_BUILDS = {
    "standard": Strategy,
    "mu-plus-lambda": Strategy,
    "mu-comma-lambda": partial(Strategy, keeps_parents=False),
    "steady-state": SteadyState,
    "random": RandomSearch,
}


def plain(name):
    """Return the plain form of a built-in optimizer, with that one's settings and defaults."""
    ours = registry().find("optimizer", name)
    fields = {field: getattr(ours, field) for field in ("settings", "uses", "defaults")}
    return Component("plain", _BUILDS.get(name, Colony), **fields)
