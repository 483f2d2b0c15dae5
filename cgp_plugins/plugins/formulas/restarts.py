"""A new formula from a short run, on the target or on a function of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Function, Program, Rows

from . import algebra
from .algebra import ONE, Base, Number, Sum
from .fitting import Fitter
from .linearised import Floats, Values
from .short_runs import SHAPES, ShortRun
from .vocabulary import built_in

EVALUATIONS = 15_000
# The fitting of constants and the outer functions bring these at less cost.
_LEFT_OUT = ("pow", "arcsin", "tanh")
_LARGEST = 150
# A short run works in float32, which has to hold the target, and the squares of the inputs.
_INPUT_SIZES, _TARGET_SIZES = (1e-15, 1e15), (1e-37, 1e38)


class _Link(NamedTuple):
    """`inner` is what the formula within `outer` should give, and `slope` is that of `outer`."""

    inner: Floats
    slope: Any
    outer: Callable[[Sum], Sum]


def _links(y: Floats, fitter: Fitter) -> Iterator[_Link]:
    vocabulary, sign = fitter.vocabulary, float(np.sign(y.sum())) or 1.0
    yield from [_Link(y, 1.0, lambda terms: terms)] * 3
    if fitter.loss is None:
        return

    def signed(outer: Callable[[Sum], Sum]) -> Callable[[Sum], Sum]:
        return lambda terms: algebra.multiply(algebra.constant(sign), outer(terms))

    # With noise, a few rows may have the other sign.
    size = np.where(sign * y > 0, sign * y, np.nan)
    if np.isfinite(size).mean() > 0.7:
        for exponent in map(Number, (0.5, -1.0, -0.5, 2.0)):
            if vocabulary.allows(exponent):
                inner = size ** (1 / exponent.value)
                yield _Link(inner, size / inner, signed(partial(algebra.power, exponent=exponent)))
        if "exp" in vocabulary.calls:
            yield _Link(np.log(size), size, signed(partial(algebra.applied, "exp")))
    if "arcsin" in vocabulary.calls and 0.3 < np.abs(y).max() < 1.6:
        yield _Link(np.sin(y), 1.0, partial(algebra.applied, "arcsin"))


def rows_to_begin_on(fitter: Fitter, leaves: Sequence[Base]) -> NDArray[np.bool_]:
    """Choose the rows that have all the leaves, or if those are too few, all the rows."""
    is_complete = fitter.having(leaf.column for leaf in leaves)
    return is_complete if is_complete.sum() > 2 * len(leaves) else np.ones(fitter.count, bool)


class Restart(NamedTuple):
    """A run's `inputs` as formulas, and what turns its answer into a formula for the target."""

    run: ShortRun
    inputs: list[Sum]
    outer: Callable[[Sum], Sum]

    def formula(self, program: Program, fitter: Fitter) -> Sum:
        """It may raise as `algebra` does."""
        return self.outer(_unprotected(program, self.inputs, self.run.rows.x, fitter))


def plan_restart(
    fitter: Fitter, leaves: Sequence[Base], known: Sum, rng: np.random.Generator
) -> Restart:
    """Plan for a formula that has the factor `known`. It may raise as `algebra` does."""
    values = Values(fitter)
    factor = values.of_sum(known)
    y = (fitter.y if fitter.loss else 4 * fitter.y - 2) / factor
    links = list(_links(y, fitter))
    link = links[rng.integers(len(links))]
    # To first order the error is then the target's, or half way to its relative error.
    relativity = rng.choice([0, 0.5, 1] if fitter.loss and not fitter.is_relative else [0])
    magnitude = np.abs(fitter.y) + np.abs(fitter.y).mean() / 10
    sensitivity = np.abs(link.slope * factor) / magnitude**relativity
    weights = fitter.linear_weights * (sensitivity / np.nanmax(sensitivity)) ** 2
    usable = np.isfinite(link.inner) & (weights > 0) & rows_to_begin_on(fitter, leaves)
    if usable.sum() < 2 or not 0 < np.ptp(link.inner[usable]) < np.inf:
        raise ValueError
    columns = np.array([values.of_factor((leaf, ONE)) for leaf in leaves])
    units = np.abs(columns).mean(axis=1)
    units[
        (units == 0)
        | ((units > 0.1) & (units < 10))
        | ((units > 1e-3) & (units < 1e3) & (rng.random() < 0.3))
    ] = 1
    rows = Rows(columns.T / units, link.inner).weighted(np.where(usable, weights, 0)).part(usable)
    unit = float(np.sqrt(rows.mean((rows.y - rows.mean(rows.y)) ** 2)))
    run = _plan_run(Rows(rows.x, rows.y / unit).weighted(rows.weights), fitter, rng)
    inputs = [
        algebra.scaled(algebra.alone(leaf), algebra.number(1 / each))
        for leaf, each in zip(leaves, units.tolist(), strict=True)
    ]

    def outer(inner: Sum) -> Sum:
        return algebra.multiply(known, link.outer(algebra.scaled(inner, Number(unit, True))))

    return Restart(run, inputs, outer)


def _plan_run(rows: Rows, fitter: Fitter, rng: np.random.Generator) -> ShortRun:
    functions = _draw_functions(fitter, rng)
    shape = SHAPES[rng.integers(len(SHAPES))]
    if fitter.left < 2:
        raise ValueError
    evaluations = int(min(EVALUATIONS, fitter.left / 2))
    seed = int(rng.integers(2**62))
    if not (_is_within(rows.x, *_INPUT_SIZES) and _is_within(rows.y, *_TARGET_SIZES)):
        raise OverflowError
    return ShortRun(rows, functions, shape, evaluations, seed)


def _draw_functions(fitter: Fitter, rng: np.random.Generator) -> Sequence[Function]:
    functions = fitter.vocabulary.functions
    left_out = _LEFT_OUT[: rng.choice([2, 3, 3])]
    kept = [each for each in functions if each.name not in left_out] or functions
    if rng.random() < 0.4:  # Most laws are arithmetic.
        return [each for each in kept if each.name in fitter.vocabulary.arithmetic] or kept
    return kept


def _is_within(columns: Floats, least: float, most: float) -> bool:
    sizes = np.abs(columns).max(axis=0)
    return bool(np.all((sizes == 0) | ((sizes >= least) & (sizes <= most))))


def _unprotected(program: Program, inputs: list[Sum], x: Floats, fitter: Fitter) -> Sum:
    """Write a program as a formula, as it behaves on the rows."""
    formulas, values = list(inputs), list(x.T)
    for function, sources in program.steps:
        arguments = [formulas[source] for source in sources]
        values.append(value := function(*(values[source] for source in sources)) + 0 * values[0])
        if not sources or np.ptp(value) <= 1e-12 * np.abs(value).max():
            formulas.append(algebra.constant(value[0], is_free=value[0] != 1))
            continue
        if function == built_in("sqrt") and values[sources[0]].min() < 0:
            (inner,), is_mixed = arguments, values[sources[0]].max() > 0
            arguments = [
                algebra.power(algebra.power(inner, Number(2.0)), Number(0.5))
                if is_mixed
                else algebra.negative(inner)
            ]
        formulas.append(fitter.vocabulary.formula_of(function, *arguments))
        if algebra.size(formulas[-1]) > _LARGEST:
            raise OverflowError
    return formulas[program.outputs[0]]
