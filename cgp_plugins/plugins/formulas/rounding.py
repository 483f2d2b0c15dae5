"""Round a formula's constants as far as the rows cannot tell."""

import math

from . import algebra
from .algebra import Sum
from .fitting import Fit, Fitter
from .linearised import Linearised


def rounded(fit: Fit, fitter: Fitter) -> Sum:
    """All together may add less to the deviance than the uncertainty of one constant does."""
    view = Linearised(fit, fitter)
    share = 1 / (1 + len(view.steepness))
    spare = fitter.error_at(fitter.deviance(fit.error) + share) - fit.error
    tolerance: dict[float, float] = {}
    for (at, index, place), steepness in view.steepness.items():
        term = view.sites[at].terms[index]
        value = (term.coefficient if place is None else term.factors[place][1]).value
        tolerance[value] = min(tolerance.get(value, math.inf), math.sqrt(max(spare, 0)) / steepness)

    def shortest(value: float) -> float:
        shorter = (float(f"{value:.{digits}g}") for digits in range(1, 18))
        if not fit.complexity and abs(value) <= tolerance.get(value, 0):  # It is the constant.
            return 0.0
        return next(each for each in shorter if abs(each - value) <= tolerance.get(value, 0))

    return algebra.renumbered(fit.formula, shortest)
