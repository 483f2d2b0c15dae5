"""The sizes of columns that are not scaled, and what float32 can hold of them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Column, InputError

FLOAT32_RANGE = (1e-37, 1e38)
# Sums of squares of such numbers keep their digits in float32.
SQUARABLE_RANGE = (1e-15, 1e15)
# So do those of errors a millionth as large.
_PLAIN_RANGE = (1e-9, 1e9)


def spread_of(y: NDArray[Any], weights: NDArray[Any] | None = None) -> float:
    """Return a target's standard deviation, or for a constant one its size, or else 1."""
    size = float(np.abs(y).max())
    if y.min() == y.max():
        return size or 1.0
    shares = y / size  # Its own squares might overflow.
    variance = np.average((shares - np.average(shares, weights=weights)) ** 2, weights=weights)
    # Rounded, so that z-scores have exactly 1.
    return float(f"{size * math.sqrt(variance):.9g}") or size


def error_unit(y: NDArray[Any]) -> float:
    """Return a power of two, which divides exactly, in which errors can be squared in float32."""
    size = float(np.abs(y).max())
    if not size or _PLAIN_RANGE[0] < size < _PLAIN_RANGE[1]:
        return 1.0
    return 2.0 ** math.floor(math.log2(size))


def check_range(
    columns: Sequence[Column], values: NDArray[Any], limits: tuple[float, float]
) -> None:
    sizes = np.maximum(values.max(axis=0), -values.min(axis=0))
    for column, size in zip(columns, sizes.tolist(), strict=False):
        if 0 < size < limits[0] or limits[1] < size < math.inf:
            raise InputError(
                f"The column {column.name!r} has numbers of the size {size:.0e}, and this search "
                f"works in float32, from {limits[0]:g} to {limits[1]:g}. Set scaling=minmax, or "
                "use fit."
            )
