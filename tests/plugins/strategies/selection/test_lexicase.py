"""Lexicase against DEAP's, and plugins' selections that need cases."""

import math
import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from deap import tools
from scipy.stats import chi2_contingency

import cgp_plugins
from cgp_plugins import Component, InputError, evolve, make_toolbox
from cgp_plugins.compiled import below, kernel
from cgp_plugins.testing import check_component


def evaluated(toolbox, count):
    members = toolbox.population(n=count)
    members.append(toolbox.clone(members[0]))
    for number, member in enumerate(members):
        member.number, member.fitness.values = number, toolbox.evaluate(member)
    return members


def for_deap(rows):
    return [
        SimpleNamespace(number=n, fitness=SimpleNamespace(values=row, weights=[-1] * len(row)))
        for n, row in enumerate(rows)
    ]


def assert_same_shares(ours, theirs):
    ours, theirs = (Counter(each.number for each in chosen) for chosen in (ours, theirs))
    picked = ours.keys() | theirs.keys()
    assert len(picked) > 2
    assert chi2_contingency([[ours[n], theirs[n]] for n in picked]).pvalue > 1e-3


def rare(*bits):
    """Most rows are don't-cares, so a case drawn at random is seldom in use."""
    return sum(bits) % 2 if sum(bits) > 5 else None


@pytest.mark.parametrize("problem", ["adder-2", cgp_plugins.truth_table(rare, inputs=7)])
@pytest.mark.parametrize("name", ["lexicase", "epsilon-lexicase"])
def test_on_bits_it_draws_as_deap_does(problem, name):
    toolbox = make_toolbox(problem, selection=name)
    members = evaluated(toolbox, 9)
    theirs = tools.selLexicase(for_deap(map(toolbox.case_errors, members)), 3000)
    assert_same_shares(toolbox.select(members, 3000), theirs)


@pytest.mark.parametrize(
    ("name", "original", "settings"),
    [
        ("lexicase", tools.selLexicase, {}),
        ("epsilon-lexicase", tools.selEpsilonLexicase, {"epsilon": 0.3}),
        ("epsilon-lexicase", tools.selAutomaticEpsilonLexicase, {}),
    ],
)
def test_on_real_errors_it_draws_as_deap_does_on_all_rows(name, original, settings):
    x = np.random.default_rng(0).uniform(-1, 1, (40, 3))
    problem = cgp_plugins.regression(x, x[:, 0] * x[:, 1] - x[:, 2])
    toolbox = make_toolbox(problem, selection=name, functions="add,sub,mul", nodes=8, **settings)
    members, spread = evaluated(toolbox, 12), toolbox.task.train.y.std()
    errors = [np.sqrt(toolbox.case_errors(each)) / spread for each in members]
    theirs = original(for_deap(errors), 800, **settings)
    assert_same_shares(toolbox.select(members, 800), theirs)


def test_on_objectives_it_draws_as_deap_does():
    toolbox = make_toolbox("koza-3", selection="objective-lexicase")
    members = evaluated(toolbox, 11)
    for member in members:
        member.fitness.values = random.choices([0, 1e-60, 1, math.inf], k=6)
    assert_same_shares(toolbox.select(members, 3000), tools.selLexicase(members, 3000))


def outcome(toolbox, **options):
    result = evolve(toolbox, seed=1, max_evaluations=400, stop_below=0, **options)
    return result.best, list(toolbox.optimizer.population)


@pytest.mark.parametrize("objectives", ["error", "error,size"])
def test_deaps_function_runs_compiled_and_on_the_objectives(objectives):
    def made(**settings):
        return make_toolbox("multiplexer-4", "mu-comma-lambda", objectives=objectives, **settings)

    toolbox = made()
    toolbox.register("select", tools.selLexicase)
    assert outcome(toolbox, engine="compiled") == outcome(made(selection="objective-lexicase"))
    assert outcome(toolbox) != outcome(made(selection="lexicase"))


HOSTS = [
    ("standard", {}),
    ("mu-plus-lambda", {}),
    ("mu-comma-lambda", {}),
    ("steady-state", {"representation": "tree", "population": 8}),
]


@pytest.mark.parametrize(("optimizer", "settings"), HOSTS)
@pytest.mark.parametrize(
    ("problem", "name"), [("majority-7", "lexicase"), ("nguyen-7", "epsilon-lexicase")]
)
def test_the_loop_shows_it_the_pool_that_a_call_would(problem, name, optimizer, settings):
    toolbox = make_toolbox(problem, optimizer, selection=name, **settings)
    compiled, select = outcome(toolbox, engine="compiled"), toolbox.select
    toolbox.register("select", lambda pool, k: select(pool, k))
    assert outcome(toolbox) == compiled


def passes_the_first(pool, k):
    return sorted(pool, key=lambda each: (not each.passed[0], each.passed.sum()))[:k]


@kernel
def passes_the_first_compiled(state, members, chosen, rng):
    keys = np.empty(members.count)
    for member in range(members.count):
        keys[member] = -members.errors[member] - 1000 * int(members.passed[member, 0] & 1)
    chosen[:] = np.argsort(keys, kind="mergesort")[: len(chosen)]


@pytest.mark.parametrize(("optimizer", "settings"), HOSTS)
def test_a_plugins_selection_that_needs_cases(optimizer, settings):
    for name, built in (("plain", passes_the_first), ("fast", passes_the_first_compiled.bind())):
        component = Component(name, lambda toolbox, built=built: built, needs=["cases"])
        cgp_plugins.register("selection", component)
    plain, fast, reference = (
        make_toolbox("multiplexer-4", optimizer, selection=name, **settings)
        for name in ("plain", "fast", "random")
    )

    def by_hand(pool, k):
        for each in pool:
            each.passed = np.array(reference.case_errors(each)) == 0
        return passes_the_first(pool, k)

    reference.register("select", by_hand)
    assert outcome(plain) == outcome(fast, engine="compiled") == outcome(reference)
    members = evaluated(plain, 6)
    assert plain.select(members, 3) == by_hand(list(map(plain.clone, members)), 3)


@kernel
def outside(state, members, chosen, rng):
    chosen[:] = members.count + below(rng, 2)


def test_an_index_outside_the_pool_is_refused():
    cgp_plugins.register("selection", Component("mine", lambda toolbox: outside.bind()))
    toolbox = make_toolbox("multiplexer-4", selection="mine")
    with pytest.raises(cgp_plugins.ContractError, match="outside its pool"):
        outcome(toolbox)
    with pytest.raises(cgp_plugins.ContractError, match="outside its pool"):
        toolbox.select(evaluated(toolbox, 2), 1)


def test_it_keeps_the_contract():
    check_component("selection", "epsilon-lexicase", optimizer="mu-plus-lambda", max_cases=20)


def test_a_problem_without_cases_is_refused():
    with pytest.raises(InputError, match="lexicase needs cases"):
        make_toolbox(cgp_plugins.custom_problem(len, 1), selection="lexicase")
