"""Classification: one output for each class, scored by the Matthews correlation (MCC) or a loss."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Model, Program, Rows, Task
from cgp_plugins.compiled import (
    BoundKernel,
    Members,
    State,
    elementwise,
    inline,
    kernel,
    low_level,
    maths,
    scalar,
)

from ..matthews import mcc
from .classification_guide import classification_derivatives
from .interpreter import LARGEST_BLOCK, in_lanes, set_passed
from .losses import add_block, loss_metric
from .task import RealTask, Scoring, fitness_from

F = np.float32


class Classification(RealTask):
    kind = "classification"
    metric = "1 - MCC"

    @property
    def resolution(self) -> float:  # type: ignore[override]
        is_counted = self.loss is None and self.train.weights is None
        return 1e-12 if is_counted else 1e-6

    def scoring(self, y: NDArray[Any], weights: NDArray[np.float32]) -> Scoring:
        top, sums, own = np.zeros((3, LARGEST_BLOCK), F)
        labels = State(cases=self.train.y[: self.case_count].astype(np.int32), are_swapped=False)
        shared = {"y": in_lanes(y, np.int32), "weights": weights, "rows": len(y), "top": top}
        if self.loss:
            probed = self.loss(np.linspace(0, 1, 101))
            metric = loss_metric(_mean_loss, self.loss, probed, sums=sums, own=own, **shared)
        else:
            metric = _one_less_mcc.bind(
                actual=np.bincount(y, weights[: len(y)], self.outputs),
                predicted=np.zeros(self.outputs),
                correct=0.0,
                winner=np.zeros(LARGEST_BLOCK, np.int32),
                labels=labels,
                **shared,
            )
        return Scoring(metric, _grade.bind(labels))

    def derivatives(self, y: NDArray[Any], weights: NDArray[np.float32]) -> BoundKernel:
        return classification_derivatives(self.loss, y, weights, self.outputs)

    def fitness(self, program: Program, rows: Rows) -> float:
        rows = rows.judging(program)
        if self.loss:
            return fitness_from(rows, self._losses(program, rows))
        correlation = self._correlation(program, rows)
        if math.isnan(correlation):
            return math.inf
        if rows is self.train:
            return _as_fitness(correlation, self.outputs)
        # The training rows have fixed the labels, so on other rows the sign counts.
        return max(0.0, 1 + correlation if self._swaps_labels(program) else 1 - correlation)

    def case_errors(self, program: Program) -> NDArray[np.float64]:
        if self.loss:
            return np.nan_to_num(self._losses(program, self.train), nan=np.inf, posinf=np.inf)
        winners = self._winners(program, self.train)
        is_wrong = (winners != self.train.y) != self._swaps_labels(program)
        return np.where(winners < 0, np.inf, is_wrong)

    def model(self, program: Program, has_task_fitness: bool = True) -> Model:
        (target,) = self.targets
        if has_task_fitness and target.labels and self._swaps_labels(program):
            target = replace(target, labels=target.labels[::-1])
        return Model(program, self.inputs, (target,))

    def for_models(self) -> Task | None:
        return self.without_test_rows() if self.outputs == 2 and not self.loss else None

    def _swaps_labels(self, program: Program) -> bool:
        return self.outputs == 2 and not self.loss and self._correlation(program, self.train) < 0

    def _winners(self, program: Program, rows: Rows) -> NDArray[np.int64]:
        """A row with a score that is not finite has the winner -1."""
        return np.concatenate(
            [
                scores.argmax(axis=1)
                if np.isfinite(scores).all()
                else np.where(np.isfinite(scores).all(axis=1), scores.argmax(axis=1), -1)
                for scores in self.blocks(program, rows)
            ]
        )

    def _correlation(self, program: Program, rows: Rows) -> float:
        if (winners := self._winners(program, rows)).min() < 0:
            return math.nan
        predicted, actual = (
            np.bincount(classes, rows.weights, self.outputs) for classes in (winners, rows.y)
        )
        is_right = winners == rows.y
        correct = is_right.sum() if rows.weights is None else rows.weights @ is_right
        return mcc(float(correct), predicted, actual)

    @np.errstate(all="ignore")
    def _losses(self, program: Program, rows: Rows) -> NDArray[np.float64]:
        assert self.loss
        parts = []
        start = 0
        for scores in self.blocks(program, rows):
            odds = np.exp(scores - scores.max(axis=1, keepdims=True)) + 0 * scores
            right = odds[np.arange(len(odds)), rows.y[start : start + len(odds)]]
            parts.append(right / odds.sum(axis=1))
            start += len(odds)
        probability = np.concatenate(parts)
        return self.loss(probability) + 0 * probability


@inline
def _as_fitness(correlation: float, classes: int) -> float:
    # With two classes, swapping the labels turns a negative correlation into a positive one.
    return max(0.0, 1 - (abs(correlation) if classes == 2 else correlation))


@kernel(boundscheck=False)
def _one_less_mcc(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    top, winner, weights, is_finite = state.top, state.winner, state.weights[start:], True
    top[:rows] = -np.inf
    for label in range(len(outputs)):
        score = low_level.floats_at(outputs[label])
        for row in range(rows):
            is_finite &= abs(score[row]) < F(np.inf)
            winner[row] = np.int32(label) if score[row] > top[row] else winner[row]
            top[row] = score[row] if score[row] > top[row] else top[row]
    if not is_finite:
        return np.inf
    if start == 0:
        state.correct, state.predicted[:] = 0, 0
    _count_block(state, state.y[start:], weights, rows)
    if start + rows < state.rows:
        return 0.0
    correlation = mcc(state.correct, state.predicted, state.actual)
    state.labels.are_swapped = len(outputs) == 2 and correlation < 0
    return _as_fitness(correlation, len(outputs))


@inline(fastmath={"reassoc"})
def _count_block(state: State, y: NDArray[np.int32], weights: NDArray[Any], rows: int) -> None:
    winner, correct = state.winner, F(0)
    for row in range(rows):
        correct += weights[row] * F(winner[row] == y[row])
    state.correct += correct
    # A pass for each class vectorises, which a histogram does not.
    for label in range(len(state.predicted)):
        wins = F(0)
        for row in range(rows):
            wins += weights[row] * F(winner[row] == np.int32(label))
        state.predicted[label] += wins


def _mean_loss(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    top, sums, own, y, weights = (
        state.top,
        state.sums,
        state.own,
        state.y[start:],
        state.weights[start:],
    )
    for row in range(rows):
        top[row], sums[row], own[row] = -np.inf, 0, 0
    for label in range(len(outputs)):
        score = low_level.floats_at(outputs[label])
        for row in range(rows):
            top[row] = score[row] if score[row] > top[row] else top[row]
    for label in range(len(outputs)):
        _add_odds(low_level.floats_at(outputs[label]), np.int32(label), y, top, sums, own, rows)
    block_total = F(0)
    for row in range(rows):
        loss = F(elementwise.number(scalar(own[row] / sums[row])))
        block_total += weights[row] * (loss + F(0) * sums[row])
    return add_block(state, block_total, start, rows)


@inline(fastmath=False)
def _add_odds(score: Any, label: Any, y: Any, top: Any, sums: Any, own: Any, rows: int) -> None:
    for row in range(rows):
        odds = maths.exp(score[row] - top[row]) + F(0) * score[row]
        sums[row] += odds
        own[row] += odds * F(y[row] == label)


@kernel(boundscheck=False)
def _grade(labels: State, outputs: NDArray[np.float32], members: Members, row: int) -> None:
    for case in range(len(outputs)):
        winner = 0
        for label in range(1, outputs.shape[1]):
            winner = label if outputs[case, label] > outputs[case, winner] else winner
        set_passed(members, row, case, (winner == labels.cases[case]) != labels.are_swapped)
