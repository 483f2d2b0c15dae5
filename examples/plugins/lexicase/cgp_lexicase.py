"""Lexicase replacement: go through the cases in random order, and narrow down to those who fail."""

import random

import numpy as np

from cgp_plugins import Component, hookimpl
from cgp_plugins.compiled import below, kernel


def lexicase(population):
    passed = np.array([member.passed for member in population])
    suspects = np.arange(len(population))
    for case in np.random.permutation(passed.shape[1]):
        failing = suspects[~passed[suspects, case]]
        if len(failing):
            suspects = failing
        if len(suspects) == 1:
            break
    return random.choice(suspects)


@kernel
def compiled_lexicase(state, members, rng):
    cases, suspects, count = state.cases.copy(), np.arange(members.count), members.count
    for turn in range(len(cases)):
        # Shuffle only as far as the cases are needed.
        pick = turn + below(rng, len(cases) - turn)
        case, cases[pick] = cases[pick], cases[turn]
        failing = 0
        for suspect in suspects[:count]:
            if not members.passed[suspect, case // 64] >> np.uint64(case % 64) & np.uint64(1):
                suspects[failing] = suspect
                failing += 1
        count = failing or count
        if count == 1:
            break
    return suspects[below(rng, count)]


def build_compiled(toolbox):
    bits = np.unpackbits(toolbox.task.cases.view(np.uint8), bitorder="little")
    return compiled_lexicase.bind(cases=np.flatnonzero(bits))


@hookimpl
def cgp_replacements():
    return [
        Component("lexicase", build_compiled, "remove who fails the cases, taken in random order"),
        Component("lexicase-python", lambda toolbox: lexicase, "the same, in plain Python"),
    ]
