"""The models that the fronts of several outputs make up."""

from collections.abc import Iterator

from .algebra import Sum
from .fitting import Fit
from .front import Front


def models(fronts: list[Front]) -> list[list[Sum]]:
    """Return lists of a rounded formula for each output, the best first."""
    fits, printed = [each.fits for each in fronts], [each.printed() for each in fronts]

    def score(places: list[int]) -> float:
        return sum(front[at].score for front, at in zip(fits, places, strict=True))

    return [
        [formulas[at] for formulas, at in zip(printed, places, strict=True)]
        for places in sorted(_combinations(fits), key=score)
    ]


def _combinations(fits: list[list[Fit]]) -> Iterator[list[int]]:
    """Go from the constants to the largest, by the step that gains the most for its size."""
    places = [0] * len(fits)
    while True:
        yield list(places)
        steps = []
        for output, (front, at) in enumerate(zip(fits, places, strict=True)):
            # A single output skips none of its front.
            end = len(front) if len(fits) > 1 else min(at + 2, len(front))
            steps += [
                (_rate(front[at], front[later]), output, later) for later in range(at + 1, end)
            ]
        if not steps:
            return
        _, output, later = min(steps)
        places[output] = later


def _rate(fit: Fit, larger: Fit) -> float:
    return (larger.score - fit.score) / max(larger.size - fit.size, 0.5)
