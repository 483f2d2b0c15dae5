"""Round a formula's constants as far as the rows cannot tell."""

import math

from . import algebra
from .algebra import Sum
from .fitting import Fit, Fitter
from .linearised import Linearised

# Rounding moves a constant by at most this many of its standard errors.
_STANDARD_ERRORS = 0.5
# However small its term, a constant of a formula that is right to the last digit keeps these.
_LEAST_DIGITS = 5
_NO_ACCIDENT, _FURTHER = 4, 6


def rounded(fit: Fit, fitter: Fitter, to_beat: float = math.inf) -> Sum:
    """The error stays well under `to_beat`, which is that of a shorter formula."""
    view = Linearised(fit, fitter)
    share = 1 / (1 + len(view.steepness))
    # A constant formula is 0 if that is within its standard error.
    deviance = share * _STANDARD_ERRORS**2 if fit.complexity else share
    spare = fitter.error_at(fitter.deviance(fit.error) + deviance) - fit.error
    unseen = deviance * min(fitter.unseen, to_beat * 1e-4) / fitter.count
    is_exact = spare < unseen
    if is_exact:
        spare = unseen / _STANDARD_ERRORS**2
    tolerance: dict[float, float] = {}
    for (at, index, place), steepness in view.steepness.items():
        term = view.sites[at].terms[index]
        value = (term.coefficient if place is None else term.factors[place][1]).value
        tolerance[value] = min(tolerance.get(value, math.inf), math.sqrt(max(spare, 0)) / steepness)

    def shortest(value: float) -> float:
        shorter = [float(f"{value:.{digits}g}") for digits in range(1, 18)]
        most = tolerance.get(value, 0)
        if not fit.complexity and abs(value) <= most:  # It is the constant.
            return 0.0
        if is_exact:
            most = min(most, abs(value) / 10**_LEAST_DIGITS)
        digits = next(at for at, each in enumerate(shorter) if abs(each - value) <= most)
        # One that is far shorter, as 5 is than 4.9999998, is not so near by accident.
        far_shorter = shorter[: max(digits - _NO_ACCIDENT, 0)]
        near = (each for each in far_shorter if abs(each - value) <= _FURTHER * most)
        return next(near, shorter[digits])

    return algebra.renumbered(fit.formula, shortest)
