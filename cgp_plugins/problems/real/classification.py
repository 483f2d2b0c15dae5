"""Classification: one output for each class, scored by the Matthews correlation (MCC)."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...contracts.problem import Rows
from ...kernels.intrinsics import floats_at
from ...kernels.kernel import BoundKernel, inline, kernel
from ...kernels.state import State
from ...programs.model import Model
from ...programs.program import Program
from .interpreter import LARGEST_BLOCK
from .task import RealTask


class Classification(RealTask):
    metric = "1 - MCC"

    def metric_kernel(self, y: NDArray[Any]) -> BoundKernel:
        return _one_less_mcc.bind(
            y=y.astype(np.int32),
            actual=np.bincount(y, minlength=self.outputs),
            predicted=np.zeros(self.outputs, np.int64),
            correct=0,
            top=np.zeros(LARGEST_BLOCK, np.float32),
            winner=np.zeros(LARGEST_BLOCK, np.int32),
        )

    def fitness(self, program: Program, rows: Rows) -> float:
        correlation = self._correlation(program, rows)
        return math.inf if math.isnan(correlation) else _as_fitness(correlation, self.outputs)

    def model(self, program: Program) -> Model:
        (target,) = self.targets
        if self.outputs == 2 and target.labels and self._correlation(program, self.train) < 0:
            target = replace(target, labels=target.labels[::-1])
        return Model(program, self.inputs, (target,))

    def _correlation(self, program: Program, rows: Rows) -> float:
        scores = program(rows.x)
        if not np.isfinite(scores).all():
            return math.nan
        winners = scores.argmax(axis=1)
        predicted, actual = (np.bincount(c, minlength=self.outputs) for c in (winners, rows.y))
        return _mcc(int((winners == rows.y).sum()), predicted, actual)


@inline
def _mcc(correct: int, predicted: NDArray[Any], actual: NDArray[Any]) -> float:
    """Gorodkin's form for any number of classes, from the rows predicted and found in each."""
    rows = by_chance = predicted_squares = actual_squares = 0.0
    for label in range(len(actual)):
        rows += actual[label]
        by_chance += predicted[label] * actual[label]
        predicted_squares += predicted[label] * predicted[label]
        actual_squares += actual[label] * actual[label]
    spread = (rows * rows - predicted_squares) * (rows * rows - actual_squares)
    return float((correct * rows - by_chance) / math.sqrt(spread)) if spread else 0.0


@inline
def _as_fitness(correlation: float, classes: int) -> float:
    # With two classes, swapping the labels turns a negative correlation into a positive one.
    return max(0.0, 1 - (abs(correlation) if classes == 2 else correlation))


@kernel(boundscheck=False)
def _one_less_mcc(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    top, winner, y = state.top, state.winner, state.y[start:]
    rows, is_finite = min(rows, len(y)), True
    top[:rows] = -np.inf
    for label in range(len(outputs)):
        score = floats_at(outputs[label])
        for row in range(rows):
            is_finite &= abs(score[row]) < np.float32(np.inf)
            winner[row] = np.int32(label) if score[row] > top[row] else winner[row]
            top[row] = score[row] if score[row] > top[row] else top[row]
    if not is_finite:
        return np.inf
    if start == 0:
        state.correct, state.predicted[:] = 0, 0
    state.correct += _count_equal(winner, y, rows)
    # A pass for each class vectorises, which a histogram does not.
    for label in range(len(outputs)):
        wins = np.int32(0)
        for row in range(rows):
            wins = np.int32(wins + (winner[row] == np.int32(label)))
        state.predicted[label] += wins
    if rows < len(y):
        return 0.0
    return _as_fitness(_mcc(state.correct, state.predicted, state.actual), len(outputs))


@inline
def _count_equal(a: NDArray[np.int32], b: NDArray[np.int32], rows: int) -> Any:
    count = np.int32(0)
    for row in range(rows):
        count = np.int32(count + (a[row] == b[row]))
    return count
