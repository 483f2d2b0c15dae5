"""D, the non-dominated members (section 3.2)."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgp_plugins.compiled import BoundKernel, Members, State, inline, kernel, low_level

from .marks import Marks, is_marked, mark, outranks, unmark
from .tournament import ReverseTournament, aggregate_lead

_WORDS_AT_ONCE = _SAMPLES_AT_ONCE = 32

U64 = np.uint64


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
            [sum(1 << bit for bit in range(word, 64, words)) for word in range(words)], U64
        )
        # The marked members' samples, in the marks' order, with room to read a whole vector.
        samples = np.zeros(len(members.size) + _SAMPLES_AT_ONCE, U64)
        update = _update_marks.bind(marks=marks, sampled=sampled, samples=samples)
        return update, aggregate_lead.bind(marks)


@kernel(boundscheck=False)
def _update_marks(state: State, members: Members, entrant: int) -> None:
    marks, passed = state.marks, members.passed[entrant]
    own, stride = U64(0), len(passed) // len(state.sampled)
    for word in range(len(state.sampled)):
        own |= passed[word * stride] & state.sampled[word]
    _unmark(state, entrant)
    # Backwards, since unmarking moves the last marked member into the gap.
    end = marks.count
    while end:
        first = max(end - _SAMPLES_AT_ONCE, 0)
        found = _comparable(state.samples, first, own) & ((U64(1) << U64(end - first)) - U64(1))
        while found:
            bit = low_level.highest_bit(found)
            if _is_dominated(state, members, entrant, own, first + bit):
                return
            found ^= U64(1) << U64(bit)
        end = first
    state.samples[marks.count] = own
    mark(marks, entrant)


@inline
def _unmark(state: State, member: Any) -> None:
    marks = state.marks
    if is_marked(marks, member):
        state.samples[marks.place[member]] = state.samples[marks.count - 1]
        unmark(marks, member)


@inline
def _is_dominated(state: State, members: Members, entrant: int, own: Any, place: int) -> bool:
    """Compare the entrant with a marked member, which loses its mark if it is the dominated one."""
    rival: Any = np.int64(state.marks.order[U64(place)])
    other = state.samples[U64(place)]
    gap = members.errors[U64(entrant)] - members.errors[U64(rival)]
    fewer, more = (entrant, rival) if gap >= 0 else (rival, entrant)
    if (own & ~other if gap >= 0 else other & ~own) or not _is_within(members, fewer, more):
        return False
    # One passes all that the other does, which gives way unless its aggregate is better.
    if outranks(state.marks, members, rival, entrant):
        return gap >= 0
    if gap <= 0:
        _unmark(state, rival)
    return False


@intrinsic  # type: ignore[untyped-decorator]
def _comparable(typing: Any, samples: Any, first: Any, own: Any) -> Any:
    """Return a bit for each sample from `first` on, which is set if it holds or is within `own`.

    LLVM does not turn a loop into such a mask.
    """
    word = ir.IntType(64)
    vector = ir.VectorType(word, _SAMPLES_AT_ONCE)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(samples)(context, builder, args[0]).data
        at = builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())
        theirs, ours = builder.load(at, align=8), low_level.splat(builder, args[2], vector.count)
        both = builder.and_(theirs, ours)
        found = builder.or_(*(builder.icmp_unsigned("==", both, each) for each in (theirs, ours)))
        return builder.zext(builder.bitcast(found, ir.IntType(vector.count)), word)

    return types.uint64(samples, types.int64, types.uint64), generate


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
