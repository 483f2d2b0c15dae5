"""D, the non-dominated members (section 3.2)."""

import numpy as np

from ..contracts.scheme import Members
from ..kernels.kernel import BoundKernel, inline, kernel
from ..kernels.state import State
from .marks import Marks, mark, outranks, unmark
from .tournament import ReverseTournament, lead_in_cases


class Dominance(ReverseTournament):
    letter, summary = "D", "spare the members that are not dominated across the cases"

    def rule(self, marks: Marks, members: Members) -> tuple[BoundKernel, BoundKernel]:
        # One word of each member's cases, from all over the table, settles most comparisons.
        words = min(len(members.cases), 64)
        sampled = np.array(
            [sum(1 << bit for bit in range(word, 64, words)) for word in range(words)], np.uint64
        )
        state = State(marks=marks, sampled=sampled, sample=np.zeros(len(members.size), np.uint64))
        return _remark.bind(state), lead_in_cases.bind()


@kernel(boundscheck=False)
def _remark(state: State, members: Members, entrant: int) -> None:
    marks, passed, own = state.marks, members.passed[entrant], np.uint64(0)
    for word in range(len(state.sampled)):
        own |= passed[word * (len(passed) // len(state.sampled))] & state.sampled[word]
    state.sample[entrant] = own
    unmark(marks, entrant)
    # Backwards, since unmarking moves the last marked member into the gap.
    for place in range(marks.count - 1, -1, -1):
        rival = marks.order[np.uint64(place)]
        other = state.sample[rival]
        if not min(own & ~other, other & ~own) and _are_nested(passed, members.passed[rival]):
            # One passes all that the other does, so the ranking says which gives way.
            if outranks(marks, members, rival, entrant):
                return
            unmark(marks, rival)
    mark(marks, entrant)


@inline
def _are_nested(a: np.ndarray, b: np.ndarray) -> bool:
    only_a = only_b = np.uint64(0)
    for word in range(len(a)):
        only_a |= a[word] & ~b[word]
        only_b |= b[word] & ~a[word]
        if min(only_a, only_b):
            return False
    return True
