"""The heaviest entry of a row, with ties drawn at random, for the Ant Colony System."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import State, Stream, below, inline

from .trails import UNTOUCHED, Trails, choices, distance_of, find, untouched_in, visibility_at


class Heaviest(State):
    """For each row: the top weight, and how many touched and untouched entries have it.

    The untouched ones are among the `span` choices of `trails.nearest` from `first` on.
    """

    weight: NDArray[np.float64]
    touched: NDArray[np.int64]
    untouched: NDArray[np.int64]
    first: NDArray[np.int64]
    span: NDArray[np.int64]

    def __init__(self, rows: int) -> None:
        touched, untouched, first, span = np.zeros((4, rows), np.int64)
        super().__init__(
            weight=np.zeros(rows), touched=touched, untouched=untouched, first=first, span=span
        )


@inline
def survey(top: Heaviest, trails: Trails, row: int) -> None:
    untouched, visibility = untouched_in(trails, row), 1.0
    top.first[row], top.span[row] = 0, choices(trails, row)
    if untouched and trails.reach[row] > 1:
        untouched, visibility = _nearest_untouched(top, trails, row)
    weight = trails.base[row] * visibility if untouched else 0.0
    touched = 0
    for place in range(trails.touched[row]):
        own = trails.tau[row, place] * trails.visibility[row, place]
        if own > weight:
            weight, touched, untouched = own, 0, 0
        touched += own == weight
    top.weight[row], top.touched[row], top.untouched[row] = weight, touched, untouched


@inline
def _nearest_untouched(top: Heaviest, trails: Trails, row: int) -> tuple[int, float]:
    """Go out one distance at a time, until some choice at that distance is untouched."""
    gaps, end = trails.nearest[trails.picks[row] - 1], 0
    while True:
        top.first[row], top.span[row] = end, 0
        length = trails.distance(gaps[end, 0], gaps[end, 1])
        while end < len(gaps) and trails.distance(gaps[end, 0], gaps[end, 1]) == length:
            near, far = _sources(trails, row, gaps[end, 0]), _sources(trails, row, gaps[end, 1])
            top.span[row] += near * far
            end += 1
        untouched = top.span[row]
        for place in range(trails.touched[row]):
            untouched -= distance_of(trails, row, np.int64(trails.key[row, place])) == length
        if untouched or end == len(gaps):
            return untouched, visibility_at(trails, length)


@inline
def _sources(trails: Trails, row: int, gap: int) -> int:
    """Return how many values lie at a gap."""
    reach = trails.reach[row]
    return trails.values[row] - reach + 1 if gap == reach else int(gap < reach)


@inline
def draw_heaviest(top: Heaviest, trails: Trails, row: int, rng: Stream) -> Any:
    tie = below(rng, top.touched[row] + top.untouched[row])
    if tie < top.touched[row]:
        for place in range(trails.touched[row]):
            tie -= trails.tau[row, place] * trails.visibility[row, place] == top.weight[row]
            if tie < 0:
                return np.int64(trails.key[row, place])
    while True:
        index = below(rng, top.span[row])
        key = _near_key(trails, row, top.first[row], index) if trails.reach[row] > 1 else index
        if find(trails, row, key) == UNTOUCHED:
            return key


@inline
def _near_key(trails: Trails, row: int, at: int, index: int) -> int:
    """Return the key of the choice that comes `index` places after `trails.nearest[at]`."""
    gaps, values = trails.nearest[trails.picks[row] - 1], trails.values[row]
    while True:
        near, far = _sources(trails, row, gaps[at, 0]), _sources(trails, row, gaps[at, 1])
        if index < near * far:
            last = values - gaps[at, 0] - index % near
            return (values - gaps[at, 1] - index // near) * values + last if gaps[at, 1] else last
        at += 1
        index -= near * far
