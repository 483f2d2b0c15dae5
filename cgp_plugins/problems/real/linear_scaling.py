"""Linear scaling: the least-squares blend of a program's outputs."""

import numpy as np
from numpy.typing import NDArray

from ...contracts.problem import Rows
from ...functions.real import REAL_FUNCTIONS
from ...kernels.arrays import aligned_zeros
from ...kernels.intrinsics import floats_at
from ...kernels.kernel import BoundKernel, inline, kernel
from ...kernels.state import State
from ...programs.program import Constant, Program, Step
from .interpreter import LARGEST_BLOCK, in_lanes

# Without it, evolution would blend nearly equal outputs to fit the rounding of their sums.
RIDGE = 1e-6

_ADD, _MULTIPLY = (each for each in REAL_FUNCTIONS if each.name in ("add", "mul"))


def blend_error(y: NDArray[np.float64], terms: int) -> BoundKernel:
    """Return the metric: the mean squared error that the best blend leaves."""
    return _residual.bind(
        y=in_lanes(y - y.mean()),
        rows=len(y),
        shift=np.zeros(terms, np.float32),
        # The columns are the intercept, the outputs and the target.
        block=aligned_zeros((terms + 2, LARGEST_BLOCK), np.float32),
        products=np.zeros((terms + 2, terms + 2)),
    )


def blended(program: Program, train: Rows) -> Program:
    """Return the program with steps that add up its outputs, weighted to fit the training rows."""
    sources, first = np.unique(program.outputs, return_index=True)
    terms, y = program(train.x)[:, first], train.y
    with np.errstate(all="ignore"):
        mean, spread = terms.mean(axis=0), terms.std(axis=0)
    for faulty in sources[~np.isfinite(spread)]:
        return program.giving([int(faulty)])
    varies = spread > 1e-12 * np.abs(mean)
    standard = (terms - mean)[:, varies] / spread[varies]
    solution = np.linalg.lstsq(standard.T @ standard, standard.T @ (y - y.mean()), RIDGE / 100)[0]
    weights = solution / spread[varies]
    steps = [*program.steps, Step(Constant(float(y.mean() - weights @ mean[varies])), ())]
    for source, weight in zip(sources[varies].tolist(), weights.tolist(), strict=True):
        total = program.inputs + len(steps) - 1
        steps += [
            Step(Constant(weight), ()),
            Step(_MULTIPLY, (total + 1, source)),
            Step(_ADD, (total, total + 2)),
        ]
    return Program(program.inputs, tuple(steps), ()).giving([program.inputs + len(steps) - 1])


@kernel(boundscheck=False, fastmath={"reassoc", "contract"})
def _residual(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    block, products, terms = state.block, state.products, len(outputs)
    real_rows, y = np.int32(min(rows, state.rows - start)), state.y[start:]
    if start == 0:
        products[:] = 0
    for row in range(rows):
        block[0, row] = np.float32(np.int32(row) < real_rows)
        block[terms + 1, row] = y[row] * block[0, row]
    for term in range(terms):
        values = floats_at(outputs[term])
        # Near their mean, the values lose fewer digits in the sums of products.
        if start == 0:
            state.shift[term] = _dot(values, block[0], rows) / real_rows
        shift, column = state.shift[term], block[term + 1]
        for row in range(rows):
            column[row] = (values[row] - shift) * block[0, row]
    for first in range(terms + 2):
        for second in range(first + 1):
            products[first, second] += _dot(block[first], block[second], rows)
    if not np.isfinite(products.sum()):
        return np.inf
    return _left_over(products) / state.rows if start + rows >= state.rows else 0.0


@inline(fastmath={"reassoc", "contract"})
def _dot(a: NDArray[np.float32], b: NDArray[np.float32], rows: int) -> np.float32:
    total = np.float32(0)
    for row in range(rows):
        total += a[row] * b[row]
    return total


@inline
def _left_over(products: NDArray[np.float64]) -> float:
    """Eliminate each column in turn. What remains of the target's square is the residual."""
    last = len(products) - 1
    for term in range(1, last):
        products[term, term] *= 1 + RIDGE
    for pivot in range(last):
        for row in range(pivot + 1, last + 1 if products[pivot, pivot] > 0 else 0):
            share = products[row, pivot] / products[pivot, pivot]
            for column in range(pivot + 1, row + 1):
                products[row, column] -= share * products[column, pivot]
    # A residual well below 0 can only be rounding that has been magnified.
    return abs(products[last, last])
