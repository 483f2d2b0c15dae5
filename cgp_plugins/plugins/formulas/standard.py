"""Tell from its structure whether a formula has a standard shape, and what that costs."""

import math
from functools import cache
from itertools import product
from typing import Any

from . import algebra
from .algebra import BRACKET, COLUMN, ONE, POSITIVE_COLUMN, Base, Number, Sum
from .shapes import SHAPES, Axis, Shape, Symbolic

_MOST_TERMS = 3
_SIMPLE_EXPONENTS = [halves / 2 for halves in range(-8, 9) if halves]
_BASELINE = 0.5  # Its rarity.
_INPUT = Base(POSITIVE_COLUMN)


def standard_complexity(formula: Sum) -> float:
    """Count the numbers and the rarity of its shape. It is infinite if it has no standard shape."""
    if len(formula) > _MOST_TERMS:
        return math.inf
    leaves = {base for base, _ in algebra.factors_in(formula) if not base.arguments}
    known = _standard_outlines().get(_outline(formula)) if len(leaves) == 1 else None
    if known is None:
        return math.inf
    complexity, numbers = known
    missing = numbers - algebra.free_numbers(formula)
    # In measured units, a coefficient that comes out near 1 is mostly an accident.
    return complexity - (missing / 4 if missing > 0 else missing)


def example(shape: Shape) -> Sum:
    """Return the shape with arbitrary numbers, and no baseline."""
    axis = Axis(Symbolic(algebra.alone(_INPUT)), 1.0, 2.0)
    parts = shape.parts(axis, *(0.7 + 0.6 * at for at in range(len(shape.grids))))
    return algebra.add(*((1.1 * part).terms for part in parts))


@cache
def _standard_outlines() -> dict[Any, tuple[float, int]]:
    """The complexity of each, and how many free numbers that includes."""
    outlines: dict[Any, tuple[float, int]] = {}
    for shape in SHAPES.values():
        free = example(shape)
        forms = [(free, shape.rarity)]
        for exponent in _SIMPLE_EXPONENTS:
            # Picking a simple exponent saves little over fitting one, except in a power law.
            choosing = 0.9
            if shape is SHAPES["power"]:
                choosing = 0 if exponent == 1 else 0.5
            forms.append((_with_exponent(free, exponent), shape.rarity + choosing))
        for (bare, rarity), baseline in product(forms, shape.baselines):
            form = algebra.add(bare, algebra.constant(baseline))
            numbers, outline = algebra.free_numbers(form), _outline(form)
            found = numbers + rarity + (_BASELINE if baseline else 0), numbers
            outlines[outline] = min(outlines.get(outline, found), found)
    return outlines


def _with_exponent(formula: Sum, exponent: float) -> Sum:
    def change(number: Number, base: Base | None) -> Number:
        return Number(exponent) if base and number.is_free else number

    return algebra.substituted(formula, change)


def _outline(terms: Sum) -> Any:
    """What is left without the coefficients, and without the values of free exponents."""
    return tuple(
        sorted(tuple(sorted(_of_factor(*factor) for factor in term.factors)) for term in terms)
    )


def _of_factor(base: Base, exponent: Number) -> Any:
    name = {POSITIVE_COLUMN: COLUMN, "cos": "sin"}.get(base.name, base.name)
    power = 0.0 if exponent.is_free else exponent.value
    if name in ("exp", "sin") and _is_line(base.arguments[0]):
        return name, power, ()
    return name, power, tuple(map(_outline, base.arguments))


def _is_line(terms: Sum) -> bool:
    """Whether it is k t, k t + c or k (t - t0)."""
    return all(len(term.factors) < 2 for term in terms) and all(
        exponent == ONE and base.name in (BRACKET, COLUMN, POSITIVE_COLUMN)
        for base, exponent in algebra.factors_in(terms)
    )
