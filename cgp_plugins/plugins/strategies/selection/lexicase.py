"""Lexicase selection (Spector, 2012), and epsilon-lexicase (La Cava, Spector and Danai, 2016).

Each pick takes the cases in a new random order, and keeps those who do best on each in turn.
Whoever is still in the running is among the first `count` of the array `left`.
"""

from typing import Any

import numpy as np
from deap import tools
from numpy.typing import NDArray

from cgp_plugins.api import Component, Setting, Toolbox
from cgp_plugins.compiled import (
    BoundKernel,
    Members,
    State,
    Stream,
    below,
    inline,
    kernel,
    low_level,
    popcount,
    signatures,
)

Indices = NDArray[np.int64]

_ONE = np.uint64(1)
_AUTOMATIC = -1.0
# So many cases are tried at random before those that tell the members apart are worked out.
_TRIES = 4
# A row that is no case has no say in the selection, so a table gives more than a scheme gets.
_ON_TABLES = {"max_cases": 1000}


@kernel(boundscheck=False)
def _by_cases(state: State, members: Members, chosen: Indices, rng: Stream) -> None:
    for pick in range(len(chosen)):
        left = np.arange(members.count)
        count = len(left)
        if members.case_errors.shape[1]:
            count = _narrow_by_errors(members.case_errors, left, state.epsilon, rng)
        elif state.epsilon < 1:  # A failed case has the error 1.
            count = _narrow_by_passes(members, left, rng)
        chosen[pick] = _any_of(members, left[:count], rng)


@kernel(boundscheck=False)
def _by_objectives(state: State, members: Members, chosen: Indices, rng: Stream) -> None:
    values = np.empty((members.count, 1 + members.other_objectives.shape[1]))
    for member in range(members.count):
        values[member, 0] = members.fitness[member]
        for other in range(1, values.shape[1]):
            values[member, other] = members.other_objectives[member, other - 1]
    for pick in range(len(chosen)):
        left = np.arange(members.count)
        count = _narrow_by_errors(values, left, 0.0, rng)
        chosen[pick] = _any_of(members, left[:count], rng)


@inline
def _any_of(members: Members, left: Indices, rng: Stream) -> Any:
    """Programs over `max_size` fail all cases alike, and the smallest has to lead the way back."""
    winner = left[below(rng, len(left))]
    if signatures.TOO_LARGE <= members.fitness[winner] < np.inf:
        for member in left:
            if members.fitness[member] < members.fitness[winner]:
                winner = member
    return winner


@inline
def _narrow_by_passes(members: Members, left: Indices, rng: Stream) -> int:
    """A case on which all agree changes nothing, so the next is drawn from among the others."""
    count, misses = len(left), 0
    while count > 1:
        if misses < _TRIES:
            case = below(rng, 64 * len(members.cases))
        else:
            case = _disputed_case(members, left[:count], rng)
            if case < 0:
                break
        word, bit = case >> 6, _ONE << np.uint64(case & 63)
        kept = 0
        if members.cases[word] & bit:
            for member in left[:count]:
                if members.passed[member, word] & bit:
                    left[kept] = member
                    kept += 1
        if 0 < kept < count:
            count, misses = kept, 0
        else:
            misses += 1
    return count


@inline
def _disputed_case(members: Members, left: Indices, rng: Stream) -> Any:
    """Return any case that some of them pass and some fail, or -1 if there is none."""
    disputed, first = np.zeros_like(members.cases), members.passed[left[0]]
    for member in left:
        passed = members.passed[member]
        for word in range(len(disputed)):
            disputed[word] |= (passed[word] ^ first[word]) & members.cases[word]
    total = 0
    for word in range(len(disputed)):
        total += popcount(disputed[word])
    if not total:
        return -1
    place, word = below(rng, total), 0
    while place >= popcount(disputed[word]):
        place -= popcount(disputed[word])
        word += 1
    for _ in range(place):
        disputed[word] &= disputed[word] - _ONE
    return 64 * word + np.int64(low_level.lowest_bit(disputed[word]))


@inline
def _narrow_by_errors(errors: NDArray[Any], left: Indices, epsilon: float, rng: Stream) -> int:
    order, column = np.arange(errors.shape[1]), np.empty(len(left))
    count, known_to_differ = len(left), False
    for turn in range(len(order)):
        if count == 1:
            break
        # The cases are shuffled only as far as they are needed.
        place = turn + below(rng, len(order) - turn)
        case, order[place] = order[place], order[turn]
        least = np.inf
        for index in range(count):
            column[index] = errors[left[index], case]
            least = min(least, column[index])
        limit = least + (_deviation(column[:count]) if epsilon == _AUTOMATIC else epsilon)
        kept = 0
        for index in range(count):
            if column[index] <= limit:
                left[kept] = left[index]
                kept += 1
        if kept < count:
            count, known_to_differ = kept, False
        elif not known_to_differ:
            # Neutral mutants are common, and would go through all the cases together.
            if _are_alike(errors, left[:count]):
                break
            known_to_differ = True
    return count


@inline
def _deviation(errors: NDArray[np.float64]) -> Any:
    """Return the median absolute deviation, or 0 if half of the errors or more are infinite."""
    median = np.median(errors)
    return np.median(np.abs(errors - median)) if median < np.inf else 0.0


@inline
def _are_alike(errors: NDArray[Any], left: Indices) -> bool:
    for member in left[1:]:
        differs = False
        for case in range(errors.shape[1]):
            differs |= errors[member, case] != errors[left[0], case]
        if differs:
            return False
    return True


def _epsilon_lexicase(toolbox: Toolbox, epsilon: float | None) -> BoundKernel:
    return _by_cases.bind(epsilon=_AUTOMATIC if epsilon is None else float(epsilon))


LEXICASE = Component(
    "lexicase",
    lambda toolbox: _by_cases.bind(epsilon=0.0),
    "whoever does best on the cases, taken in random order",
    defaults=_ON_TABLES,
    needs=["cases"],
)
EPSILON_LEXICASE = Component(
    "epsilon-lexicase",
    _epsilon_lexicase,
    "lexicase, in which an error near the least is as good",
    settings=[
        Setting(
            "epsilon",
            float,
            None,
            "how near; by default the median absolute deviation of the errors",
            at_least=0,
        )
    ],
    defaults=_ON_TABLES,
    needs=["cases"],
)
OBJECTIVE_LEXICASE = Component(
    "objective-lexicase",
    lambda toolbox: _by_objectives.bind(),
    "lexicase on the objectives, as DEAP's selLexicase",
    needs=["objectives"],
    twin_of=tools.selLexicase,
)
