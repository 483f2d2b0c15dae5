"""The shapes that laws of one input commonly have.

Each is written once, with operators. On arrays it gives values, and on a `Symbolic` a formula.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import algebra
from .algebra import Number, Sum, Term

_BARE, _RAISED, _BOTH = (False,), (True,), (False, True)


@dataclass(frozen=True)
class Symbolic:
    """A formula with operators. A float in it is a free number, and an int is a fixed one."""

    terms: Sum

    def __add__(self, other: Any) -> "Symbolic":
        return Symbolic(algebra.add(self.terms, _terms_of(other)))

    def __mul__(self, other: Any) -> "Symbolic":
        return Symbolic(algebra.multiply(self.terms, _terms_of(other)))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Symbolic":
        return Symbolic(algebra.negative(self.terms))

    def __sub__(self, other: Any) -> "Symbolic":
        return self + -other

    def __rsub__(self, other: Any) -> "Symbolic":
        return -self + other

    def __pow__(self, exponent: float) -> "Symbolic":
        number = Number(float(exponent), isinstance(exponent, float))
        return Symbolic(algebra.power(self.terms, number))

    def __truediv__(self, other: Any) -> "Symbolic":
        return self * other**-1

    def __rtruediv__(self, other: Any) -> "Symbolic":
        return self**-1 * other


def _terms_of(value: Symbolic | float) -> Sum:
    if isinstance(value, Symbolic):
        return value.terms
    return algebra.constant(value, isinstance(value, float))


def _function(name: str, on_arrays: np.ufunc) -> Callable[[Any], Any]:
    def apply(argument: Any) -> Any:
        if isinstance(argument, Symbolic):
            return Symbolic(algebra.applied(name, argument.terms))
        return on_arrays(argument)

    return apply


exp, ln, sin = _function("exp", np.exp), _function("ln", np.log), _function("sin", np.sin)


def sqrt(argument: Any) -> Any:
    if isinstance(argument, Symbolic):
        return Symbolic(algebra.power(argument.terms, Number(0.5)))
    return np.sqrt(argument)


class Axis(NamedTuple):
    """An input, as an array or a `Symbolic`, and the range of its rows."""

    x: Any
    low: float
    high: float

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def origin(self) -> float:
        """A round number just below the rows if they lie far from 0, as dates do, and else 0."""
        if min(abs(self.low), abs(self.high)) < 3 * self.span:
            return 0.0
        digits = -math.floor(math.log10(self.span))
        return round(math.floor(self.low * 10.0**digits) / 10.0**digits, digits)

    @property
    def elapsed(self) -> Any:
        """The input less its origin, which is fixed, since a factor outside `exp` does its work."""
        if isinstance(self.x, Symbolic):
            return self.x + Symbolic((Term((), Number(-self.origin)),))
        return self.x - self.origin


class Shape(NamedTuple):
    """`parts` takes an axis and a number from each of `grids`. Each part gets a coefficient.

    `baselines` says whether it is tried without a constant added, with one, or both ways. `rarity`
    is charged in place of its size, in the unit of a free number.
    """

    parts: Callable[..., list[Any]]
    grids: tuple[str, ...]
    baselines: tuple[bool, ...] = _BOTH
    rarity: float = 1


def _decay(axis: Axis, rate: Any) -> Any:
    return exp(rate * axis.elapsed)


def _arrhenius(axis: Axis, growth: Any, shift: Any = 0) -> Any:
    """`growth` is what its logarithm gains over the rows, which hardly depends on the shift."""
    energy = -growth * (axis.low + shift) * (axis.high + shift) / axis.span
    return exp(energy / (axis.x + shift))


def _hill(axis: Axis, half: Any, exponent: Any) -> Any:
    return 1 / (1 + half**-exponent * axis.x**exponent)


def _stretched(axis: Axis, scale: Any, exponent: Any) -> Any:
    return exp(-(scale**-exponent) * axis.x**exponent)


def _gaussian(x: Any, centre: Any, width: Any) -> Any:
    return exp(-0.5 / width**2 * (x - centre) ** 2)


def _resonance(axis: Axis, centre: Any, width: Any) -> Any:
    """The amplitude of a driven oscillator."""
    return 1 / sqrt((axis.x**2 - centre**2) ** 2 + width**2 * axis.x**2)


def _wave(axis: Axis, frequency: Any, phase: Any) -> Any:
    """`phase` is that in the middle of the rows, where it hardly depends on the frequency."""
    at_origin = phase - frequency * (axis.low + axis.span / 2 - axis.origin)
    at_origin = (at_origin + math.pi) % math.tau - math.pi
    return sin(frequency * axis.x + (at_origin - frequency * axis.origin))


SHAPES = {
    "power": Shape(lambda a, n: [a.x**n], ("exponent",)),
    "parabola": Shape(lambda a: [a.x, a.x**2], (), _BOTH, 1.5),
    "two powers": Shape(lambda a, n, m: [a.x**n, a.x**m], ("exponent", "exponent"), _BARE, 3),
    "shifted power": Shape(lambda a, c, n: [(a.x + c) ** n], ("shift", "exponent"), _BARE, 2.5),
    "logarithm": Shape(lambda a: [ln(a.x)], ()),
    "shifted logarithm": Shape(lambda a, c: [ln(a.x + c)], ("shift",), _RAISED, 2.5),
    "exponential": Shape(lambda a, k: [_decay(a, k)], ("rate",)),
    "approach": Shape(lambda a, k: [1 - _decay(a, k)], ("rate",), _BARE),
    "two decays": Shape(lambda a, k, q: [_decay(a, k), _decay(a, q)], ("decay", "decay")),
    "rise and decay": Shape(
        lambda a, k, q: [_decay(a, k) - _decay(a, q)], ("decay", "decay"), _BARE, 1.5
    ),
    "power and decay": Shape(
        lambda a, n, k: [a.x**n * _decay(a, k)], ("exponent", "decay"), _BARE, 2
    ),
    "stretched decay": Shape(lambda a, s, n: [_stretched(a, s, n)], ("scale", "order"), _BARE, 2),
    "Weibull": Shape(lambda a, s, n: [1 - _stretched(a, s, n)], ("scale", "order"), _BARE, 2),
    "Arrhenius": Shape(lambda a, g: [_arrhenius(a, g)], ("growth",), _BARE, 2),
    "Vogel": Shape(lambda a, g, c: [_arrhenius(a, g, c)], ("growth", "shift"), _BARE, 2),
    "hyperbola": Shape(lambda a, c: [1 / (a.x + c)], ("shift",), _BOTH, 1.5),
    "Michaelis-Menten": Shape(lambda a, s: [a.x / (a.x + s)], ("scale",), _BARE),
    "Haldane": Shape(
        lambda a, s, t: [a.x / (s + a.x + a.x**2 / t)], ("scale", "scale"), _BARE, 2.5
    ),
    "Hill": Shape(lambda a, s, n: [_hill(a, s, n)], ("scale", "exponent")),
    "logistic": Shape(lambda a, k, m: [1 / (1 + exp(k * (a.x - m)))], ("rate", "centre")),
    "Gompertz": Shape(lambda a, k, m: [exp(-exp(k * (a.x - m)))], ("rate", "centre"), _BARE, 1.5),
    "Gaussian": Shape(lambda a, m, w: [_gaussian(a.x, m, w)], ("centre", "width")),
    "Lorentzian": Shape(lambda a, m, w: [1 / ((a.x - m) ** 2 + w**2)], ("centre", "width")),
    "resonance": Shape(lambda a, m, w: [_resonance(a, m, w)], ("centre", "width"), _BARE, 2),
    "wave": Shape(lambda a, f, p: [_wave(a, f, p)], ("frequency", "phase")),
    "damped wave": Shape(
        lambda a, f, p, k: [_wave(a, f, p) * _decay(a, k)], ("frequency", "phase", "damping")
    ),
}
