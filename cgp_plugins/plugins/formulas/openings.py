"""Formulas to begin with that are solved for: products of powers, and the standard shapes."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.polynomial.legendre import legvander

from . import algebra
from .algebra import INDICATOR, ONE, POSITIVE_COLUMN, Base, Number, Sum
from .climbing import Climb
from .fitting import NO_FIT, Fit, Fitter
from .linearised import Floats, Values
from .restarts import rows_to_begin_on
from .scanning import Scan

_DEGREE, _SIMPLIFIED, _PASSES = 6, 4, 30
# Two shapes have up to eight numbers, which need several rows each.
_ROWS_FOR_TWO = 24


def exponents_of(fitter: Fitter, leaves: Sequence[Base]) -> dict[Base, float]:
    """Fit a product of powers by its logarithm. A column with both signs gets a whole exponent."""
    leaves = _without_zeros(fitter, leaves)
    if fitter.loss is None or not leaves:
        raise ValueError
    exponents = _fit_logarithm(fitter, leaves, np.ones((fitter.count, 1)))[0]
    return {
        leaf: each if leaf.name == POSITIVE_COLUMN else float(round(each))
        for leaf, each in exponents.items()
    }


def scaled_to_target(fitter: Fitter, formula: Sum) -> Sum:
    """Give a formula the coefficient that suits the middle row."""
    usable = (fitter.y != 0) & rows_to_begin_on(fitter, [base for base, _ in formula[0].factors])
    ratios = fitter.y / Values(fitter).of_sum(formula)
    return algebra.multiply(algebra.constant(np.median(ratios[usable])), formula)


def _without_zeros(fitter: Fitter, leaves: Sequence[Base]) -> list[Base]:
    return [leaf for leaf in leaves if leaf.name != INDICATOR and fitter.columns[leaf.column].all()]


def _fit_logarithm(
    fitter: Fitter, leaves: Sequence[Base], others: Floats
) -> tuple[dict[Base, float], float]:
    """Return the exponents of the leaves, and the error. `others` are further regressors."""
    size, usable = np.abs(fitter.y), (fitter.y != 0) & rows_to_begin_on(fitter, leaves)
    if usable.sum() <= len(leaves):
        raise ValueError
    logs = np.log(np.abs(fitter.columns[[leaf.column for leaf in leaves]])).T
    # Unless errors are relative, the logarithms of the smallest values are mostly noise.
    weights = (size * np.sqrt(fitter.linear_weights))[usable]
    weights = np.minimum(weights / np.median(weights), 1)
    design = np.hstack([logs, others])[usable] * weights[:, np.newaxis]
    solution, error = _solved(design, np.log(size[usable]) * weights)
    return dict(zip(leaves, solution[: len(leaves)].tolist(), strict=True)), error


def _solved(design: Floats, wanted: Floats) -> tuple[Floats, float]:
    solution = np.asarray(np.linalg.lstsq(design, wanted)[0], float)
    return solution, float(np.mean((design @ solution - wanted) ** 2))


def _any_curve(fitter: Fitter, leaf: Base) -> Floats:
    """Regressors that together follow any smooth function of a column."""
    ranks = np.unique(fitter.columns[leaf.column], return_inverse=True)[1]
    return legvander(2 * ranks / ranks.max() - 1, min(_DEGREE, fitter.count // 4))


def _curved(fitter: Fitter, leaves: Sequence[Base]) -> list[Base]:
    """The leaves that have enough values for a curve to show."""
    return [
        leaf
        for leaf in leaves
        if leaf.name != INDICATOR and len(np.unique(fitter.columns[leaf.column])) > 3
    ]


def shapes_with_factors(fitter: Fitter, leaves: Sequence[Base]) -> Iterator[Sum]:
    """Yield shapes of the input that is least like a power, times powers of the others."""
    choices = []
    for leaf in _curved(fitter, leaves):
        others = _without_zeros(fitter, [each for each in leaves if each != leaf])
        exponents, error = _fit_logarithm(fitter, others, _any_curve(fitter, leaf))
        choices.append((error, leaf, exponents))
    if not choices:
        return
    _, leaf, exponents = min(choices)
    factors = [(base, _simplest(fitter, base, each)) for base, each in exponents.items()]
    yield from Scan(fitter, leaf, algebra.product(ONE, factors)).formulas()


def _simplest(fitter: Fitter, leaf: Base, exponent: float) -> Number:
    half = round(2 * exponent) / 2
    if leaf.name != POSITIVE_COLUMN or "pow" not in fitter.vocabulary.arithmetic:
        return Number(float(round(exponent)))
    return Number(half) if abs(half - exponent) < 0.12 else Number(exponent, True)


def shapes_added(
    fitter: Fitter, leaves: Sequence[Base], given: Sum, rng: np.random.Generator
) -> Iterator[Sum]:
    """Yield a formula plus shapes of the input that says most about what it leaves unexplained."""
    if not (leaves := _curved(fitter, leaves)):
        return
    values, root = Values(fitter), np.sqrt(fitter.linear_weights)

    def error_with(leaf: Base, terms: Sum) -> float:
        design = np.column_stack([_any_curve(fitter, leaf), *map(values.of_term, terms)])
        design = design / np.abs(design).max(axis=0) * root[:, np.newaxis]
        return _solved(np.nan_to_num(design), fitter.y * root)[1]

    ranked = sorted(leaves, key=lambda leaf: error_with(leaf, given))
    # No smooth curve shows a wave of many periods, so the others get their turns too.
    leaf = ranked[min(rng.geometric(0.6), len(ranked)) - 1]
    yield from Scan(fitter, leaf, given=given).formulas()
    # The terms that it has of this input may only stand in for a shape.
    rest = tuple(term for term in given if leaf not in dict(algebra.factors_in((term,))))
    if rest != given and any(term.factors for term in rest):
        yield from Scan(fitter, leaf, given=rest).formulas()
    elif len(leaves) == 1:
        yield from Scan(fitter, leaf, given=algebra.alone(leaf)).formulas()


def best_fits(climb: Climb, starts: Iterator[Sum]) -> list[Fit]:
    """Fit every start, and return the best few, simplified."""
    formulas = algebra.if_defined(lambda: list(starts)) or []
    fits = sorted(climb.tried(partial(algebra.add, each), passes=_PASSES) for each in formulas)
    return [climb.shrunk(fit) for fit in fits[:_SIMPLIFIED] if fit is not NO_FIT]


def with_second_shapes(climb: Climb, leaf: Base, fits: list[Fit]) -> list[Fit]:
    """Add shapes to each fit, for a second peak, a further decay, or a wave on a trend."""
    fitter = climb.fitter
    if not fits or fitter.count < _ROWS_FOR_TWO or not _leaves_a_pattern(min(fits), fitter, leaf):
        return []
    scans = (Scan(fitter, leaf, given=fit.formula) for fit in fits)
    return [fit for scan in scans for fit in best_fits(climb, scan.formulas())]


def _leaves_a_pattern(fit: Fit, fitter: Fitter, leaf: Base) -> bool:
    """Whether neighbouring rows are missed alike, beyond what chance would do."""
    misses = (Values(fitter).of_sum(fit.formula) - fitter.y) * np.sqrt(fitter.linear_weights)
    misses = misses[np.argsort(fitter.columns[leaf.column], kind="stable")]
    correlation = misses[1:] @ misses[:-1] / (misses @ misses)
    return fit.error > fitter.floor and bool(correlation > 2 / np.sqrt(fitter.count))
