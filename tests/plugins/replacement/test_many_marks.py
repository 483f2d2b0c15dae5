"""With hundreds of marks, D finds an entrant's rivals in another way."""

import random

import pytest

from cgp_plugins import make_toolbox
from cgp_plugins.compiled import CompiledKernel, Members, signatures
from cgp_plugins.engine.registry import registry
from tests.plugins.replacement.test_schemes import Member, Plain, words

SIZE, CASES = 400, range(192)


@pytest.mark.parametrize("name", ["D", "DP"])
def test_the_marks_are_those_of_the_plain_rule(name):
    members, plain = Members(SIZE, 1, words(CASES)), Plain(name)
    choose, enter = (
        registry().find("replacement", name).build(make_toolbox("parity-2")).start(members)
    )
    enter, marks, most = CompiledKernel(enter, signatures.ENTER), choose.state.marks, 0
    for birth in range(3 * SIZE):
        index, size = birth if birth < SIZE else random.randrange(SIZE), random.randrange(3)
        passed = set(random.sample(CASES, 96))
        if (
            birth and random.random() < 0.3
        ):  # A relative passes the same cases, or one more or fewer.
            passed = random.choice(plain.members).passed ^ set(random.sample(CASES, birth % 2))
        plain.enter(index, Member(frozenset(passed), size, birth))
        members.passed[index], members.size[index], members.birth[index] = (
            words(passed),
            size,
            birth,
        )
        members.errors[index] = members.fitness[index] = len(CASES) - len(passed)
        members.count = len(plain.members)
        enter.call(members, index)
        assert set(marks.order[: marks.count].tolist()) == plain.marked
        most = max(most, marks.count)
    assert most > 280
