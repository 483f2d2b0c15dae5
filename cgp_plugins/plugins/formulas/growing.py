"""Ways to make a formula better: add or multiply in the small term that the residual asks for."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from . import algebra
from .algebra import BRACKET, INDICATOR, ONE, POSITIVE_COLUMN, Base, Number, Sum
from .fitting import Fitter, usual_complexity
from .linearised import Floats, Linearised, Site, Values, share_of

# How often a column is drawn with each exponent.
_EXPONENTS = {1.0: 1.0, -1.0: 0.8, 2.0: 0.35, -2.0: 0.3, 0.5: 0.06, -0.5: 0.04, 3.0: 0.03}
_FACTORS = np.array([0.3, 0.3, 0.22, 0.12, 0.06])  # The shares of products of 2, 3, ... factors.
_DIRECTIONS, _TRIED, _MOST_STEPS = 10, 4, 12
# A term that takes away this share of the error is no accident of the noise.
_CLEAR_GAIN = 0.2


class Library:
    """Small terms, with their values. Each column is there, and products are drawn at random."""

    def __init__(
        self, fitter: Fitter, leaves: Sequence[Base], products: int, rng: np.random.Generator
    ) -> None:
        self._values, self._vocabulary, self._rng = Values(fitter), fitter.vocabulary, rng
        parts: dict[Sum, float] = {algebra.constant(1, False): 0.0}
        for leaf in leaves:
            parts |= self._of_leaf(leaf)
        self.powers = powers = [part for part, chance in parts.items() if chance > 0.5]
        if self._vocabulary.calls:
            for _ in range(min(24, 6 * len(powers))):
                parts |= self._wrapped(powers)
        table = np.array(list(map(self._values.of_sum, parts)))
        is_usable = np.isfinite(table).all(axis=1)
        self._parts = [part for part, keep in zip(parts, is_usable, strict=True) if keep]
        table, chances = table[is_usable], np.array(list(parts.values()))[is_usable]
        self._picks = np.zeros((len(table), len(_FACTORS) + 1), int)
        self._picks[:, 0] = range(len(table))
        if chances.any():
            drawn = rng.choice(len(table), (products, len(_FACTORS) + 1), p=chances / chances.sum())
            lengths = 2 + rng.choice(len(_FACTORS), (products, 1), p=_FACTORS).clip(
                max=len(leaves) - 1
            )
            drawn = -np.sort(-drawn * (np.arange(drawn.shape[1]) < lengths), axis=1)
            self._picks = np.vstack([self._picks, np.unique(drawn, axis=0)])
        self.values = table[self._picks[:, 0]]
        for picks in self._picks.T[1:]:
            self.values[picks > 0] *= table[picks[picks > 0]]
        self.complexities = np.array([0, *map(usual_complexity, self._parts[1:])])[self._picks].sum(
            axis=1
        )

    def _of_leaf(self, leaf: Base) -> dict[Sum, float]:
        alone, column = algebra.alone(leaf), self._values.of_factor((leaf, ONE))
        if leaf.name == INDICATOR:
            return {alone: 0.3}
        parts = {
            algebra.power(alone, Number(exponent)): chance
            for exponent, chance in _EXPONENTS.items()
            if self._vocabulary.allows(Number(exponent))
        }
        is_angle = 0.5 < np.ptp(column) < 30
        for name, chance in (("ln", 0.03), ("sin", 0.15 * is_angle), ("cos", 0.15 * is_angle)):
            if chance and name in self._vocabulary.calls:
                parts[algebra.applied(name, alone)] = chance
        return parts

    def _wrapped(self, powers: list[Sum]) -> dict[Sum, float]:
        """Return a function of a column or a product, at a scale at which it bends."""
        rng, calls = self._rng, self._vocabulary.calls
        name = list(calls)[rng.integers(len(calls))]
        inner = algebra.multiply(
            *(powers[at] for at in rng.integers(len(powers), size=rng.choice([1, 1, 2, 3])))
        )
        values = self._values.of_sum(inner)
        if not 0 < (spread := float(values.std())) < math.inf:
            return {}
        scale = rng.choice([-1, 1]) * math.exp(rng.uniform(-1, 1)) / spread
        shift = -scale * rng.choice(values) * (name != "exp") * rng.integers(2)
        argument = algebra.add(
            algebra.scaled(inner, Number(float(scale), True)), algebra.constant(shift)
        )
        second = [powers[rng.integers(len(powers))]] * (calls[name].arity - 1)
        return {algebra.applied(name, argument, *second): 0.02}

    def term(self, index: int) -> Sum:
        return algebra.multiply(*(self._parts[at] for at in self._picks[index]))


class _Direction(NamedTuple):
    """A new term is added to a site, or else it makes a factor of some of the site's terms."""

    effect: Floats
    site: Site
    multiplied: Sum


def growths(
    view: Linearised, library: Library, fitter: Fitter, rng: np.random.Generator
) -> Iterator[Callable[[], Sum]]:
    """Rank each term in each place by a score test, and yield formulas with the best few."""
    own = _own_parts(view, fitter)
    values = np.vstack([library.values, *map(view.values.of_sum, own)])
    complexities = np.append(library.complexities, list(map(usual_complexity, own)))
    units = np.abs(values).max(axis=1)
    values /= units[:, np.newaxis]
    squares, found = values * values, []
    directions = list(_directions(view))
    for at in rng.permutation(len(directions))[:_DIRECTIONS]:
        gains = _gains(view, directions[at], values, squares)
        scores = _deviance_after(gains, view, fitter) + fitter.penalty * complexities
        for best in np.argsort(np.where(gains > 0, scores, np.inf))[:2].tolist():
            if gains[best] > 0:
                found.append((scores[best], at, best, gains[best]))
    grown = set()
    for _, at, best, gain in sorted(found)[:_TRIED]:
        if best < len(library.values):
            term = algebra.if_defined(partial(library.term, best))
        else:
            term = own[best - len(library.values)]
        if term and gain > _CLEAR_GAIN * view.fit.error:
            term = _completed(term, view, directions[at], library, fitter)
        if term and (at, term) not in grown:
            grown.add((at, term))
            yield from _grown(view, directions[at], term, fitter)


def _projected(
    view: Linearised, direction: _Direction, values: Floats, squares: Floats
) -> tuple[Floats, Floats]:
    """For each row of `values`, return its product with the residual, and its squared length.

    The length is that of the part which the free numbers cannot supply, or infinite if none is.
    """
    effect = direction.effect / np.abs(direction.effect).max()
    products = values @ (np.vstack([view.residual, view.basis]) * effect).T
    length = squares @ (effect * effect)
    novel = length - (products[:, 1:] ** 2).sum(axis=1)
    return products[:, 0], np.where(novel > 1e-12 * length, novel, np.inf)


def _gains(view: Linearised, direction: _Direction, values: Floats, squares: Floats) -> Floats:
    products, novel = _projected(view, direction, values, squares)
    return np.nan_to_num(products**2 / novel)


def _deviance_after(gains: Floats, view: Linearised, fitter: Fitter) -> Floats:
    # To first order, no term explains all.
    return fitter.deviance(view.fit.error - gains.clip(max=0.999 * view.fit.error))


def _completed(
    term: Sum, view: Linearised, direction: _Direction, library: Library, fitter: Fitter
) -> Sum:
    """Multiply or divide by one column after another, since a long product is seldom drawn."""
    steps = [algebra.constant(1, False), *library.powers]
    factors = np.array(list(map(view.values.of_sum, steps)))
    for _ in range(_MOST_STEPS):
        values = factors * view.values.of_sum(term)
        values /= np.abs(values).max(axis=1, keepdims=True)
        gains = _gains(view, direction, values, values * values)
        deviances, best = _deviance_after(gains, view, fitter), int(gains.argmax())
        longer = algebra.multiply(term, steps[best])
        price = fitter.penalty * (usual_complexity(longer) - usual_complexity(term))
        if not deviances[best] + price < deviances[0]:
            break
        term = longer
    return term


def _directions(view: Linearised) -> Iterator[_Direction]:
    for site in view.sites:
        yield _Direction(site.sensitivity, site, ())
        groups: list[Sum] = [(term,) for term in site.terms if term.factors or len(site.terms) == 1]
        if len(site.terms) > 1 and site.within is None:
            groups.append(site.terms)
        for group in groups:
            yield _Direction(site.sensitivity * view.values.of_sum(group), site, group)


def _own_parts(view: Linearised, fitter: Fitter) -> list[Sum]:
    """Laws often use a part twice. The logarithm of a base frees its exponent."""
    parts = [algebra.product(ONE, term.factors) for site in view.sites[1:] for term in site.terms]
    for base, _ in algebra.factors_in(view.fit.formula):
        if base.arguments:
            parts.append(algebra.product(ONE, [(base, ONE)]))
            if "ln" in fitter.vocabulary.calls:
                parts.append(algebra.alone(Base("ln", (parts[-1],))))
    return list(dict.fromkeys(parts))


def _grown(
    view: Linearised, direction: _Direction, term: Sum, fitter: Fitter
) -> Iterator[Callable[[], Sum]]:
    effect, site, multiplied = direction
    values = view.values.of_sum(term)
    unit = np.abs(values).max()
    row = values[np.newaxis] / unit
    (product,), (novel,) = _projected(view, direction, row, row * row)
    weight = float(-product / novel / np.abs(effect).max() / unit)
    middle = share_of(effect * values, effect)

    def line(slope: float, intercept: float) -> Sum:
        return algebra.add(
            algebra.multiply(algebra.constant(slope), term), algebra.constant(intercept)
        )

    def times(factor: Callable[[], Sum]) -> Sum:
        rest = [each for each in site.terms if each not in multiplied]
        return site.with_sum(algebra.add(rest, algebra.multiply(multiplied, factor())))

    def raised(exponent: float) -> Sum:
        # The base has to stay positive.
        lowest = float((weight / exponent * (values - middle)).min())
        slope = weight / exponent * (min(1, -0.8 / lowest) if exponent != 1 and lowest < 0 else 1)
        return algebra.power(line(slope, 1 - slope * middle), Number(exponent))

    if not multiplied:
        has_constant = any(not each.factors and each.coefficient.is_free for each in site.terms)
        yield lambda: site.with_sum(
            algebra.add(site.terms, line(weight, -weight * middle * has_constant))
        )
        return
    if np.ptp(values) == 0:
        yield partial(times, partial(algebra.constant, 1 + weight * values[0]))
        return
    for exponent in (1.0, -1.0, -0.5, 0.5):
        yield partial(times, partial(raised, exponent))
    if "exp" in fitter.vocabulary.calls:
        yield partial(times, lambda: algebra.applied("exp", line(weight, -weight * middle)))


def insertions(
    view: Linearised, fitter: Fitter, rng: np.random.Generator
) -> Iterator[Callable[[], Sum]]:
    """Yield the formula with a function around one of its terms, where that is nearly straight."""
    names = [name for name in ("sin", "tanh", "arcsin", "exp") if name in fitter.vocabulary.calls]
    places = [
        (site, index)
        for site in view.sites
        for index, term in enumerate(site.terms)
        if term.factors
    ]
    if not (names and places):
        return
    for _ in range(2):
        site, index = places[rng.integers(len(places))]
        name = str(rng.choice(names))
        yield partial(_with_function, view, site, index, name, rng.choice([-0.8, 0.8]))


def _with_function(view: Linearised, site: Site, index: int, name: str, amplitude: float) -> Sum:
    term = site.terms[index]
    scale = float(amplitude) / float(np.abs(view.values.of_term(term)).max())
    wrapped = algebra.applied(name, algebra.scaled((term,), Number(scale, True)))
    if name == "exp":
        wrapped = algebra.add(wrapped, algebra.constant(-1))
    return site.with_term(index, algebra.scaled(wrapped, Number(1 / scale, True)))


def with_free_numbers(formula: Sum, frees_exponents: bool) -> Sum:
    """Free every coefficient, and perhaps the exponents of positive columns and of brackets."""

    def change(number: Number, base: Base | None) -> Number:
        can_vary = base is None or (
            frees_exponents
            and (base.name == POSITIVE_COLUMN or (base.name == BRACKET and number.value % 1 != 0))
        )
        return Number(number.value, True) if can_vary else number

    return algebra.substituted(formula, change)
