"""The Pareto front of anything that has objectives."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def non_dominated(items: Iterable[T], key: Callable[[T], Sequence[float]]) -> list[T]:
    """Return the items that no other beats, sorted by their objectives, which `key` gives.

    Less is better in each objective. Of items that are equal in all, the first is kept.
    """
    scored = sorted(((tuple(key(item)), item) for item in items), key=lambda pair: pair[0])
    points = np.array([point for point, _ in scored], float)
    kept: list[int] = []
    # In this order only an earlier item can beat a later one.
    for place, point in enumerate(points):
        if not (points[kept] <= point).all(axis=1).any():
            kept.append(place)
    return [scored[place][1] for place in kept]
