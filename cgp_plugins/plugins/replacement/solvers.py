"""S, the best solver of each case (section 3.1).

Going down the ranking, a member is the best solver of the cases that nobody above it passes.
"""

import numpy as np

from cgp_plugins.compiled import BoundKernel, Members, Scratch, State, inline, kernel

from .marks import Marks, is_marked, mark, outranks
from .tournament import ReverseTournament, aggregate_lead


class Solvers(ReverseTournament):
    letter = "S"
    summary = "spare the best solver of each case"

    def rule(self, marks: Marks, members: Members) -> tuple[BoundKernel, BoundKernel]:
        ranking, solved = np.zeros_like(members.birth), np.zeros_like(members.cases)
        if members.case_errors.size:
            limit = np.zeros_like(members.case_errors[0])
            state = State(
                marks=marks,
                ranking=ranking,
                ranked=0,
                limit=limit,
                tolerance=self.tolerance,
                scratch=Scratch(contenders=np.zeros_like(ranking)),
            )
            return _update_marks_within_tolerance.bind(state), aggregate_lead.bind(marks)
        return _update_marks.bind(marks=marks, ranking=ranking, solved=solved), aggregate_lead.bind(
            marks
        )


@kernel
def _update_marks(state: State, members: Members, entrant: int) -> None:
    marks, ranking, solved = state.marks, state.ranking, state.solved
    # Only a marked member or the entrant can be a best solver, unless a marked one has left.
    if is_marked(marks, entrant):
        candidates = members.count
    else:
        mark(marks, entrant)
        candidates = marks.count
    for index in range(candidates):
        _insert(marks, members, ranking, index, marks.order[index])
    marks.count = 0
    solved[:] = 0
    for member in ranking[:candidates]:
        passed, unsolved = members.passed[member], np.uint64(0)
        for word in range(len(solved)):
            unsolved |= passed[word] & ~solved[word]
            solved[word] |= passed[word]
        if unsolved:
            mark(marks, member)
    # The best may fail all the cases, if they are not what its fitness counts.
    if not marks.by_cases or members.fitness[marks.best] != members.errors[marks.best]:
        mark(marks, marks.best)


@kernel(boundscheck=False)
def _update_marks_within_tolerance(state: State, members: Members, entrant: int) -> None:
    """A case's solvers are those within the tolerance of the least error that any has on it."""
    marks, ranking, limit = state.marks, state.ranking, state.limit
    others = 0
    for member in ranking[: state.ranked]:
        ranking[others] = member
        others += member != entrant
    _insert(marks, members, ranking, others, entrant)
    state.ranked = others + 1
    # With no tolerance the marked members have all the least errors, unless one of them has left.
    is_open_to_all = state.tolerance > 0 or is_marked(marks, entrant)
    contenders, count = state.scratch.contenders, 0
    for member in ranking[: state.ranked]:
        contenders[count] = member
        count += is_open_to_all or member == entrant or is_marked(marks, member)
    marks.count = 0
    limit[:] = np.inf
    for member in contenders[:count]:
        errors = members.case_errors[member]
        for case in range(len(limit)):
            limit[case] = min(limit[case], errors[case] + np.float32(state.tolerance))
    mark(marks, marks.best)
    for member in contenders[:count]:
        errors, solves = members.case_errors[member], False
        for case in range(len(limit)):
            solves |= errors[case] <= limit[case]
            limit[case] = np.float32(-1) if errors[case] <= limit[case] else limit[case]
        if solves:
            mark(marks, member)


@inline
def _insert(marks: Marks, members: Members, ranking: np.ndarray, place: int, member: int) -> None:
    while place and outranks(marks, members, member, ranking[place - 1]):
        ranking[place] = ranking[place - 1]
        place -= 1
    ranking[place] = member
