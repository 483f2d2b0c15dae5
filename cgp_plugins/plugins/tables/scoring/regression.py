"""Regression of one or several targets, scored by a loss."""

import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Column, Goal, InputError, Loss, Problem, Program, Rows, Task, numbered
from cgp_plugins.compiled import (
    BoundKernel,
    CompiledKernel,
    Members,
    SharedList,
    State,
    elementwise,
    kernel,
    low_level,
    scalar,
)

from .interpreter import METRIC, in_lanes, set_passed
from .linear_scaling import Blend, blend_error, blended, fit_blend
from .losses import HUBER, MAE, MSE, absolute, add_block, loss_metric
from .problem import RowProblem
from .regression_guide import regression_derivatives
from .task import RealTask, Scoring, Split, fitness_from
from .units import SQUARABLE_RANGE, error_unit, spread_of

# The relative error that a program's steps in float32 usually stay within.
_ROUNDING = 1e-6
DEFAULT_TOLERANCE = 0.7


class Regression(RealTask):
    """The task of predicting numbers. Unless a run sets a `loss`, it is the squared error."""

    kind = "regression"
    metric = "mean squared error"
    loss: Loss = MSE
    tolerance = DEFAULT_TOLERANCE
    """The error of a case that counts as none, in standard deviations of the target."""
    is_goal_absolute = False
    """The paper's benchmarks are solved under its own threshold."""

    def __init__(
        self, inputs: tuple[Column, ...], targets: tuple[Column, ...], rows: Rows, split: Split
    ) -> None:
        super().__init__(inputs, targets, rows, split)
        columns = _by_target(self.train.y).T
        self._spreads = np.array([spread_of(y) for y in columns])
        # The least, or a target in large units would hide that another is not fitted at all.
        self._least_spread = min(spread_of(y, self.train.weights) for y in columns)

    @staticmethod
    def on(rows: Rows) -> Problem:
        """Return the problem of one target on rows as they are, for a short run within a search.

        All of them train. No new best is checked in float64, so the caller has to score the result.
        """
        return _GivenRows(rows)

    @property
    def goal(self) -> Goal:
        goal, spread = super().goal, self._least_spread
        if self.is_goal_absolute or not goal.value:
            return goal
        unit = spread if self.loss == MAE else min(spread * spread, sys.float_info.max)
        return goal._replace(unit=unit)

    def members(self, rows: int, capacity: int, with_cases: bool) -> Members:
        """Each case has an error of some size, besides being passed or failed."""
        if not with_cases:
            return super().members(rows, capacity, with_cases)
        return Members(rows, capacity, self.cases, self.case_count, self.objectives.total - 1)

    def with_loss(self, loss: Loss) -> RealTask:
        return self if loss == MSE else super().with_loss(loss)

    def with_tolerance(self, tolerance: float) -> RealTask:
        return self.changed(tolerance=tolerance)

    def scoring(self, y: NDArray[Any], weights: NDArray[np.float32]) -> Scoring:
        columns = _by_target(y).T
        # For each target: the intercept of its answer, and the weight of each of its outputs.
        blends = np.tile([0.0] + [1.0] * (self.outputs // len(columns)), (len(columns), 1))
        each = [
            self._metric(column, weights, blend, spread)
            for column, blend, spread in zip(columns, blends, self._spreads.tolist(), strict=True)
        ]
        metric = each[0]
        if len(each) > 1:
            metrics = SharedList(CompiledKernel(bound, METRIC) for bound in each)
            metric = _mean_of_targets.bind(metrics=metrics, targets=len(each))
        grade = _grade.bind(
            y=np.array(_by_target(self.train.y)[: self.case_count], float, order="C"),
            unit=self._spreads * len(columns),
            blends=blends,
            tolerance=float(self.tolerance),
        )
        return Scoring(metric, grade)

    def _metric(
        self, y: NDArray[Any], weights: NDArray[Any], blend: NDArray[Any], spread: float
    ) -> BoundKernel:
        unit = self._unit(y, spread)
        fields = {"y": in_lanes(y / unit), "rows": len(y), "per_unit": 1 / unit, "square": unit**2}
        if self.loss == MSE and self.train.weights is None:
            return _squared_error.bind(total=0.0, **fields)
        observed = np.quantile(y, np.linspace(0, 1, 33))
        misses = np.append(0, np.outer([-1, 1], np.logspace(-6, 6, 49)))
        probed = self.loss(*np.broadcast_arrays(np.add.outer(misses, observed), observed))
        return loss_metric(_mean_loss, self.loss, probed, weights=weights, **fields)

    def _unit(self, y: NDArray[Any], spread: float) -> float:
        """Kernels divide answers and targets by this, and multiply the loss back."""
        if self.loss == MSE:
            return error_unit(y)
        return spread if self.loss == HUBER else 1.0

    def derivatives(self, y: NDArray[Any], weights: NDArray[np.float32]) -> BoundKernel:
        columns = _by_target(y).T
        units = list(map(self._unit, columns, self._spreads.tolist()))
        terms = self.outputs // len(columns) if self.complete else None
        return regression_derivatives(self.loss, columns, weights, units, terms)

    def _loss(self, predicted: NDArray[Any], observed: NDArray[Any]) -> NDArray[np.float64]:
        """Huber's loss bends at one standard deviation of the target, whatever its units."""
        if self.loss != HUBER:
            return self.loss(predicted, observed)
        return self._spreads**2 * HUBER(predicted / self._spreads, observed / self._spreads)

    @cached_property
    def resolution(self) -> float:  # type: ignore[override]
        y = _by_target(self.train.y)
        gaps = np.abs(self._loss(y * (1 + _ROUNDING), y) - self._loss(y, y))
        return float(self.train.mean(np.where(np.isfinite(gaps), gaps, 0)).mean())

    def fitness(self, program: Program, rows: Rows) -> float:
        if rows.gaps is None or not program.is_formula:
            return fitness_from(rows, self._losses(self._loss, program, rows))
        # Each target's formula has its own inputs, and so its own rows.
        errors = []
        for at in range(len(self.targets)):
            own = rows.judging(program, at)
            errors.append(fitness_from(own, self._target_losses(self._loss, program, own)[:, at]))
        return sum(errors) / len(errors)

    def case_errors(self, program: Program) -> NDArray[np.float64]:
        losses = self._losses(self._loss, program, self.train)
        return np.where(np.isfinite(losses), losses, np.inf)

    def observe(self, best: Callable[[], Program]) -> dict[str, float]:
        return {"mae": fitness_from(self.train, self._losses(absolute, best(), self.train))}

    def scaled_linearly(self, terms: int) -> RealTask:
        if self.loss != MSE:
            raise InputError(
                f"Linear scaling fits by least squares, and so does not go with the loss "
                f"{self.loss.name}. Leave out linear_scaling and terms, or the loss."
            )
        return ScaledRegression(self, terms)

    def _outputs(self, program: Program, rows: Rows) -> NDArray[np.float64]:
        return np.concatenate(list(self.blocks(program, rows)))

    def _answers(self, program: Program, rows: Rows) -> NDArray[np.float64]:
        return self._outputs(program, rows)

    @np.errstate(all="ignore")
    def _target_losses(self, loss: Any, program: Program, rows: Rows) -> NDArray[np.float64]:
        """Return a column for each target. A bounded loss does not hide an overflow."""
        answers = self._answers(program, rows)
        losses = loss(answers, _by_target(rows.y))
        return losses if self.loss == MSE else losses + 0 * answers

    @np.errstate(all="ignore")
    def _losses(self, loss: Any, program: Program, rows: Rows) -> NDArray[np.float64]:
        """Return each row's mean over the targets."""
        losses = self._target_losses(loss, program, rows)
        return losses[:, 0] if len(self.targets) == 1 else losses.mean(axis=1)


class ScaledRegression(Regression):
    """A program has several outputs for each target, whose answer is their least-squares blend."""

    input_range = SQUARABLE_RANGE

    def __init__(self, plain: Regression, terms: int) -> None:
        vars(self).update(vars(plain), outputs=terms * len(plain.targets))

    @cached_property
    def resolution(self) -> float:  # type: ignore[override]
        """The search finds this error as a difference of squares, which halves its digits."""
        spreads = [spread_of(y, self.train.weights) for y in _by_target(self.train.y).T]
        return _ROUNDING * float(np.mean(np.square(spreads)))

    def _metric(
        self, y: NDArray[Any], weights: NDArray[Any], blend: NDArray[Any], spread: float
    ) -> BoundKernel:
        return blend_error(y, weights, blend)

    @property
    def complete(self) -> Callable[[Program], Program]:
        return self._blended

    def _blended(self, program: Program) -> Program:
        return blended(program, self._blends(program, self._outputs(program, self.train)))

    def for_models(self) -> Task:
        return self.without_test_rows()

    def _blends(self, program: Program, outputs: NDArray[np.float64]) -> list[Blend]:
        terms, train = self.outputs // len(self.targets), self.train
        return [
            fit_blend(program, range(target * terms, (target + 1) * terms), outputs, y, train)
            for target, y in enumerate(_by_target(train.y).T)
        ]

    def _answers(self, program: Program, rows: Rows) -> NDArray[np.float64]:
        """Add up as the completed program does, without the cost of building it."""
        outputs = self._outputs(program, self.train)
        blends = self._blends(program, outputs)
        outputs = outputs if rows is self.train else self._outputs(program, rows)
        answers = np.empty((len(blends), len(outputs)))
        for answer, blend in zip(answers, blends, strict=True):
            answer[:] = blend.intercept
            for term, weight in zip(blend.terms, blend.weights, strict=True):
                answer += weight * outputs[:, term]
        return answers.T


class _GivenRows(RowProblem):
    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def plain_task(self, data_seed: int, test_size: float, scaling: str | None) -> RealTask:
        rows, columns = self._rows.x.shape
        split = np.arange(rows), np.arange(0)
        task = Regression(numbered("x", columns), numbered("y", 1), self._rows, split)
        # A linearly scaled task takes this over with the other attributes.
        return task.changed(resolution=None)


def _by_target(y: NDArray[Any]) -> NDArray[Any]:
    return y.reshape(len(y), -1)


@kernel(boundscheck=False, fastmath={"reassoc", "contract"})
def _squared_error(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    predicted, y = low_level.floats_at(outputs[0]), state.y[start:]
    real_rows, block_total = np.int32(min(rows, state.rows - start)), np.float32(0)
    per_unit = np.float32(state.per_unit)
    for row in range(rows):
        miss = predicted[row] * per_unit - y[row]
        block_total += miss * miss if np.int32(row) < real_rows else np.float32(0)
    state.total = (state.total if start else 0.0) + block_total
    return state.total / state.rows * state.square


def _mean_loss(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    predicted, y, weights = low_level.floats_at(outputs[0]), state.y[start:], state.weights[start:]
    block_total, per_unit = np.float32(0), np.float32(state.per_unit)
    for row in range(rows):
        loss = np.float32(elementwise.number(scalar(predicted[row] * per_unit, y[row])))
        block_total += weights[row] * (loss + np.float32(0) * predicted[row])
    return add_block(state, block_total, start, rows) * state.square


@kernel(boundscheck=False)
def _mean_of_targets(state: State, outputs: NDArray[np.int64], start: int, rows: int) -> float:
    total, terms = 0.0, len(outputs) // state.targets
    for target in range(state.targets):
        total += state.metrics[target](outputs[target * terms : (target + 1) * terms], start, rows)
    return total / state.targets


@kernel(boundscheck=False)
def _grade(state: State, outputs: NDArray[np.float32], members: Members, row: int) -> None:
    targets, terms = len(state.blends), state.blends.shape[1] - 1
    for case in range(len(outputs)):
        error = 0.0
        for target in range(targets):
            answer = state.blends[target, 0]
            for term in range(terms):
                answer += state.blends[target, term + 1] * outputs[case, target * terms + term]
            error += abs(answer - state.y[case, target]) / state.unit[target]
        members.case_errors[row, case] = error if error < np.inf else np.inf
        set_passed(members, row, case, error <= state.tolerance)
