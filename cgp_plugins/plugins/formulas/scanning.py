"""Find the numbers of a shape without starting values, by variable projection.

The coefficients are solved directly, at each point of a grid of the other numbers.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import product

import numpy as np

from . import algebra
from .algebra import ONE, Base, Sum
from .fitting import ROWS_AN_EVALUATION, Fitter, OutOfEvaluationsError
from .linearised import Floats, Values
from .restarts import rows_to_begin_on
from .shapes import SHAPES, Axis, Shape, Symbolic
from .standard import example

UNIT = algebra.constant(1, is_free=False)
_ZOOMS = 6
_MOST_PERIODS, _STEPS_A_PERIOD, _PEAKS = 1_000, 5, 3


class Scan:
    """Looks for formulas `factor` * shape(`leaf`) + `given`, with new coefficients for `given`."""

    def __init__(self, fitter: Fitter, leaf: Base, factor: Sum = UNIT, given: Sum = ()) -> None:
        self._fitter, self._leaf, self._factor = fitter, leaf, factor
        self._values = Values(fitter)
        self._x = x = fitter.columns[leaf.column]
        self._axis = Axis(x, float(x.min()), float(x.max()))
        weights = fitter.linear_weights * rows_to_begin_on(fitter, [leaf])
        self._root = np.sqrt(weights / weights.max())
        self._y = self._root * fitter.y
        self._scale = self._root * self._values.of_sum(factor)
        self._given = [algebra.product(ONE, term.factors) for term in given if term.factors]
        self._with_baseline = [factor, *self._given]

    def formulas(self) -> Iterator[Sum]:
        """Yield the best that is found of each shape that the functions can spell."""
        if not (self._axis.span and np.isfinite(self._scale).all()):
            return
        for shape in SHAPES.values():
            if not self._is_allowed(shape):
                continue
            for has_baseline in (True,) if self._given else shape.baselines:
                others = self._with_baseline if has_baseline else []
                if formula := algebra.if_defined(partial(self._best, shape, others)):
                    yield formula

    def _is_allowed(self, shape: Shape) -> bool:
        vocabulary = self._fitter.vocabulary
        return all(
            vocabulary.allows(exponent)
            and (not base.arguments or base.name in (algebra.BRACKET, *vocabulary.calls))
            for base, exponent in algebra.factors_in(example(shape))
        )

    def _best(self, shape: Shape, others: list[Sum]) -> Sum:
        numbers = self._best_numbers(shape, self._basis(others))
        parts = [*self._written(shape, numbers), *others]
        coefficients = self._coefficients(parts)
        if "phase" in shape.grids and coefficients[0] < 0:  # People write a positive amplitude.
            numbers[shape.grids.index("phase")] += math.pi
            parts, coefficients[0] = [*self._written(shape, numbers), *others], -coefficients[0]
        return algebra.add(*map(algebra.multiply, map(algebra.constant, coefficients), parts))

    def _written(self, shape: Shape, numbers: list[float]) -> list[Sum]:
        axis = self._axis._replace(x=Symbolic(algebra.alone(self._leaf)))
        return [algebra.multiply(self._factor, part.terms) for part in shape.parts(axis, *numbers)]

    def _coefficients(self, parts: list[Sum]) -> list[float]:
        columns = self._columns(parts)
        units = np.abs(columns).max(axis=0)
        if not (np.isfinite(units) & (units > 0)).all():
            raise ValueError
        return (np.linalg.lstsq(columns / units, self._y)[0] / units).tolist()

    def _columns(self, parts: Sequence[Sum]) -> Floats:
        values = [self._root * self._values.of_sum(part) for part in parts]
        return np.reshape(values, (-1, len(self._y))).T

    def _basis(self, parts: Sequence[Sum]) -> Floats:
        return np.linalg.qr(np.nan_to_num(self._columns(parts)))[0]

    def _best_numbers(self, shape: Shape, basis: Floats) -> list[float]:
        """Take the best point of the grid, and then of ever finer grids around it."""
        grids = [self._grids[name] for name in shape.grids]
        if not grids:
            return []
        places = np.array(list(product(*(range(len(grid)) for grid in grids))), float)
        around = np.array(list(product((-1, -0.5, 0, 0.5, 1), repeat=len(grids))))
        for zoom in range(_ZOOMS):
            numbers = [
                np.interp(place, np.arange(len(grid)), grid)[:, np.newaxis]
                for place, grid in zip(places.T, grids, strict=True)
            ]
            best = self._errors(shape.parts(self._axis, *numbers), basis).argmin()
            places = places[best] + around / 2**zoom
        return [float(each[best, 0]) for each in numbers]

    def _errors(self, parts: list[Floats], basis: Floats) -> Floats:
        """Return what each candidate leaves unexplained. A part has a row for each candidate."""
        self._spend(len(parts[0]))
        left = self._y - basis @ (basis.T @ self._y)
        errors, earlier = np.full(len(parts[0]), left @ left), list[Floats]()
        for part in parts:
            column = part * self._scale
            column /= np.abs(column).max(axis=1, keepdims=True)
            column -= (column @ basis) @ basis.T
            for other in earlier:
                column -= other * np.vecdot(column, other)[:, np.newaxis]
            length = np.sqrt(np.vecdot(column, column))
            # What is left of a part that the others span is only rounding.
            column /= np.where(length > 1e-7, length, np.nan)[:, np.newaxis]
            errors -= (column @ left) ** 2
            earlier.append(column)
        if np.isnan(errors).all():
            raise ValueError
        return np.nan_to_num(errors, nan=math.inf)

    def _spend(self, candidates: int) -> None:
        cost = math.ceil(candidates * len(self._y) / ROWS_AN_EVALUATION / 2)
        if cost > self._fitter.left:
            raise OutOfEvaluationsError
        self._fitter.left -= cost

    @cached_property
    def _grids(self) -> dict[str, Floats]:
        x, (_, low, high), span = self._x, self._axis, self._axis.span
        sizes = np.abs(x[x != 0])
        # Rows that are spread over decades resolve what is far narrower than their span.
        finest = min(span / 30, float(np.quantile(x, 0.15) - low) or span)
        rates = np.geomspace(0.1 / span, 4 / finest, 14)
        distances = np.geomspace(finest / 3, 30 * span, 12)
        growths = np.geomspace(0.3, 60, 12)
        left = self._left()
        extremes = x[[left.argmin(), left.argmax()]]
        return {
            "exponent": np.arange(-4.3, 6.5, 0.5),
            "order": np.geomspace(0.3, 6, 8),
            "rate": np.concatenate([-rates[::-1], rates]),
            "decay": -rates,
            "damping": np.array([-30, -12, -5, -2, -0.5, 2]) / span,
            "growth": np.concatenate([-growths[::-1], growths]),
            "scale": np.geomspace(sizes.min() / 3, sizes.max() * 30, 16),
            "shift": np.concatenate([-high - distances[::-1], distances - low]),
            "centre": np.unique([*np.quantile(x, np.linspace(0, 1, 19)), *extremes]),
            "width": np.geomspace(finest / 8, span, 10),
            "frequency": self._frequencies(left),
            "phase": np.arange(-1, 7) * math.pi / 6,
        }

    def _left(self) -> Floats:
        """What a baseline and the given terms leave of the weighted target."""
        basis = self._basis(self._with_baseline)
        return self._y - basis @ (basis.T @ self._y)

    def _frequencies(self, left: Floats) -> Floats:
        """Return those at and beside the highest peaks of the periodogram."""
        span = self._axis.span
        # A wave of under two gaps passes for a slower one. Uneven rows have some short gaps.
        gap = np.quantile(np.diff(np.unique(self._x)), 0.1)
        periods = min(span / gap / 2, _MOST_PERIODS)
        step = math.tau / span / _STEPS_A_PERIOD
        count = max(int(periods * _STEPS_A_PERIOD) - 1, 3)
        self._spend(count)
        turn = np.exp(1j * step * (self._x - self._axis.low))
        waves = np.cumprod(np.broadcast_to(turn, (count, len(turn))), axis=0)
        power = np.abs(waves @ (left * self._scale))
        beside = np.pad(power, 1)
        peaks = np.flatnonzero((power >= beside[:-2]) & (power >= beside[2:]))
        highest = peaks[np.argsort(-power[peaks], kind="stable")[:_PEAKS]]
        return step * np.unique(highest[:, np.newaxis] + [0, 1, 2]).clip(0.5)
