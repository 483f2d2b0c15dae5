"""Equation 1: draw an entry of a row with the weight tau * visibility.

Touched entries come from their running total. Untouched ones come by rejection, from *rings*: ring
g has the choices whose larger gap is g, and none is more visible than the ring's bound.
"""

from typing import Any

import numpy as np

from cgp_plugins.compiled import Stream, below, inline, uniform

from .trails import (
    MILESTONES,
    STRIDE,
    UNTOUCHED,
    Trails,
    choices,
    find,
    visibility_at,
    visibility_of,
)

# Rejections are many only where trails lie far below the base, and cover most of what is visible.
_ATTEMPTS = 1000
# Below this, visibilities differ by little more than rounding.
_FLAT_BETA = 1e-9


@inline
def set_beta(trails: Trails, beta: float) -> None:
    trails.beta = beta if beta > _FLAT_BETA else 0.0
    for extra in range(2):
        bound, inner = trails.ring_bound[extra], trails.inner_rings[extra]
        for ring in range(1, len(bound)):
            bound[ring] = visibility_at(trails, trails.distance(ring, extra))
            inner[ring] = inner[ring - 1] + bound[ring] * (2 * ring - 1 if extra else 1)
    for row in range(len(trails.base)):
        trails.reach[row] = trails.full_reach[row] if trails.beta else 1
        for place in range(trails.touched[row]):
            trails.visibility[row, place] = visibility_of(trails, row, trails.key[row, place])


@inline
def total_up(trails: Trails, row: int) -> None:
    """Make a changed row ready for drawing, and forget the entries that are back at its base."""
    key, tau, visibility = trails.key[row], trails.tau[row], trails.visibility[row]
    base, cumulative = trails.base[row], trails.cumulative[row]
    kept = np.uint64(0)
    total = 0.0
    for place in range(trails.touched[row]):
        if tau[place] != base:
            total += tau[place] * visibility[place]
            key[kept], tau[kept], visibility[kept] = key[place], tau[place], visibility[place]
            cumulative[kept] = total
            kept += np.uint64(1)
    touched = trails.touched[row] = np.int64(kept)
    cumulative[touched : touched + -touched % STRIDE] = total
    for mile in range(MILESTONES):
        end = STRIDE * (mile + 1)
        trails.milestones[row, mile] = cumulative[end - 1] if end < touched else total


@inline
def draw(trails: Trails, row: int, rng: Stream) -> Any:
    touched, reach, extra = trails.touched[row], trails.reach[row], trails.picks[row] - 1
    cumulative, inner = trails.cumulative[row], trails.inner_rings[extra]
    milestones = trails.milestones[row]
    of_touched = milestones[MILESTONES - 1] if touched else 0.0
    last_bound = trails.ring_bound[extra, reach] if reach > 1 else 1.0
    of_rings = inner[reach - 1] + last_bound * _ring_size(trails, row, reach)
    of_untouched = trails.base[row] * of_rings if touched < choices(trails, row) else 0.0
    attempts = 0
    while True:
        attempts += 1
        if attempts == _ATTEMPTS and touched:
            of_untouched = 0.0
        point = uniform(rng) * (of_touched + of_untouched)
        if point < of_touched:
            start = STRIDE * _count_up_to(milestones, 0, MILESTONES, point)
            place = start + _count_up_to(cumulative, start, STRIDE, point)
            return np.int64(trails.key[row, place])
        ring = _first_above(inner, reach, uniform(rng) * of_rings)
        key = _key_in_ring(trails, row, ring, rng)
        if find(trails, row, key) == UNTOUCHED and (
            ring == 1
            or not extra
            or uniform(rng) * trails.ring_bound[extra, ring] < visibility_of(trails, row, key)
        ):
            return key


@inline
def _count_up_to(totals: np.ndarray, start: int, length: int, point: float) -> int:
    """Two counts are quicker than a bisection, whose branches cannot be predicted."""
    count = 0
    for offset in range(length):
        count += totals[np.uint64(start + offset)] <= point
    return count


@inline
def _first_above(totals: np.ndarray, count: int, point: float) -> int:
    """Return the first of `count` rising totals that is above a point, or else `count`."""
    low = 0
    while count > 1:
        half = count >> 1
        low += half * (totals[np.uint64(low + half - 1)] <= point)
        count -= half
    return low + (totals[low] <= point)


@inline
def _ring_size(trails: Trails, row: int, ring: int) -> int:
    within = trails.values[row] if ring == trails.reach[row] else ring
    return within - (ring - 1) if trails.picks[row] == 1 else within**2 - (ring - 1) ** 2


@inline
def _key_in_ring(trails: Trails, row: int, ring: int, rng: Stream) -> int:
    """Draw uniformly. Values are counted back from the last, so the inner rings come first."""
    values, inner = trails.values[row], ring - 1
    index = below(rng, _ring_size(trails, row, ring))
    if trails.picks[row] == 1:
        return values - 1 - (inner + index)
    within = values if ring == trails.reach[row] else ring
    first_is_outer = (within - inner) * within
    if index < first_is_outer:
        first, second = inner + index // within, index % within
    else:
        first, second = (index - first_is_outer) % inner, inner + (index - first_is_outer) // inner
    return (values - 1 - first) * values + (values - 1 - second)
