"""Formulas in a normal form: a sum of terms, each a number times a product of powers.

Every function here returns that form. It has the same value wherever its arguments are defined.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from cgp_plugins.api import InputError

COLUMN, POSITIVE_COLUMN, INDICATOR, BRACKET = " column", " positive", " indicator", "()"
_FOLDED: dict[str, Callable[[float], float]] = {
    "exp": math.exp,
    "ln": math.log,
    "sin": math.sin,
    "cos": math.cos,
    "tanh": math.tanh,
    "arcsin": math.asin,
    "abs": abs,
}
_ODD, _EVEN = ("sin", "tan", "tanh", "arcsin"), ("cos", "abs")
# A larger constant within one of these functions is taken for the offset of an input.
_CENTRED, _LARGEST_PHASE = ("exp", "sin", "cos", "tanh"), 20
# The exponential of a larger constant leaves too little of a float's range for its cofactor.
_LARGEST_LOGARITHM = 200


class Number(NamedTuple):
    """A free number is fitted to the rows. Others are small halves, or an input's origin."""

    value: float
    is_free: bool = False

    @property
    def is_whole(self) -> bool:
        return not (self.is_free or self.value % 1)


class Base(NamedTuple):
    """A column, the indicator of a category, a sum in brackets, or a function of sums."""

    name: str
    arguments: tuple["Sum", ...] = ()
    column: int = 0
    category: int = 0


Factor = tuple[Base, Number]


class Term(NamedTuple):
    factors: tuple[Factor, ...]
    coefficient: Number


Sum = tuple[Term, ...]
ONE = Number(1.0)
T = TypeVar("T")


def if_defined(make: Callable[[], T]) -> T | None:
    """Return what `make` returns, or None if its numbers leave their domain or a float's range."""
    try:
        return make()
    except InputError:  # It is a ValueError too, but one that the user has to see.
        raise
    except (ArithmeticError, ValueError):
        return None


def number(value: float, is_free: bool = False) -> Number:
    if not math.isfinite(value):
        raise OverflowError
    return Number(value, bool(is_free or value % 0.5 or abs(value) > 12))


def constant(value: float, is_free: bool = True) -> Sum:
    return (Term((), number(float(value), is_free)),) if value else ()


def alone(base: Base) -> Sum:
    return (Term(((base, ONE),), ONE),)


def _plus(a: Number, b: Number) -> Number:
    return number(a.value + b.value, a.is_free or b.is_free)


def _times(a: Number, b: Number) -> Number:
    return a if b is ONE else number(a.value * b.value, a.is_free or b.is_free)


def add(*sums: Iterable[Term]) -> Sum:
    merged: dict[tuple[Factor, ...], Number] = {}
    for terms in sums:
        for factors, coefficient in terms:
            earlier = merged.get(factors)
            merged[factors] = coefficient if earlier is None else _plus(earlier, coefficient)
    return tuple(sorted([Term(*each) for each in merged.items() if each[1].value]))


def scaled(terms: Sum, factor: Number) -> Sum:
    """Multiply each term."""
    return add([Term(factors, _times(coefficient, factor)) for factors, coefficient in terms])


def negative(terms: Sum) -> Sum:
    return scaled(terms, Number(-1.0))


def multiply(*sums: Sum) -> Sum:
    if not all(sums):
        return ()
    coefficient, factors = ONE, list[Factor]()
    for term in map(_as_term, sums):
        coefficient = _times(coefficient, term.coefficient)
        factors += term.factors
    return product(coefficient, factors)


def _as_term(terms: Sum) -> Term:
    """In brackets one coefficient is fixed, since a free one outside them would be redundant."""
    if len(terms) == 1:
        return terms[0]
    if terms and all(term.coefficient.value < 0 for term in terms):
        factors, unit = _as_term(negative(terms))
        return Term(factors, Number(-unit.value, unit.is_free))
    unit = ONE
    if all(term.coefficient.is_free for term in terms):
        (factors, (value, _)), *others = terms
        unit, first = Number(abs(value), True), Term(factors, Number(math.copysign(1, value)))
        terms = add([first], scaled(tuple(others), Number(1 / unit.value, True)))
    return Term(((Base(BRACKET, (terms,)), ONE),), unit)


def product(coefficient: Number, factors: Iterable[Factor]) -> Sum:
    exponents: dict[Base, Number] = {}
    for base, exponent in factors:
        earlier = exponents.get(base)
        exponents[base] = exponent if earlier is None else _plus(earlier, exponent)
    kept, logarithms, loose = [], [], []
    for base, exponent in sorted(exponents.items()):
        if base.name == "exp":
            logarithms.append(
                base.arguments[0] if exponent == ONE else scaled(base.arguments[0], exponent)
            )
        elif base.name == BRACKET and len(base.arguments[0]) == 1 and exponent.is_whole:
            loose.append(power(base.arguments[0], exponent))
        elif exponent.value:
            kept.append((base, ONE if base.name == INDICATOR and exponent.value > 0 else exponent))
    if logarithm := add(*logarithms):
        kept = sorted([*kept, (Base("exp", (logarithm,)), ONE)])
    if loose:
        return multiply((Term(tuple(kept), coefficient),), *loose)
    if len(kept) == 1 and kept[0][0].name == BRACKET and kept[0][1] == ONE:
        (inner,) = kept[0][0].arguments
        if not coefficient.is_free or sum(not term.coefficient.is_free for term in inner) < 2:
            return scaled(inner, coefficient)
    return (Term(tuple(kept), coefficient),) if coefficient.value else ()


def power(terms: Sum, exponent: Number) -> Sum:
    if exponent == ONE or not exponent.value:
        return terms if exponent.value else constant(1, is_free=False)
    if not terms:
        return constant(0.0**exponent.value)
    factors, (value, is_free) = _as_term(terms)
    inside = [each for each in factors if not (exponent.is_whole or is_positive(each))]
    outside = [each for each in factors if each not in inside]
    # A fractional power is defined only for a positive product, whose factors need not be.
    is_single = len(inside) == 1 and value > 0 and inside[0][1].value % 2 != 0
    if inside and not is_single:
        rest = product(Number(math.copysign(1, value)), inside)
        outside, value = [*outside, (Base(BRACKET, (rest,)), ONE)], abs(value)
    if is_single:
        outside += inside
    raised = [(base, _times(each, exponent)) for base, each in outside]
    return product(number(math.pow(value, exponent.value), is_free), raised)


def is_positive(factor: Factor) -> bool:
    base = factor[0]
    if base.name != BRACKET:
        return base.name in (POSITIVE_COLUMN, "exp")
    return all(
        coefficient.value > 0 and all(map(is_positive, factors))
        for factors, coefficient in base.arguments[0]
    )


def applied(name: str, *arguments: Sum) -> Sum:
    terms = arguments[0]
    if name == BRACKET:
        return terms
    if name in _FOLDED and not any(term.factors for term in terms):
        value = sum(term.coefficient.value for term in terms)
        return constant(_FOLDED[name](value), any(term.coefficient.is_free for term in terms))
    if name in _ODD + _EVEN and terms and all(term.coefficient.value < 0 for term in terms):
        mirrored = applied(name, negative(terms))
        return negative(mirrored) if name in _ODD else mirrored
    if name in _CENTRED:
        terms = _centred(terms)
        arguments = (terms,)
    if name == "exp":
        return _exponential(terms)
    if name == "ln" and len(terms) == 1:
        return _logarithm(terms[0])
    return alone(Base(name, arguments))


def _centred(terms: Sum) -> Sum:
    """Write k t + c as k (t - t0) if c is large, so that k can change without moving the curve."""
    match terms:
        case (Term((), offset), Term(((Base(_, ()) as column, Number(1.0, False)),), slope)) if (
            abs(offset.value) > _LARGEST_PHASE and slope.is_free and column.name != INDICATOR
        ):
            shifted = add(alone(column), constant(offset.value / slope.value))
            return (Term(((Base(BRACKET, (shifted,)), ONE),), slope),)
    return terms


def _exponential(terms: Sum) -> Sum:
    parts, rest = [], []
    for term in terms:
        match term.factors:
            case () if abs(term.coefficient.value) < _LARGEST_LOGARITHM:
                parts.append(applied("exp", (term,)))
            case ((Base("ln", (inner,)), Number(1.0, False)),):
                parts.append(power(inner, term.coefficient))
            case _:
                rest.append(term)
    if rest:
        parts.append(alone(Base("exp", (tuple(rest),))))
    return multiply(*parts)


def _logarithm(term: Term) -> Sum:
    factors, coefficient = term
    if coefficient.value > 0 and coefficient != ONE:
        return add(applied("ln", (Term((), coefficient),)), applied("ln", product(ONE, factors)))
    if coefficient == ONE and len(factors) == 1:
        ((base, exponent),) = factors
        if base.name == "exp":
            return base.arguments[0]
        if exponent != ONE and is_positive(factors[0]):
            return scaled(applied("ln", product(ONE, [(base, ONE)])), exponent)
    return alone(Base("ln", ((term,),)))


def size(terms: Sum) -> int:
    """Count the numbers, columns and operations, as the nodes of a SymPy tree."""
    total = int(len(terms) != 1)
    for factors, coefficient in terms:
        factors = under_one_root(factors) if len(factors) > 1 else factors
        has_number = coefficient.value != 1 or not factors
        total += has_number + (len(factors) + has_number > 1)
        for base, exponent in factors:
            total += (base.name != BRACKET) + 2 * (exponent.value != 1)
            total += sum(map(size, base.arguments))
    return total


def under_one_root(factors: tuple[Factor, ...]) -> tuple[Factor, ...]:
    """Gather the square roots of columns, as people write them."""
    roots = [
        each for each in factors if each[1].value in (0.5, -0.5) and each[0].name == POSITIVE_COLUMN
    ]
    if len(roots) < 2:
        return factors
    half = max(exponent.value for _, exponent in roots)
    inner = Term(tuple((base, Number(exponent.value / half)) for base, exponent in roots), ONE)
    others = [each for each in factors if each not in roots]
    return *others, (Base(BRACKET, ((inner,),)), Number(half))


def factors_in(terms: Sum) -> Iterator[Factor]:
    """Yield the factors at every depth."""
    for term in terms:
        for factor in term.factors:
            yield factor
            for argument in factor[0].arguments:
                yield from factors_in(argument)


def free_numbers(terms: Sum) -> int:
    inner = (argument for base, _ in factors_in(terms) for argument in base.arguments)
    coefficients = sum(term.coefficient.is_free for each in (terms, *inner) for term in each)
    return coefficients + sum(exponent.is_free for _, exponent in factors_in(terms))


def substituted(terms: Sum, change: Callable[[Number, Base | None], Number]) -> Sum:
    """Change each number: an exponent with its base, or a coefficient, after all within it."""
    sums = []
    for factors, coefficient in terms:
        parts = []
        for base, exponent in factors:
            inner = [substituted(argument, change) for argument in base.arguments]
            parts.append(
                power(applied(base.name, *inner) if inner else alone(base), change(exponent, base))
            )
        sums.append(multiply((Term((), change(coefficient, None)),), *parts))
    return add(*sums)


def renumbered(terms: Sum, change: Callable[[float], float]) -> Sum:
    """Change the values of the free numbers, in that order too, and leave the form as it is."""
    changed = []
    for factors, coefficient in terms:
        parts = []
        for base, exponent in factors:
            if base.arguments:
                base = Base(base.name, tuple([renumbered(each, change) for each in base.arguments]))
            parts.append(
                (base, Number(change(exponent.value), True) if exponent.is_free else exponent)
            )
        if coefficient.is_free:
            coefficient = Number(change(coefficient.value), True)
        changed.append(Term(tuple(parts), coefficient))
    return tuple(changed)
