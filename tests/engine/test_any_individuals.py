import operator
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from deap import base, tools

import cgp_plugins
from cgp_plugins import Component, ContractError, InputError, ea_steady_state, make_replacement
from cgp_plugins.compiled import DISCARD, kernel
from tests.deap_boolean import Circuit, Errors, is_solution, run_cell
from tests.plugins.replacement.test_schemes import BITS, SCHEMES, Member, Plain
from tests.published import tree_cells


class Bits(list):
    """Each bit is the error on a case."""

    def __init__(self, bits, fitness=Errors):
        super().__init__(bits)
        self.fitness = fitness()


class Score(base.Fitness):
    weights = (1.0,)


def bit_strings(fitness=Errors):
    return [Bits(random.choices((0, 1), k=20), fitness) for _ in range(12)]


def bit_toolbox(replace):
    toolbox = base.Toolbox()
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.1)
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("case_errors", list)
    toolbox.register("replace", replace)
    return toolbox


@pytest.mark.parametrize("name", SCHEMES)
def test_in_a_loop_of_ones_own_the_victims_are_those_of_the_papers_rules(name):
    plain, population, replace = Plain(name), [None] * 6, make_replacement(name)
    for birth in range(60):
        index = birth if birth < 6 else replace(population)
        assert birth < 6 or index in plain.chances()
        passed = frozenset(case for case in BITS if random.random() < 0.4) | {BITS[birth % 5]}
        population[index] = member = Bits([0] * random.randint(1, 3))
        member.case_errors = [case not in passed for case in BITS]
        plain.enter(index, Member(passed, len(member), birth))
    assert replace.observe(population) == {"marked": len(plain.marked)}
    victims = Counter(replace(population) for _ in range(2000))
    shares = {index: count / 2000 for index, count in victims.items()}
    assert shares == pytest.approx(plain.chances(), abs=0.05)


def test_on_errors_of_several_sizes_s_marks_the_best_of_those_with_the_least():
    population, replace = [], make_replacement("S")
    for birth in range(400):
        member = Bits(random.choices(range(6), k=4))
        member.case_errors, member.birth = list(member), birth
        if birth < 8:
            population.append(member)
            continue
        replace(population)
        population[random.randrange(8)] = member
        ranked = sorted(population, key=lambda each: (sum(each), each.birth))
        solvers = [min(ranked, key=operator.itemgetter(case)) for case in range(4)]
        marked = {each.birth for each in (ranked[0], *solvers)}
        assert population[replace(population)].birth not in marked
        assert replace.observe(population) == {"marked": len(marked)}


def test_the_median_is_near_the_authors(shared):
    (cell,) = (cell for cell in tree_cells(shared) if cell.label == "multiplexer-2 DP 100")
    assert cell.agrees_with([run_cell(cell, seed, int(2 * cell.median)) for seed in range(20)])


def test_parity_is_solved_with_deaps_stats_and_hall_of_fame(capsys):
    circuit, best = Circuit("parity-3"), tools.HallOfFame(1)
    stats = tools.Statistics(lambda tree: tree.fitness.values[0])
    stats.register("min", min)
    given = circuit.population(30)
    population, logbook = ea_steady_state(
        given, circuit.toolbox("DP"), 0.9, 500, stats, best, verbose=True, until=is_solution
    )
    assert population is given
    assert not any(circuit.errors_by_row(best[0]))
    least = logbook.select("min")
    assert least == sorted(least, reverse=True)
    assert least.index(0) == len(least) - 1 == logbook[-1]["gen"]
    assert capsys.readouterr().out.split()[:4] == ["gen", "nevals", "marked", "min"]


def crowding_in_python(population, child):
    parent = child.parents[-1]
    assert (child.size, child.passed.tolist()) == (20, [bit == 0 for bit in child])
    return parent if child.fitness >= population[parent].fitness else None


@kernel
def crowding_as_a_kernel(state, members, child, rng):
    parent = child.parents[-1]
    if not child.errors == child.fitness == child.case_errors.sum():
        raise AssertionError("the child's scores disagree")
    return parent if child.fitness <= members.fitness[parent] else DISCARD


def test_a_plugins_scheme_sees_the_child_and_its_parents_and_may_discard_it():
    cgp_plugins.register("replacement", Component("a", lambda _: crowding_in_python))
    cgp_plugins.register("replacement", Component("b", lambda _: crowding_as_a_kernel.bind()))
    for replace in (crowding_in_python, make_replacement("a"), make_replacement("b")):
        population = bit_strings()
        before = list(map(sum, population))
        toolbox = bit_toolbox(replace)
        # The child is its last parent with a bit flipped, so it replaces a member that is like it.
        toolbox.register("mate", lambda first, second: (flip_one(second)[0], first))
        toolbox.register("mutate", flip_one)
        original = [list(member) for member in population]
        _, logbook = ea_steady_state(population, toolbox, cxpb=0.5, ngen=10)
        assert logbook.select("nevals") == [12] * 11
        assert sum(map(sum, population)) < sum(before) - 20
        for old, new in zip(original, population, strict=True):
            assert all(map(operator.le, new, old))


def flip_one(bits):
    bits[random.randrange(len(bits))] ^= 1
    return (bits,)


def test_a_seed_gives_one_run_however_the_fitness_is_given():
    def run(fitness, evaluate=None, name="BP", has_cases=True):
        random.seed(1)
        toolbox = pickle.loads(pickle.dumps(bit_toolbox(make_replacement(name))))
        if evaluate:
            toolbox.register("evaluate", evaluate)
        if not has_cases:
            toolbox.unregister("case_errors")
        return ea_steady_state(bit_strings(fitness), toolbox, ngen=5)[0]

    def zeros(bits):
        return (bits.count(0),)

    assert run(Errors) == run(Score) == run(Score, zeros) == run(Score, zeros, has_cases=False)
    assert run(Errors, name="D") == run(Score, zeros, "D") != run(Errors)
    assert all(member.fitness.values == zeros(member) for member in run(Score, zeros))


def test_a_weight_for_each_case_serves_deaps_lexicase():
    class ByCase(base.Fitness):
        weights = (-1.0,) * 20

    toolbox = bit_toolbox(make_replacement("SP"))
    toolbox.register("select", tools.selLexicase)
    population = bit_strings(ByCase)
    least = min(map(sum, population))
    ea_steady_state(population, toolbox, ngen=10)
    assert all(member.fitness.values == tuple(member) for member in population)
    assert min(map(sum, population)) < least


def test_a_member_that_is_listed_twice_or_has_stale_errors_does_no_harm():
    member = Bits([1] * 20)
    member.fitness.values, member.case_errors = (0,), np.zeros(20)
    population, _ = ea_steady_state([member] * 5, bit_toolbox(make_replacement("DP")), ngen=4)
    assert all(each.fitness.values == (sum(each),) for each in population)


@pytest.mark.parametrize("replace", [None, make_replacement("DP")])
def test_it_runs_our_own_toolbox(replace):
    toolbox = cgp_plugins.make_toolbox("parity-3", "steady-state", representation="tree")
    if replace:
        toolbox.register("replace", replace)
    population, _ = ea_steady_state(toolbox.population(n=30), toolbox, ngen=500, until=is_solution)
    assert min(map(toolbox.evaluate, population)) == (0,)


@pytest.mark.parametrize(
    ("slot", "operator", "error", "message"),
    [
        ("replace", None, InputError, "make_replacement"),
        ("case_errors", None, InputError, "needs toolbox.case_errors"),
        ("case_errors", sum, ContractError, "one number for each case"),
        ("case_errors", lambda bits: [1] * sum(bits), ContractError, r"each of the \d+ cases"),
        ("case_errors", lambda bits: [-1], ContractError, "negative"),
        ("replace", lambda population: None, ContractError, "parameter named `child`"),
        ("replace", lambda population, child: -1, ContractError, "from 0 to 11"),
        ("select", lambda pool, k: [Bits(pool[0])], ContractError, "not copies"),
    ],
)
def test_a_wrong_toolbox_is_named(slot, operator, error, message):
    toolbox = bit_toolbox(make_replacement("DP"))
    toolbox.unregister(slot)
    if operator:
        toolbox.register(slot, operator)
    with pytest.raises(error, match=message):
        ea_steady_state(bit_strings(), toolbox)


def test_a_scheme_that_cannot_work_is_refused():
    cgp_plugins.register("replacement", Component("a", lambda toolbox: toolbox.representation))
    cgp_plugins.register("replacement", Component("b", lambda _: len, needs=["genes"]))
    for attempt, message in [
        (lambda: make_replacement("PD"), "no replacement 'PD'"),
        (lambda: make_replacement("DP", window=3), "no setting 'window'"),
        (lambda: make_replacement("DP")(bit_strings()), "set individual.case_errors"),
        (lambda: make_replacement("DP")([]), "3 or more"),
        (lambda: make_replacement("b"), "reads `genes`"),
        (lambda: ea_steady_state(bit_strings(), bit_toolbox(make_replacement("a"))), "represent"),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()
