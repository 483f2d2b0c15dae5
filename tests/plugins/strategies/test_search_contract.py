"""An outside optimizer as two kernels, on the public contract alone."""

import pickle

import numpy as np
import pytest
from deap import algorithms

import cgp_plugins
from cgp_plugins import Component, ContractError, InputError, evolve, make_toolbox
from cgp_plugins.compiled import (
    Search,
    State,
    below,
    crossed,
    fresh,
    keep,
    kernel,
    mutant,
    mutate_again,
    replace,
    select,
    select_parent,
    victim,
)
from cgp_plugins.testing import check_component
from tests.benchmarks.outside import ONE_PLUS_FOUR
from tests.reference import wrong_bits

FAULTS = {
    "parent": "names a member that is not there",
    "negative parent": "names a member that is not there",
    "mate": "calls an operator that is not among its component's `uses`",
    "nothing": "has returned from ask without making a candidate",
    "two": "makes a candidate outside ask, or two in one call",
    "endless": "has not ended a batch that is full",
    "early keep": "calls keep outside tell",
    "too many": "keeps more members than its size",
    "kept stranger": "names a member that is not there",
    "candidate": "names a candidate that is not there",
    "added": "keeps more members than its size",
    "victim": "calls an operator that is not among",
    "read": "or one of its operators reads a member or an entry that is not there",
}


@kernel
def ask_wrongly(state, population, rng):
    fault = state.fault
    if fault == 2:
        crossed(population, 0, 1, rng)
    elif fault != 3:
        mutant(population, 2 if fault == 0 else -1 if fault == 1 else 0, rng)
    if fault == 4:
        fresh(population, rng)
    if fault == 6:
        keep(population, state.chosen[:1])
    return fault != 5


@kernel
def tell_wrongly(state, population, rng):
    fault = state.fault
    if fault in (7, 8):
        keep(population, state.chosen if fault == 7 else state.chosen[:1] + 3)
    elif fault == 11:
        victim(population, rng)
    elif fault == 12:
        state.fault = population.members.fitness[2] > 0
    else:
        replace(population, 2 if fault == 10 else 0, 1 if fault == 9 else 0)


class Faulty(Search):
    size, batch = 2, 3

    def __init__(self, fault):
        self.fault = fault

    def start(self):
        state = State(fault=self.fault, chosen=np.zeros(3, np.int64))
        return ask_wrongly.bind(state), tell_wrongly.bind(state)


def toolbox_of(search, problem="pagie-1", needs=None, uses=("mutation",), **settings):
    component = Component("mine", lambda toolbox: search, uses=uses, needs=needs)
    cgp_plugins.register("optimizer", component)
    return make_toolbox(problem, "mine", **settings)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_contract_is_an_error_with_the_optimizers_name(fault):
    toolbox = toolbox_of(Faulty([*FAULTS].index(fault)))
    for run in (evolve, lambda toolbox: algorithms.eaGenerateUpdate(toolbox, 3, verbose=False)):
        with pytest.raises(ContractError, match=f"The optimizer 'mine' {FAULTS[fault]}"):
            run(toolbox)


def test_a_start_that_returns_no_kernels_and_a_size_of_none_are_named():
    search = Faulty(0)
    search.start = lambda: (ask_wrongly, tell_wrongly)
    with pytest.raises(ContractError, match="'mine' must return two bound kernels"):
        evolve(toolbox_of(search))
    search.size = 0
    with pytest.raises(ContractError, match="'mine' needs a size and a batch"):
        toolbox_of(search)


def test_what_the_task_cannot_supply_is_refused():
    with pytest.raises(InputError, match=r"The optimizer mine needs cases.*own fitness"):
        toolbox_of(Faulty(0), cgp_plugins.custom_problem(len, 1), needs=["cases"])
    with pytest.raises(ContractError, match="Did you mean 'size'"):
        toolbox_of(Faulty(0), needs=["sizes"])


def test_the_standard_strategy_from_outside_is_the_same_run():
    cgp_plugins.register("optimizer", ONE_PLUS_FOUR)
    ours, theirs = (
        evolve(make_toolbox("pagie-1", name), seed=3, max_evaluations=5000)
        for name in ("standard", ONE_PLUS_FOUR.name)
    )
    assert (theirs.engine, theirs.best, theirs.logbook) == ("compiled", ours.best, ours.logbook)


@kernel
def ask_for_a_mutated_cross(state, population, rng):
    first = select_parent(population, rng)
    crossed(population, first, select_parent(population, rng, first), rng)
    mutate_again(population, rng)
    return population.candidates.count == 7


@kernel
def select_survivors(state, population, rng):
    select(population, state.chosen, rng)
    keep(population, state.chosen)


class Genetic(Search):
    size, batch = 5, 8

    def __init__(self, toolbox):
        pass

    def start(self):
        return ask_for_a_mutated_cross.bind(), select_survivors.bind(chosen=np.zeros(5, np.int64))


def test_a_genetic_algorithm_keeps_the_contract():
    uses = ["mutation", "crossover", "selection"]
    cgp_plugins.register("optimizer", Component("genetic", Genetic, uses=uses))
    check_component("optimizer", "genetic", representation="tree", selection="tournament")


@kernel
def ask_anyone(state, population, rng):
    mutant(population, below(rng, population.members.count), rng)
    return population.candidates.count == 5


@kernel
def put_anywhere_if_small(state, population, rng):
    members, candidates = population.members, population.candidates
    for _ in range(2 * candidates.count):
        member, candidate = below(rng, members.count), below(rng, candidates.count)
        if candidates.size[candidate] <= members.size[member] + 1:
            replace(population, member, candidate)
    for member in range(members.count):
        state.rows[member, 0], state.rows[member, 1] = members.size[member], members.errors[member]


class Shuffler(Search):
    """Its candidates outlive their parents, and may enter twice."""

    size, batch = 3, 6

    def __init__(self, toolbox=None):
        self.rows = np.zeros((3, 2), np.int64)

    def start(self):
        self.rows = np.zeros((3, 2), np.int64)
        return ask_anyone.bind(), put_anywhere_if_small.bind(rows=self.rows)


@pytest.mark.parametrize("is_python", [False, True])
def test_each_member_has_its_own_scores(is_python):
    search = Shuffler()
    toolbox = toolbox_of(search, "parity-5", needs=["size", "cases"], mutation="probabilistic")
    if is_python:
        toolbox.decorate("mutate", lambda mutate: lambda each: mutate(each))
    for budget in range(20, 400, 19):
        evolve(toolbox, seed=budget, max_evaluations=budget)
        members = toolbox.optimizer.population
        expected = [[each.size, wrong_bits(each, "parity-5")] for each in members]
        assert search.rows.tolist() == expected
        assert [each.fitness.values[0] for each in members] == [errors for _, errors in expected]


def test_the_checks_notice_a_need_that_is_not_declared():
    cgp_plugins.register(
        "optimizer", Component("mine", Shuffler, uses=["mutation"], needs=["size"])
    )
    check_component("optimizer", "mine")
    cgp_plugins.register("optimizer", Component("mine", Shuffler, uses=["mutation"]))
    with pytest.raises(AssertionError, match="must declare its `needs`"):
        check_component("optimizer", "mine")


class Hoarder(Shuffler):
    def start(self):
        return ask_anyone.bind(), put_anywhere_if_small.bind(rows=self.rows)


def test_the_checks_notice_state_that_outlasts_a_run():
    cgp_plugins.register("optimizer", Component("mine", Hoarder, uses=["mutation"], needs=["size"]))
    with pytest.raises(AssertionError, match=r"rows of the optimizer's kernel .* is left over"):
        check_component("optimizer", "mine")


def test_ask_and_tell_go_on_in_a_pickle_from_where_they_were():
    toolbox = make_toolbox("koza-3", "mu-plus-lambda", mu=3, lambda_=2)
    algorithms.eaGenerateUpdate(toolbox, 2, verbose=False)
    restored = pickle.loads(pickle.dumps(toolbox))
    restored.register("mutate", lambda each: (each,))
    assert restored.generate() == toolbox.optimizer.population[::-1][::2]


@pytest.mark.parametrize("optimizer", ["standard", "steady-state", "random", "as"])
def test_update_takes_more_individuals_than_a_batch_and_any_that_it_did_not_make(optimizer):
    toolbox = make_toolbox("parity-4", optimizer)
    algorithms.eaGenerateUpdate(toolbox, 2, verbose=False)
    strangers = toolbox.population(n=40)
    for rank, stranger in enumerate(strangers):
        stranger.fitness.values = (-rank,)
    toolbox.update(strangers)
    assert any(member is strangers[-1] for member in toolbox.optimizer.population)
