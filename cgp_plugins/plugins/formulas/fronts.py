"""The formulas of each output that are worth their size, and the models that they make up."""

from collections.abc import Iterator

import numpy as np

from . import algebra
from .algebra import Sum
from .attempt import is_nondominated
from .fitting import EXACT, NO_FIT, Fit, Fitter
from .rounding import rounded
from .target import Target

# Constants are printed, and formulas compared, to this share of the target's spread.
_PRINTED = 1e-7


class Fronts:
    """Each of `fits` is one output's, from its constant up by size."""

    def __init__(self, targets: list[Target]) -> None:
        self._fitters = [Fitter(each, each.rows, exact=_PRINTED) for each in targets]
        self.fits = [[_constant(each)] for each in targets]
        self._rounded: dict[tuple[int, Sum], Sum] = {}

    def admit(self, fit: Fit, output: int) -> bool:
        """Return whether it is the output's best."""
        front, penalty = self.fits[output], self._fitters[output].penalty
        if not is_nondominated(fit, front, penalty):
            return False
        kept = [each for each in front[1:] if is_nondominated(each, [fit], penalty)]
        self.fits[output] = [front[0], *sorted([fit, *kept], key=lambda each: each.size)]
        return fit.score < min(front).score

    def floor(self, output: int) -> float:
        """The error that does not show in print."""
        return self._fitters[output].floor

    def inexact_outputs(self) -> list[int]:
        share = (EXACT / _PRINTED) ** 2
        pairs = enumerate(zip(self.fits, self._fitters, strict=True))
        return [at for at, (front, fitter) in pairs if min(front).error > fitter.floor * share]

    @np.errstate(all="ignore")
    def score(self, formulas: list[Sum]) -> float:
        pairs = zip(self._fitters, formulas, strict=True)
        return sum(fitter.fit(formula, passes=1).score for fitter, formula in pairs)

    @np.errstate(all="ignore")
    def models(self) -> list[list[Sum]]:
        """Return lists of a rounded formula for each output, the best first."""
        known, self._rounded = self._rounded, {}
        for output, (front, fitter) in enumerate(zip(self.fits, self._fitters, strict=True)):
            for fit in front:
                key = output, fit.formula
                self._rounded[key] = known.get(key) or rounded(fit, fitter)
        ranked = sorted(self._combinations(), key=lambda fits: sum(fit.score for fit in fits))
        return [[self._rounded[at, fit.formula] for at, fit in enumerate(fits)] for fits in ranked]

    def _combinations(self) -> Iterator[list[Fit]]:
        """Go from the constants to the largest, by the step that gains the most for its size."""
        places = [0] * len(self.fits)
        while True:
            yield [front[at] for front, at in zip(self.fits, places, strict=True)]
            steps = []
            for output, (front, at) in enumerate(zip(self.fits, places, strict=True)):
                # A single output skips none of its front.
                end = len(front) if len(self.fits) > 1 else min(at + 2, len(front))
                steps += [
                    (_rate(front[at], front[later]), output, later) for later in range(at + 1, end)
                ]
            if not steps:
                return
            _, output, later = min(steps)
            places[output] = later


def _rate(fit: Fit, larger: Fit) -> float:
    return (larger.score - fit.score) / max(larger.size - fit.size, 0.5)


@np.errstate(all="ignore")
def _constant(target: Target) -> Fit:
    guess = float(target.rows.mean(target.rows.y)) if target.loss else 0.1
    fit = Fitter(target, target.rows).fit(algebra.constant(guess or 1e-300), passes=30)
    return fit if fit is not NO_FIT else NO_FIT._replace(size=1)
