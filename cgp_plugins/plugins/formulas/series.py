"""Turn the first terms of a series into the closed forms that begin with those terms."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from . import algebra
from .algebra import BRACKET, ONE, Number, Sum, Term
from .fitting import Fitter
from .linearised import Linearised, Site, Values, without

_MOST_CORRECTIONS, _LAST_ORDER = 3, 6
# The square of a term of this size is lost in the rows' rounding.
_FAINT = 1e-6
_UNIT, _INVERSE = algebra.constant(1, is_free=False), Number(-1.0)


class _Series(NamedTuple):
    """Near z = 0, `closed`(z) is z^`first` (1 + `coefficient` z^`step` + ...)."""

    needs: str
    closed: Callable[[Sum], Sum]
    first: int
    coefficient: float
    step: int


def _exp_minus_one(z: Sum) -> Sum:
    return algebra.add(algebra.applied("exp", z), algebra.negative(_UNIT))


def _ln_one_plus(z: Sum) -> Sum:
    return algebra.applied("ln", algebra.add(_UNIT, z))


def _cosh(z: Sum) -> Sum:
    both = algebra.add(algebra.applied("exp", z), algebra.applied("exp", algebra.negative(z)))
    return algebra.multiply(algebra.constant(0.5), both)


_SERIES = (
    _Series("exp", _exp_minus_one, 1, 1 / 2, 1),
    _Series("ln", _ln_one_plus, 1, -1 / 2, 1),
    _Series("exp", _cosh, 0, 1 / 2, 2),
    _Series("cos", partial(algebra.applied, "cos"), 0, -1 / 2, 2),
    _Series("sin", partial(algebra.applied, "sin"), 1, -1 / 6, 2),
    _Series("tanh", partial(algebra.applied, "tanh"), 1, -1 / 3, 2),
    _Series("arcsin", partial(algebra.applied, "arcsin"), 1, 1 / 6, 2),
)


class _Correction(NamedTuple):
    """A part of the formula is about 1 + `small`. `replace` puts another factor in its place."""

    small: Sum
    replace: Callable[[Sum], Sum]


def closed_forms(view: Linearised, fitter: Fitter) -> Iterator[Callable[[], Sum]]:
    """Yield formulas that agree with this one to first order in one of its small terms."""
    found = []
    for site in view.sites:
        for make in (*_in_sum(view, site), *_in_factors(view, site)):
            if correction := algebra.if_defined(make):
                size = float(np.median(np.abs(view.values.of_sum(correction.small))))
                if size < 1:
                    found.append((size, correction))
    found.sort(key=lambda each: -each[0])
    for _, (small, replace) in found[:_MOST_CORRECTIONS]:
        for factor in _factors_like(small, fitter):
            yield partial(_replaced, replace, factor)


def has_unseen_series(formula: Sum, fitter: Fitter) -> bool:
    """Whether it has exp(u) where the rows show only 1 + u, which is longer but claims less."""
    values = Values(fitter)
    return any(
        base.name == "exp" and np.abs(values.of_sum(base.arguments[0])).max() < _FAINT
        for base, _ in algebra.factors_in(formula)
    )


def _replaced(replace: Callable[[Sum], Sum], factor: Callable[[], Sum]) -> Sum:
    return replace(factor())


def _by_size(view: Linearised, terms: Sum) -> list[Term]:
    """The largest comes first."""
    return sorted(terms, key=lambda term: -np.median(np.abs(view.values.of_term(term))))


def _ratio(term: Term, lead: Term) -> Sum:
    return algebra.multiply((term,), algebra.power((lead,), _INVERSE))


def _in_sum(view: Linearised, site: Site) -> Iterator[Callable[[], _Correction]]:
    if len(site.terms) > 1:
        lead, *others = _by_size(view, site.terms)
        for term in others:
            yield partial(_of_terms, site, lead, term)


def _of_terms(site: Site, lead: Term, second: Term) -> _Correction:
    """The closed form stands for the later terms of the series too."""
    small = _ratio(second, lead)
    series = {
        term.factors
        for order in range(_LAST_ORDER + 1)
        for term in algebra.multiply((lead,), algebra.power(_bare(small), Number(float(order))))
    }
    rest = [term for term in site.terms if term.factors not in series and term != second]
    return _Correction(
        small, lambda factor: site.with_sum(algebra.add(rest, algebra.multiply((lead,), factor)))
    )


def _in_factors(view: Linearised, site: Site) -> Iterator[Callable[[], _Correction]]:
    for index, term in enumerate(site.terms):
        for place, (base, exponent) in enumerate(term.factors):
            is_exponential = base.name == "exp" and len(base.arguments[0]) == 1
            is_binomial = base.name == BRACKET and len(base.arguments[0]) == 2 and exponent != ONE
            if is_exponential or is_binomial:
                yield partial(_of_factor, view, site, index, place)


def _of_factor(view: Linearised, site: Site, index: int, place: int) -> _Correction:
    base, exponent = site.terms[index].factors[place]
    rest: Sum = (without(site.terms[index], place),)
    (small,) = base.arguments
    if base.name == BRACKET:
        lead, second = _by_size(view, small)
        small = algebra.scaled(_ratio(second, lead), exponent)
        rest = algebra.multiply(rest, algebra.power((lead,), exponent))
    return _Correction(small, lambda factor: site.with_term(index, algebra.multiply(rest, factor)))


def _bare(small: Sum) -> Sum:
    return algebra.product(ONE, small[0].factors)


def _factors_like(small: Sum, fitter: Fitter) -> Iterator[Callable[[], Sum]]:
    """Yield the closed forms that begin with 1 + `small`."""
    calls = fitter.vocabulary.calls
    for exponent in (1.0, -1.0, 0.5, -0.5, 2.0, -2.0):
        yield partial(_binomial, small, exponent)
    if "exp" in calls:
        yield partial(algebra.applied, "exp", small)
    for series in _SERIES:
        if series.needs in calls:
            for exponent in (1.0, -1.0, 2.0):
                yield partial(_power_of, series, small, exponent)


def _binomial(small: Sum, exponent: float) -> Sum:
    inner = algebra.add(_UNIT, algebra.scaled(small, Number(1 / exponent, True)))
    return algebra.power(inner, Number(exponent))


def _power_of(series: _Series, small: Sum, exponent: float) -> Sum:
    """Raise ValueError if `small` is not the square that an even series needs."""
    ((factors, (value, _)),) = small
    scale = math.pow(value / exponent / series.coefficient, 1 / series.step)
    if series.step > 1 and any(each.is_free or each.value % series.step for _, each in factors):
        raise ValueError
    roots = [(base, each._replace(value=each.value / series.step)) for base, each in factors]
    z = algebra.product(algebra.number(scale, True), roots)
    near_one = algebra.multiply(series.closed(z), algebra.power(z, Number(-float(series.first))))
    return algebra.power(near_one, Number(exponent))
