"""One independent piece of the search: find a formula to begin with, improve it, and report."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from . import algebra
from .algebra import ONE, POSITIVE_COLUMN, Base, Number, Sum
from .climbing import Climb
from .expansions import expansion
from .fitting import NO_FIT, Fit, Fitter, OutOfEvaluationsError
from .growing import Library
from .linearised import Linearised, Values
from .openings import (
    best_fits,
    exponents_of,
    scaled_to_target,
    shapes_added,
    shapes_with_factors,
    with_second_shapes,
)
from .restarts import Restart, plan_restart
from .short_runs import InnerOptimizer
from .shrinking import reductions
from .target import Target

FEW_ROWS, MANY_ROWS = 200, 1_500
_FEW_LEAVES, _MOST_LEAVES, _LEAVES_OF_A_RESTART = 3, 300, 10
# What each attempt begins with, in turn. The first ones are the cheapest ways to a good formula.
_OPENING = (
    "powers",
    "constant",
    "shapes",
    "expansion",
    "line",
    "restart",
    "member",
    "added shapes",
)
_CYCLE = ("restart", "member", "restart", "powers", "restart", "member", "restart", "best")
_SHAPE_KINDS = ("shapes", "added shapes")
_SHAPES_EVERY, _EXPANSION_EVERY = 20, 18
# A narrow peak or a fast wave of a single input needs more rows than other formulas to show.
_ROWS_OF_A_CURVE = 512


class Attempt(NamedTuple):
    """`front` has the fits so far on all the target's rows, and `start` is a formula to take up."""

    number: int
    seed: int
    evaluations: int
    max_size: int
    inner: InnerOptimizer
    front: list[Fit]
    start: Sum | None = None


_threads = cache(ThreadpoolController)


def perform(target: Target, attempt: Attempt) -> tuple[list[Fit], int]:
    """Return the fits that may improve the front, and the evaluations that they took."""
    # The arrays are too small for more threads to repay their waiting.
    with _threads().limit(limits=1), np.errstate(all="ignore"):
        work = _Work(target, attempt)
        # A fault of the inner optimizer must not pass for one of the numbers below.
        first = work.beginning()
        # Numbers may leave the range of floats at any step, which ends only this attempt.
        with suppress(OutOfEvaluationsError, ArithmeticError, np.linalg.LinAlgError):
            if target.vocabulary.leaves:
                work.search(first)
        return work.report()


def is_nondominated(fit: Fit, front: list[Fit], penalty: float) -> bool:
    """Whether a fit beats all that are no larger, at the penalty for complexity or at half of it.

    A standard shape may be both larger and less complex than another formula.
    """
    return all(
        fit.score + 0.5 < each.score + max(penalty * (fit.complexity - each.complexity) / 2, 0)
        for each in front
        if each.size <= fit.size
    )


class _Work:
    def __init__(self, target: Target, attempt: Attempt) -> None:
        self._target, self._attempt = target, attempt
        self._rng = rng = np.random.default_rng(attempt.seed)
        self._on_all_rows = Fitter(target, target.rows)
        number = attempt.number
        if attempt.start is not None:
            self._kind = "start"
        elif number < len(_OPENING):
            self._kind = _OPENING[number]
        elif number % _SHAPES_EVERY == 0 and len(target.vocabulary.leaves) <= _FEW_LEAVES:
            self._kind = "added shapes"
        elif number % _EXPANSION_EVERY == _EXPANSION_EVERY - 1:
            self._kind = "expansion"
        else:
            self._kind = _CYCLE[number % len(_CYCLE)]
        if self._kind in _SHAPE_KINDS and target.loss is None:  # Classes have no curve to scan.
            self._kind = "member"
        self._best = best = min(attempt.front)
        self._fits_poorly = self._on_all_rows.share_unexplained(best.error) > 0.01 and number > 0
        if self._kind == "expansion" and self._fits_poorly and number >= len(_OPENING):
            self._kind = "member"  # By now an exact law would have been approached.
        count = FEW_ROWS
        if self._kind in ("best", "start", "line"):
            count = self._on_all_rows.count if self._fits_poorly else MANY_ROWS
        elif self._kind in _SHAPE_KINDS:
            count = _ROWS_OF_A_CURVE if len(target.vocabulary.leaves) == 1 else FEW_ROWS
        elif self._fits_poorly and self._kind != "restart" and number > 8:
            count = MANY_ROWS
        rows = target.sample(count, rng)
        # Some evaluations are kept for fitting the results to all the rows.
        self._kept = attempt.evaluations // 4
        self._fitter = Fitter(target, rows, attempt.evaluations - self._kept)
        # What a unit of complexity has gained so far, for each row.
        self._gain = (
            (attempt.front[0].score - best.score)
            / max(best.complexity, 1)
            / self._on_all_rows.count
        )
        self._parsimony = 0 if count > FEW_ROWS else self._gain * rng.choice([0.1, 0.3, 0.6])
        if self._kind == "shapes":  # They are short already.
            self._parsimony = 0
        self._climb = Climb(self._fitter, attempt.max_size, self._parsimony * len(rows.y), rng)

    def beginning(self) -> Callable[[], Sum] | None:
        """Return what makes the first formula, after any short run that it needs."""
        if self._kind in _SHAPE_KINDS:
            return None
        if self._kind != "restart":
            return {
                "start": self._from_start,
                "constant": self._from_constant,
                "line": self._from_line,
                "powers": self._from_powers,
                "expansion": self._from_expansion,
                "member": self._from_member,
                "best": self._from_best,
            }[self._kind]
        if not self._target.vocabulary.leaves:
            return None
        restart = algebra.if_defined(self._plan_restart)
        if restart is None:
            return None
        program, evaluations = self._attempt.inner.perform(restart.run)
        self._fitter.left -= evaluations
        return partial(restart.formula, program, self._fitter)

    def search(self, first: Callable[[], Sum] | None) -> None:
        climb, rng = self._climb, self._rng
        fit = NO_FIT if first is None else climb.tried(first, passes=15)
        if self._kind in _SHAPE_KINDS:
            fit = self._best_shape()
        elif self._kind == "line":
            fit = climb.shrunk(fit, patience=3)
        elif self._kind == "restart":
            fit = climb.freed(climb.shrunk(fit, patience=3))
        elif self._kind == "member" and fit is not NO_FIT and rng.random() < 0.6:
            fit = self._perturbed(fit)
        elif fit is NO_FIT:
            fit = climb.tried(self._from_constant)
        if fit is not NO_FIT:
            leaves = self._leaves(
                _MOST_LEAVES if rng.random() < 0.5 or self._attempt.number < 2 else 12
            )
            library = Library(
                self._fitter, leaves, 900 if self._fitter.count <= FEW_ROWS else 300, rng
            )
            fit = climb.climb(fit, library, 2 if self._kind == "restart" else 5)
            if self._is_promising(fit):  # Its shorter forms are likely to be good too.
                climb.shrunk(fit, patience=math.inf if self._fitter.count <= FEW_ROWS else 2)

    def _is_promising(self, fit: Fit) -> bool:
        return all(fit.error < each.error for each in self._attempt.front if each.size <= fit.size)

    def _leaves(self, most: int) -> list[Base]:
        """Those of the best formula, and others at random."""
        leaves = self._target.vocabulary.leaves
        used = {base for base, _ in algebra.factors_in(self._best.formula)}
        order = sorted(self._rng.permutation(len(leaves)), key=lambda at: leaves[at] not in used)
        return [leaves[at] for at in order[: max(most, min(len(used & {*leaves}) + 2, 2 * most))]]

    def _from_start(self) -> Sum:
        return self._attempt.start or ()

    def _from_constant(self) -> Sum:
        return self._attempt.front[0].formula

    def _from_line(self) -> Sum:
        fitter, values = self._fitter, Values(self._fitter)
        columns = {leaf: values.of_factor((leaf, ONE)) for leaf in self._leaves(_MOST_LEAVES)}
        correlation = {
            leaf: np.nan_to_num(abs(np.corrcoef(each, fitter.y)[0, 1]))
            for leaf, each in columns.items()
        }
        chosen = sorted(correlation, key=lambda leaf: -correlation[leaf])[
            : min(fitter.count // 4, 24)
        ]
        slight = 1e-6 * float(fitter.y.std())
        terms = (
            algebra.product(
                Number(slight / float(np.abs(columns[leaf]).max()), True), [(leaf, ONE)]
            )
            for leaf in chosen
        )
        return algebra.add(self._from_constant(), *terms)

    def _from_expansion(self) -> Sum:
        make = partial(expansion, self._fitter, self._leaves(10), self._attempt.max_size)
        return algebra.if_defined(make) or self._from_member()

    def _from_best(self) -> Sum:
        return self._best.formula

    def _from_member(self) -> Sum:
        parsimony = self._gain * self._on_all_rows.count * math.exp(self._rng.uniform(-2, 1))
        return min(
            self._attempt.front[1:] or self._attempt.front,
            key=lambda fit: fit.score + parsimony * fit.complexity,
        ).formula

    def _perturbed(self, fit: Fit) -> Fit:
        for _ in range(self._rng.integers(1, 4)):
            if options := list(reductions(Linearised(fit, self._fitter))):
                trial = self._climb.tried(options[self._rng.integers(len(options))].formula)
                fit = fit if trial is NO_FIT else trial
        return fit

    def _from_powers(self) -> Sum:
        has_power = "pow" in self._target.vocabulary.arithmetic
        factors = []
        for leaf, exponent in exponents_of(self._fitter, self._leaves(12)).items():
            if has_power and self._attempt.number == 0 and leaf.name == POSITIVE_COLUMN:
                factors.append((leaf, Number(exponent, True)))
            else:
                doubt = min(1, 4 * abs(exponent - round(exponent)))
                simple = round(exponent + self._rng.normal() * 0.3 * doubt)
                factors.append((leaf, Number(float(simple))))
        return scaled_to_target(self._fitter, algebra.product(ONE, factors))

    def _best_shape(self) -> Fit:
        fitter, leaves = self._fitter, self._leaves(12)
        if self._kind == "added shapes":
            starts = shapes_added(fitter, leaves, self._from_member(), self._rng)
            return min(best_fits(self._climb, starts), default=NO_FIT)
        fits = best_fits(self._climb, shapes_with_factors(fitter, leaves))
        if len(leaves) == 1:
            fits += with_second_shapes(self._climb, leaves[0], fits)
        return min(fits, default=NO_FIT)

    def _plan_restart(self) -> Restart:
        """Often take out the columns that seem to be plain factors, which leaves less to find."""
        leaves = self._leaves(_LEAVES_OF_A_RESTART)
        factors: dict[Base, Number] = {}
        if (self._rng.random() < 0.6 and not self._fits_poorly) or self._rng.random() < 0.4:
            factors = algebra.if_defined(self._plain_factors) or {}
        rest = [leaf for leaf in leaves if leaf not in factors or self._rng.random() < 0.2]
        known = algebra.product(ONE, factors.items())
        return plan_restart(self._fitter, rest or leaves, known, self._rng)

    def _plain_factors(self) -> dict[Base, Number]:
        formula = self._from_member()
        if len(formula) == 1 and self._rng.random() < 0.5:
            bases = [base for base, _ in algebra.factors_in(formula)]
            exponents = {
                base: each.value
                for base, each in formula[0].factors
                if base.name == POSITIVE_COLUMN and bases.count(base) == 1
            }
        else:
            exponents = exponents_of(self._fitter, self._leaves(12))
        return {
            leaf: Number(float(round(exponent)))
            for leaf, exponent in exponents.items()
            if round(exponent) and abs(exponent - round(exponent)) < 0.08
        }

    def report(self) -> tuple[list[Fit], int]:
        on_all_rows, front, found = self._on_all_rows, list(self._attempt.front), []
        on_all_rows.left = self._fitter.left + self._kept
        gain_of_fitting = 2 * on_all_rows.count / self._fitter.count
        with suppress(OutOfEvaluationsError):
            for fit in sorted(self._climb.best.values()):
                unfitted = on_all_rows.fit(fit.formula, passes=1)
                optimistic = unfitted.score - gain_of_fitting * algebra.free_numbers(fit.formula)
                if is_nondominated(unfitted._replace(score=optimistic), front, on_all_rows.penalty):
                    fit = (
                        on_all_rows.fit(fit.formula, passes=12)
                        if on_all_rows.left > 0
                        else unfitted
                    )
                    if is_nondominated(fit, front, on_all_rows.penalty):
                        front.append(fit)
                        found.append(fit)
        return found, self._attempt.evaluations - int(on_all_rows.left)
