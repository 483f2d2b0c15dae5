import itertools
import random
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgp_plugins import ContractError, InputError, custom_problem, evolve, make_toolbox
from cgp_plugins.compiled import CompiledKernel, Members, signatures, streams
from cgp_plugins.engine.registry import registry
from tests.reference import answer, run_circuit

SCHEMES = ["B", "BP", "F", "FP", "S", "SP", "D", "DP"]
# The cases lie in three words, with gaps between them.
BITS = [0, 1, 63, 64, 130]


class Member(NamedTuple):
    passed: frozenset
    size: int
    birth: int


class Plain:
    """The rules as the paper words them."""

    def __init__(self, name):
        self.rule, self.parsimony, self.members, self.marked = name[0], len(name) == 2, {}, set()

    def rank(self, index):
        member = self.members[index]
        return -len(member.passed), member.size * self.parsimony, member.birth

    def enter(self, index, member):
        self.members[index] = member
        self.marked.discard(index)
        if self.rule in "BF":
            self.marked = {min(self.members, key=self.rank)}
        elif self.rule == "S":
            solvers = ([i for i, m in self.members.items() if case in m.passed] for case in BITS)
            self.marked = {min(each, key=self.rank) for each in solvers if each}
        elif not any(self.beats(rival, index) for rival in self.marked):
            self.marked = {index} | {i for i in self.marked if not self.beats(index, i)}

    def beats(self, a, b):
        ours, theirs = self.members[a].passed, self.members[b].passed
        return ours > theirs or (ours == theirs and self.rank(a) < self.rank(b))

    def merit(self, index):
        member = self.members[index]
        solvers = Counter(case for other in self.members.values() for case in other.passed)
        shared = sum(Fraction(1, solvers[case]) for case in member.passed)
        return shared if self.rule == "F" else len(member.passed), -member.size * self.parsimony

    def chances(self):
        unmarked = self.members.keys() - self.marked
        others = self.members.keys() - {min(self.members, key=self.rank)}
        pairs = list(
            itertools.product(unmarked, repeat=2) if unmarked else itertools.permutations(others, 2)
        )
        merits = {index: self.merit(index) for index in self.members}
        losers = Counter(min(pair, key=merits.get) for pair in pairs)
        return {index: count / len(pairs) for index, count in losers.items()}


class Started:
    """A scheme's kernels, on rows that the test fills in."""

    def __init__(self, name, size, cases=BITS):
        self.members, self._cases = Members(size, 1, words(cases)), len(cases)
        self.scheme = registry().find("replacement", name).build(make_toolbox("parity-2"))
        choose, enter = self.scheme.start(self.members)
        self.state, self.births = choose.state, itertools.count()
        self._choose, self._enter = (
            CompiledKernel(choose, signatures.CHOOSE),
            CompiledKernel(enter, signatures.ENTER),
        )

    def enter(self, index, passed, size):
        members = self.members
        members.departed[:], members.passed[index] = members.passed[index], words(passed)
        members.errors[index], members.size[index] = self._cases - len(passed), size
        members.fitness[index] = members.errors[index]
        members.birth[index], members.count = next(self.births), max(members.count, index + 1)
        self._enter.call(members, index)

    def choose(self):
        return self._choose.call(self.members, streams.current_stream())


class Both:
    def __init__(self, name, members, cases=BITS):
        self.plain, self.births = Plain(name), itertools.count()
        self.ours = Started(name, len(members), cases)
        for index, member in enumerate(members):
            self.enter(index, *member)

    def enter(self, index, passed, size):
        self.plain.enter(index, Member(frozenset(passed), size, next(self.births)))
        self.ours.enter(index, passed, size)

    def marked(self):
        marks = self.ours.state.marks
        return set(marks.order[: marks.count].tolist())


def words(cases):
    return np.frombuffer(sum(1 << case for case in cases).to_bytes(24, "little"), np.uint64).copy()


FIGURE_1 = [
    ([case for case, bit in zip(BITS, results, strict=True) if bit == "1"], size)
    for results, size in [("10000", 3), ("01011", 5), ("01100", 7), ("01010", 3), ("00110", 5)]
]


@pytest.mark.parametrize(
    ("name", "marked"), [("B", {2}), ("S", {1, 2, 3}), ("SP", {1, 2, 5}), ("D", {1, 2, 3, 5})]
)
def test_figure_1(name, marked):
    both = Both(name, FIGURE_1)
    assert {index + 1 for index in both.marked()} == marked
    assert both.ours.scheme.observe(both.ours.state) == {"marked": len(marked)}


# One draw for a member is several times quicker than one for each of its cases.
SUBSETS = [each for count in range(len(BITS) + 1) for each in itertools.combinations(BITS, count)]
members = st.sampled_from(list(itertools.product(SUBSETS, (1, 2, 3))))


@pytest.mark.parametrize("name", SCHEMES)
@settings(max_examples=40)
@given(st.lists(members, min_size=3, max_size=7), st.lists(members, min_size=20), st.booleans())
def test_marks_and_victims_follow_the_rule(name, initial, children, obeys):
    both, rng = Both(name, initial), random.Random(0)
    for child in children:
        assert both.marked() == both.plain.marked
        victim = both.ours.choose()
        assert victim in both.plain.chances()
        # A hand-written loop may overrule the scheme.
        both.enter(victim if obeys else rng.randrange(len(initial)), *child)


@pytest.mark.parametrize("name", SCHEMES)
def test_each_member_loses_as_often_as_the_rule_says(name):
    all_marked = [([case], size) for case, size in zip(BITS, [2, 1, 1, 3, 2], strict=True)]
    drawn = [
        [(random.sample(BITS, random.randrange(4)), random.randint(1, 3)) for _ in range(7)]
        for _ in range(4)
    ]
    for population in [FIGURE_1, all_marked, *drawn]:
        both = Both(name, population)
        for _ in range(3):
            both.enter(both.ours.choose(), *random.choice(population))
        counts = Counter(both.ours.choose() for _ in range(10_000))
        shares = {index: count / 10_000 for index, count in counts.items()}
        assert shares == pytest.approx(both.plain.chances(), abs=0.02)


@pytest.mark.parametrize("name", ["D", "DP"])
def test_dominance_follows_the_rule_among_more_marks_than_one_vector_holds(name):
    cases = range(0, 192, 16)

    def drawn():
        return random.sample(cases, random.randint(5, 7)), random.randint(1, 3)

    both, most = Both(name, [drawn() for _ in range(150)], cases), 0
    for _ in range(600):
        both.enter(random.randrange(150), *drawn())
        assert both.marked() == both.plain.marked
        most = max(most, len(both.marked()))
    assert most > 64


def test_the_face_notices_new_members_in_a_hand_written_loop():
    toolbox = make_toolbox("multiplexer-2", "steady-state", representation="tree")
    plain, births, rows = Plain("DP"), itertools.count(), list(itertools.product((0, 1), repeat=3))

    def enter(index):
        member = population[index]
        passed = {row for row in rows if run_circuit(member, row) == answer("multiplexer-2", row)}
        plain.enter(index, Member(passed, len(member), next(births)))

    population = toolbox.population(n=6)
    for index in range(6):
        enter(index)
    for step in range(200):
        victim = toolbox.replace(population)
        assert victim in plain.chances()
        if step % 2:
            population[victim] = toolbox.individual()
        else:
            (member,) = toolbox.mutate(population[victim])
            member.fitness.values = toolbox.evaluate(member)
        enter(victim)
        assert toolbox.replace.observe(population) == {"marked": len(plain.marked)}


def test_a_python_scheme_sees_cases_size_and_birth():
    toolbox, victims = make_toolbox("adder-2", "steady-state", population=5), []

    def oldest(population):
        for member in population:
            assert member.passed.shape == (16 * 3,)
            assert (~member.passed).sum() == member.fitness.values[0]
        victims.append(min(range(5), key=lambda index: population[index].birth))
        return victims[-1]

    toolbox.register("replace", oldest)
    assert evolve(toolbox, seed=0, max_generations=3).python_slots == ("replace",)
    assert victims == [0, 1, 2, 3, 4] * 3


@pytest.mark.parametrize("victim", [-1, 100, None, 1.0])
def test_an_invalid_victim_is_an_error(victim):
    toolbox = make_toolbox("parity-6", "steady-state")
    toolbox.register("replace", lambda population: victim)
    with pytest.raises(ContractError, match="from 0 to 99"):
        evolve(toolbox, seed=0)


@pytest.mark.parametrize(
    ("problem", "settings", "message"),
    [
        (custom_problem(len, 1), {}, "passes or fails"),
        ("parity-3", {"population": 2}, "population must be a whole number, at least 3"),
        ("parity-20", {"population": 100_000}, "the population is at most 16,384"),
        ("parity-3", {"replacement": "dp"}, "Did you mean 'DP'"),
        ("parity-3", {"crossover_rate": 0.5}, "has no crossover"),
        ("parity-3", {"crossover": "subtree"}, "works on the tree representation"),
        ("parity-3", {"representation": "tree", "mutation": "single"}, "works on the cgp"),
        ("parity-3", {"functions": "and,sin"}, "'sin' does not fit"),
        ("adder-2", {"representation": "tree"}, "A tree has one output"),
    ],
)
def test_what_does_not_fit_is_refused(problem, settings, message):
    with pytest.raises(InputError, match=message):
        evolve(make_toolbox(problem, "steady-state", **settings))
