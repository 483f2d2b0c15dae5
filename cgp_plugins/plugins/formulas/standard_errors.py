"""The standard errors of fitted constants. That of one which the rows do not determine is NaN."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from cgp_plugins.api import Constant, Program, Rows

from . import algebra
from .algebra import Sum
from .derivatives import Floats, jacobian
from .vocabulary import Vocabulary

Constants = dict[str, dict[str, float | None]]

# A direction is flat if the fit changes so much less along it than along the steepest.
_FLAT = 1e-11
# A constant with a larger share in a flat direction is not determined.
_SHARE = 1e-4
_MARK = 1 + 2**-40


@np.errstate(all="ignore")
def _inverse(slopes: Floats) -> tuple[Floats, Floats, int]:
    """Return the pseudo-inverse of J'J, which constants it leaves open, and the rank of J."""
    lengths = np.abs(slopes).max(axis=0)
    lengths[lengths == 0] = 1
    _, sizes, directions = np.linalg.svd(np.linalg.qr(slopes / lengths, mode="r"))
    rank = int((sizes > _FLAT * sizes[0]).sum())
    root = directions[:rank] / sizes[:rank, np.newaxis] / lengths
    return root.T @ root, np.linalg.norm(directions[rank:], axis=0) > _SHARE, rank


@np.errstate(all="ignore")
def errors_of(slopes: Floats, residuals: Floats, variance: float | None = None) -> Floats:
    """Return the roots of the diagonal of s^2 (J'J)^-1, for weighted slopes and residuals.

    s^2 is `variance` if that is known, and else the residual sum of squares over n - k.
    """
    if not slopes.size:
        return np.empty(0)
    inverse, is_open, rank = _inverse(slopes)
    if variance is None:
        spare = len(residuals) - rank
        variance = residuals @ residuals / spare if spare else np.nan
    return np.where(is_open, np.nan, np.sqrt(variance * inverse.diagonal()))


@np.errstate(all="ignore")
def sandwich_errors(slopes: Floats, pulls: Floats, curvatures: Floats) -> Floats:
    """Huber's estimate for any loss, from its first and second derivative on each row."""
    if not slopes.size:
        return np.empty(0)
    inverse, is_open, rank = _inverse(slopes * np.sqrt(curvatures)[:, np.newaxis])
    share = len(pulls) / (len(pulls) - rank) if len(pulls) > rank else np.nan
    errors = np.linalg.norm(inverse @ (slopes.T * pulls), axis=1) * np.sqrt(share)
    return np.where(is_open, np.nan, errors)


def described(names: Iterable[str], values: Iterable[float], errors: Iterable[float]) -> Constants:
    return {
        name: {"value": float(value), "error": float(error) if np.isfinite(error) else None}
        for name, value, error in zip(names, values, errors, strict=True)
    }


@np.errstate(all="ignore")
def constants_of(
    formulas: Sequence[Sum],
    vocabulary: Vocabulary,
    rows_by_output: Sequence[Rows],
    logarithmic: bool = False,
    variance: float | None = None,
) -> Constants:
    """Name the fitted numbers b1, b2, ... in the order in which they are printed.

    The errors are those of least squares under the rows' weights, or of the logarithms'. A known
    `variance` is that of a row of weight 1.
    """
    values: list[float] = []
    errors: list[float] = []
    for formula, all_rows in zip(formulas, rows_by_output, strict=True):
        program, fitted = _with_marked_numbers(formula, vocabulary)
        rows = all_rows
        if rows.gaps is not None:
            rows = rows.part(~rows.gaps[:, program.inputs_read].any(axis=1))
        predicted, slopes = program(rows.x)[:, 0], jacobian(program, rows.x, (), list(fitted))
        residuals, scales = predicted - rows.y, np.ones(len(predicted))
        if logarithmic:
            residuals, slopes = np.log(predicted / rows.y), slopes / predicted[:, np.newaxis]
        if rows.weights is not None:
            scales = np.sqrt(rows.weights)
        slopes = np.nan_to_num(slopes * scales[:, np.newaxis], posinf=0, neginf=0)
        values += fitted.values()
        errors += errors_of(slopes, residuals * scales, variance).tolist()
    return described((f"b{at + 1}" for at in range(len(values))), values, errors)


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
