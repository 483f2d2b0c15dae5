"""Regression, scored by mean squared error."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...contracts.individual import Individual
from ...contracts.problem import Rows, Task
from ...kernels.intrinsics import floats_at
from ...kernels.kernel import BoundKernel, kernel
from ...kernels.state import State
from ...programs.model import Model
from ...programs.program import Program
from .interpreter import in_lanes
from .linear_scaling import blend_error, blended
from .task import RealTask


class Regression(RealTask):
    metric = "mean squared error"

    def metric_kernel(self, y: NDArray[Any]) -> BoundKernel:
        return _squared_error.bind(y=in_lanes(y), rows=len(y), total=0.0)

    def fitness(self, program: Program, rows: Rows) -> float:
        return _mean_error(program, rows, power=2)

    def observe(self, best: Individual) -> dict[str, float]:
        return {"mae": _mean_error(self.model(best.program).program, self.train, power=1)}

    def scaled_linearly(self, terms: int) -> Task:
        return ScaledRegression(self, terms)


class ScaledRegression(Regression):
    """A program has several outputs, and the answer is their least-squares blend."""

    def __init__(self, plain: Regression, terms: int) -> None:
        vars(self).update(vars(plain), outputs=terms)
        self._latest: tuple[Program | None, Any] = None, None

    def metric_kernel(self, y: NDArray[Any]) -> BoundKernel:
        return blend_error(y, self.outputs)

    def fitness(self, program: Program, rows: Rows) -> float:
        return super().fitness(self.model(program).program, rows)

    def model(self, program: Program) -> Model:
        if self._latest[0] != program:
            self._latest = program, super().model(blended(program, self.train))
        return self._latest[1]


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
