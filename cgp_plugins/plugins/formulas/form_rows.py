"""A form on the rows that it is fitted to: its constants under a loss, and their errors."""

from typing import Any

import numpy as np

from cgp_plugins import Regression
from cgp_plugins.api import InputError, Rows

from .derivatives import Floats, jacobian
from .form_starts import search
from .projection import Squares
from .standard_errors import errors_of, in_units_of, sandwich_errors, slopes_of, usual_miss

# The starts are tried on so many rows, which are in random order.
_SEARCHED_ROWS = 1_000
_REWEIGHTINGS = 100
# Rounding may add this share of one row's mean loss: it moves no constant by 1% of its error.
_ROUNDING = 1e-4
_METHODS = {
    "absolute": "The form is fitted by least squares.",
    "relative": "The form is fitted by least squares of the logarithm.",
    "known": "The form is fitted by least squares, with the given uncertainties.",
}


class FormRows:
    """`y` is the form's left side. `kind` names the errors that the fit assumes."""

    def __init__(self, form: Any, rows: Rows, task: Any) -> None:
        self._program, self._x = form.right, rows.x
        observed = rows.y.reshape(-1, 1)
        self.y = form.left(observed)[:, 0]
        if not np.isfinite(self.y).all():
            raise InputError(
                "The form takes the logarithm of the target, which is not positive in "
                f"{np.sum(~np.isfinite(self.y)):,} of the rows. Write it for the target itself."
            )
        self._weights = np.ones(len(self.y)) if rows.weights is None else rows.weights
        self._unit = np.abs(self.y).max() or 1.0  # In this unit no square underflows.
        self.kind = "relative" if form.left.steps else "absolute"
        if rows.sigma is not None:
            carried = rows.sigma * jacobian(form.left, observed, (), [0])[:, 0]
            self._weights, self.kind = carried**-2.0, "known"
        self._loss: Any = None
        if task.loss != Regression.loss:
            if form.left.steps:
                raise InputError(
                    f"The loss {task.loss.name} is one of the target, and the form's left side is "
                    "its logarithm. Leave out the loss, or write the form for the target itself."
                )
            self._loss, self.kind = in_units_of(self.y, task.loss), task.loss.name
        self._squares = Squares(self._program, self._x, self.y, self._weights)
        self.evaluations = 0

    @property
    def method(self) -> str:
        return _METHODS.get(self.kind, f"The form is fitted by the loss {self.kind}.")

    @np.errstate(all="ignore")
    def fitted(self, rng: np.random.Generator, budget: int) -> Floats:
        """Return the best constants, rounded."""
        self.evaluations = 0
        constants = self._searched(self._weights, rng, budget)
        if not np.isfinite(self._total(constants)):
            raise InputError(
                "No constants were found with which the form is defined on all the rows. Look for "
                "a division by 0, or the logarithm or the root of a negative number."
            )
        if self._loss is not None:
            constants = self._reweighted(constants)
            # Outliers may have led the squares into another valley than that of the loss.
            again = self._searched(self._weights_at(constants, 1.0), rng, budget)
            constants = min(constants, self._reweighted(again), key=self._total)
        return self._rounded(constants)

    @np.errstate(all="ignore")
    def refitted(self, constants: Floats) -> Floats | None:
        """Go on from a fit to other rows, unless that is undefined on some of these."""
        if not np.isfinite(self._total(constants)):
            return None
        if self._loss is None:
            return self._rounded(self._squares.refined(constants).constants)
        return self._rounded(self._reweighted(constants))

    def _searched(self, weights: Floats, rng: np.random.Generator, budget: int) -> Floats:
        part = slice(_SEARCHED_ROWS)
        sample = Squares(self._program, self._x[part], self.y[part], weights[part])
        found = search(sample, rng, budget - self.evaluations)
        whole = Squares(self._program, self._x, self.y, weights)
        constants = whole.refined(found.constants).constants
        self.evaluations += sample.evaluations + whole.evaluations
        return constants

    def _losses(self, predicted: Floats) -> Floats:
        if self._loss is None:
            return np.square((predicted - self.y) / self._unit)
        return self._loss(predicted, self.y) - self._loss(self.y, self.y)

    def _total(self, constants: Floats) -> float:
        total = float(self._weights @ self._losses(self._squares.predicted(constants)))
        return total if np.isfinite(total) else np.inf

    def _weights_at(self, constants: Floats, least: float) -> Floats:
        """Under these, squares pull as the loss does. No miss counts below `least` usual ones."""
        misses = self._squares.predicted(constants) - self.y
        reach = np.maximum(np.abs(misses), least * usual_miss(misses))
        pulls = slopes_of(self._loss, self.y + np.copysign(reach, misses), self.y, 1e-3 * reach)
        return self._weights * np.abs(pulls) / reach

    def _reweighted(self, constants: Floats) -> Floats:
        """Iteratively reweighted least squares, with a step that is halved until it gains."""
        for _ in range(_REWEIGHTINGS if np.isfinite(self._total(constants)) else 0):
            squares = Squares(self._program, self._x, self.y, self._weights_at(constants, 1e-5))
            step = squares.refined(constants, 3).constants - constants
            self.evaluations += squares.evaluations
            trials = (constants + step / 2**halvings for halvings in range(8))
            goal = self._total(constants) * (1 - 1e-10)
            better = next((each for each in trials if self._total(each) < goal), None)
            if better is None:
                break
            constants = better
        return constants

    def _rounded(self, constants: Floats) -> Floats:
        least, rounded = self._total(constants), constants.copy()
        # On exact rows the last digits are those of the arithmetic.
        noise = self._weights @ self._losses(self.y + 1e-13 * self._unit)
        for at, value in enumerate(constants):
            spare = (_ROUNDING * least / len(self.y) + noise) * (at + 1) / len(constants)
            for digits in range(1, 18):
                rounded[at] = float(f"{value:.{digits}g}")
                if self._total(rounded) <= least + spare:
                    break
        return rounded

    @np.errstate(all="ignore")
    def errors(self, constants: Floats) -> Floats:
        predicted, slopes = self._squares.predicted(constants), self._squares.slopes(constants)
        misses = predicted - self.y
        if self._loss is None:
            scales = np.sqrt(self._weights)
            return errors_of(slopes * scales[:, np.newaxis], misses * scales, self.kind == "known")
        return sandwich_errors(self._loss, predicted, self.y, self._weights, slopes)

    @np.errstate(all="ignore")
    def sum_of_squares(self, constants: Floats) -> float:
        return float(self._weights @ np.square(self._squares.predicted(constants) - self.y))
