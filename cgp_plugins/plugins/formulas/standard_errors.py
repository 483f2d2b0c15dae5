"""The standard errors of fitted constants. That of one which the rows do not determine is NaN."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from cgp_plugins import Regression, find_component
from cgp_plugins.api import Constant, Loss, Program

from . import algebra
from .algebra import Sum
from .derivatives import Floats, jacobian
from .target import Target, log_ratios
from .vocabulary import Vocabulary

Constants = dict[str, dict[str, float | None]]

# A direction is flat if the fit changes so much less along it than along the steepest.
_FLAT = 1e-11
# A constant with a larger share in a flat direction is not determined.
_SHARE = 1e-4
_MARK = 1 + 2**-40


@np.errstate(all="ignore")
def _inverse_root(slopes: Floats) -> tuple[Floats, Floats, int]:
    """Return R such that R'R is the pseudo-inverse of J'J, the open constants, and J's rank."""
    lengths = np.abs(slopes).max(axis=0)
    lengths[lengths == 0] = 1
    _, sizes, directions = np.linalg.svd(np.linalg.qr(slopes / lengths, mode="r"))
    rank = int((sizes > _FLAT * sizes[0]).sum())
    root = directions[:rank] / sizes[:rank, np.newaxis] / lengths
    return root, np.linalg.norm(directions[rank:], axis=0) > _SHARE, rank


@np.errstate(all="ignore")
def errors_of(slopes: Floats, residuals: Floats, are_known: bool = False) -> Floats:
    """Return the roots of the diagonal of s^2 (J'J)^-1, for weighted slopes and residuals.

    s^2 is 1 if the weights are from known uncertainties, and else
    the residual sum of squares over n - k.
    """
    if not slopes.size:
        return np.empty(0)
    root, is_open, rank = _inverse_root(slopes)
    errors = np.hypot.reduce(root, axis=0, initial=0)  # Squares might leave a float's range.
    if not are_known:
        spare = len(residuals) - rank
        errors *= np.hypot.reduce(residuals) / np.sqrt(spare) if spare else np.nan
    return np.where(is_open, np.nan, errors)


def in_units_of(y: Floats, loss: Loss) -> Loss:
    """As in the task, Huber's loss bends at the target's standard deviation."""
    if loss != find_component("loss", "cgp-plugins:huber"):
        return loss
    spread = float(np.std(y)) or 1.0
    return replace(loss, exact=lambda predicted, y: loss(predicted / spread, y / spread))


def usual_miss(misses: Floats) -> float:
    return float(np.median(np.abs(misses)) or np.abs(misses).mean() or 1e-100)


def slopes_of(loss: Loss, predicted: Floats, y: Floats, nudge: Floats | float) -> Floats:
    """Return how each row's loss changes with its prediction."""
    change = loss(predicted + nudge, y) - loss(predicted - nudge, y)
    return np.nan_to_num(change / (2 * nudge), posinf=0, neginf=0)


@np.errstate(all="ignore")
def sandwich_errors(
    loss: Loss, predicted: Floats, y: Floats, weights: Floats, slopes: Floats
) -> Floats:
    """Huber's estimate for any loss, whose corners are smoothed over the width of a usual miss."""
    if not slopes.size:
        return np.empty(0)
    width = usual_miss(predicted - y)
    below, pulls, above = (
        weights * slopes_of(loss, predicted + side, y, 1e-3 * width) for side in (-width, 0, width)
    )
    curvatures = np.maximum(above - below, 0) / (2 * width)
    root, is_open, rank = _inverse_root(slopes * np.sqrt(curvatures)[:, np.newaxis])
    share = len(y) / (len(y) - rank) if len(y) > rank else np.nan
    errors = np.linalg.norm(root.T @ root @ (slopes.T * pulls), axis=1) * np.sqrt(share)
    return np.where(is_open, np.nan, errors)


def described(names: Iterable[str], values: Iterable[float], errors: Iterable[float]) -> Constants:
    return {
        name: {"value": float(value), "error": float(error) if np.isfinite(error) else None}
        for name, value, error in zip(names, values, errors, strict=True)
    }


def constants_of(fits: Iterable[tuple[Sum, Target]]) -> Constants:
    """Name the fitted numbers b1, b2, ... in the order in which they are printed.

    The scores of classes have none, since they are free to grow where the classes are separable.
    """
    values: list[float] = []
    errors: list[float] = []
    for formula, target in fits:
        if target.loss is not None:
            program, fitted = _with_marked_numbers(formula, target.vocabulary)
            values += fitted.values()
            errors += _errors_in(program, list(fitted), target, target.loss).tolist()
    return described((f"b{at + 1}" for at in range(len(values))), values, errors)


@np.errstate(all="ignore")
def _errors_in(program: Program, places: list[int], target: Target, loss: Loss) -> Floats:
    rows = target.rows.judging(replace(program, is_formula=True))
    predicted, slopes = program(rows.x)[:, 0], jacobian(program, rows.x, (), places)
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    if loss != Regression.loss:
        return sandwich_errors(in_units_of(rows.y, loss), predicted, rows.y, weights, slopes)
    if rows.sigma is not None:
        return errors_of(slopes / rows.sigma[:, np.newaxis], predicted - rows.y, are_known=True)
    misses = predicted - rows.y
    if target.is_relative:
        misses = log_ratios(predicted, rows.y)
        slopes = np.nan_to_num(slopes / predicted[:, np.newaxis], posinf=0, neginf=0)
    scales = np.sqrt(weights)
    return errors_of(slopes * scales[:, np.newaxis], misses * scales)


def _with_marked_numbers(formula: Sum, vocabulary: Vocabulary) -> tuple[Program, dict[int, float]]:
    """Return a program, and each fitted number by its value's place in that.

    A tiny change tells a number that was rounded to 2 from the exponent of a square.
    """
    originals: dict[float, float] = {}

    def marked(value: float) -> float:
        originals[abs(value * _MARK)] = abs(value)
        return value * _MARK

    program = vocabulary.program([algebra.renumbered(formula, marked)])
    return program, {
        place: float(np.copysign(originals[abs(value)], value))
        for place, value in _numbers_in(program, program.outputs[0])
        if abs(value) in originals
    }


def _numbers_in(program: Program, place: int) -> Iterator[tuple[int, float]]:
    if place < program.inputs:
        return
    function, sources = program.steps[place - program.inputs]
    if isinstance(function, Constant):
        yield place, function.value
    for source in sources:
        yield from _numbers_in(program, source)
