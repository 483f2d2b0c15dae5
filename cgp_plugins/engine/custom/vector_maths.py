"""Float64 functions without branches or library calls, so that loops over them vectorise.

Each reduces its argument as Cody and Waite do, and sums a Taylor series. The results are within a
few units in the last place of the C library's.
"""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.kernel import inline

# Up to here, the number of quarter turns times a part of pi / 2 is exact.
MAX_ANGLE = 2.0**20
# Adding this rounds to an integer, and leaves that integer in the low bits.
_ROUNDER = 1.5 * 2**52
_SMALLEST_NORMAL = 2.0**-1022

_fused = inline(fastmath={"contract"})


def _split(constant: Fraction) -> tuple[float, float, float]:
    """Return parts that add up to a constant near 1. The first two have only 32 bits."""
    high = Fraction(round(constant * 2**31), 2**31)
    middle = Fraction(round((constant - high) * 2**63), 2**63)
    return float(high), float(middle), float(constant - high - middle)


_QUARTER_TURN = _split(Fraction("1.570796326794896619231321691639751442098584699688"))
_LN2 = _split(Fraction(Decimal(2).ln()))

# The highest power comes first, and the terms that the functions write out are left off.
_EXP = np.array([1 / math.factorial(n) for n in range(13, 1, -1)])
_SIN = np.array([(-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1)])
_COS = np.array([(-1) ** n / math.factorial(2 * n) for n in range(8, 0, -1)])
_ATANH = np.array([2 / (2 * n + 1) for n in range(10, 0, -1)])


@_fused
def _series(coefficients: NDArray[np.float64], x: float) -> Any:
    """Horner's rule on the odd and the even terms apart, so that neither waits for the other."""
    odd, even, square = coefficients[0], coefficients[1], x * x
    for pair in range(1, len(coefficients) // 2):
        odd = odd * square + coefficients[2 * pair]
        even = even * square + coefficients[2 * pair + 1]
    return odd * x + even


@inline
def bits_of(x: Any) -> Any:
    return np.float64(x).view(np.int64)


@inline
def _float_of(bits: Any) -> Any:
    return np.int64(bits).view(np.float64)


@inline
def _power_of_two(shifted: float) -> Any:
    """`shifted` is the exponent plus the rounder."""
    return _float_of((bits_of(shifted) + 1023) << 52)


@_fused
def _exp_parts(x: float) -> tuple[float, float]:
    """Return k and exp(r) - 1, where x = k ln 2 + r."""
    k = (x * (1 / math.log(2)) + _ROUNDER) - _ROUNDER
    r = (x - k * _LN2[0]) - k * (_LN2[1] + _LN2[2])
    return k, r + r * r * _series(_EXP, r)


@_fused
def exp(x: float) -> Any:
    # The result is already 0 or infinite at these ends; they only keep k in range.
    x = -750.0 if x < -750 else x
    x = 750.0 if x > 750 else x
    k, fraction = _exp_parts(x)
    half = 0.5 * k + _ROUNDER
    return (1 + fraction) * _power_of_two(half) * _power_of_two(k - (half - _ROUNDER) + _ROUNDER)


@_fused
def sigmoid(x: float) -> Any:
    return 1 / (1 + exp(-x))


@_fused
def tanh(x: float) -> Any:
    # Through exp(2x) - 1, which keeps its relative accuracy near 0. Past 20, tanh rounds to 1.
    k, fraction = _exp_parts(40.0 if abs(x) > 20 else 2 * abs(x))
    scale = _power_of_two(k + _ROUNDER)
    growth = fraction * scale + (scale - 1)
    return math.copysign(growth / (growth + 2), x)


@_fused
def ln(x: float) -> Any:
    """The protected logarithm: 0 for x <= 0."""
    is_tiny = x < _SMALLEST_NORMAL
    root_half = bits_of(math.sqrt(0.5))
    bits = bits_of(x * 2.0**54 if is_tiny else x) - root_half
    exponent = _float_of(bits_of(_ROUNDER) + (bits >> 52)) - _ROUNDER - (54.0 if is_tiny else 0.0)
    excess = _float_of((bits & (2**52 - 1)) + root_half) - 1
    s = excess / (excess + 2)
    # ln(1 + excess) is 2 atanh(s), and 2s is excess - s * excess.
    small = s * (s * s * _series(_ATANH, s * s) - excess) + exponent * (_LN2[1] + _LN2[2])
    value = exponent * _LN2[0] + (excess + small)
    value = value if x < np.inf else x
    return 0.0 if x <= 0 else value


@_fused
def _on_circle(x: float) -> tuple[Any, float, float]:
    """Return the nearest number of quarter turns, and the sine and cosine of the rest."""
    shifted = x * (2 / math.pi) + _ROUNDER
    k = shifted - _ROUNDER
    r = x - k * _QUARTER_TURN[0] - k * _QUARTER_TURN[1] - k * _QUARTER_TURN[2]
    square = r * r
    sine = r + r * square * _series(_SIN, square)
    return bits_of(shifted), sine, 1 + square * _series(_COS, square)


@inline
def _turned(quarters: Any, sine: float, cosine: float) -> float:
    size = cosine if quarters & 1 else sine
    return -size if quarters & 2 else size


@inline
def sin(x: float) -> float:
    quarters, sine, cosine = _on_circle(x)
    return _turned(quarters, sine, cosine)


@inline
def cos(x: float) -> float:
    quarters, sine, cosine = _on_circle(x)
    return _turned(quarters + 1, sine, cosine)


@inline
def tan(x: float) -> float:
    quarters, sine, cosine = _on_circle(x)
    return (-cosine if quarters & 1 else sine) / (sine if quarters & 1 else cosine)
