"""The pheromone tables, stored sparsely.

A *row* is one decision of an ant: a function, a source, or an ordered pair of sources. A dense
table of pairs would have nodes^3 / 3 entries. But all entries that no ant has touched share one
value, the row's `base`, so only the touched ones are listed. A full row drops its lightest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.types import float64
from numpy.typing import NDArray

from cgp_plugins.compiled import CompiledKernel, State, inline, kernel

from .distance import Distance, compiled_distance, nearest_gaps

MILESTONES, STRIDE = 8, 16
MAX_TOUCHED = MILESTONES * STRIDE
# Evaporation stops here. Times the least visibility, this is still far from underflow.
FLOOR = 1e-200

UNTOUCHED = -1


class Trails(State):
    """Row r sets `picks[r]` genes from `gene[r]` on, each to one of `values[r]` values.

    The gap to the last value is 1, and gaps grow up to `reach[r]`, which all inputs share. An
    entry's key is its values as the digits of a number. `cumulative` is the running total of the
    touched entries' weights, and `milestones` has every 16th of those.
    """

    gene: NDArray[np.int64]
    picks: NDArray[np.int64]
    values: NDArray[np.int64]
    full_reach: NDArray[np.int64]
    reach: NDArray[np.int64]
    distance: Callable[[int, int], float]
    beta: float
    base: NDArray[np.float64]
    touched: NDArray[np.int64]
    key: NDArray[np.uint32]
    tau: NDArray[np.float64]
    visibility: NDArray[np.float64]
    cumulative: NDArray[np.float64]
    milestones: NDArray[np.float64]
    ring_bound: NDArray[np.float64]
    inner_rings: NDArray[np.float64]
    nearest: NDArray[np.int64]

    def __init__(self, rows: NDArray[np.int64], distance: Distance) -> None:
        gene, picks, values, reach = np.ascontiguousarray(rows.T)
        farthest = int(reach.max())
        compiled = compiled_distance(distance, farthest)
        if compiled.call(1, 0) == compiled.call(farthest, 0) == compiled.call(farthest, farthest):
            reach = np.ones_like(reach)  # The distance is constant.
        # Rows a power of two apart would compete for a few places in the processor's cache.
        shape = len(rows), MAX_TOUCHED + 8
        tau, visibility, cumulative = np.zeros((3, *shape))
        super().__init__(
            gene=gene,
            picks=picks,
            values=values,
            full_reach=reach,
            reach=reach.copy(),
            distance=compiled,
            beta=0.0,
            base=np.zeros(len(rows)),
            touched=np.zeros(len(rows), np.int64),
            key=np.zeros(shape, np.uint32),
            tau=tau,
            visibility=visibility,
            cumulative=cumulative,
            milestones=np.zeros((len(rows), MILESTONES)),
            ring_bound=np.zeros((2, reach.max() + 1)),
            inner_rings=np.zeros((2, reach.max() + 1)),
            nearest=nearest_gaps(distance, MAX_TOUCHED),
        )

    def entropy(self) -> float:
        """The rows' mean entropy: 1 when the pheromone is even, and 0 when it is on one entry."""
        return CompiledKernel(_entropy.bind(self), float64()).call()


@kernel
def _entropy(trails: Trails) -> float:
    total, rows = 0.0, 0
    for row in range(len(trails.base)):
        untouched, base = untouched_in(trails, row), trails.base[row]
        mass, weighted_logs = untouched * base, untouched * base * np.log(base)
        for tau in trails.tau[row, : trails.touched[row]]:
            mass += tau
            weighted_logs += tau * np.log(tau)
        if choices(trails, row) > 1:
            total += (np.log(mass) - weighted_logs / mass) / np.log(choices(trails, row))
            rows += 1
    return total / rows


@inline
def choices(trails: Trails, row: int) -> int:
    return trails.values[row] * (trails.values[row] if trails.picks[row] == 2 else 1)


@inline
def untouched_in(trails: Trails, row: int) -> int:
    """A start may have laid a trail to an affine, which is none of the choices."""
    return max(choices(trails, row) - trails.touched[row], 0)


@inline
def key_in(trails: Trails, row: int, genes: NDArray[np.int32]) -> Any:
    first = np.int64(genes[trails.gene[row]])
    if trails.picks[row] == 1:
        return first
    return first * trails.values[row] + genes[trails.gene[row] + 1]


@inline
def write_key(trails: Trails, row: int, key: int, genes: NDArray[np.int32]) -> None:
    gene, values = trails.gene[row], np.uint32(trails.values[row])
    if trails.picks[row] == 1:
        genes[gene] = key
    else:
        genes[gene], genes[gene + 1] = np.uint32(key) // values, np.uint32(key) % values


@inline
def distance_of(trails: Trails, row: int, key: Any) -> float:
    values, reach = trails.values[row], trails.reach[row]
    second = min(values - key // values, reach) if trails.picks[row] == 2 else 0
    return trails.distance(min(values - key % values, reach), second)


@inline
def visibility_at(trails: Trails, length: float) -> float:
    """Equation 1's eta to the power beta."""
    return length**-trails.beta


@inline
def visibility_of(trails: Trails, row: int, key: Any) -> float:
    if trails.reach[row] == 1:
        return 1.0  # All its entries are equally visible.
    return visibility_at(trails, distance_of(trails, row, np.int64(key)))


@inline
def find(trails: Trails, row: int, key: int) -> Any:
    """Return an entry's place among the touched, or UNTOUCHED. Without a branch, it vectorises."""
    keys, found = trails.key[row], np.int32(UNTOUCHED)
    for place in range(trails.touched[row]):
        found = max(found, np.int32(place) if keys[place] == np.uint32(key) else np.int32(-1))
    return np.int64(found)


@inline
def touch(trails: Trails, row: int, key: int) -> Any:
    """Return an entry's place among the touched, where it is put if need be."""
    place = find(trails, row, key)
    if place == UNTOUCHED:
        place = trails.touched[row]
        if place == MAX_TOUCHED:
            place = _lightest(trails.tau[row])
        else:
            trails.touched[row] += 1
        trails.key[row, place], trails.tau[row, place] = key, trails.base[row]
        trails.visibility[row, place] = visibility_of(trails, row, key)
    return place


@inline
def _lightest(tau: NDArray[np.float64]) -> Any:
    # Positive floats order as their bits do, and a least integer vectorises. The place rides along
    # in the last bits.
    bits, least = tau.view(np.int64), np.int64(2**63 - 1)
    for place in range(MAX_TOUCHED):
        least = min(least, bits[place] & -MAX_TOUCHED | place)
    return least & (MAX_TOUCHED - 1)


@inline
def deposit_in(trails: Trails, row: int, key: int, amount: float) -> None:
    if amount > 0:
        trails.tau[row, touch(trails, row, key)] += amount


@inline
def rescale(
    trails: Trails, row: int, factor: float, addend: float, low: float, high: float
) -> None:
    """Move every entry of a row to factor * tau + addend, within the limits."""
    tau = trails.tau[row]
    trails.base[row] = min(max(factor * trails.base[row] + addend, low), high)
    for place in range(trails.touched[row]):
        tau[place] = min(max(factor * tau[place] + addend, low), high)


@inline
def evaporate_in(trails: Trails, row: int, rho: float) -> None:
    rescale(trails, row, rho, 0.0, FLOOR, np.inf)


@inline
def level(trails: Trails, row: int, tau: float) -> None:
    trails.base[row], trails.touched[row] = tau, 0


@inline
def smooth(trails: Trails, row: int, share: float) -> None:
    """Stützle and Hoos: raise each entry by a share of what it lacks of the heaviest."""
    heaviest = trails.base[row]
    for place in range(trails.touched[row]):
        heaviest = max(heaviest, trails.tau[row, place])
    rescale(trails, row, 1 - share, share * heaviest, FLOOR, np.inf)
