"""Float32 functions without branches or library calls, so that loops over them vectorise.

They overflow and pass NaN on, as the exact functions do, and never clamp a result: evolution
would find the difference and build on it. docs/algorithms.md has their error bounds.
"""

import math
from typing import Any

import numpy as np

from .intrinsics import bits_of, float_of, fma
from .kernel import inline

F, I32 = np.float32, np.int32
NAN, INFINITY = F(np.nan), F(np.inf)

# Past this, neighbouring float32 angles are 1/8 apart, and a sine says nothing of the float64 one.
MAX_ANGLE = F(2**20)
# Adding this rounds to an integer, and leaves that integer in the low bits.
ROUNDER = F(1.5 * 2**23)
SMALLEST_NORMAL = F(2.0**-126)


def _split(constant: float, rest: float = 0.0) -> tuple[np.float32, np.float32, np.float32]:
    high = F(constant)
    middle = F(constant - float(high))
    return high, middle, F(constant - float(high) - float(middle) + rest)


# The sine of `math.pi` is what that lacks of the true pi.
PI_HIGH, PI_MIDDLE, PI_LOW = _split(math.pi, math.sin(math.pi))
LN2_HIGH, LN2_MIDDLE, _ = _split(math.log(2))


@inline
def _exp_parts(x: Any) -> tuple[Any, Any]:
    """Return k and exp(r) - 1, where x = k ln 2 + r."""
    shifted = fma(x, F(1 / math.log(2)), ROUNDER)
    k = shifted - ROUNDER
    r = fma(-k, LN2_MIDDLE, fma(-k, LN2_HIGH, x))
    series = fma(fma(fma(r, F(1 / 5040), F(1 / 720)), r, F(1 / 120)), r, F(1 / 24))
    series = fma(fma(series, r, F(1 / 6)), r, F(1 / 2))
    return I32(bits_of(shifted) - bits_of(ROUNDER)), fma(series, r * r, r)


@inline
def _power_of_two(k: Any) -> Any:
    return float_of(I32(I32(k + 127) << 23))


@inline
def exp(x: Any) -> Any:
    # The result is already 0 or infinite at these ends; they only keep k in range.
    x = F(-110) if x < F(-110) else x
    x = F(110) if x > F(110) else x
    k, fraction = _exp_parts(x)
    half = I32(k >> 1)
    return (F(1) + fraction) * _power_of_two(half) * _power_of_two(I32(k - half))


@inline
def sigmoid(x: Any) -> Any:
    return F(1) / (F(1) + exp(-x))


@inline
def tanh(x: Any) -> Any:
    # Through exp(2x) - 1, which keeps its relative accuracy near 0. Past 10, tanh rounds to 1.
    size = F(10) if abs(x) > F(10) else abs(x)
    k, fraction = _exp_parts(size + size)
    scale = _power_of_two(k)
    growth = fma(fraction, scale, scale - F(1))
    return math.copysign(growth / (growth + F(2)), x)


@inline
def ln(x: Any) -> Any:
    """The protected logarithm: 0 for x <= 0."""
    is_tiny = x < SMALLEST_NORMAL
    root_half = bits_of(F(math.sqrt(0.5)))
    bits = I32(bits_of(x * F(2**24) if is_tiny else x) - root_half)
    exponent = F(I32(bits >> 23)) - (F(24) if is_tiny else F(0))
    mantissa = float_of(I32(I32(bits & 0x7FFFFF) + root_half))
    s = (mantissa - F(1)) / (mantissa + F(1))
    z = s * s
    series = fma(fma(fma(fma(z, F(2 / 9), F(2 / 7)), z, F(2 / 5)), z, F(2 / 3)), z, F(2))
    value = fma(exponent, LN2_HIGH, s * series)
    value = value if x < INFINITY else x
    return F(0) if x <= F(0) else value


@inline
def _less_half_turns(x: Any, turns: Any) -> Any:
    """Return x - turns * pi, or NaN for an angle that is too large."""
    r = fma(-turns, PI_LOW, fma(-turns, PI_MIDDLE, fma(-turns, PI_HIGH, x)))
    return r if abs(x) <= MAX_ANGLE else NAN


@inline
def _small_sine(r: Any, negate: Any) -> Any:
    """Return sin(r) for r within a quarter turn or so, negated if `negate` has its low bit set."""
    z = r * r
    series = fma(fma(z, F(1 / 6227020800), F(-1 / 39916800)), z, F(1 / 362880))
    series = fma(fma(fma(series, z, F(-1 / 5040)), z, F(1 / 120)), z, F(-1 / 6))
    return float_of(I32(bits_of(fma(r * z, series, r)) ^ I32(bits_of(negate) << 31)))


@inline
def sin(x: Any) -> Any:
    shifted = fma(x, F(1 / math.pi), ROUNDER)
    return _small_sine(_less_half_turns(x, shifted - ROUNDER), shifted)


@inline
def cos(x: Any) -> Any:
    shifted = fma(x, F(1 / math.pi), F(0.5)) + ROUNDER
    return _small_sine(_less_half_turns(x, shifted - ROUNDER - F(0.5)), shifted)


@inline
def tan(x: Any) -> Any:
    shifted = fma(x, F(2 / math.pi), ROUNDER)
    r = _less_half_turns(x, (shifted - ROUNDER) * F(0.5))
    z = r * r
    # Lambert's continued fraction, cut after five terms. An odd quarter turn gives -1 / tan(r).
    above = r * fma(fma(z, F(1 / 945), F(-1 / 9)), z, F(1))
    under = fma(fma(z, F(1 / 63), F(-4 / 9)), z, F(1))
    is_odd = (bits_of(shifted) & 1) != 0
    return (-under if is_odd else above) / (above if is_odd else under)
