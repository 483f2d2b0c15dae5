"""Table 1: the distance from a node to its sources, which is a function of the gaps to them.

A second gap of 0 stands for no second source.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numba.core.types import float64, int64
from numpy.typing import NDArray

from cgp_plugins.api import ContractError
from cgp_plugins.compiled import (
    BoundKernel,
    Callback,
    CompiledKernel,
    Scratch,
    State,
    call_python,
    kernel,
)

DISTANCE = float64(int64, int64)
Distance = BoundKernel | Callable[[int, int], float]


@kernel
def _constant(state: State, first: int, second: int) -> float:
    return 1.0


@kernel
def _manhattan(state: State, first: int, second: int) -> float:
    return float(first + second)


@kernel
def _euclidean(state: State, first: int, second: int) -> float:
    return np.sqrt(float(first * first + second * second))


@kernel
def _logarithmic(state: State, first: int, second: int) -> float:
    product = first * max(second, 1)
    # A distance of 0 counts as 1.
    return np.sqrt(np.log(float(product))) if product > 1 else 1.0


DISTANCES = {
    "constant": _constant.bind(),
    "manhattan": _manhattan.bind(),
    "euclidean": _euclidean.bind(),
    "logarithmic": _logarithmic.bind(),
}


@kernel
def _in_python(state: State, first: int, second: int) -> float:
    state.gaps[0] = first
    return call_python(state.measure, second)


def compiled_distance(distance: Distance, reach: int) -> CompiledKernel:
    """Drawing relies on a distance that grows with the gaps, so a sample of them is checked."""
    compiled = _compiled(distance)
    gaps = sorted({min(gap, reach) for gap in (1, 2, 3, 10, 100, reach)})
    table = np.array([[compiled.call(first, second) for second in (0, *gaps)] for first in gaps])
    is_symmetric = np.allclose(table[:, 1:], table[:, 1:].T)
    is_rising = (np.diff(table[1:], axis=0) >= 0).all() and (table[1:, 1:2] <= table[1:, 1:]).all()
    if not (((table >= 1e-3) & (table <= 1e5)).all() and is_symmetric and is_rising):
        raise ContractError(
            "A distance must be from 0.001 to 1e5, and the same for either order of two gaps. It "
            "must not fall as a gap grows. Write any other preference as a heuristic."
        )
    return compiled


def _compiled(distance: Distance) -> CompiledKernel:
    if isinstance(distance, BoundKernel):
        return CompiledKernel(distance, DISTANCE)
    gaps = np.zeros(1, np.int64)
    measure = Callback(lambda second: distance(gaps.item(), second))
    return CompiledKernel(_in_python.bind(Scratch(gaps=gaps, measure=measure)), DISTANCE)


@lru_cache(len(DISTANCES))
def nearest_gaps(distance: Distance, count: int) -> NDArray[Any]:
    """Return enough gaps, nearest first, to cover any node's `count` nearest choices.

    The shape is (one source or two, choices, the two gaps).
    """
    reach, measure = range(1, count + 2), _compiled(distance).call
    singles = [(first, 0) for first in reach]
    pairs = [
        (first, second) for first in reach for second in reach if _may_be_near(first, second, count)
    ]
    table = np.zeros((2, len(pairs), 2), np.int64)
    for row, gaps in zip(table, (singles, pairs), strict=True):
        row[: len(gaps)] = sorted(gaps, key=lambda each: measure(*each))
    return table


def _may_be_near(first: int, second: int, count: int) -> bool:
    """A pair is farther than all that have neither gap larger, but for the pair (1, 1)."""
    return first * second <= count + 1
