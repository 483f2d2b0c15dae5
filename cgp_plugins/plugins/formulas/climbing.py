"""Hill climbing: improve one formula by turns of growing and shrinking it."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from . import algebra
from .algebra import Sum
from .fitting import NO_FIT, Fit, Fitter
from .growing import Library, growths, insertions, with_free_numbers
from .linearised import Linearised
from .series import closed_forms, has_unseen_series
from .shrinking import rearrangements, reductions, with_simple_exponents

_REDUCTIONS_TRIED = 4
# Only rows that a formula fits so well can tell one closed form from another.
_NEARLY_EXACT = 1e-4
_LONGEST_SERIES = 40


class Climb:
    """`best` has the best fit that was seen of each size.

    `parsimony` is a further penalty for each unit of complexity, which keeps the formulas short.
    """

    def __init__(
        self, fitter: Fitter, max_size: int, parsimony: float, rng: np.random.Generator
    ) -> None:
        self.fitter = fitter
        self._max_size = max_size
        self._parsimony = parsimony
        self._rng = rng
        self._closings: set[Sum] = set()
        self.best: dict[int, Fit] = {}

    def cost(self, fit: Fit) -> float:
        return self._penalised(fit) + 1e9 * max(0, fit.size - self._max_size)

    def tried(self, make: Callable[[], Sum], to_beat: float = math.inf, passes: int = 10) -> Fit:
        formula = algebra.if_defined(make)
        if formula is None:
            return NO_FIT
        goal = to_beat
        if self._parsimony:
            goal -= self._parsimony * self.fitter.complexity_of(formula)
        fit = self.fitter.fit(formula, passes, goal)
        if fit.error <= self.fitter.floor and has_unseen_series(fit.formula, self.fitter):
            return NO_FIT
        if fit.size <= self._max_size and fit.score < self.best.get(fit.size, NO_FIT).score:
            self.best[fit.size] = fit
        return fit

    def climb(self, fit: Fit, library: Library, turns: int) -> Fit:
        best = fit = self._closed(self.shrunk(fit))
        failures = 0
        for _ in range(turns):
            if fit is NO_FIT or fit.error <= self.fitter.floor or failures == 2:
                break
            fit = self._closed(self.shrunk(self._grown(fit, library)))
            failures = 0 if self.cost(fit) < self.cost(best) - 1 else failures + 1
            best = min(best, fit, key=self.cost)
        return best

    def _closed(self, fit: Fit) -> Fit:
        """Put a closed form in the place of a series, if the rows prefer it."""
        is_near = self.fitter.share_unexplained(fit.error) < _NEARLY_EXACT
        form = algebra.renumbered(fit.formula, lambda _: 1.0)
        if not is_near or fit.size > _LONGEST_SERIES or form in self._closings:
            return fit
        self._closings.add(form)
        best = fit
        for make in closed_forms(Linearised(fit, self.fitter), self.fitter):
            best = min(best, self.tried(make, self._penalised(best)), key=self._penalised)
        return self.shrunk(best) if self.cost(best) < self.cost(fit) - 1 else fit

    def _grown(self, fit: Fit, library: Library) -> Fit:
        view, best, fitter = Linearised(fit, self.fitter), NO_FIT, self.fitter
        for make in (
            *growths(view, library, fitter, self._rng),
            *insertions(view, fitter, self._rng),
        ):
            best = min(best, self.tried(make, self._penalised(best)), key=self._penalised)
        return fit if best is NO_FIT else self.freed(best)

    def _penalised(self, fit: Fit) -> float:
        """The cost without the limit on size, which shrinking then sees to."""
        return fit.score + self._parsimony * fit.complexity

    def freed(self, fit: Fit) -> Fit:
        """Free its fixed numbers, if that does much good."""
        if fit is NO_FIT or fit.error <= self.fitter.floor:
            return fit
        has_power = "pow" in self.fitter.vocabulary.arithmetic
        loose = self.tried(partial(with_free_numbers, fit.formula, has_power), passes=15)
        gain = self.fitter.deviance(fit.error) - self.fitter.deviance(loose.error)
        if not gain > 3 * (self.fitter.penalty + self._parsimony):
            return fit
        simple = self.tried(partial(with_simple_exponents, loose.formula))
        return min(loose, simple, key=self._penalised)

    def shrunk(self, fit: Fit, patience: float = 1) -> Fit:
        """Take the cheapest reduction again and again, and return the best on the way.

        After `patience` steps that gain nothing, only reductions that gain are taken.
        """
        best = fit
        while fit is not NO_FIT:
            view = Linearised(fit, self.fitter)
            shorter = self._reduced(view, may_lose=patience > 0 or fit.size > self._max_size)
            if self.cost(shorter) >= self.cost(fit):
                rearranged = self._rearranged(view)
                shorter = rearranged if rearranged.complexity < fit.complexity else shorter
            fit = shorter
            if self.cost(fit) < self.cost(best):
                best = fit
            else:
                patience -= 1
        return best

    def _reduced(self, view: Linearised, may_lose: bool) -> Fit:
        fit, fitter, best = view.fit, self.fitter, NO_FIT
        options = [each for each in reductions(view) if math.isfinite(each.cost) and each.saving]
        costs = np.array([max(each.cost, 0) for each in options])
        losses = fitter.deviance(fit.error + costs) - fitter.deviance(fit.error) + 1e-3
        rates = losses / [each.saving for each in options]
        for at in np.argsort(rates)[:_REDUCTIONS_TRIED].tolist():
            if rates[at] > 3 * (fitter.penalty + self._parsimony) and (
                best is not NO_FIT or not may_lose
            ):
                break
            trial = self.tried(options[at].formula, self._penalised(best if may_lose else fit))
            if trial is not NO_FIT and trial.complexity < fit.complexity:
                best = trial
                if self._penalised(best) < self._penalised(fit):
                    break
        return best

    def _rearranged(self, view: Linearised) -> Fit:
        least, shortest = view.fit.complexity, None
        for make in (each for site in view.sites for each in rearrangements(site)):
            formula = algebra.if_defined(make)
            if formula is None or algebra.size(formula) >= view.fit.size + 2:
                continue
            if (complexity := self.fitter.complexity_of(formula)) < least:
                least, shortest = complexity, make
        fit = self.tried(shortest) if shortest else NO_FIT
        return view.fit if fit is NO_FIT else fit
