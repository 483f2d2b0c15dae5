"""Ways to make a formula shorter: without what barely matters, or only written otherwise."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from . import algebra
from .algebra import BRACKET, ONE, Base, Factor, Number, Sum, Term
from .linearised import Floats, Linearised, Site, share_of, without


class Reduction(NamedTuple):
    """`cost` is about what it adds to the error, and `saving` what it takes off the complexity."""

    cost: float
    saving: float
    formula: Callable[[], Sum]


def reductions(view: Linearised) -> Iterator[Reduction]:
    for at, site in enumerate(view.sites):
        for index, term in enumerate(site.terms):
            effect = site.sensitivity * view.values.of_term(term)
            yield from _of_term(view, at, index, effect)
            for place in range(len(term.factors)):
                yield from _of_factor(view, at, index, place, effect)


def _of_term(view: Linearised, at: int, index: int, effect: Floats) -> Iterator[Reduction]:
    """Drop it, or fix its coefficient."""
    site = view.sites[at]
    factors, (value, is_free) = term = site.terms[index]
    stiffness = view.stiffness.get((at, index, None), 0.0)
    if len(site.terms) > 1:
        cost = (stiffness * value) ** 2 if is_free else view.cost_of(-effect)
        yield Reduction(
            cost, is_free + algebra.size((term,)) / 2, partial(site.with_term, index, ())
        )
    if not is_free:
        return
    if not factors and site.within and site.within.name in ("sin", "cos"):
        turns = round(value / (math.pi / 2))
        cost = (stiffness * (value - turns * math.pi / 2)) ** 2
        yield Reduction(cost, 2, partial(_turned, view, site, index, turns))
    for simple in (1.0, 2.0, 0.5) if at else (1.0,):
        if 0.6 < abs(value) / simple < 1.5:
            fixed = algebra.product(Number(math.copysign(simple, value)), factors)
            cost = (stiffness * (abs(value) - simple)) ** 2
            yield Reduction(cost, 1 + (simple == 1) / 2, partial(site.with_term, index, fixed))


def _turned(view: Linearised, site: Site, index: int, turns: int) -> Sum:
    """Take whole quarter turns out of a sine or a cosine."""
    assert site.within
    turns += site.within.name == "cos"
    name, rest = "cos" if turns % 2 else "sin", site.terms[:index] + site.terms[index + 1 :]
    if name not in view.values.functions:
        raise ValueError
    turned = algebra.scaled(algebra.applied(name, rest), Number(-1.0 if turns % 4 > 1 else 1.0))
    return site.with_base(turned)


def _of_factor(
    view: Linearised, at: int, index: int, place: int, effect: Floats
) -> Iterator[Reduction]:
    """Drop it, fix its exponent, or put a function's argument in its place."""
    site, values = view.sites[at], view.values
    base, exponent = site.terms[index].factors[place]
    rest = without(site.terms[index], place)
    others = site.sensitivity * values.of_term(rest)

    def in_place(new: Callable[[], Sum], share: float) -> Callable[[], Sum]:
        is_kept = not rest.coefficient.is_free and 0.8 < abs(share) < 1.25
        factor = (
            algebra.constant(math.copysign(1, share), False) if is_kept else algebra.constant(share)
        )
        return lambda: site.with_term(index, algebra.multiply((rest,), factor, new()))

    whole = algebra.size((Term(((base, exponent),), ONE),))
    stiffness = view.stiffness.get((at, index, place))
    if stiffness is None:
        nearby = {0.0}
        if base.name == BRACKET and exponent.value > 0 and exponent.value != 1:
            nearby.add(1.0)
    else:
        nearby = {0.0, float(round(exponent.value)), round(2 * exponent.value) / 2}
    for simple in nearby:
        changed = others * values.of_factor((base, Number(simple)))
        if math.isfinite(share := share_of(effect, changed)) and share:
            if stiffness is None:
                cost = view.cost_of(share * changed - effect)
            else:
                cost = (stiffness * (exponent.value - simple)) ** 2
            saving = 2 * exponent.is_free + (whole / 2 if not simple else simple == 1)
            new = partial(algebra.product, ONE, [(base, Number(simple))])
            yield Reduction(cost, saving, in_place(new, share))
    if base.name == BRACKET:
        match base.arguments[0]:
            case (Term(((inside, Number(2.0)),), Number(1.0)),):  # It is an absolute value.
                factor = inside, exponent._replace(value=2 * exponent.value)
                changed = others * values.of_factor(factor)
                if math.isfinite(share := share_of(effect, changed)) and share:
                    new = partial(algebra.product, ONE, [factor])
                    yield Reduction(view.cost_of(share * changed - effect), 1, in_place(new, share))
        return
    for argument in base.arguments:
        inner, outer = values.of_sum(argument), values.of_factor((base, ONE))
        slope = share_of(outer - outer.mean(), inner - inner.mean())
        for intercept in (0.0, outer.mean() - slope * inner.mean()):
            scale = slope if intercept else share_of(outer, inner)
            changed = others * (scale * inner + intercept) ** exponent.value
            if math.isfinite(cost := view.cost_of(changed - effect)):
                line = partial(_line, argument, scale, intercept, exponent)
                yield Reduction(cost, 0.5, in_place(line, 1.0))


def _line(argument: Sum, slope: float, intercept: float, exponent: Number) -> Sum:
    line = algebra.multiply(algebra.constant(slope), argument)
    return algebra.power(algebra.add(line, algebra.constant(intercept)), exponent)


def with_simple_exponents(formula: Sum) -> Sum:
    """Fix every exponent that is near a multiple of a half."""

    def change(number: Number, base: Base | None) -> Number:
        simple = round(2 * number.value) / 2
        return algebra.number(simple) if base and abs(simple - number.value) < 0.1 else number

    return algebra.substituted(formula, change)


def rearrangements(site: Site) -> Iterator[Callable[[], Sum]]:
    """Yield ways to write the formula with a factor of this sum taken out, or multiplied in."""
    terms = site.terms
    for index, term in enumerate(terms):
        if len(terms) > 1 and (term.factors or site.within):
            yield partial(_factored, site, term, terms)
        for place, (base, exponent) in enumerate(term.factors):
            if base.name == BRACKET and exponent == ONE:
                yield partial(_multiplied_out, site, index, place)
    if len(terms) > 2:
        yield from _squares(site)
    exponents = [dict(term.factors) for term in terms]
    groups = {
        tuple(at for at, each in enumerate(exponents) if base in each)
        for own in exponents
        for base in own
    }
    for group in sorted(group for group in groups if len(group) > 1):
        shared = [
            base for base in exponents[group[0]] if all(base in exponents[at] for at in group)
        ]
        least = [
            min((exponents[at][base] for at in group), key=lambda each: abs(each.value))
            for base in shared
        ]
        common = Term(tuple(zip(shared, least, strict=True)), ONE)
        yield partial(_factored, site, common, tuple(terms[at] for at in group))


def _squares(site: Site) -> Iterator[Callable[[], Sum]]:
    """Find three terms that are the square of a sum of two."""
    by_factors = {term.factors: term for term in site.terms}
    even = [term for term in site.terms if not any(each.value % 2 for _, each in term.factors)]
    for a, b in itertools.combinations(even, 2):
        cross = algebra.product(ONE, [*_halved(a), *_halved(b)])
        if middle := by_factors.get(cross[0].factors):
            first, twice, last = (term.coefficient.value for term in (a, middle, b))
            if math.isclose(twice / first / 2, 2 * last / twice, rel_tol=1e-3):
                yield partial(_squared, site, a, middle, b)


def _halved(term: Term) -> list[Factor]:
    return [(base, each._replace(value=each.value / 2)) for base, each in term.factors]


def _squared(site: Site, a: Term, middle: Term, b: Term) -> Sum:
    ratio = middle.coefficient.value / a.coefficient.value / 2
    is_free = not math.isclose(abs(ratio), 1, rel_tol=1e-9)
    weight = Number(ratio if is_free else math.copysign(1, ratio), is_free)
    root = algebra.add(algebra.product(ONE, _halved(a)), algebra.product(weight, _halved(b)))
    square = algebra.scaled(algebra.power(root, Number(2.0)), a.coefficient)
    return site.with_sum(algebra.add(set(site.terms) - {a, middle, b}, square))


def _factored(site: Site, common: Term, group: Sum) -> Sum:
    value, is_free = common.coefficient
    divided, common = common, Term(common.factors, Number(abs(value), is_free))
    inverse, sign = (
        algebra.power((common,), Number(-1.0)),
        algebra.constant(value / abs(value), False),
    )
    quotients = [sign if term == divided else algebra.multiply((term,), inverse) for term in group]
    rest = [term for term in site.terms if term not in group]
    return site.with_sum(algebra.add(rest, algebra.multiply((common,), algebra.add(*quotients))))


def _multiplied_out(site: Site, index: int, place: int) -> Sum:
    rest, (inner,) = (
        without(site.terms[index], place),
        site.terms[index].factors[place][0].arguments,
    )
    return site.with_term(
        index, algebra.add(*(algebra.multiply((rest,), (term,)) for term in inner))
    )
