"""A truth table's guide. On values of 0 and 1, the squared error counts the wrong bits."""

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Primitives
from cgp_plugins.compiled import (
    BoundKernel,
    CompiledKernel,
    Guide,
    State,
    elementwise,
    kernel,
    low_level,
)

F = np.float32
Bits = NDArray[np.bool_]


def guide(x: Bits, y: Bits, care: Bits, primitives: Primitives) -> Guide:
    def derivatives(rows: NDArray[np.intp]) -> BoundKernel:
        wanted, matters = (np.array(each[rows].T, F, order="C") for each in (y, care))
        return _derivatives.bind(y=wanted, care=matters)

    tables = (np.resize(gate.truth_table(), 8).astype(F) for gate in primitives.functions)
    gates = (CompiledKernel(_gate.bind(table=table), elementwise.APPLY) for table in tables)
    return Guide(x, derivatives, gates)


@kernel(boundscheck=False)
def _gate(state: State, out: int, a: int, b: int, c: int, rows: int) -> None:
    results, first = low_level.floats_at(out), low_level.floats_at(a)
    second, third = low_level.floats_at(b), low_level.floats_at(c)
    t0, t1, t2, t3, t4, t5, t6, t7 = state.table
    for row in range(rows):
        if_low = (t3 if first[row] else t2) if second[row] else (t1 if first[row] else t0)
        if_high = (t7 if first[row] else t6) if second[row] else (t5 if first[row] else t4)
        results[row] = if_high if third[row] else if_low


@kernel(boundscheck=False, fastmath={"reassoc"})
def _derivatives(state: State, outputs: NDArray[F], first: NDArray[F], second: NDArray[F]) -> None:
    wrong, rows = F(0), outputs.shape[1]
    for output in range(len(outputs)):
        for row in range(rows):
            wrong += abs(outputs[output, row] - state.y[output, row]) * state.care[output, row]
    share = F(2 * rows) / max(wrong, F(1))
    for output in range(len(outputs)):
        for row in range(rows):
            second[output, row] = share * state.care[output, row]
            first[output, row] = second[output, row] * (outputs[output, row] - state.y[output, row])
