"""Improve one formula by turns of growing and shrinking it."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from . import algebra
from .algebra import Sum
from .fitting import NO_FIT, Fit, Fitter
from .growing import Library, bendings, growths, loosened
from .linearised import Linearised
from .shrinking import rearrangements, reductions, with_simple_exponents

UNDEFINED = (ArithmeticError, ValueError)
_REDUCTIONS_TRIED = 4


class Climb:
    """`best` has the best fit that was seen of each size.

    `thrift` is added to the score for each unit of charge, to keep the climb among short formulas.
    """

    def __init__(
        self, fitter: Fitter, max_size: int, thrift: float, rng: np.random.Generator
    ) -> None:
        self.fitter, self._max_size, self._thrift, self._rng = fitter, max_size, thrift, rng
        self.best: dict[int, Fit] = {}

    def cost(self, fit: Fit) -> float:
        return self._reach(fit) + 1e9 * max(0, fit.size - self._max_size)

    def tried(self, make: Callable[[], Sum], to_beat: float = math.inf, passes: int = 10) -> Fit:
        try:
            formula = make()
        except UNDEFINED:
            return NO_FIT
        goal = to_beat - self._thrift * self.fitter.charge_for(formula) if self._thrift else to_beat
        fit = self.fitter.fit(formula, passes, goal)
        if fit.size <= self._max_size and fit.score < self.best.get(fit.size, NO_FIT).score:
            self.best[fit.size] = fit
        return fit

    def climb(self, fit: Fit, library: Library, turns: int) -> Fit:
        best = fit = self.shrunk(fit)
        failures = 0
        for _ in range(turns):
            if fit is NO_FIT or fit.error <= self.fitter.floor or failures == 2:
                break
            fit = self.shrunk(self._grown(fit, library))
            failures = 0 if self.cost(fit) < self.cost(best) - 1 else failures + 1
            best = min(best, fit, key=self.cost)
        return best

    def _grown(self, fit: Fit, library: Library) -> Fit:
        view, best, fitter = Linearised(fit, self.fitter), NO_FIT, self.fitter
        for make in (
            *growths(view, library, fitter, self._rng),
            *bendings(view, fitter, self._rng),
        ):
            best = min(best, self.tried(make, self._reach(best)), key=self._reach)
        return fit if best is NO_FIT else self.loosened(best)

    def _reach(self, fit: Fit) -> float:
        """The cost without the limit on size, which shrinking then sees to."""
        return fit.score + self._thrift * fit.charge

    def loosened(self, fit: Fit) -> Fit:
        """Free its fixed numbers, if that does much good."""
        if fit is NO_FIT or fit.error <= self.fitter.floor:
            return fit
        has_power = "pow" in self.fitter.vocabulary.arithmetic
        loose = self.tried(partial(loosened, fit.formula, has_power), passes=15)
        gain = self.fitter.deviance(fit.error) - self.fitter.deviance(loose.error)
        if not gain > 3 * (self.fitter.price + self._thrift):
            return fit
        simple = self.tried(partial(with_simple_exponents, loose.formula))
        return min(loose, simple, key=self._reach)

    def shrunk(self, fit: Fit, setbacks: float = 1) -> Fit:
        """Take the cheapest reduction again and again, and return the best on the way."""
        best = fit
        while fit is not NO_FIT:
            view = Linearised(fit, self.fitter)
            shorter = self._reduced(view, may_lose=setbacks > 0 or fit.size > self._max_size)
            if self.cost(shorter) >= self.cost(fit):
                rearranged = self._rearranged(view)
                shorter = rearranged if rearranged.charge < fit.charge else shorter
            fit = shorter
            if self.cost(fit) < self.cost(best):
                best = fit
            else:
                setbacks -= 1
        return best

    def _reduced(self, view: Linearised, may_lose: bool) -> Fit:
        fit, fitter, best = view.fit, self.fitter, NO_FIT
        options = [each for each in reductions(view) if math.isfinite(each.cost) and each.saving]
        costs = np.array([max(each.cost, 0) for each in options])
        losses = fitter.deviance(fit.error + costs) - fitter.deviance(fit.error) + 1e-3
        rates = losses / [each.saving for each in options]
        for at in np.argsort(rates)[:_REDUCTIONS_TRIED].tolist():
            if rates[at] > 3 * (fitter.price + self._thrift) and (
                best is not NO_FIT or not may_lose
            ):
                break
            trial = self.tried(options[at].formula, self._reach(best if may_lose else fit))
            if trial is not NO_FIT and trial.charge < fit.charge:
                best = trial
                if self._reach(best) < self._reach(fit):
                    break
        return best

    def _rearranged(self, view: Linearised) -> Fit:
        least, shortest = view.fit.charge, None
        for make in (each for site in view.sites for each in rearrangements(site)):
            try:
                formula = make()
            except UNDEFINED:
                continue
            if (
                algebra.size(formula) < view.fit.size + 2
                and (charge := self.fitter.charge_for(formula)) < least
            ):
                least, shortest = charge, make
        fit = self.tried(shortest) if shortest else NO_FIT
        return view.fit if fit is NO_FIT else fit
