"""B, the benchmark (section 2.1)."""

from cgp_plugins.compiled import BoundKernel, Members, inline, kernel

from .marks import Marks, mark
from .tournament import ReverseTournament, aggregate_lead


class Benchmark(ReverseTournament):
    letter = "B"
    summary = "spare the best"
    needs = ("fitness", "size")

    def rule(self, marks: Marks, members: Members) -> tuple[BoundKernel, BoundKernel]:
        return _update_marks.bind(marks), aggregate_lead.bind(marks)


@inline
def mark_only_the_best(marks: Marks) -> None:
    marks.count = 0
    mark(marks, marks.best)


@kernel
def _update_marks(marks: Marks, members: Members, entrant: int) -> None:
    mark_only_the_best(marks)
