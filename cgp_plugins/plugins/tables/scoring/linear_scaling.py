"""Linear scaling: the least-squares blend of a program's outputs."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp_plugins import find_component
from cgp_plugins.api import Builder, Program, Rows
from cgp_plugins.compiled import BoundKernel, State, inline, kernel, low_level

from .interpreter import LARGEST_BLOCK, in_lanes
from .units import error_unit

# Without it, evolution would blend nearly equal outputs to fit the rounding of their sums.
RIDGE = 1e-6


def blend_error(y: NDArray[np.float64], weights: NDArray[Any], blend: NDArray[Any]) -> BoundKernel:
    """Return the metric: the mean squared error that the best blend leaves.

    It writes that blend's intercept and weights to `blend`.
    """
    terms, mean = len(blend) - 1, float(np.average(y, weights=weights[: len(y)]))
    unit = error_unit(y - mean)
    return _residual.bind(
        y=in_lanes((y - mean) / unit),
        mean=mean,
        unit=unit,
        root_weights=np.sqrt(weights),
        blend=blend,
        rows=len(y),
        shift=np.zeros(terms, np.float32),
        # The columns are the intercept, the outputs and the target.
        block=low_level.aligned_zeros((terms + 2, LARGEST_BLOCK), np.float32),
        products=np.zeros((terms + 2, terms + 2)),
    )


class Blend(NamedTuple):
    """The intercept, and the weights of the outputs at the places `terms`."""

    intercept: float
    terms: NDArray[np.intp]
    weights: NDArray[np.float64]


def fit_blend(
    program: Program, places: range, outputs: NDArray[Any], y: NDArray[Any], rows: Rows
) -> Blend:
    """Fit the outputs at `places` to `y`. One that overflows is the whole blend, and spoils it."""
    sources = program.outputs[places.start : places.stop]
    first = np.array([places[sources.index(source)] for source in sorted(set(sources))])
    with np.errstate(all="ignore"):
        mean = rows.mean(terms := outputs[:, first])
        centred = terms - mean
        spread = np.sqrt(rows.mean(centred * centred))
    if not math.isfinite(spread.sum()):
        return Blend(0.0, first[~np.isfinite(spread)][:1], np.ones(1))
    varies, y_mean = spread > 1e-12 * np.abs(mean), rows.mean(y)
    standard = centred[:, varies] / spread[varies]
    weighted = standard.T if rows.weights is None else standard.T * rows.weights
    solution = np.linalg.lstsq(weighted @ standard, weighted @ (y - y_mean), RIDGE / 100)[0]
    weights = solution / spread[varies]
    return Blend(float(y_mean - weights @ mean[varies]), first[varies], weights)


def blended(program: Program, blends: list[Blend]) -> Program:
    """Return the program with steps that compute each blend."""
    add = find_component("function", "cgp-plugins:add")
    multiply = find_component("function", "cgp-plugins:mul")
    built = Builder(program.inputs, steps=program.steps)
    outputs = []
    for blend in blends:
        total = built.constant(blend.intercept)
        for term, weight in zip(blend.terms.tolist(), blend.weights.tolist(), strict=True):
            product = built.apply(multiply, built.constant(weight), program.outputs[term])
            total = built.apply(add, total, product)
        outputs.append(total)
    return built.program(outputs)


@kernel(boundscheck=False, fastmath={"reassoc", "contract"})
def _residual(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    block, products, terms = state.block, state.products, len(outputs)
    root_weights, y = state.root_weights[start:], state.y[start:]
    if start == 0:
        products[:] = 0
    for row in range(rows):
        block[0, row] = root_weights[row]
        block[terms + 1, row] = y[row] * block[0, row]
    for term in range(terms):
        values = low_level.floats_at(outputs[term])
        # Near their mean, the values lose fewer digits in the sums of products.
        if start == 0:
            state.shift[term] = _dot(values, block[0], rows) / np.float64(block[0, :rows].sum())
        shift, column = state.shift[term], block[term + 1]
        for row in range(rows):
            column[row] = (values[row] - shift) * block[0, row]
    for first in range(terms + 2):
        for second in range(first + 1):
            products[first, second] += _dot(block[first], block[second], rows)
    if not np.isfinite(products.sum()):
        return np.inf
    if start + rows < state.rows:
        return 0.0
    error = _left_over(products) / state.rows * state.unit**2
    _substitute_back(state)
    return error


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


@inline
def _substitute_back(state: State) -> None:
    products, blend = state.products, state.blend
    for pivot in range(len(blend) - 1, -1, -1):
        rest = products[len(blend), pivot]
        for row in range(pivot + 1, len(blend)):
            rest -= products[row, pivot] * blend[row]
        blend[pivot] = rest / products[pivot, pivot] if products[pivot, pivot] > 0 else 0.0
    for place in range(len(blend)):
        blend[place] *= state.unit
    blend[0] += state.mean
    for term in range(len(state.shift)):
        blend[0] -= blend[term + 1] * state.shift[term]
