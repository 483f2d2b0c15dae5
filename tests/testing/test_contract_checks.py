import random
from functools import partial
from itertools import count

import numpy as np
import pytest

import cgp_plugins
from cgp_plugins import Component, ContractError, Function, Gate, Individual, Optimizer
from cgp_plugins.compiled import Constructor, Scheme, State, below, kernel, set_gene
from cgp_plugins.engine.registry import HOOKS, registry
from cgp_plugins.testing import check_component

BUILT_IN = [
    (kind, each.name.replace("-N", "-4"))
    for kind in HOOKS
    for each in registry().components(kind)
    if "*" not in each.name and kind != "problem_type"
]


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_the_built_ins_keep_their_contracts(kind, name):
    check_component(kind, name)


def given(operator):
    return Component("mine", lambda toolbox: operator)


def with_choices(a_kernel):
    return Component("mine", lambda toolbox: a_kernel.bind(choices=toolbox.representation.choices))


def out_of_range(individual):
    individual[1] = 99
    return (individual,)


def unseeded(individual):
    # Every function gene, since two runs could end on the same value of one gene.
    individual[:-1:3] = np.random.default_rng().integers(14, size=len(individual) // 3)
    return (individual,)


@kernel
def unlogged(state, genome, rng):
    gene = below(rng, genome.length)
    genome.genes[gene] = below(rng, state.choices[gene])


@kernel
def wild_output(state, genome, rng):
    set_gene(genome, genome.length - 1, -5)


@kernel
def wild_gene(state, genome, rng):
    set_gene(genome, 10**6, 0)


@kernel
def wild_victim(state, members, rng):
    return members.count


@kernel
def wild_pick(state, fitness, chosen, rng):
    chosen[0] = -1


@kernel
def no_length(state, genome, rng):
    pass


def sorts_in_place(members, k):
    members.sort(key=lambda member: member.fitness, reverse=True)
    return members[:k]


class Climber(Optimizer):
    def generate(self):
        if not self.population:
            return self.toolbox.population(n=1)
        return [self.toolbox.mutate(self.toolbox.clone(self.population[0]))[0] for _ in range(7)]

    def update(self, candidates):
        self.population = self.toolbox.select(candidates + self.population, 1)


class NeverClones(Climber):
    def generate(self):
        return [self.toolbox.mutate(each)[0] for each in self.population] or super().generate()


class Peeks(Climber):
    def generate(self):
        return sorted(super().generate(), key=self.toolbox.evaluate)


class NeverForgets(Climber):
    last = ()

    def start(self):
        self.population = list(self.last)

    def update(self, candidates):
        super().update(candidates)
        self.last = self.population


@pytest.mark.parametrize(
    ("kind", "component", "message"),
    [
        ("mutation", given(out_of_range), "valid genomes.*invalid genome"),
        ("mutation", given(unseeded), "one seed one run.*Draw only from"),
        ("mutation", given(lambda individual: (individual,)), "pickling.*top of a module"),
        ("mutation", with_choices(unlogged), "loop and deap agree.*set_gene"),
        ("selection", given(sorts_in_place), "select changed the population"),
        ("replacement", given(partial(min, default=0, key=id)), "victim's index"),
        ("optimizer", Component("mine", NeverClones), "parents left unchanged.*clone"),
        ("optimizer", Component("mine", Peeks), "budget kept.*but 601 were counted"),
        ("optimizer", Component("mine", NeverForgets), "Reset all state in `start`"),
        ("function", Function("mine", np.sin, fast=np.tanh), "the search computes"),
    ],
)
def test_a_broken_component_fails_with_its_cause(kind, component, message):
    cgp_plugins.register(kind, component)
    with pytest.raises(AssertionError, match=message):
        check_component(kind, "mine")


@pytest.mark.parametrize("engine", ["compiled", "python"])
@pytest.mark.parametrize(
    ("kind", "optimizer", "wild"),
    [
        ("mutation", "standard", wild_output),
        ("mutation", "steady-state", wild_gene),
        ("replacement", "steady-state", wild_victim),
        ("selection", "mu-plus-lambda", wild_pick),
        ("constructor", "colony", no_length),
    ],
)
def test_a_wild_kernel_is_an_error_and_not_a_crash(kind, optimizer, wild, engine):
    cgp_plugins.register(kind, with_choices(wild))
    toolbox = cgp_plugins.make_toolbox("parity-8", optimizer, **{kind: "mine"})
    with pytest.raises(ContractError, match=f"{kind}=mine"):
        cgp_plugins.evolve(toolbox, seed=0, engine=engine)


def clipped(x):
    return np.where(x > 1, 1, x)


def invert(a):
    return ~a


def uniform_crossover(first, second):
    for gene in range(len(first)):
        if random.random() < 0.5:
            first[gene], second[gene] = second[gene], first[gene]
    return first, second


class Imitate:
    """A constructor in plain Python, which copies half of the last iteration's best."""

    def __init__(self, toolbox):
        self.individual = toolbox.representation.individual

    def start(self):
        self.best = None

    def __call__(self):
        ant = self.individual()
        return uniform_crossover(ant, Individual(ant.representation, self.best or ant.genes))[0]

    def reinforce(self, ants):
        self.best = list(max(ants, key=lambda ant: ant.fitness))


@kernel
def copy_best(state, genome, rng):
    genome.length = len(state.choices)
    for gene in range(genome.length):
        is_copied = below(rng, 10) > 0
        genome.genes[gene] = state.best[gene] if is_copied else below(rng, state.choices[gene])


@kernel
def note_best(state, ants):
    best = np.argmin(ants.fitness[: ants.count])
    for gene in range(len(state.best)):
        state.best[gene] = ants.genes[best, gene]


class CompiledImitate(Constructor):
    def __init__(self, toolbox):
        self.choices = toolbox.representation.choices

    def start(self):
        state = State(choices=self.choices, best=np.zeros_like(self.choices))
        return copy_best.bind(state), note_best.bind(state)


@kernel
def next_in_line(state, members, rng):
    return (state.newest + 1) % members.count


@kernel
def note_newest(state, members, index):
    state.newest = index


class Queue(Scheme):
    def start(self, members):
        state = State(newest=0)
        return next_in_line.bind(state), note_newest.bind(state)


@kernel
def create_node(state, genome, rng):
    genome.length, genome.genes[0] = 1, below(rng, 2)


@kernel
def decode_node(state, genome, code):
    code.steps = code.size = 1
    code.function[0], code.left[0], code.right[0] = genome.genes[0], 0, 1
    code.outputs[0] = code.inputs


class OneNode(cgp_plugins.Representation):
    def __init__(self, primitives):
        super().__init__(primitives, capacity=1, max_steps=1)

    def create(self):
        return create_node.bind()

    def decode(self):
        return decode_node.bind()


class PlainNode(cgp_plugins.Representation):
    def __init__(self, primitives):
        super().__init__(primitives, capacity=1, max_steps=1)

    def random_genes(self):
        return [random.randrange(14)]

    def translate(self, genes):
        return [(genes[0], 0, 1)], [self.primitives.inputs]


@pytest.mark.parametrize(
    ("kind", "component", "settings"),
    [
        ("function", Function("mine", clipped), {}),
        ("function", Gate("mine", invert), {}),
        ("crossover", given(uniform_crossover), {}),
        ("constructor", Component("mine", Imitate), {"nodes": 10}),
        ("constructor", Component("mine", CompiledImitate), {}),
        ("replacement", given(Queue()), {}),
        ("optimizer", Component("mine", Climber), {}),
        ("representation", Component("mine", OneNode), {"optimizer": "random"}),
        ("representation", Component("mine", PlainNode), {"optimizer": "random"}),
    ],
)
def test_a_script_can_add_any_kind(kind, component, settings):
    for _ in range(2):  # As a notebook's cell is run again.
        cgp_plugins.register(kind, component)
    check_component(kind, "mine", **settings)


def test_a_plain_representation_is_scored_on_what_it_translates_to():
    cgp_plugins.register("representation", Component("mine", PlainNode))
    toolbox = cgp_plugins.make_toolbox("pagie-1", "random", representation="mine")
    (x, y), target = toolbox.task.train.x.T, toolbox.task.train.y
    for gene, expected in [(1, x - y), (4, np.sin(x))]:
        (fitness,) = toolbox.evaluate(Individual(toolbox.representation, [gene]))
        assert fitness == pytest.approx(np.mean((expected - target) ** 2), rel=1e-5)
    with pytest.raises(ContractError, match="unknown function"):
        toolbox.evaluate(Individual(toolbox.representation, [14]))
    with pytest.raises(cgp_plugins.InputError, match="needs a mutation"):
        cgp_plugins.make_toolbox("pagie-1", representation="mine")


def test_a_function_that_numba_cannot_compile_is_named():
    cgp_plugins.register("function", Function("mine", lambda x: np.vectorize(float)(x)))
    with pytest.raises(ContractError, match="cannot compile the function 'mine'"):
        cgp_plugins.evolve(cgp_plugins.make_toolbox("koza-3", functions="mine"))


@pytest.mark.parametrize(
    ("kind", "built", "message"),
    [
        ("mutation", unlogged, "mine's build returned the kernel unlogged. Call its `bind`"),
        ("optimizer", None, "mine's build returned None"),
    ],
)
def test_a_build_that_returns_the_wrong_thing_is_named(kind, built, message):
    cgp_plugins.register(kind, given(built))
    with pytest.raises(ContractError, match=message):
        cgp_plugins.make_toolbox("koza-3", **{kind: "mine"})


def test_a_function_that_is_not_element_wise_is_named():
    with pytest.raises(ContractError, match="'both' must work element-wise"):
        Gate("both", lambda a, b: a and b)


def test_an_export_has_to_write_one_model_alike():
    stamps = count()
    cgp_plugins.register("export", Component("stamped", lambda model: f"{model} {next(stamps)}"))
    with pytest.raises(AssertionError, match="written in two ways"):
        check_component("export", "stamped")
