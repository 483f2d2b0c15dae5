"""Find an exact law of which a power is a sum of products, or a ratio of two such sums.

Such a law is linear in its constants. So thousands of products can be tried at each step, and
once the right ones are all there the error vanishes, and the others drop out.
"""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import algebra
from .algebra import INDICATOR, POSITIVE_COLUMN, Base, Number, Sum
from .fitting import NO_FIT, Fitter
from .linearised import Floats, Values

Integers = NDArray[np.int64]

_POWERS = (1, -1, 2, -2)
_MOST_COLUMNS, _MOST_TERMS, _LEAST_ROWS = 10, 30, 40
_LEAST_DISTINCT = 0.8
# Each step looks around so many terms, and follows up so many of its finds.
_STEPS, _ORIGINS, _FOLLOWED = 12, 8, 4
# A formula of this size is not worth trying the other powers for.
_SHORT = 20
# These are mean squares of relative misses. The first is that of rows with six digits.
_NEARLY_EXACT, _EXACT = 1e-11, 1e-27
# So many products are ranked in the time that one formula is scored.
_PRODUCTS_AN_EVALUATION = 6


class _Solution(NamedTuple):
    """Each of `terms` has an exponent for each part, and last a 1 if it is in the denominator."""

    terms: Integers
    coefficients: Floats
    residual: Floats
    basis: Floats
    losses: Floats
    """What leaving out each term would add to the error."""

    @property
    def error(self) -> float:
        return float(self.residual @ self.residual)


def expansion(fitter: Fitter, leaves: Sequence[Base], max_size: int) -> Sum:
    """Raise ValueError if no formula of this kind fits the rows nearly exactly."""
    leaves = [leaf for leaf in leaves if leaf.name != INDICATOR][:_MOST_COLUMNS]
    usable = (fitter.y != 0) & fitter.having(leaf.column for leaf in leaves)
    # A target whose values often repeat has been counted or coarsely measured.
    least = max(_LEAST_ROWS, _LEAST_DISTINCT * usable.sum())
    if fitter.loss is None or not leaves or len(np.unique(fitter.y[usable])) < least:
        raise ValueError
    search, best = _Search(fitter, leaves, usable), NO_FIT
    for is_ratio, power in itertools.product((False, True), _POWERS):
        formula = algebra.if_defined(partial(search.formula, power, is_ratio))
        if formula and algebra.size(formula) <= max_size:
            best = min(best, fitter.fit(formula))
            if best.error <= fitter.floor and best.size <= _SHORT:
                break
    if best is NO_FIT:
        raise ValueError
    return best.formula


def _functions(fitter: Fitter, leaves: Sequence[Base]) -> tuple[list[Sum], list[Sum]]:
    """Return functions of columns that may stand anywhere, and those for the numerator alone.

    The latter could cancel the denominator's 1, as sin^2 + cos^2 does.
    """
    vocabulary, half = fitter.vocabulary, Number(0.5)
    positive = [algebra.alone(leaf) for leaf in leaves if leaf.name == POSITIVE_COLUMN]
    angles = [
        algebra.alone(leaf) for leaf in leaves if 0.5 < np.ptp(fitter.columns[leaf.column]) < 30
    ]
    gaps = [algebra.add(a, algebra.negative(b)) for a, b in itertools.combinations(angles, 2)]

    def each(name: str, arguments: list[Sum]) -> list[Sum]:
        return [algebra.applied(name, one) for one in arguments if name in vocabulary.calls]

    roots = [algebra.power(one, half) for one in positive if vocabulary.allows(half)]
    return each("cos", angles + gaps), each("sin", angles) + each("ln", positive) + roots


def _moves(columns: int, parts: int) -> Integers:
    """The changes of exponents that lead from a product to its neighbours."""
    single = np.eye(parts + 1, dtype=np.int64)
    moves = [*single[:parts], *(2 * single[:columns])]
    for a, b in itertools.combinations(single[:columns], 2):
        moves += [a + b, a - b, 2 * (a - b)]
    return np.vstack([0 * single[0], moves, np.negative(moves)])


class _Search:
    """With z a power of the target, it fits 1 = numerator / z - the denominator's other terms."""

    def __init__(self, fitter: Fitter, leaves: Sequence[Base], usable: NDArray[np.bool_]) -> None:
        self._fitter, self._leaves, self._y = fitter, leaves, fitter.y[usable]
        anywhere, above = _functions(fitter, leaves)
        self._parts = [*map(algebra.alone, leaves), *anywhere, *above]
        table = np.array(list(map(Values(fitter).of_sum, self._parts)))[:, usable]
        self._units = np.abs(table).mean(axis=1)
        self._table = table / self._units[:, np.newaxis]
        self._spared = fitter.left / 4  # These evaluations are for simplifying the result.
        self._weights = np.ones(len(self._y))
        self._known: dict[tuple[int, ...], Floats] = {}
        self._moves = _moves(len(leaves), len(self._parts))
        self._factors = self._products(self._moves)
        self._is_above = self._moves[:, len(leaves) + len(anywhere) :].any(axis=1)
        self._squares = self._factors**2

    def _products(self, terms: Integers) -> Floats:
        return np.array([self._product(tuple(term)) for term in terms[:, :-1].tolist()])

    def _product(self, exponents: tuple[int, ...]) -> Floats:
        if exponents not in self._known:
            pairs = zip(self._table, exponents, strict=True)
            powers = (part**exponent for part, exponent in pairs if exponent)
            self._known[exponents] = math.prod(powers, start=np.ones(len(self._y)))
        return self._known[exponents]

    def _columns(self, terms: Integers, z: Floats) -> Floats:
        return self._products(terms) * np.where(terms[:, -1:], -1, 1 / z) * self._weights

    def formula(self, power: int, is_ratio: bool) -> Sum:
        """Raise ValueError if there is none."""
        unit = float(np.median(np.abs(self._y)))
        z = (self._y / unit) ** power
        self._weights = np.ones(len(z))
        first = self._nearest_product(z)
        solution = self._solved(first[np.newaxis], z)
        errors = [math.inf] * 4
        for _ in range(_STEPS):
            # On noisy rows the error soon stops falling.
            if not _EXACT < solution.error < errors[-4] / 2 or self._fitter.left <= self._spared:
                break
            self._weigh_by(solution, z)
            solution = self._solved(solution.terms, z)
            errors.append(solution.error)
            for term in self._next_terms(solution, first, z, is_ratio):
                if solution.error > _EXACT and term.tolist() not in solution.terms.tolist():
                    longer = self._solved(np.vstack([solution.terms, term]), z)
                    solution = longer if longer.error < 0.995 * solution.error else solution
            solution = self._pruned(solution, z, 0)
        if not solution.error < _NEARLY_EXACT:
            raise ValueError
        return self._written(self._pruned(solution, z, 2 * solution.error + _EXACT), power, unit)

    def _nearest_product(self, z: Floats) -> Integers:
        count = len(self._leaves)
        logs = np.log(np.abs([*self._table[:count], np.full(len(z), np.e), z]))
        logs = logs[:, np.isfinite(logs).all(axis=0)]
        term = np.zeros(len(self._parts) + 1, np.int64)
        term[:count] = np.linalg.lstsq(logs[:-1].T, logs[-1])[0][:count].clip(-12, 12).round()
        return term

    def _solved(self, terms: Integers, z: Floats) -> _Solution:
        self._fitter.spend(2 * len(terms))
        columns = self._columns(terms, z)
        lengths = np.linalg.norm(columns, axis=1)
        if not np.isfinite(lengths).all():
            raise ValueError
        basis, triangle = np.linalg.qr(columns.T / lengths)
        inverse, target = np.linalg.inv(triangle), self._weights / math.sqrt(len(z))
        shares = inverse @ (target @ basis)
        residual = target - basis @ (target @ basis)
        residual -= basis @ (residual @ basis)  # The first projection leaves its rounding.
        losses = shares**2 / (inverse**2).sum(axis=1)
        return _Solution(terms, shares / lengths * math.sqrt(len(z)), residual, basis.T, losses)

    def _pruned(self, solution: _Solution, z: Floats, most: float) -> _Solution:
        """Leave out terms while the error stays under `most`, or while there are too many."""
        while len(solution.terms) > 1:
            least = solution.losses.argmin()
            is_needed = solution.error + solution.losses[least] > most
            if is_needed and len(solution.terms) <= min(_MOST_TERMS, len(z) // 3):
                break
            solution = self._solved(np.delete(solution.terms, least, axis=0), z)
        return solution

    def _weigh_by(self, solution: _Solution, z: Floats) -> None:
        """Where terms cancel, the target is small by chance, so the terms set a row's scale."""
        values = solution.coefficients[:, np.newaxis] * self._columns(solution.terms, z)
        values /= self._weights
        is_below = solution.terms[:, -1] == 1
        denominator = 1 - values[is_below].sum(axis=0)
        self._weights = 1 / np.sqrt(denominator**2 + (values[~is_below] ** 2).sum(axis=0))

    def _next_terms(
        self, solution: _Solution, first: Integers, z: Floats, is_ratio: bool
    ) -> list[Integers]:
        """Take the best neighbours of the main terms, and go on from there while that gains."""
        origins = [*solution.terms[np.argsort(-solution.losses)[:_ORIGINS]], first, 0 * first]
        if is_ratio:
            origins.append(np.append(0 * first[:-1], 1))
        found = sorted((self._best_near(each, solution, z) for each in origins), key=_gain)
        terms = []
        for gain, term in found[::-1][:_FOLLOWED]:
            terms.append(term)
            while (further := self._best_near(term, solution, z))[0] > 1.01 * gain:
                gain, term = further
            terms.append(term)
        return terms

    def _best_near(self, term: Integers, solution: _Solution, z: Floats) -> tuple[float, Integers]:
        self._fitter.spend(math.ceil(len(self._moves) / _PRODUCTS_AN_EVALUATION))
        (column,) = self._columns(term[np.newaxis], z)
        products = self._factors @ (np.vstack([solution.residual, solution.basis]) * column).T
        length = self._squares @ column**2
        novel = length - (products[:, 1:] ** 2).sum(axis=1)
        gains = np.nan_to_num(np.where(novel > 1e-13 * length, products[:, 0] ** 2 / novel, 0))
        if term[-1]:  # The denominator has its constant already.
            gains[~(term + self._moves)[:, :-1].any(axis=1)] = 0
            gains[self._is_above] = 0
        best = gains.argmax()
        return float(gains[best]), term + self._moves[best]

    def _written(self, solution: _Solution, power: int, unit: float) -> Sum:
        exponents, is_below = solution.terms[:, :-1], solution.terms[:, -1] == 1
        coefficients = solution.coefficients / np.prod(self._units**exponents, axis=1)
        above = exponents[~is_below]
        if not len(above):
            raise ValueError
        # A factor of all the terms stands outside the root, where it keeps its sign.
        common = np.where((above == above[0]).all(axis=0) & (above[0] % power == 0), above[0], 0)
        scale = _common_scale(coefficients[~is_below])
        numerator = self._sum(coefficients[~is_below] / scale, above - common)
        denominator = algebra.add(
            algebra.constant(1, False), self._sum(coefficients[is_below], exponents[is_below])
        )
        formula = algebra.multiply(
            self._sum(np.array([unit * scale ** (1 / power)]), common[np.newaxis] // power),
            algebra.power(numerator, Number(1 / power)),
            algebra.power(denominator, Number(-1 / power)),
        )
        is_mirrored = np.nansum(np.sign(Values(self._fitter).of_sum(formula) * self._fitter.y)) < 0
        return algebra.negative(formula) if is_mirrored else formula

    def _sum(self, coefficients: Floats, exponents: Integers) -> Sum:
        terms = []
        for coefficient, row in zip(coefficients, exponents, strict=True):
            factors = map(algebra.power, self._parts, map(Number, row.astype(float).tolist()))
            number = algebra.constant(coefficient)
            if _is_whole(coefficient):
                number = algebra.constant(round(coefficient), is_free=False)
            terms.append(algebra.multiply(number, *factors))
        return algebra.add(*terms)


def _is_whole(numbers: Floats) -> NDArray[np.bool_]:
    return (np.abs(numbers) < 12) & (np.abs(np.round(numbers) / numbers - 1) < 1e-11)


def _common_scale(coefficients: Floats) -> float:
    """The size of the coefficient that the most others are whole multiples of."""
    return float(max(np.abs(coefficients), key=lambda each: _is_whole(coefficients / each).sum()))


def _gain(found: tuple[float, Integers]) -> float:
    return found[0]
