"""The programs of a run that no other beats or equals in all its objectives."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from deap import tools
from numpy.typing import NDArray

from ...api.front import non_dominated
from ...api.individual import Individual
from ...api.members import Members
from ...api.signatures import TOO_LARGE
from ...api.typed_state import TypedState
from ...kernels.kernel import inline

MAX_FRONT = 1_000


class Scored(Protocol):
    """A record of a run, or a member of a result."""

    @property
    def individual(self) -> Individual: ...
    @property
    def values(self) -> tuple[float, ...]: ...


S = TypeVar("S", bound=Scored)


class Points(TypedState):
    """The first `count` rows of `points` are the objectives of a front."""

    count: int
    points: NDArray[np.float64]


class Front:
    """It grows by one record at a time, and the loop reads its `state`.

    With one objective it stays empty.
    """

    def __init__(self, objectives: int) -> None:
        self.is_kept = objectives > 1
        self.records: list[Any] = []
        rows = MAX_FRONT if self.is_kept else 0
        self.state = Points(count=0, points=np.zeros((rows, objectives)))

    def wants(self, values: Sequence[float]) -> bool:
        if not self.is_kept or values[0] >= TOO_LARGE:
            return False
        return not (self.state.points[: self.state.count] <= values).all(axis=1).any()

    def add(self, record: Scored, values: Sequence[float]) -> None:
        if not self.wants(values):
            return
        points = self.state.points[: self.state.count]
        kept = [*np.flatnonzero(~(points >= values).all(axis=1)).tolist(), len(points)]
        records, points = [*self.records, record], np.vstack([points, values])
        if len(kept) > MAX_FRONT:
            kept = [kept[at] for at in _least_crowded([records[at] for at in kept])]
        self.records = [records[at] for at in kept]
        self.state.count = len(kept)
        self.state.points[: len(kept)] = points[kept]

    def clear(self) -> None:
        self.records = []
        self.state.count = 0


def exact_front(records: Sequence[S]) -> list[S]:
    """Return those that remain on the front in float64, the smallest first."""
    finite = [each for each in records if each.values[0] != np.inf]
    if not finite or len(records[0].values) == 1:
        return [records[0]]
    front = non_dominated(finite, key=lambda each: each.values)
    if len(front) > MAX_FRONT:
        front = [front[at] for at in _least_crowded(front)]
    return sorted(front, key=lambda each: (each.individual.size, each.values))


def _least_crowded(records: Sequence[Scored]) -> list[int]:
    """Return the places of those that stay in a front that has overflowed."""
    individuals = [each.individual for each in records]
    tools.emo.assignCrowdingDist(individuals)
    distances = [each.fitness.__dict__.pop("crowding_dist") for each in individuals]
    order = sorted(range(len(records)), key=lambda at: -distances[at])
    return sorted(order[: MAX_FRONT // 2])


@inline
def is_wanted(front: Points, table: Members, row: int) -> bool:
    """`Front.wants`, for a row that has just been scored."""
    if not len(front.points) or table.fitness[row] >= TOO_LARGE:
        return False
    for point in front.points[: front.count]:
        is_covered = point[0] <= table.fitness[row]
        for other in range(1, len(point)):
            is_covered &= point[other] <= table.other_objectives[row, other - 1]
        if is_covered:
            return False
    return True
