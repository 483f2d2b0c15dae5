"""The reverse binary tournament (Algorithm 1, line 15), which a rule completes."""

from abc import ABC, abstractmethod

from numba.core.types import float64, int64

from cgp_plugins.api import Toolbox
from cgp_plugins.compiled import (
    BoundKernel,
    CompiledKernel,
    Members,
    Scheme,
    State,
    Stream,
    below,
    kernel,
    other_below,
    signatures,
)

from .marks import Marks, lead, outranks

LEAD = float64(
    signatures.MEMBERS, int64, int64
)  # (members, a, b) -> by how much a is better than b


class ReverseTournament(Scheme, ABC):
    letter: str
    summary: str
    needs: tuple[str, ...] = ("cases", "size")

    def __init__(self, toolbox: Toolbox, parsimony: bool) -> None:
        self.parsimony = parsimony
        self.by_cases = toolbox.task.ranks_by_cases
        self.tolerance = float(getattr(toolbox.task, "tolerance", 0))

    @abstractmethod
    def rule(self, marks: Marks, members: Members) -> tuple[BoundKernel, BoundKernel]:
        """Return the kernel that updates the marks when a member enters, and one for LEAD."""

    def start(self, members: Members) -> tuple[BoundKernel, BoundKernel]:
        marks = Marks(len(members.errors), self.parsimony, self.by_cases)
        update_marks, compare = self.rule(marks, members)
        state = State(
            marks=marks,
            remark=CompiledKernel(update_marks, signatures.ENTER),
            lead=CompiledKernel(compare, LEAD),
        )
        return _choose.bind(state), _enter.bind(state)

    def observe(self, state: State) -> dict[str, float]:
        return {"marked": state.marks.count}


@kernel
def _choose(state: State, members: Members, rng: Stream) -> int:
    marks = state.marks
    unmarked = members.count - marks.count
    if unmarked:
        a = int64(marks.order[marks.count + below(rng, unmarked)])
        b = int64(marks.order[marks.count + below(rng, unmarked)])
    else:
        a = below(rng, members.count - 1)
        b = other_below(rng, members.count - 1, a)
        a, b = a + (a >= marks.best), b + (b >= marks.best)
    ahead = state.lead(members, a, b)
    if ahead == 0 and marks.parsimony:
        ahead = members.size[b] - members.size[a]
    return b if ahead > 0 else a


@kernel
def _enter(state: State, members: Members, entrant: int) -> None:
    marks = state.marks
    if entrant == marks.best:
        for member in range(members.count):
            if outranks(marks, members, member, marks.best):
                marks.best = member
    elif outranks(marks, members, entrant, marks.best):
        marks.best = entrant
    state.remark(members, entrant)


@kernel
def aggregate_lead(marks: Marks, members: Members, a: int, b: int) -> float:
    return lead(members, a, b)
