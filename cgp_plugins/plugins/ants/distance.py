"""Table 1: the distance from a node to its sources, which is a function of the gaps to them.

A second gap of 0 stands for no second source.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import inline

DISTANCES = ("constant", "manhattan", "euclidean", "logarithmic")
CONSTANT, MANHATTAN, EUCLIDEAN, LOGARITHMIC = range(4)


@inline
def distance(kind: int, first: int, second: int) -> float:
    if kind == MANHATTAN:
        return float(first + second)
    if kind == EUCLIDEAN:
        return np.sqrt(float(first * first + second * second))
    product = first * max(second, 1)
    # A distance of 0 counts as 1.
    return np.sqrt(np.log(float(product))) if kind == LOGARITHMIC and product > 1 else 1.0


@cache
def nearest_gaps(kind: int, count: int) -> NDArray[Any]:
    """Return enough gaps, nearest first, to cover any node's `count` nearest choices.

    The shape is (one source or two, choices, the two gaps).
    """
    reach = range(1, count + 2)
    singles = [(first, 0) for first in reach]
    pairs = [
        (first, second) for first in reach for second in reach if _may_be_near(first, second, count)
    ]
    table = np.zeros((2, len(pairs), 2), np.int64)
    for row, gaps in zip(table, (singles, pairs), strict=True):
        row[: len(gaps)] = sorted(gaps, key=lambda each: distance(kind, *each))
    return table


def _may_be_near(first: int, second: int, count: int) -> bool:
    """A pair is farther than all that have neither gap larger, but for the pair (1, 1)."""
    return first * second <= count + 1
