"""Fit a formula's free numbers to some rows, and score it by its error and its complexity."""

import math
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp_plugins import Regression, find_component
from cgp_plugins.api import Loss, Rows
from cgp_plugins.compiled import CompiledKernel, State, elementwise

from . import algebra
from . import least_squares as steps
from .algebra import INDICATOR, ONE, Sum
from .formula_code import FormulaCode
from .prior import FormPrior, picked_numbers, price_of_digits, price_of_few_rows
from .standard import standard_complexity
from .target import Target, log_ratios
from .vocabulary import built_in

ROWS_AN_EVALUATION = 256
# A miss under this share of the target's spread, or if relative of its row, counts as none.
EXACT = 1e-13
# And one under this share does not show in print.
_PRINTED = 1e-7
# A formula that leaves less unexplained has proved itself, whatever its form.
_PROVEN = 1e-9
_FEW_ROWS, _PROBES = 200, 256


class Fit(NamedTuple):
    """`score` is the length of a description of the rows by the formula, and lower is better."""

    score: float
    size: int
    error: float
    formula: Sum
    complexity: float


NO_FIT = Fit(math.inf, 0, math.inf, (), 0.0)


class OutOfEvaluationsError(Exception):
    pass


def usual_complexity(formula: Sum) -> float:
    # Laws have simple exponents, so a free one counts twice.
    exponents = sum(exponent.is_free for _, exponent in algebra.factors_in(formula))
    return algebra.free_numbers(formula) + exponents + algebra.size(formula) / 2


@cache
def _huber() -> Loss:
    return find_component("loss", "cgp-plugins:huber")


@cache
def _selection_cost(most: int, columns: int) -> float:
    return 2 * math.log(sum(math.comb(columns, chosen) for chosen in range(most + 1)))


class Fitter:
    """`left` counts down the evaluations."""

    def __init__(self, target: Target, rows: Rows, left: float = math.inf) -> None:
        self.vocabulary = target.vocabulary
        self.loss, self.is_relative = target.loss, target.is_relative
        self.left = left
        self.count = len(rows.y)
        self.columns = np.array(rows.x.T, order="C")
        self.y = y = np.array(rows.y, float)
        self.weights = (np.ones_like(y) if rows.weights is None else rows.weights) / len(y)
        self._measure(target)
        sigma = target.rows.sigma if self.loss == Regression.loss else None
        self.known_error = 0.0 if sigma is None else float(target.rows.mean(sigma**2))
        """The error that known uncertainties lead one to expect."""
        self._gaps = _gaps_by_column(rows)
        # Label smoothing keeps the scores of classes that separate finite.
        smoothed = y if self.loss else (y * len(y) + 0.5) / (len(y) + 1)
        slope, curvature, weighted = np.zeros((3, len(y)))
        self.rows = State(
            y=smoothed,
            weights=self.weights.copy(),
            slope=slope,
            curvature=curvature,
            least_miss=self._spread * 1e-4,
            unit=self._unit,
        )
        self._calls = {name: steps.FIRST_CALL + at for at, name in enumerate(self.vocabulary.calls)}
        functions = elementwise.compiled_functions(
            [*self.vocabulary.calls.values(), built_in("add")]
        )
        self._values = np.empty((steps.MAX_STEPS, len(y)))
        run = CompiledKernel(steps.run.bind(values=self._values, functions=functions), steps.RUN)
        loss = CompiledKernel(self._loss_kernel().bind(self.rows), steps.LOSS)
        self.error_of = loss.call
        normal, lower = np.zeros((2, steps.MAX_FREE, steps.MAX_FREE))
        self._state = State(
            run=run,
            loss=loss,
            functions=functions,
            rows=self.rows,
            columns=self.columns,
            values=self._values,
            changes=np.empty_like(self._values),
            jacobian=np.empty((steps.MAX_FREE, len(y))),
            weighted=weighted,
            normal=normal,
            lower=lower,
            gradient=np.zeros(steps.MAX_FREE),
            move=np.zeros(steps.MAX_FREE),
            floor=self.floor / 100,
            tolerance=0.2 / len(y),
            passes=0,
        )
        self._fit = CompiledKernel(steps.fit.bind(self._state), steps.FIT).call
        self._run = run.call
        self._probes = _probes(target, min(len(y), _PROBES))
        self._prior = FormPrior(target, self._calls, functions)

    @property
    def linear_weights(self) -> NDArray[np.float64]:
        """The weights of the squared differences that the error is, for small misses."""
        return self.weights * (self._unit / self.y) ** 2 if self.is_relative else self.weights

    def _loss_kernel(self) -> Any:
        if self.loss is None:
            return steps.logistic_loss
        if self.is_relative:
            return steps.relative_loss
        if self.loss == Regression.loss:
            return steps.squared_loss
        if self.loss == _huber():
            return steps.huber_loss
        return elementwise.filled_in(steps.any_loss, self.loss.exact)

    def _measure(self, target: Target) -> None:
        """Find the target's scales. Those that an error is held against are weighted as it is."""
        rows, y = target.rows, np.asarray(target.rows.y, float)
        self._plain_spread = float(np.std(y)) or float(np.abs(y).max()) or 1.0
        if rows.weights is None:
            spread, magnitude = self._plain_spread, float(np.abs(y).max())
        else:
            magnitude = float(np.sqrt(rows.weights * y * y).max())
            spread = math.sqrt(rows.mean((y - rows.mean(y)) ** 2)) or magnitude or 1.0
        self._spread = spread
        self._range = y.min() - np.ptp(y) / 2, y.max() + np.ptp(y) / 2
        self.floor, self.unseen, self._order = 0.0, 0.0, 2.0
        self._unit = target.typical_size if self.is_relative else self._plain_spread
        if self.is_relative:
            misses = log_ratios(math.copysign(self._unit, np.median(y)), y)
            self._whole = max(self._unit**2 * float(rows.mean(misses**2)), 1e-300)
            self.floor = max((self._unit * EXACT) ** 2, 1e-300)
            self.unseen = max((self._unit * _PRINTED) ** 2, self.floor)
        elif loss := self.loss:

            def of_miss(miss: float) -> float:
                if loss == _huber():  # As in the task, it bends at the target's spread.
                    return self._unit**2 * float(loss(miss / self._unit, 0.0))
                return float(rows.mean(loss(y + miss, y) - loss(y, y)))

            # The power of the miss that the loss grows with.
            near, far = of_miss(spread / 10), of_miss(spread / 5)
            self._order = min(max(math.log2(far / near), 1), 2) if 0 < near < far else 2
            least = max(EXACT, 1e-14 * magnitude / spread)
            self._whole = max(abs(near) * 10**self._order, 1e-300)
            self.floor = max(self._whole * least**self._order, 1e-300)
            self.unseen = max(self._whole * _PRINTED**self._order, self.floor)

    def deviance(self, error: Any) -> Any:
        """Twice the negative log-likelihood of the rows, up to a constant."""
        if self.loss is None:
            return 2 * self.count * error
        if known := self.known_error:  # The scatter may be more than is known, but no less.
            return self.count * (
                np.log(np.maximum(error, known)) + np.minimum(error / known - 1, 0)
            )
        return 2 / self._order * self.count * np.log(np.maximum(error, self.floor))

    def error_at(self, deviance: float) -> float:
        if self.loss is None:
            return deviance / 2 / self.count
        error = math.exp(min(deviance * self._order / 2 / self.count, 700))
        if error < (known := self.known_error):
            return known * (1 + deviance / self.count - math.log(known))
        return error

    def share_unexplained(self, error: float) -> float:
        return min(error / self._whole, 1) if self.loss else 1

    @cached_property
    def penalty(self) -> float:
        """What a unit of complexity adds to the score. More columns offer more chance fits."""
        return max(min(math.log(self.count), 6), 3, 2 * math.log(len(self.vocabulary.leaves) + 1))

    def complexity_of(self, formula: Sum) -> float:
        """Count the free numbers, and half of the nodes.

        A constant is what any other formula has to beat, and counts 0. Few formulas are straight
        lines, so one that fits is no accident, and mainly its choice of columns is counted.
        """
        factors = [factor for term in formula for factor in term.factors]
        is_line = all(len(term.factors) < 2 for term in formula) and all(
            exponent == ONE and not base.arguments for base, exponent in factors
        )
        complexity = min(usual_complexity(formula), standard_complexity(formula))
        if not (is_line and factors):
            return complexity if factors else 0.0
        choosing = _selection_cost(len(factors), len(self.vocabulary.leaves)) / self.penalty
        return min(complexity, 1.5 + choosing + 0.5 * len(formula))

    def spend(self, evaluations: int) -> None:
        if evaluations > self.left:
            raise OutOfEvaluationsError
        self.left -= evaluations

    def having(self, columns: Iterable[int]) -> NDArray[np.bool_]:
        """Say which rows have a value in all of the columns."""
        is_complete = np.ones(self.count, bool)
        for column in self._gaps.keys() & columns:
            is_complete &= ~self._gaps[column]
        return is_complete

    def weigh_for(self, formula: Sum) -> int:
        """Let only the rows count that have the formula's inputs, and return their number."""
        if not self._gaps:
            return self.count
        if (chosen := self.having(_columns_in(formula))).any():
            self._weigh(chosen)
        return int(chosen.sum())

    def _weigh(self, chosen: NDArray[np.bool_]) -> None:
        self.rows.weights[:] = chosen * self.weights / self.weights[chosen].sum()

    def fit(self, formula: Sum, passes: int = 12, goal: float = math.inf) -> Fit:
        """Return NO_FIT if it is undefined on a row, or if its score will not be under `goal`."""
        code = FormulaCode(formula, self._calls)
        is_allowed = all(map(self.vocabulary.allows, code.exponents))
        if not is_allowed or len(code.steps) > steps.MAX_STEPS or len(code.free) > steps.MAX_FREE:
            return NO_FIT
        size = algebra.size(formula)
        complexity = self.complexity_of(formula)
        blocks = math.ceil(self.count / ROWS_AN_EVALUATION)
        cost = blocks * (len(code.free) + 1)
        usable = self.weigh_for(formula)
        if complexity and max(complexity, 2 * len(code.free)) > usable:  # It could fit anything.
            return NO_FIT
        if self.left < blocks:
            raise OutOfEvaluationsError
        passes = int(min(passes, 1 + (self.left - blocks) / cost))
        table, numbers = np.array(code.steps, np.int64), np.array(code.numbers)
        free = np.array(code.free, np.int64).reshape(-1, 2)
        picked = picked_numbers(formula) if usable < _FEW_ROWS else len(code.free)
        price = self.penalty * (complexity + price_of_few_rows(complexity, picked, usable))
        most = self.error_at(goal - price)
        error = self._fit(table, numbers, free, passes, most)
        self.left -= blocks + cost * (self._state.passes - 1)
        if not error < (most if goal < math.inf else goal) or not np.isfinite(numbers).all():
            return NO_FIT
        if self._state.passes > 1:
            fitted = iter(numbers[free[:, 0]].tolist())
            formula = algebra.renumbered(formula, lambda _: next(fitted))
        unexplained = max(self.share_unexplained(error), EXACT**2)
        price += price_of_digits(picked, usable, unexplained)
        if unexplained > _PROVEN:
            price += self.penalty * self._prior.price(code.steps, table, numbers)
        inflation = 1 + self._extrapolation_error(table, numbers, error)
        if usable == self.count:
            score = self.deviance(error * inflation)
        else:
            groups = self._errors_with_gaps(formula, table, numbers, error)
            score = sum(share * self.deviance(each * inflation) for share, each in groups)
        if not score < math.inf:
            return NO_FIT
        return Fit(float(score) + price, size, error, formula, complexity)

    def _errors_with_gaps(
        self, formula: Sum, table: Any, numbers: Any, error: float
    ) -> list[tuple[float, float]]:
        """Return the share and the error of the rows that have a formula's inputs, and of the rest.

        The rest are answered from the fills, and have an error of their own for each column. So
        all formulas describe the same rows, and none gains or loses by the gaps in a column.
        """
        own, filled_errors = self.having(_columns_in(formula)), {}
        for column in sorted(_columns_in(formula) & self._gaps.keys()):
            filled = self.columns.copy()
            filled[column] = filled[column, self._gaps[column].argmax()]
            self._run(table, numbers, filled)
            filled_errors[column] = np.nan_to_num(self._error_on(own, table), nan=math.inf)
        self._run(table, numbers, self.columns)
        groups, left = [], np.ones(self.count, bool)
        for column in sorted(filled_errors, key=filled_errors.__getitem__, reverse=True):
            # Otherwise, reading a column that it does not need would set a bad row apart.
            is_needed = self.deviance(filled_errors[column]) > self.deviance(error) + self.penalty
            if is_needed and (lacking := left & self._gaps[column]).any():
                groups.append((lacking, max(self._error_on(lacking, table), error)))
                left = left & ~lacking
        groups.append((left, self._error_on(left, table)))
        return [(float(self.weights[chosen].sum()), each) for chosen, each in groups]

    def _error_on(self, chosen: NDArray[np.bool_], table: Any) -> float:
        """Return the error of the formula that has just been run, on some of the rows."""
        self._weigh(chosen)
        return self.error_of(self._values[len(table) - 1])

    def _extrapolation_error(self, table: Any, numbers: Any, error: float) -> float:
        """The share that is added to a formula's error if it extrapolates badly near the rows.

        A law may have a pole there, so the share falls with what the formula leaves unexplained.
        """
        most = min(self.share_unexplained(error), 0.1)
        if most < 1e-3:
            return 0.0
        self._run(table, numbers, self._probes)
        answers = self._values[len(table) - 1, : self._probes.shape[1]]
        if self.loss is None:
            return 0.0 if np.isfinite(answers).all() else most
        beyond = (answers - answers.clip(*self._range)) / self._plain_spread
        excess = float(beyond @ beyond) / len(beyond) / 100
        return excess if excess < most else most


def _gaps_by_column(rows: Rows) -> dict[int, NDArray[np.bool_]]:
    if rows.gaps is None:
        return {}
    return {at: rows.gaps[:, at] for at in np.flatnonzero(rows.gaps.any(axis=0)).tolist()}


def _columns_in(formula: Sum) -> set[int]:
    return {base.column for base, _ in algebra.factors_in(formula) if not base.arguments}


def _probes(target: Target, count: int) -> NDArray[np.float64]:
    """Return rows in which one number is moved, up to a little outside its column's range."""
    rng, x = np.random.default_rng(0), target.rows.x
    probes = np.array(x[rng.integers(len(x), size=count)].T, order="C")
    if numeric := [leaf.column for leaf in target.vocabulary.leaves if leaf.name != INDICATOR]:
        moved = rng.choice(numeric, count)
        low, high, share = x.min(axis=0)[moved], x.max(axis=0)[moved], rng.uniform(-0.1, 1.1, count)
        values = low + share * (high - low)
        probes[moved, np.arange(count)] = np.where(low >= 0, np.maximum(values, low / 2), values)
    return probes
