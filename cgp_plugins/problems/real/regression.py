"""Regression, scored by mean squared error."""

import math

import numpy as np
from numpy.typing import NDArray

from ...contracts.individual import Individual
from ...contracts.problem import Rows
from ...kernels.intrinsics import floats_at
from ...kernels.kernel import BoundKernel, kernel
from ...kernels.state import State
from ...programs.program import Program
from .interpreter import in_lanes
from .task import RealTask


class Regression(RealTask):
    metric = "mean squared error"

    def metric_kernel(self) -> BoundKernel:
        return _squared_error.bind(y=in_lanes(self.train.y), rows=len(self.train.y), total=0.0)

    def fitness(self, program: Program, rows: Rows) -> float:
        return _mean_error(program, rows, power=2)

    def observe(self, best: Individual) -> dict[str, float]:
        return {"mae": _mean_error(best.program, self.train, power=1)}


def _mean_error(program: Program, rows: Rows, power: int) -> float:
    with np.errstate(all="ignore"):
        error = float((np.abs(program(rows.x)[:, 0] - rows.y) ** power).sum()) / len(rows.y)
    return error if math.isfinite(error) else math.inf


@kernel(boundscheck=False, fastmath={"reassoc", "contract"})
def _squared_error(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    predicted, y = floats_at(outputs[0]), state.y[start:]
    real_rows, block_total = np.int32(min(rows, state.rows - start)), np.float32(0)
    for row in range(rows):
        miss = predicted[row] - y[row]
        block_total += miss * miss if np.int32(row) < real_rows else np.float32(0)
    state.total = (state.total if start else 0.0) + block_total
    return state.total / state.rows
