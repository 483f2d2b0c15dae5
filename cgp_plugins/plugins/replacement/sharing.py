"""F, fitness sharing (section 2.2)."""

import numpy as np

from cgp_plugins.compiled import BoundKernel, Members, State, inline, kernel, low_level

from .benchmark import mark_only_the_best
from .marks import Marks
from .tournament import ReverseTournament

# Sums of different fractions can be equal and still round apart.
_ROUNDING = 1e-12

ONE = np.uint64(1)


class Sharing(ReverseTournament):
    letter = "F"
    summary = "spare the best, and compare by shared fitness"

    def rule(self, marks: Marks, members: Members) -> tuple[BoundKernel, BoundKernel]:
        state = State(marks=marks, solvers=np.zeros((len(members.cases), 64), np.int32))
        return _update_marks.bind(state), _lead_in_shares.bind(state)


@kernel
def _update_marks(state: State, members: Members, entrant: int) -> None:
    mark_only_the_best(state.marks)
    for word in range(len(members.cases)):
        passed, departed = members.passed[entrant, word], members.departed[word]
        _count(state.solvers[word], passed & ~departed, 1)
        _count(state.solvers[word], departed & ~passed, -1)


@inline
def _count(solvers: np.ndarray, cases: np.uint64, change: int) -> None:
    while cases:
        solvers[low_level.lowest_bit(cases)] += change
        cases &= cases - ONE


@kernel
def _lead_in_shares(state: State, members: Members, a: int, b: int) -> float:
    """Equation 2, without the cases that both pass, which cancel."""
    of_a = of_b = 0.0
    for word in range(len(members.cases)):
        by_a, by_b = members.passed[a, word], members.passed[b, word]
        of_a += _shares(state.solvers[word], by_a & ~by_b)
        of_b += _shares(state.solvers[word], by_b & ~by_a)
    return of_a - of_b if abs(of_a - of_b) > _ROUNDING * of_a else 0.0


@inline
def _shares(solvers: np.ndarray, cases: np.uint64) -> float:
    total = 0.0
    while cases:
        total += 1 / solvers[low_level.lowest_bit(cases)]
        cases &= cases - ONE
    return total
