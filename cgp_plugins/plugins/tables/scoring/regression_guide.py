"""The derivatives of any regression loss, by central differences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Loss
from cgp_plugins.compiled import (
    BoundKernel,
    CompiledKernel,
    SharedList,
    State,
    elementwise,
    inline,
    scalar,
)

from .interpreter import FLOAT_BYTES, LARGEST_BLOCK, METRIC
from .linear_scaling import blend_error

F = np.float32
# Of the mean miss. So wide a step finds a curvature even in the absolute error.
_STEP = 0.5


def regression_derivatives(
    loss: Loss, y: NDArray[Any], weights: NDArray[F], units: list[float], terms: int | None
) -> BoundKernel:
    """`y` has a row for each target. With `terms`, an answer is the best blend of so many."""
    blends = np.tile([0.0] + [1.0] * (terms or 1), (len(y), 1))
    fitters = [blend_error(each, weights, blend) for each, blend in zip(y, blends, strict=True)]
    template = elementwise.filled_in(_derivatives, loss.fast or loss.exact, "reassoc", "contract")
    return template.bind(
        y=np.array(y / np.array(units)[:, np.newaxis], F, order="C"),
        units=np.array(units),
        weights=weights,
        blends=blends,
        is_blended=terms is not None,
        fit_blend=SharedList(CompiledKernel(each, METRIC) for each in fitters),
        addresses=np.zeros(terms or 1, np.int64),
        answers=np.zeros(len(weights), F),
    )


def _derivatives(state: State, outputs: NDArray[F], first: NDArray[F], second: NDArray[F]) -> None:
    terms, rows, total = len(state.addresses), outputs.shape[1], 0.0
    answers, weights = state.answers, state.weights
    for target in range(len(state.y)):
        y, own = state.y[target], target * terms
        step = _STEP * _answer(state, target, outputs[own : own + terms])
        ahead, slope, curvature, losses = F(step), first[own], second[own], F(0)
        for row in range(rows):
            here = F(elementwise.number(scalar(answers[row], y[row])))
            above = F(elementwise.number(scalar(answers[row] + ahead, y[row])))
            below = F(elementwise.number(scalar(answers[row] - ahead, y[row])))
            slope[row] = weights[row] * (above - below)
            curvature[row] = weights[row] * max((above - here) + (below - here), F(0))
            losses += weights[row] * abs(here)
        unit = state.units[target]
        total += losses * unit**2
        for term in range(terms - 1, -1, -1):
            rate = state.blends[target, 1 + term] / step
            for row in range(rows):
                first[own + term, row] = slope[row] * F(rate * unit / 2)
                second[own + term, row] = curvature[row] * F(rate * rate)
    first *= F(rows / total)
    second *= F(rows / total)


@inline(fastmath={"reassoc", "contract"})
def _answer(state: State, target: int, terms: NDArray[F]) -> float:
    """Fill in the answers, in the target's unit, and return their mean miss."""
    answers, blend, rows = state.answers, state.blends[target], terms.shape[1]
    for start in range(0, rows if state.is_blended else 0, LARGEST_BLOCK):
        for term in range(len(terms)):
            state.addresses[term] = np.int64(terms[term].ctypes.data) + FLOAT_BYTES * start
        state.fit_blend[target](state.addresses, start, min(LARGEST_BLOCK, rows - start))
    answers[:] = blend[0] / state.units[target]
    for term in range(len(terms)):
        weight = F(blend[1 + term] / state.units[target])
        for row in range(rows):
            answers[row] += weight * terms[term, row]
    miss = F(0)
    for row in range(rows):
        miss += abs(answers[row] - state.y[target, row])
    return float(miss) / rows
