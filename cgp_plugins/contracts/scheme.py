"""Replacement schemes as kernels: what they see of a population, and how they are told of it."""

from functools import partial
from typing import Any

import numpy as np
from numba.core.types import int64, void
from numpy.typing import NDArray

from ..errors import ContractError, InputError
from ..kernels.arrays import copy
from ..kernels.intrinsics import popcount
from ..kernels.kernel import BoundKernel, Operator, inline, kernel
from ..kernels.state import State
from ..kernels.stream import STREAM, Stream

MAX_CASE_BYTES = 2**31


class Members(State):
    """A scheme's view of a population, of which the first `count` have entered.

    `passed[i]` has a bit set for each case that member i passes, among the bits set in `cases`.
    `errors[i]` counts the others. `departed` is the `passed` of whom the last entrant replaced.
    """

    def __init__(self, size: int, cases: NDArray[np.uint64]) -> None:
        check_case_room(size, cases)
        errors, nodes, birth = np.zeros((3, size), np.int64)
        super().__init__(
            cases=cases,
            passed=np.zeros((size, len(cases)), np.uint64),
            departed=np.zeros_like(cases),
            errors=errors,
            size=nodes,
            birth=birth,
            births=0,
            count=0,
        )


def check_case_room(size: int, cases: NDArray[np.uint64]) -> None:
    if size * cases.nbytes > MAX_CASE_BYTES:
        raise InputError(
            f"On a table this large, the population is at most {MAX_CASE_BYTES // cases.nbytes:,}."
        )


MEMBERS = Members(1, np.zeros(1, np.uint64))._numba_type_
CHOOSE = int64(MEMBERS, STREAM)  # (members, rng) -> the victim's index
ENTER = void(MEMBERS, int64)  # (members, index): that member has just entered


class Scheme:
    """A compiled scheme that listens. One that does not is just a kernel in the role CHOOSE."""

    def start(self, members: Members) -> tuple[BoundKernel, BoundKernel]:
        """Return kernels for CHOOSE and ENTER, with fresh state for a run."""
        raise NotImplementedError

    def observe(self, state: State) -> dict[str, float]:
        """Return figures for the logbook, from the state of the CHOOSE kernel."""
        return {}


class _Deaf(Scheme):
    def __init__(self, choose: BoundKernel) -> None:
        self._choose = choose

    def start(self, members: Members) -> tuple[BoundKernel, BoundKernel]:
        return self._choose, _ignore.bind()


@kernel
def _ignore(state: State, members: Members, index: int) -> None:
    pass


class Referee(State):
    """A started scheme, with the members that it watches."""

    def __init__(self, scheme: Scheme | BoundKernel, members: Members) -> None:
        scheme = scheme if isinstance(scheme, Scheme) else _Deaf(scheme)
        choose, enter = scheme.start(members)
        operators = {"choose": Operator(choose, CHOOSE), "enter": Operator(enter, ENTER)}
        super().__init__(members=members, **operators)
        vars(self)["observe"] = partial(scheme.observe, choose.state)


@inline
def choose_victim(referee: Referee, rng: Stream) -> Any:
    victim = referee.choose(referee.members, rng)
    if not 0 <= victim < referee.members.count:
        raise ContractError("a replacement scheme chose a victim outside the population")
    return victim


@inline
def let_in(referee: Referee, index: int, passed: NDArray[np.uint64], size: int) -> None:
    members, errors = referee.members, 0
    row = members.passed[index]
    copy(row, members.departed, len(row))
    for word in range(len(row)):
        row[word] = passed[word]
        errors += popcount(members.cases[word] ^ passed[word])
    members.errors[index], members.size[index], members.birth[index] = errors, size, members.births
    members.births += 1
    members.count = max(members.count, index + 1)
    referee.enter(members, index)
