"""Operators in Python, which the compiled loop calls."""

import pickle
import random
import traceback

import numpy as np
import pytest
from deap import tools

import cgp_plugins
from cgp_plugins import Component, ContractError, evolve, make_toolbox, on_genes
from cgp_plugins.compiled import below, kernel, set_gene
from cgp_plugins.testing import check_component
from tests.engine.test_one_seed_one_run import outcome
from tests.plain_optimizers import plain

TREES = {"representation": "tree", "population": 20}
SLOTS = [
    ("standard", {}, "mutate"),
    ("standard", {"skip": True, "mutation": "probabilistic"}, "mutate"),
    ("standard", {"skip": True, "mutation": "probabilistic"}, "evaluate"),
    ("mu-plus-lambda", {}, "select"),
    ("mu-comma-lambda", {"representation": "tree"}, "mutate"),
    ("mu-plus-lambda", {}, "individual"),
    ("random", {}, "population"),
    ("acs", {"nodes": 10}, "construct"),
    *(("steady-state", TREES, slot) for slot in ("mate", "select", "replace", "evaluate", "clone")),
]


@pytest.mark.parametrize(("optimizer", "settings", "slot"), SLOTS)
def test_an_operator_behind_a_python_function_gives_the_same_run(optimizer, settings, slot):
    toolbox, calls = make_toolbox("majority-7", optimizer, **settings), []
    summary, best, _, population = outcome(toolbox)
    toolbox.decorate(
        slot, lambda call: lambda *some, **more: calls.append(1) or call(*some, **more)
    )
    toolbox.optimizer.generate = toolbox.optimizer.update = None  # The loop needs neither.
    vars(toolbox).update(generate=None, update=None)
    wrapped = outcome(toolbox)
    assert (wrapped[0], wrapped[1], wrapped[3]) == (summary, best, population)
    assert calls


def age(individual):
    individual.age = getattr(individual, "age", 0) + 1
    return tools.mutUniformInt(individual, 0, 1, 0.02)


def oldest_of_three(population):
    return min(random.sample(range(len(population)), 3), key=lambda at: population[at].birth)


def copies_and_a_stranger(toolbox, pool, k):
    stranger = toolbox.individual()
    stranger.fitness.values = toolbox.evaluate(stranger)
    return [*map(toolbox.clone, tools.selBest(pool, k - 1)), stranger]


@pytest.mark.parametrize(
    ("optimizer", "operators"),
    [
        ("mu-plus-lambda", {"mutate": age}),
        ("mu-plus-lambda", {"mutate": age, "select": tools.selWorst}),
        ("mu-comma-lambda", {"select": copies_and_a_stranger}),
        ("steady-state", {"mutate": age, "mate": tools.cxUniform, "select": tools.selRoulette}),
    ],
)
def test_deaps_own_operators_give_the_run_of_the_plain_optimizer(optimizer, operators):
    cgp_plugins.register("optimizer", plain(optimizer))
    runs = []
    for name in (optimizer, "plain"):
        toolbox = make_toolbox(
            "multiplier-2",
            name,
        )
        for slot, function in operators.items():
            arguments = [toolbox] * (function is copies_and_a_stranger)
            toolbox.register(
                slot, function, *arguments, **({"indpb": 0.2} if slot == "mate" else {})
            )
        run = outcome(toolbox, max_evaluations=484)
        runs.append((run, [getattr(each, "age", None) for each in run[-1]]))
    assert runs[0] == runs[1]


def test_a_users_attribute_passes_through_compiled_operators():
    toolbox = make_toolbox("pagie-1", "mu-plus-lambda")
    make = toolbox.individual

    def labelled():
        individual = make()
        individual.family = [random.random()]
        return individual

    toolbox.register("individual", labelled)
    result = evolve(toolbox, seed=1, max_evaluations=20_000, log_every=1, stats=tools.Statistics())
    families = [each.family for each in (result.best, *toolbox.optimizer.population)]
    assert families == [families[0]] * 5
    assert families[0] is not families[1]


def test_a_python_scheme_sees_each_members_own_size_and_cases():
    toolbox, seen = make_toolbox("adder-2", "steady-state", population=10), []

    def checking(population):
        assert population is toolbox.optimizer.population
        seen.extend((~each.passed).sum() == toolbox.evaluate(each)[0] for each in population)
        return oldest_of_three(population)

    toolbox.register("replace", checking)
    evolve(toolbox, seed=0, max_evaluations=400)
    assert seen == [True] * 3900


@pytest.mark.parametrize("slot", ["mutate", "mate", "select", "replace", "evaluate"])
def test_an_exception_keeps_its_traceback_and_ctrl_c_keeps_the_best(slot):
    toolbox = make_toolbox("parity-8", "steady-state", **TREES)
    working, errors = getattr(toolbox, slot), [KeyboardInterrupt, LookupError]

    def failing(*arguments):
        if len(toolbox.optimizer.population) == 20 and random.random() < 0.05:
            raise errors.pop()
        return working(*arguments)

    toolbox.register(slot, failing)
    with pytest.raises(LookupError) as raised:
        evolve(toolbox, seed=0)
    assert traceback.extract_tb(raised.tb)[-1].name == "failing"
    result = evolve(toolbox, seed=0)
    assert (result.stopped_by, result.train_fitness) == (
        "interrupt",
        toolbox.built["evaluate"](result.best)[0],
    )


@on_genes
def redraw(genes, count=2):
    for _ in range(count):
        genes[random.randrange(len(genes))] = random.randrange(2)


def grow_or_shrink(genes):
    """Put a tree under a new root, or go back to a leaf."""
    return [0, *genes, 16] if len(genes) < 9 else np.array([17])


@pytest.mark.parametrize(
    ("mutation", "keywords", "settings"),
    [(redraw, {"count": 5}, {}), (on_genes(grow_or_shrink), {}, {"representation": "tree"})],
)
def test_a_mutation_on_genes_is_the_same_in_the_loop_and_for_deap(mutation, keywords, settings):
    toolbox = make_toolbox("majority-7", "mu-comma-lambda", **settings)
    toolbox.register("mutate", pickle.loads(pickle.dumps(mutation)), **keywords)
    in_the_loop = outcome(toolbox, max_evaluations=804)
    toolbox.register("mutate", lambda each: mutation(each, **keywords))
    assert outcome(toolbox, max_evaluations=804) == in_the_loop


def test_a_mutation_on_genes_is_a_component_like_any_other():
    cgp_plugins.register("mutation", Component("redraw", lambda toolbox: redraw))
    check_component("mutation", "redraw")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda genes: genes.fill(10**6), "invalid genome"),
        (lambda genes: [0] * 1000, "longer than its limit"),
        (lambda genes: [], "empty"),
        (lambda genes: "genes", "must return None or the genes"),
    ],
)
def test_a_mutation_on_genes_is_checked(function, message):
    toolbox = make_toolbox("koza-3")
    toolbox.register("mutate", on_genes(function))
    with pytest.raises(ContractError, match=message):
        evolve(toolbox, seed=0)


@kernel
def slowing_mutation(state, genome, rng):
    state.calls += 1
    state.turns[0] += 1
    for _ in range(1 + state.boost + 3000 // (state.calls + state.turns[0])):
        gene = below(rng, genome.length)
        set_gene(genome, gene, below(rng, state.choices[gene]))


def test_each_run_starts_from_the_state_that_a_kernel_was_bound_with():
    choices = make_toolbox("pagie-1").representation.choices
    bound = slowing_mutation.bind(calls=0, turns=np.zeros(1, np.int64), boost=0, choices=choices)
    cgp_plugins.register("mutation", Component("slowing", lambda toolbox: bound))
    toolbox = make_toolbox("pagie-1", mutation="slowing")
    first = outcome(toolbox)
    assert (bound.state.calls, outcome(toolbox)) == (2002, first)
    toolbox.mutate(toolbox.individual())
    assert outcome(pickle.loads(pickle.dumps(toolbox))) == outcome(toolbox) == first
    bound.state.boost = 9  # Its owner's own edit stands.
    assert outcome(toolbox) == outcome(toolbox) != first


@pytest.mark.parametrize("optimizer", ["standard", "plain"])
def test_a_mate_that_is_never_called_is_warned_of(optimizer):
    cgp_plugins.register("optimizer", plain("standard"))
    toolbox = make_toolbox("koza-3", optimizer)
    toolbox.register("mate", tools.cxOnePoint)
    with pytest.warns(UserWarning, match="mate has no effect") as warned:
        evolve(toolbox, seed=0, max_evaluations=50)
    assert warned[0].filename == __file__
