"""The programs of a run that no other beats or equals in all its objectives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from deap import tools

from ...api.members import Members
from ...kernels.kernel import inline
from ...kernels.state import State

MAX_FRONT = 1_000


class Front:
    """`state` has their objectives, for the loop. With one objective it stays empty."""

    def __init__(self, objectives: int) -> None:
        self.is_kept = objectives > 1
        self.records: list[Any] = []
        self.state = State(count=0, points=np.zeros((MAX_FRONT * self.is_kept, objectives)))

    def wants(self, values: Sequence[float]) -> bool:
        if not self.is_kept or values[0] == np.inf:
            return False
        return not (self.state.points[: self.state.count] <= values).all(axis=1).any()

    def add(self, record: Any, values: Sequence[float]) -> None:
        if not self.wants(values):
            return
        points = self.state.points[: self.state.count]
        kept = [*np.flatnonzero(~(points >= values).all(axis=1)).tolist(), len(points)]
        records, points = [*self.records, record], np.vstack([points, values])
        if len(kept) > MAX_FRONT:
            tools.emo.assignCrowdingDist([records[at].individual for at in kept])
            kept.sort(key=lambda at: -vars(records[at].individual.fitness).pop("crowding_dist"))
            kept = sorted(kept[: MAX_FRONT // 2])
        self.records, self.state.count = [records[at] for at in kept], len(kept)
        self.state.points[: len(kept)] = points[kept]

    def clear(self) -> None:
        self.records, self.state.count = [], 0


def exact_front(records: Sequence[Any]) -> list[Any]:
    """Return the records or members that remain on the front in float64, the smallest first."""
    front = Front(len(records[0].values))
    for record in records:
        front.add(record, record.values)
    return sorted(
        front.records or records[:1], key=lambda each: (each.individual.size, each.values)
    )


@inline
def is_wanted(front: Any, table: Members, row: int) -> bool:
    """`Front.wants`, for a row that has just been scored."""
    if not len(front.points) or table.fitness[row] == np.inf:
        return False
    for point in front.points[: front.count]:
        is_covered = point[0] <= table.fitness[row]
        for other in range(1, len(point)):
            is_covered &= point[other] <= table.other_objectives[row, other - 1]
        if is_covered:
            return False
    return True
