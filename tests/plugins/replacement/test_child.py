"""Schemes that see the child."""

import functools

import numpy as np
import pytest

import cgp_plugins
from cgp_plugins import Component, ContractError, InputError, evolve, make_toolbox
from cgp_plugins.compiled import DISCARD, Scheme, State, kernel


def plain(population, child):
    parent = child.parents[-1]
    return parent if child.fitness >= population[parent].fitness else None


@kernel
def compiled(state, members, child, rng):
    parent = child.parents[-1]
    return parent if child.fitness <= members.fitness[parent] else DISCARD


@kernel
def count_entrant(state, members, index):
    state.entered += 1


class Counting(Scheme):
    def start(self, members):
        state = State(entered=0)
        return compiled.bind(state), count_entrant.bind(state)

    def observe(self, state):
        return {"entered": state.entered}


FORMS = {"python": lambda: plain, "kernel": compiled.bind, "scheme": Counting}


def toolbox_with(built, problem="multiplexer-4", needs=None, **settings):
    cgp_plugins.register("replacement", Component("mine", lambda toolbox: built, needs=needs))
    return make_toolbox(problem, "steady-state", replacement="mine", population=8, **settings)


def outcome(toolbox, evaluations=300, **options):
    result = evolve(toolbox, seed=1, max_evaluations=evaluations, stop_below=0, **options)
    return result.best, result.evaluations, list(toolbox.optimizer.population)


@pytest.mark.parametrize("representation", ["cgp", "tree"])
def test_the_child_is_scored_and_has_the_parents_that_it_was_bred_from(representation):
    bred_from, expected, fates = [], [], set()

    def watch(population, child):
        assert [population[index] for index in child.parents] == bred_from
        assert child.fitness.values == toolbox.evaluate(child)
        assert (child.passed == (np.array(toolbox.case_errors(child)) == 0)).all()
        assert child.birth > max(each.birth for each in population)
        assert not expected or population == expected
        expected[:], victim = population, plain(population, child)
        if victim is not None:
            expected[victim] = child
        fates.add(victim is None)
        return victim

    def noting(operator):
        def noted(*parents):
            bred_from[:] = map(toolbox.clone, parents)
            return operator(*parents)

        return noted

    toolbox = toolbox_with(watch, representation=representation)
    toolbox.decorate("mutate", noting)
    if representation == "tree":
        toolbox.decorate("mate", noting)
    assert outcome(toolbox)[1:] == (300, expected)
    assert fates == {True, False}


def wrapped(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("representation", ["cgp", "tree"])
def test_every_form_and_every_way_to_call_it_gives_one_run(form, representation):
    registered = make_toolbox(
        "multiplexer-4", "steady-state", population=8, representation=representation
    )
    registered.register("replace", plain)
    expected = outcome(registered)
    toolbox = toolbox_with(FORMS[form](), representation=representation)
    assert outcome(toolbox) == outcome(toolbox, engine="python") == expected
    toolbox.decorate("replace", wrapped)
    assert outcome(toolbox) == expected


@kernel
def copy_child(state, members, child, rng):
    state.genes[: len(child.genes)] = child.genes
    state.numbers[:] = np.array([len(child.genes), child.size, child.errors, child.birth])
    state.case_errors[:] = child.case_errors
    return DISCARD


def test_a_kernel_sees_what_python_does():
    seen = []
    settings = {"problem": "nguyen-7", "representation": "tree", "functions": "add,mul"}
    outcome(toolbox_with(lambda population, child: seen.append(child), **settings))
    genes, numbers, errors = np.zeros(100_000, np.int32), np.zeros(4, int), np.zeros(16, np.float32)
    bound = copy_child.bind(genes=genes, numbers=numbers, case_errors=errors)
    outcome(toolbox_with(bound, **settings))
    last = seen[-1]
    assert numbers.tolist() == [len(last), last.size, (~last.passed).sum(), 299]
    assert genes[: len(last)].tolist() == list(last)
    assert (errors == last.case_errors).all()


def test_a_resumed_run_is_the_same(tmp_path):
    toolbox, path = toolbox_with(Counting(), representation="tree"), tmp_path / "run.json"
    whole = outcome(toolbox)
    outcome(toolbox, 150, checkpoint=path)
    assert outcome(toolbox, checkpoint=path) == whole


def scored(toolbox, count):
    members = toolbox.population(n=count)
    for value, member in enumerate(members):
        member.fitness.values = (value,)
    return members


@pytest.mark.parametrize("form", FORMS)
def test_in_a_users_loop(form):
    toolbox = toolbox_with(FORMS[form]())
    population = scored(toolbox, 6)
    child = population.pop(3)
    victims = []
    for child.parents in ([4], (4, 0), np.array([0, 3])):
        victims.append(toolbox.replace(population, child))
    assert victims == [4, None, 3]
    with pytest.raises(ContractError, match=r"toolbox.replace\(population, child\)"):
        toolbox.replace(population)
    for child.parents in ([5], [-1], [population[0]], 2, [0, 1, 2]):
        with pytest.raises(ContractError, match="at most two indices"):
            toolbox.replace(population, child)


def test_a_scheme_that_does_not_read_the_child_ignores_it():
    toolbox = make_toolbox("parity-3", "steady-state", replacement="B")
    *population, child = scored(toolbox, 4)
    assert {toolbox.replace(population, child) for _ in range(100)} == {1, 2}


@pytest.mark.parametrize(
    ("scheme", "message"),
    [(lambda population: None, "named `child`"), (lambda population, child: -1, "victim's index")],
)
def test_a_wrong_answer_is_refused(scheme, message):
    with pytest.raises(ContractError, match=message):
        outcome(toolbox_with(scheme))


def miss(program):
    return abs(program([0.5])[0] - 3)


def test_only_a_scheme_that_needs_cases_is_refused_without_them():
    problem = cgp_plugins.custom_problem(miss, 1)
    runs = [outcome(toolbox_with(make(), problem, ["fitness"])) for make in FORMS.values()]
    assert runs[0] == runs[1] == runs[2]
    toolbox = make_toolbox(problem, "steady-state", replacement="BP", population=8)
    best, _, population = outcome(toolbox)
    assert best.fitness == max(each.fitness for each in population)
    with pytest.raises(InputError, match="DP needs cases"):
        make_toolbox(problem, "steady-state")
