"""The last fit of the chosen formulas, on all rows, and what there is to say about it."""

from typing import Any, NamedTuple

import numpy as np

from cgp_plugins import Regression

from .algebra import Sum
from .errors import Errors, can_be_relative, errors_of
from .fitting import NO_FIT, Fitter
from .front import Front
from .rounding import rounded
from .target import Target

# The constants of a larger table are fitted to so many of its rows, which bounds the memory.
MOST_REFITTED = 250_000
_MOST_NAMED, _FEW_DISCOUNTED = 10, 3


class Conclusion(NamedTuple):
    """A formula, and the rows and errors that its constants were fitted with."""

    formula: Sum
    whole: Target
    errors: Errors

    @property
    def target(self) -> Target:
        return self.errors.applied_to(self.whole)

    @property
    def kind(self) -> str | None:
        loss = self.whole.loss
        if loss != Regression.loss:
            return loss.name if loss else None
        if self.whole.rows.sigma is not None:
            return "known"
        return "relative" if self.errors.is_relative else "absolute"

    @property
    def discounted_rows(self) -> list[int]:
        """Their numbers in the user's table."""
        places, discounted = self.whole.rows.places, np.array(self.errors.discounted, int)
        return sorted((discounted + 1 if places is None else places[discounted]).tolist())


@np.errstate(all="ignore")
def refitted(formula: Sum, front: Front, whole: Target, is_open: bool) -> Conclusion | None:
    """Fit a formula of the front to more rows, or return None if it is undefined on some."""
    errors = Errors(front.errors.is_relative)
    if errors.is_relative and not can_be_relative(whole):
        return None
    if is_open:
        proposed = errors_of(formula, errors.applied_to(whole), front.fitter.floor)
        if front.errors.discounted or len(proposed.discounted) <= _FEW_DISCOUNTED:
            errors = proposed
    target = errors.applied_to(whole)
    fitter = Fitter(target, target.rows)
    if (fit := fitter.fit(front.judged(formula).formula, passes=20)) is NO_FIT:
        return None
    smaller = [each.error for each in front.fits if each.size < fit.size]
    return Conclusion(rounded(fit, fitter, min(smaller, default=np.inf)), whole, errors)


def described(conclusions: list[Conclusion], names: list[str]) -> dict[str, Any]:
    """Return the details of a result. `names` are those of the targets."""
    if conclusions[0].kind is None:
        return {"notes": []}
    notes = []
    for each, name in zip(conclusions, names, strict=True):
        notes.append(
            _KINDS.get(each.kind, "The misses of {} are judged by the given loss.").format(name)
        )
        if rows := each.discounted_rows:
            notes.append(_discounted(rows, name))
    return {
        "errors": ", ".join(dict.fromkeys(str(each.kind) for each in conclusions)),
        "discounted_rows": sorted({row for each in conclusions for row in each.discounted_rows}),
        "notes": notes,
    }


_KINDS: dict[str | None, str] = {
    "absolute": "The errors of {} are taken as absolute: of one size in all rows.",
    "relative": "The errors of {} are taken as relative: a share of each value.",
    "known": "The errors of {} are taken from its given uncertainties.",
}


def _discounted(rows: list[int], name: str) -> str:
    if len(rows) == 1:
        return f"Row {rows[0]} is far off in {name}, and is left out of the fit."
    named = list(map(str, rows[:_MOST_NAMED]))
    last = f"{len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else named.pop()
    return f"Rows {', '.join(named)} and {last} are far off in {name}, and are left out of the fit."
