"""S, the best solver of each case (section 3.1).

Going down the ranking, a member is the best solver of the cases that nobody above it passes.
"""

import numpy as np

from ..contracts.scheme import Members
from ..kernels.kernel import BoundKernel, inline, kernel
from ..kernels.state import State
from .marks import Marks, is_marked, mark, outranks
from .tournament import ReverseTournament, lead_in_cases


class Solvers(ReverseTournament):
    letter, summary = "S", "spare the best solver of each case"

    def rule(self, marks: Marks, members: Members) -> tuple[BoundKernel, BoundKernel]:
        ranking, solved = np.zeros_like(members.birth), np.zeros_like(members.cases)
        return _remark.bind(marks=marks, ranking=ranking, solved=solved), lead_in_cases.bind()


@kernel
def _remark(state: State, members: Members, entrant: int) -> None:
    marks, ranking, solved = state.marks, state.ranking, state.solved
    # Only a marked member or the entrant can be a best solver, unless a marked one has left.
    if is_marked(marks, entrant):
        candidates = members.count
    else:
        mark(marks, entrant)
        candidates = marks.count
    for index in range(candidates):
        _insert(marks, members, ranking, index, marks.order[index])
    marks.count, solved[:] = 0, 0
    for member in ranking[:candidates]:
        passed, unsolved = members.passed[member], np.uint64(0)
        for word in range(len(solved)):
            unsolved |= passed[word] & ~solved[word]
            solved[word] |= passed[word]
        if unsolved:
            mark(marks, member)


@inline
def _insert(marks: Marks, members: Members, ranking: np.ndarray, place: int, member: int) -> None:
    while place and outranks(marks, members, member, ranking[place - 1]):
        ranking[place] = ranking[place - 1]
        place -= 1
    ranking[place] = member
