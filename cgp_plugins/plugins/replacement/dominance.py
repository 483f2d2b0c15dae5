"""D, the non-dominated members (section 3.2)."""

from typing import Any

import numpy as np

from cgp_plugins.compiled import BoundKernel, Members, State, inline, kernel

from .marks import Marks, mark, outranks, unmark
from .tournament import ReverseTournament, aggregate_lead

_WORDS_AT_ONCE = 32


class Dominance(ReverseTournament):
    letter = "D"
    summary = "spare the members that are not dominated across the cases"

    def rule(self, marks: Marks, members: Members) -> tuple[BoundKernel, BoundKernel]:
        if members.case_errors.size:
            update = _update_marks_within_tolerance.bind(marks=marks, tolerance=self.tolerance)
            return update, aggregate_lead.bind(marks)
        # One word of each member's cases, from all over the table, settles most comparisons.
        words = min(len(members.cases), 64)
        sampled = np.array(
            [sum(1 << bit for bit in range(word, 64, words)) for word in range(words)], np.uint64
        )
        state = State(marks=marks, sampled=sampled, sample=np.zeros(len(members.size), np.uint64))
        return _update_marks.bind(state), aggregate_lead.bind(marks)


@kernel(boundscheck=False)
def _update_marks(state: State, members: Members, entrant: int) -> None:
    marks, passed = state.marks, members.passed[entrant]
    own = np.uint64(0)
    for word in range(len(state.sampled)):
        own |= passed[word * (len(passed) // len(state.sampled))] & state.sampled[word]
    state.sample[entrant] = own
    unmark(marks, entrant)
    # Backwards, since unmarking moves the last marked member into the gap.
    for place in range(marks.count - 1, -1, -1):
        rival = marks.order[np.uint64(place)]
        other = state.sample[rival]
        if min(own & ~other, other & ~own):
            continue
        gap = members.errors[entrant] - members.errors[rival]
        fewer, more = (entrant, np.int64(rival)) if gap >= 0 else (np.int64(rival), entrant)
        if not state.sample[fewer] & ~state.sample[more] and _is_within(members, fewer, more):
            # One passes all that the other does, which gives way unless its aggregate is better.
            if outranks(marks, members, rival, entrant):
                if gap >= 0:
                    return
            elif gap <= 0:
                unmark(marks, rival)
    mark(marks, entrant)


@kernel(boundscheck=False)
def _update_marks_within_tolerance(state: State, members: Members, entrant: int) -> None:
    """Epsilon-dominance. Two members may cover each other, so only the better one dominates."""
    marks, errors, tolerance = state.marks, members.case_errors, np.float32(state.tolerance)
    unmark(marks, entrant)
    for rival in marks.order[: marks.count]:
        if outranks(marks, members, rival, entrant) and _covers(
            errors[rival], errors[entrant], tolerance
        ):
            return
    for place in range(marks.count - 1, -1, -1):
        rival = marks.order[place]
        if outranks(marks, members, entrant, rival) and _covers(
            errors[entrant], errors[rival], tolerance
        ):
            unmark(marks, rival)
    mark(marks, entrant)


@inline
def _covers(a: np.ndarray, b: np.ndarray, tolerance: np.float32) -> bool:
    is_worse = False
    for case in range(len(a)):
        is_worse |= a[case] > b[case] + tolerance
    return not is_worse


@inline
def _is_within(members: Members, fewer: Any, more: Any) -> bool:
    a, b = members.passed[np.uint64(fewer)], members.passed[np.uint64(more)]
    for first in range(0, len(a), _WORDS_AT_ONCE):
        only_a = np.uint64(0)
        for word in range(min(_WORDS_AT_ONCE, len(a) - first)):
            only_a |= a[np.uint64(first + word)] & ~b[np.uint64(first + word)]
        if only_a:
            return False
    return True
