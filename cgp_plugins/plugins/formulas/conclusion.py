"""The last fit of the chosen formulas, on all rows, and what there is to say about it."""

from typing import Any, NamedTuple

import numpy as np

from cgp_plugins import Regression
from cgp_plugins.api import Task

from .algebra import Sum
from .contest import Contest
from .errors import Errors, can_be_relative, errors_of
from .fitting import NO_FIT, Fitter
from .rounding import rounded
from .target import MOST_ROWS, Target, targets_of

# The constants of a larger table are fitted to so many of its rows, which bounds the memory.
_MOST_REFITTED = 250_000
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


def concluded(
    formulas: list[Sum], contests: list[Contest], task: Task, picked: list[int]
) -> tuple[list[Conclusion], str | None]:
    """Return the last fit of each output, and a note if there were more rows to fit it to.

    `picked` are the rows that the search has brought in from a large table.
    """
    pairs = list(zip(formulas, contests, strict=True))
    searched = [Conclusion(formula, each.target, each.leader.errors) for formula, each in pairs]
    if task.held_out is None and len(task.train.x) <= MOST_ROWS:
        return searched, None
    rows = task.train if task.held_out is None else task.train.joined(task.held_out)
    which = f"all {len(rows.x):,} rows"
    if len(rows.x) > _MOST_REFITTED:
        rows = rows.part(np.union1d(np.arange(_MOST_REFITTED), np.array(picked, int)))
        which = f"{len(rows.x):,} of the rows"
    targets = targets_of(task, contests[0].target.vocabulary, rows)
    conclusions = []
    for (formula, contest), target in zip(pairs, targets, strict=True):
        if (conclusion := _refitted(formula, contest, target)) is None:
            return searched, f"The choice cannot be fitted to {which}, and keeps its constants."
        conclusions.append(conclusion)
    note = f"The model is the choice with its constants fitted again, on {which}."
    if task.test is not None:
        note += " The test figures are from before that."
    return conclusions, note


@np.errstate(all="ignore")
def _refitted(formula: Sum, contest: Contest, whole: Target) -> Conclusion | None:
    """Fit a formula to more rows, or return None if it is undefined on some."""
    front = contest.leader
    errors = Errors(front.errors.is_relative)
    if errors.is_relative and not can_be_relative(whole):
        return None
    if contest.is_open:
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
    named = list(map(str, rows[:_MOST_NAMED]))
    last = f"{len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else named.pop()
    which = f"Rows {', '.join(named)} and {last} are" if named else f"Row {last} is"
    return f"{which} far off in {name}, and so discounted in the fit, though not in R^2 and RMSE."
