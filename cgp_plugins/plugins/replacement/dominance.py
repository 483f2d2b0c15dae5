"""D, the non-dominated members (section 3.2)."""

from typing import Any

import numpy as np

from cgp_plugins.compiled import BoundKernel, Members, Scratch, State, inline, kernel, low_level

from .marks import Marks, is_marked, mark, outranks, unmark
from .tournament import ReverseTournament, aggregate_lead

_WORDS_AT_ONCE, _SAMPLES_AT_ONCE = 32, 64
# With fewer marks than this and an eighth of the members, it is quicker to follow the marks.
_WORTH_A_SWEEP = 200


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
        size = len(members.size)
        sweep = Scratch(
            is_found=np.zeros(size // 64 + 1, np.uint64), rivals=np.zeros(size, np.uint32)
        )
        state = State(marks=marks, sampled=sampled, sample=np.zeros(size, np.uint64), sweep=sweep)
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
    if marks.count < _WORTH_A_SWEEP + members.count // 8:
        for place in range(marks.count - 1, -1, -1):
            if _is_dominated(state, members, entrant, marks.order[np.uint64(place)]):
                return
    else:
        for rival in _comparable(state, members.count, own)[::-1]:
            if _is_dominated(state, members, entrant, rival):
                return
    mark(marks, entrant)


@inline
def _is_dominated(state: State, members: Members, entrant: int, rival: Any) -> bool:
    """Compare the entrant with a marked member, which loses its mark if it is the dominated one."""
    marks, own, other = state.marks, state.sample[np.uint64(entrant)], state.sample[rival]
    if min(own & ~other, other & ~own):
        return False
    gap = members.errors[entrant] - members.errors[rival]
    fewer, more = (entrant, np.int64(rival)) if gap >= 0 else (np.int64(rival), entrant)
    if state.sample[fewer] & ~state.sample[more] or not _is_within(members, fewer, more):
        return False
    # One passes all that the other does, which gives way unless its aggregate is better.
    if outranks(marks, members, rival, entrant):
        return gap >= 0
    if gap <= 0:
        unmark(marks, rival)
    return False


@inline
def _comparable(state: State, members: int, own: Any) -> Any:
    """Return the marked members whose samples hold or lie within this one, in the marks' order.

    Reading all samples in a row vectorises, and following the marks does not.
    """
    marks, sample, is_found = state.marks, state.sample, state.sweep.is_found
    for first in range(0, members, _SAMPLES_AT_ONCE):
        some, count = sample[first : min(first + _SAMPLES_AT_ONCE, members)], 0
        for at in range(len(some)):
            both = some[at] & own
            count += (both == own) | (both == some[at])
        for at in range(len(some) if count else 0):
            if some[at] & own in (own, some[at]) and is_marked(marks, first + at):
                place = np.uint64(marks.place[first + at])
                is_found[place >> np.uint64(6)] |= np.uint64(1) << (place & np.uint64(63))
    found = 0
    for word in range(len(is_found)):
        while is_found[word]:
            state.sweep.rivals[found] = marks.order[
                64 * word + low_level.lowest_bit(is_found[word])
            ]
            is_found[word] &= is_found[word] - np.uint64(1)
            found += 1
    return state.sweep.rivals[:found]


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
