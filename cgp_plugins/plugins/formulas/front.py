"""The formulas of one output that are worth their size, under one kind of errors."""

import math
from contextlib import suppress
from typing import Any, Self

import numpy as np

from . import algebra
from .algebra import Sum
from .attempt import is_nondominated
from .errors import Errors
from .fitting import NO_FIT, Fit, Fitter, OutOfEvaluationsError
from .representation import Formulas
from .rounding import rounded
from .target import Target

_SAVED = ("score", "size", "error", "complexity")


class Front:
    """`fits` go from the constant up by size. `attempts` counts those made under its errors."""

    def __init__(self, target: Target, errors: Errors, attempts: int = 0) -> None:
        self.errors, self.attempts = errors, attempts
        self.target = errors.applied_to(target)
        self.fitter = Fitter(self.target, self.target.rows)
        self._price = errors.price(target)
        self.fits = [self._constant()]
        self._rounded: dict[tuple[Sum, float], Sum] = {}

    def saved(self, formulas: Formulas) -> dict[str, Any]:
        fits = [
            {name: getattr(fit, name) for name in _SAVED} | {"genes": formulas.genes([fit.formula])}
            for fit in self.fits
        ]
        return {
            "is_relative": self.errors.is_relative,
            "discounted": list(self.errors.discounted),
            "attempts": self.attempts,
            "fits": fits,
        }

    @classmethod
    def restored(cls, saved: dict[str, Any], target: Target, formulas: Formulas) -> Self:
        errors = Errors(saved["is_relative"], tuple(saved["discounted"]))
        front = cls(target, errors, saved["attempts"])
        front.fits = [
            Fit(formula=formulas.formula(fit["genes"]), **{name: fit[name] for name in _SAVED})
            for fit in saved["fits"]
        ]
        return front

    @property
    def best(self) -> Fit:
        return min(self.fits)

    @property
    def score(self) -> float:
        """That of its best formula, on one scale for all kinds of errors."""
        return self.best.score + self._price

    @property
    def is_exact(self) -> bool:
        return self.best.error <= self.fitter.floor

    @np.errstate(all="ignore")
    def _constant(self) -> Fit:
        rows = self.target.rows
        guess = float(rows.mean(rows.y)) if self.target.loss else 0.1
        if self.errors.is_relative:
            guess = math.copysign(self.target.typical_size, np.median(rows.y))
        fit = self.fitter.fit(algebra.constant(guess or 1e-300), passes=30)
        return fit if fit is not NO_FIT else NO_FIT._replace(size=1)

    def admit(self, fit: Fit) -> bool:
        """Return whether it is the best."""
        front, penalty = self.fits, self.fitter.penalty
        if not is_nondominated(fit, front, penalty):
            return False
        kept = [each for each in front[1:] if is_nondominated(each, [fit], penalty)]
        self.fits = [front[0], *sorted([fit, *kept], key=lambda each: each.size)]
        return fit.score < min(front).score

    @np.errstate(all="ignore")
    def take_over(self, fits: list[Fit], budget: int) -> int:
        """Fit formulas that were found under other errors or rows. Return the evaluations."""
        self.fitter.left = budget
        with suppress(OutOfEvaluationsError):
            for fit in sorted(fits):
                if fit.complexity and (again := self.fitter.fit(fit.formula, 15)) is not NO_FIT:
                    self.admit(again)
        spent, self.fitter.left = budget - int(self.fitter.left), math.inf
        return spent

    @np.errstate(all="ignore")
    def printed(self) -> list[Sum]:
        """Return its formulas, each rounded finely enough to show its gain on the one before."""
        errors = [math.inf, *(fit.error for fit in self.fits)]
        known, self._rounded = self._rounded, {}
        for fit, to_beat in zip(self.fits, errors, strict=False):
            key = fit.formula, to_beat
            self._rounded[key] = known.get(key) or rounded(fit, self.fitter, to_beat)
        return [
            self._rounded[fit.formula, each] for fit, each in zip(self.fits, errors, strict=False)
        ]

    @np.errstate(all="ignore")
    def judged(self, formula: Sum) -> Fit:
        """Score a formula as it is, or if it is one of its own, as it was before rounding."""
        if formula in (printed := self.printed()):
            return self.fits[printed.index(formula)]
        return self.fitter.fit(formula, passes=1)
