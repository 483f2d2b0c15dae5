"""Levenberg and Marquardt's method in float64, compiled, for a formula that is a list of steps.

Step i is (operation, a, b, has a free number within it), and has `numbers[i]`. Its arguments are
earlier steps, each read once. Any loss is fitted as reweighted least squares.
"""

from typing import Any

import numpy as np
from numba.core.types import float64, int64, void
from numpy.typing import NDArray

from cgp_plugins.compiled import State, elementwise, inline, kernel, scalar

# Any later operation calls a function.
READ, INDICATE, CONSTANT, SCALE, ADD, MULTIPLY, POWER, FIRST_CALL = range(8)
MAX_STEPS, MAX_FREE = 256, 64
# Under this share of the right answer, a relative miss is no longer a logarithm.
LEAST_RATIO = 1e-3

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
# (steps, numbers, free, iterations, goal) -> the error. Each of `free` is (step, is logarithmic).
FIT = float64(int64[:, ::1], float64[::1], int64[:, ::1], int64, float64)
# (predicted) -> the error. A change d adds about 2 `slope` d + `curvature` d^2 to it, row by row.
LOSS = float64(float64[::1])
RUN = void(int64[:, ::1], float64[::1], float64[:, ::1])

_summing = inline(fastmath={"reassoc", "contract"})


@kernel(boundscheck=False, fastmath={"reassoc", "contract"})
def squared_loss(rows: State, predicted: Floats) -> float:
    total = 0.0
    for row in range(len(predicted)):
        miss = predicted[row] - rows.y[row]
        rows.slope[row], rows.curvature[row] = rows.weights[row] * miss, rows.weights[row]
        total += rows.weights[row] * miss * miss
    return total


@kernel(boundscheck=False)
def relative_loss(rows: State, predicted: Floats) -> float:
    """A miss is `unit` times the logarithm of predicted / y, continued smoothly through 0."""
    total, soft = 0.0, 4 * LEAST_RATIO**2
    at_one = 1 + np.sqrt(1 + soft)
    for row in range(len(predicted)):
        ratio, weight = predicted[row] / rows.y[row], rows.weights[row]
        root = np.sqrt(ratio * ratio + soft)
        miss = rows.unit * np.log((ratio + root if ratio > 0 else soft / (root - ratio)) / at_one)
        change = rows.unit / (root * rows.y[row])
        rows.slope[row], rows.curvature[row] = weight * miss * change, weight * change * change
        total += weight * miss * miss
    return total


@kernel(boundscheck=False)
def huber_loss(rows: State, predicted: Floats) -> float:
    """It bends at a miss of `unit`."""
    total = 0.0
    for row in range(len(predicted)):
        miss, weight = predicted[row] - rows.y[row], rows.weights[row]
        inner = min(abs(miss), rows.unit)
        rows.curvature[row] = weight / 2 * (inner / abs(miss) if miss else 1.0)
        rows.slope[row] = rows.curvature[row] * miss
        total += weight * inner * (abs(miss) - inner / 2)
    return total


@kernel(boundscheck=False)
def logistic_loss(rows: State, predicted: Floats) -> float:
    total = 0.0
    for row in range(len(predicted)):
        score, y, weight = predicted[row], rows.y[row], rows.weights[row]
        odds = np.exp(-abs(score))
        chance = (1.0 if score > 0 else odds) / (1 + odds)
        rows.slope[row] = weight * (chance - y) / 2
        rows.curvature[row] = weight * max(chance * (1 - chance), 1e-4) / 2
        total += weight * (max(score, 0.0) + np.log1p(odds) - y * score)
    return total


def any_loss(rows: State, predicted: Floats) -> float:
    """The error is what the loss exceeds that of the right answer by."""
    total = 0.0
    for row in range(len(predicted)):
        y, weight = rows.y[row], rows.weights[row]
        miss = predicted[row] - y
        reach = max(abs(miss), rows.least_miss)
        above, below = (
            elementwise.number(scalar(y + miss + 1e-3 * reach, y)),
            elementwise.number(scalar(y + miss - 1e-3 * reach, y)),
        )
        rows.slope[row] = weight * (above - below) / (4e-3 * reach)
        rows.curvature[row] = abs(rows.slope[row]) / reach
        total += weight * (
            elementwise.number(scalar(predicted[row], y))
            - elementwise.number(scalar(y, y))
            + 0 * miss
        )
    return total


@kernel(boundscheck=False)
def run(state: State, steps: Integers, numbers: Floats, columns: Floats) -> None:
    rows = columns.shape[1]
    for step in range(len(steps)):
        operation, value, out = steps[step, 0], numbers[step], state.values[step]
        a = columns[steps[step, 1]] if operation < CONSTANT else state.values[steps[step, 1]]
        b = state.values[steps[step, 2]]
        if operation in (READ, SCALE) or (operation == POWER and value == 1):
            for row in range(rows):
                out[row] = value * a[row]
        elif operation == INDICATE:
            for row in range(rows):
                out[row] = a[row] == value
        elif operation == CONSTANT:
            for row in range(rows):
                out[row] = value
        elif operation == ADD:
            for row in range(rows):
                out[row] = a[row] + b[row]
        elif operation == MULTIPLY:
            for row in range(rows):
                out[row] = a[row] * b[row]
        elif operation == POWER:
            _raise(a, value, out, rows)
        else:
            function = state.functions[operation - FIRST_CALL]
            for row in range(rows):
                out[row] = function(a[row], b[row], 0.0)


@inline
def _raise(base: Floats, exponent: float, out: Floats, rows: int) -> None:
    if exponent % 0.5 or abs(exponent) > 8:
        for row in range(rows):
            out[row] = base[row] ** exponent
        return
    for row in range(rows):
        out[row] = np.sqrt(base[row]) if exponent % 1 else 1.0
    for _ in range(int(abs(exponent))):
        for row in range(rows):
            out[row] *= base[row]
    for row in range(rows if exponent < 0 else 0):
        out[row] = 1 / out[row]


@inline
def _differentiate(state: State, steps: Integers, numbers: Floats) -> None:
    """Find how the result changes with each step's value, from the last step back."""
    values, changes, rows = state.values, state.changes, state.values.shape[1]
    for row in range(rows):
        changes[len(steps) - 1, row] = 1
    for step in range(len(steps) - 1, -1, -1):
        operation, change, value = steps[step, 0], changes[step], numbers[step]
        for side in range(1, 3 if operation > CONSTANT else 0):
            source, other = steps[step, side], steps[step, 3 - side]
            if not steps[source, 3] or (side == 2 and source == other):
                continue
            out, a, b, result = changes[source], values[source], values[other], values[step]
            if operation in (SCALE, ADD):
                for row in range(rows):
                    out[row] = change[row] * value
            elif operation == MULTIPLY:
                for row in range(rows):
                    out[row] = change[row] * b[row]
            elif operation == POWER:
                for row in range(rows):
                    out[row] = change[row] * value * result[row] / a[row] if a[row] else 0.0
            else:
                function = state.functions[operation - FIRST_CALL]
                for row in range(rows):
                    nudge = 1e-7 * abs(a[row]) + 1e-10
                    near = (
                        function(a[row] + nudge, b[row], 0.0)
                        if side == 1
                        else function(b[row], a[row] + nudge, 0.0)
                    )
                    out[row] = change[row] * (near - result[row]) / nudge


@inline
def _normal_equations(state: State, steps: Integers, numbers: Floats, free: Integers) -> None:
    _differentiate(state, steps, numbers)
    rows, weighted = state.rows, state.weighted
    for index in range(len(free)):
        step, column = free[index, 0], state.jacobian[index]
        change, result, base = state.changes[step], state.values[step], state.values[steps[step, 1]]
        if steps[step, 0] == POWER:
            for row in range(len(column)):
                column[row] = (
                    change[row] * result[row] * np.log(abs(base[row])) if base[row] else 0.0
                )
        else:
            unit = 1.0 if free[index, 1] else 1 / numbers[step]
            for row in range(len(column)):
                column[row] = change[row] * result[row] * unit
        for row in range(len(column)):
            weighted[row] = column[row] * rows.curvature[row]
        state.gradient[index] = _dot(column, rows.slope)
        for other in range(index + 1):
            state.normal[index, other] = _dot(weighted, state.jacobian[other])


@_summing
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for row in range(len(a)):
        total += a[row] * b[row]
    return total


@inline
def _solve(state: State, count: int, damping: float) -> float:
    """Find the damped `move` by Cholesky's method, and return the gain that it promises."""
    lower, move, gain = state.lower, state.move, 0.0
    for row in range(count):
        for column in range(row + 1):
            rest = state.normal[row, column] - _dot(lower[row, :column], lower[column, :column])
            if column < row:
                lower[row, column] = rest / lower[column, column]
            else:
                rest += damping * state.normal[row, row]
                lower[row, row] = np.sqrt(rest) if rest > 0 else np.inf
        move[row] = (-state.gradient[row] - _dot(lower[row, :row], move[:row])) / lower[row, row]
        gain += move[row] ** 2
    for row in range(count - 1, -1, -1):
        for later in range(row + 1, count):
            move[row] -= lower[later, row] * move[later]
        move[row] /= lower[row, row]
    return gain


@kernel(boundscheck=False)
def fit(
    state: State, steps: Integers, numbers: Floats, free: Integers, passes: int, goal: float
) -> Any:
    """Improve the free numbers in place. Give up early on a fit that will not reach `goal`."""
    state.run(steps, numbers, state.columns)
    error, damping, trial = state.loss(state.values[len(steps) - 1]), 1e-7, numbers.copy()
    state.passes, is_new = 1, True
    while state.passes < passes and len(free) and state.floor < error < np.inf and damping < 1e4:
        if is_new:
            _normal_equations(state, steps, numbers, free)
            reachable = _solve(state, len(free), 1e-13)
            if (
                not reachable > state.tolerance * error
                or error - reachable > goal + 0.3 * reachable
            ):
                break
        _solve(state, len(free), damping)
        for index in range(len(free)):
            step, move = free[index, 0], state.move[index]
            trial[step] = numbers[step] * np.exp(move) if free[index, 1] else numbers[step] + move
        state.run(steps, trial, state.columns)
        reached = state.loss(state.values[len(steps) - 1])
        state.passes, is_new = state.passes + 1, reached < error
        if is_new:
            error, damping = reached, max(damping / 30, 1e-14)
            for step in range(len(steps)):
                numbers[step] = trial[step]
        else:
            damping = max(damping * 30, 1e-5)
    return error if error < np.inf else np.inf
