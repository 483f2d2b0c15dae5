"""The derivatives of a classifier's error in its scores, through their softmax."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Loss
from cgp_plugins.compiled import BoundKernel, State, elementwise, inline, kernel, maths, scalar

F = np.float32
_LEAST = 1e-9
_MARGIN_ROWS = 64
# The softmax's temperature, in typical margins.
_TEMPERATURE = 0.5
# The soft MCC bends both ways, so this share of log-loss's curvature stands in for its own.
_CURVATURE = 0.25


def classification_derivatives(
    loss: Loss | None, y: NDArray[Any], weights: NDArray[F], classes: int
) -> BoundKernel:
    top, sums = np.zeros((2, len(y)), F)
    fields = {"y": y.astype(np.int32), "weights": weights, "top": top, "sums": sums}
    if loss:
        return elementwise.filled_in(_of_loss, loss.fast or loss.exact).bind(**fields)
    actual = np.bincount(y, weights, classes) / weights.sum()
    return _of_correlation.bind(
        actual=actual, predicted=np.zeros(classes), margins=np.zeros(_MARGIN_ROWS), **fields
    )


@inline
def _softmax(state: State, scores: NDArray[F], sharpness: Any, chances: NDArray[F]) -> None:
    top, sums, rows = state.top, state.sums, scores.shape[1]
    top[:], sums[:] = -np.inf, 0
    for label in range(len(scores)):
        for row in range(rows):
            score = sharpness * scores[label, row]
            top[row] = score if score > top[row] else top[row]
    for label in range(len(scores)):
        score, chance = scores[label], chances[label]
        for row in range(rows):
            chance[row] = maths.exp(sharpness * score[row] - top[row])
            sums[row] += chance[row]
    for label in range(len(scores)):
        for row in range(rows):
            chances[label, row] /= sums[row]


def _of_loss(state: State, scores: NDArray[F], first: NDArray[F], second: NDArray[F]) -> None:
    """Any loss is taken as log-loss, times its own slope in the log of the probability."""
    _softmax(state, scores, F(1), second)
    factor, rows, total = state.top, scores.shape[1], _LEAST
    for row in range(rows):
        right = max(second[state.y[row], row], F(_LEAST))
        here = elementwise.number(scalar(right))
        lower = elementwise.number(scalar(right * F(0.99)))
        factor[row] = state.weights[row] * (lower - here) * 100
        total += state.weights[row] * abs(here)
    share = F(rows / total)
    for label in range(len(scores)):
        for row in range(rows):
            chance, weight = second[label, row], factor[row] * share
            first[label, row] = weight * (chance - F(state.y[row] == label))
            second[label, row] = abs(weight) * chance * (F(1) - chance)


@kernel(boundscheck=False)
def _of_correlation(
    state: State, scores: NDArray[F], first: NDArray[F], second: NDArray[F]
) -> None:
    """The MCC moves in steps, so these are of the MCC that softened answers have."""
    sharpness = F(1 / (_TEMPERATURE * _typical_margin(state, scores)))
    _softmax(state, scores, sharpness, second)
    correlation, scale, spread = _soft_correlation(state, second)
    if len(scores) == 2 and correlation < 0:  # The labels will be swapped.
        sharpness = -sharpness
        _softmax(state, scores, sharpness, second)
        correlation, scale, spread = _soft_correlation(state, second)
    # `first` takes what each answer would add to the correlation, and `expected` their mean.
    expected, rows = state.sums, scores.shape[1]
    expected[:] = 0
    for label in range(len(scores)):
        if_wrong = F(correlation * state.predicted[label] / spread - state.actual[label] * scale)
        for row in range(rows):
            first[label, row] = if_wrong + F(scale) * F(state.y[row] == label)
            expected[row] += first[label, row] * second[label, row]
    share = F(1 / max(1 - correlation, 0.01))
    bend = F(_CURVATURE * scale) * sharpness * sharpness
    for label in range(len(scores)):
        for row in range(rows):
            chance = second[label, row]
            weight = state.weights[row] * share * chance
            first[label, row] = weight * sharpness * (expected[row] - first[label, row])
            second[label, row] = weight * bend * (F(1) - chance)


@inline
def _typical_margin(state: State, scores: NDArray[F]) -> float:
    """Return the median lead of a winner, since scores have no scale of their own."""
    count = 0
    for row in range(min(scores.shape[1], _MARGIN_ROWS)):
        best = runner_up = -np.inf
        for label in range(len(scores)):
            score = scores[label, row]
            if score > best:
                best, runner_up = score, best
            elif runner_up < score < best:
                runner_up = score
        if np.isfinite(best - runner_up):
            state.margins[count] = best - runner_up
            count += 1
    return np.median(state.margins[:count]) if count else 1.0


@inline(fastmath={"reassoc"})
def _soft_correlation(state: State, chances: NDArray[F]) -> tuple[float, float, float]:
    """Return the MCC, its slope in the share that is right, and the spread of the answers."""
    right, total = F(0), state.weights.sum()
    for label in range(len(chances)):
        predicted = F(0)
        for row in range(chances.shape[1]):
            weighted = state.weights[row] * chances[label, row]
            predicted += weighted
            right += weighted * F(state.y[row] == label)
        state.predicted[label] = predicted / total
    by_chance, spread, actual_spread = 0.0, 1.0, 1.0
    for label in range(len(chances)):
        by_chance += state.predicted[label] * state.actual[label]
        spread -= state.predicted[label] ** 2
        actual_spread -= state.actual[label] ** 2
    spread = max(spread, 0.01)
    scale = 1 / np.sqrt(spread * max(actual_spread, _LEAST))
    return (right / total - by_chance) * scale, scale, spread
