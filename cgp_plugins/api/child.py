"""The child, as a compiled replacement scheme sees it."""

from typing import NamedTuple

import numpy as np
from numba.core.types import containers, float32, float64, int32, int64, uint64
from numpy.typing import NDArray

from ..kernels.kernel import inline
from .members import Members

# Not -1, which a scheme that has found no victim may return by mistake.
DISCARD = -3


class Child(NamedTuple):
    """A scored child: its row of the columns of `Members`, and the indices of its `parents`."""

    fitness: float
    size: int
    errors: int
    birth: int
    passed: NDArray[np.uint64]
    case_errors: NDArray[np.float32]
    other_objectives: NDArray[np.float64]
    genes: NDArray[np.int32]
    parents: NDArray[np.int64]


CHILD = containers.NamedTuple(
    (float64, int64, int64, int64, uint64[::1], float32[::1], float64[::1], int32[::1], int64[::1]),
    Child,
)


@inline
def child_in(candidates: Members, row: int, parents: NDArray[np.int64]) -> Child:
    return Child(
        candidates.fitness[row],
        candidates.size[row],
        candidates.errors[row],
        candidates.birth[row],
        candidates.passed[row],
        candidates.case_errors[row],
        candidates.other_objectives[row],
        candidates.genes[row, : candidates.lengths[row]],
        parents,
    )
