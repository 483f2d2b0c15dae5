"""What a formula costs beyond its complexity, in the same units: forms that are seldom a law."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import CompiledKernel

from . import algebra
from . import least_squares as steps
from .algebra import INDICATOR, Number, Sum
from .features import unseen_features
from .target import Target

# A formula up to this complexity is one of few, and so cannot fit much by chance.
_PLAIN = 2.5
_HANDFUL, _SERIES = 8, 32
# The share of the variance that a good fit leaves unexplained.
_GOOD = 1e-3
_USUAL_EXPONENTS = (Number(1.0), Number(-1.0), Number(2.0))
_BEND, _ANGLE, _TANH, _UNSEEN, _POLE = 5.0, 1.0, 1.5, 1.5, 10.0
_WAVES = ("sin", "cos", "tan")
_ROWS, _BETWEEN = 96, 96


def picked_numbers(formula: Sum) -> float:
    """Count the numbers that the rows have decided. On few rows, a simple value is an accident."""
    factors = list(algebra.factors_in(formula))
    inner = (term for base, _ in factors for argument in base.arguments for term in argument)
    return (
        len(formula)
        + sum(term.coefficient.is_free or abs(term.coefficient.value) != 1 for term in inner)
        + sum(1 if each.is_free else 0.5 for _, each in factors if each not in _USUAL_EXPONENTS)
    )


def price_of_few_rows(complexity: float, numbers: float, rows: int) -> float:
    """The best of many forms fits by chance the better, the fewer rows its numbers leave over.

    It can also follow the small faults that any series of measurements has.
    """
    chance = (numbers + 1) / max(rows - numbers - 1, 0.5)
    return max(complexity - _PLAIN, 0) * (chance + min(_SERIES / rows, 1) ** 2)


def price_of_digits(numbers: float, rows: int, unexplained: float) -> float:
    """On a handful of rows, a further number can take up one row's miss, however small that is.

    So it pays, in deviance, for the digits that it needs beyond those of a good fit.
    """
    return max(numbers - 1, 0) * min(_HANDFUL / rows, 1) * max(math.log(_GOOD / unexplained), 0)


class FormPrior:
    """It runs a formula on some of the rows, and on points between them."""

    def __init__(self, target: Target, calls: dict[str, int], functions: Any) -> None:
        self._names = {operation: name for name, operation in calls.items()}
        x, y = target.rows.x, np.asarray(target.rows.y, float)
        numeric = [leaf.column for leaf in target.vocabulary.leaves if leaf.name != INDICATOR]
        ends = np.concatenate([x.argmin(axis=0)[numeric], x.argmax(axis=0)[numeric]])
        points = x[np.union1d(np.arange(min(len(x), _ROWS)), ends[:_ROWS])]
        self._rows = len(points)
        # With several inputs, a point between two rows may be far from any, and so may its answer.
        if len(numeric) == 1 and target.loss is not None:
            points = np.vstack([points, _between(x, numeric[0])])
        self._points = np.array(points.T, float, order="C")
        self._low, self._high = y.min() - np.ptp(y) / 3, y.max() + np.ptp(y) / 3
        self._values = np.empty((steps.MAX_STEPS, len(points)))
        run = steps.run.bind(values=self._values, functions=functions)
        self._run = CompiledKernel(run, steps.RUN).call

    def price(self, code: Sequence[tuple[int, ...]], table: Any, numbers: Any) -> float:
        """Charge for the functions of a formula, and for its poles."""
        suspects = [
            (operation, argument)
            for step, (operation, argument, *_) in enumerate(code)
            if operation >= steps.FIRST_CALL or (operation == steps.POWER and numbers[step] < 0)
        ]
        if not suspects:
            return 0.0
        self._run(table, numbers, self._points)
        price = _UNSEEN * unseen_features(code, numbers, self._values)
        for operation, argument in suspects:
            name, values = self._names.get(operation), self._values[argument]
            if name in _WAVES:
                price += _wave(float(values.max() - values.min()), is_fitted=code[argument][3])
            elif name is None and values.min() <= 0 <= values.max():
                price += _POLE
            elif name == "arcsin":
                price += _BEND
            elif name == "tanh":
                price += _TANH
        between = self._values[len(code) - 1, self._rows :]
        if len(between) and not self._low <= between.min() <= between.max() <= self._high:
            price += _POLE
        return price


def _wave(span: float, is_fitted: int) -> float:
    """Under a period it only bends a curve. Each further one is another frequency to pick from."""
    if not is_fitted:
        return _ANGLE
    periods = span / math.tau
    return math.log(periods) / 2 if 0.9 < periods < math.inf else _BEND


def _between(x: NDArray[Any], column: int) -> NDArray[np.float64]:
    """Return rows with a column's values spread evenly over its range, and over its ranks."""
    known, shares = np.unique(x[:, column]), np.linspace(0, 1, _BETWEEN // 2 + 2)[1:-1]
    points = x[np.arange(_BETWEEN) % len(x)]
    points[:, column] = np.append(np.quantile(known, shares), known[0] + shares * np.ptp(known))
    return points
