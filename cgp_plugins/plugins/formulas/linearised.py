"""A fitted formula to first order: how its error would change with each of its parts."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import algebra
from .algebra import BRACKET, INDICATOR, ONE, Base, Factor, Number, Sum, Term
from .fitting import Fit, Fitter

Floats = NDArray[np.float64]


class Values:
    """Computes parts of formulas on a fitter's rows."""

    def __init__(self, fitter: Fitter) -> None:
        self._columns, self.functions = fitter.columns, fitter.vocabulary.calls
        self.ones = np.ones(fitter.count)
        self._known: dict[Factor, Floats] = {}

    def of_sum(self, terms: Sum) -> Floats:
        return sum(map(self.of_term, terms), 0 * self.ones)

    def of_term(self, term: Term) -> Floats:
        result = term.coefficient.value * self.ones
        for factor in term.factors:
            result *= self.of_factor(factor)
        return result

    def of_factor(self, factor: Factor) -> Floats:
        if (known := self._known.get(factor)) is None:
            base, exponent = factor
            known = (
                self._of_base(base)
                if exponent == ONE
                else self.of_factor((base, ONE)) ** exponent.value
            )
            self._known[factor] = known
        return known

    def _of_base(self, base: Base) -> Floats:
        if not base.arguments:
            column = self._columns[base.column]
            return 1.0 * (column == base.category) if base.name == INDICATOR else column
        arguments = list(map(self.of_sum, base.arguments))
        return arguments[0] if base.name == BRACKET else self.functions[base.name](*arguments)


class Site(NamedTuple):
    """A sum within a formula. `sensitivity` is how the weighted answers change with it."""

    terms: Sum
    sensitivity: Floats
    within: Base | None = None
    side: int = 0
    with_base: Callable[[Sum], Sum] = lambda terms: terms
    """Return the whole formula with a sum in place of the function or brackets `within`."""

    def with_sum(self, terms: Sum) -> Sum:
        if self.within is None:
            return terms
        arguments = list(self.within.arguments)
        arguments[self.side] = terms
        return self.with_base(algebra.applied(self.within.name, *arguments))

    def with_term(self, index: int, new: Sum) -> Sum:
        return self.with_sum(algebra.add(self.terms[:index], new, self.terms[index + 1 :]))


def without(term: Term, place: int) -> Term:
    return Term(term.factors[:place] + term.factors[place + 1 :], term.coefficient)


class Linearised:
    """After a change d of the weighted answers, the error goes with |`residual` + d|^2.

    `basis` spans the changes that the free numbers can undo.
    """

    def __init__(self, fit: Fit, fitter: Fitter) -> None:
        self.fit, self.values = fit, Values(fitter)
        fitter.weigh_for(fit.formula)
        fitter.error_of(self.values.of_sum(fit.formula))
        root = np.sqrt(fitter.rows.curvature)
        self.residual = np.nan_to_num(fitter.rows.slope / root)
        self.sites = list(self._sites(Site(fit.formula, root)))
        columns = dict(self._derivatives())
        jacobian = np.nan_to_num(
            np.reshape([*columns.values()], (-1, fitter.count)), posinf=0, neginf=0
        )
        peaks = np.abs(jacobian).max(axis=1, keepdims=True, initial=1e-300)
        lengths = peaks * np.linalg.norm(jacobian / peaks, axis=1, keepdims=True).clip(1e-300)
        turn, strengths, basis = np.linalg.svd(
            np.nan_to_num(jacobian / lengths), full_matrices=False
        )
        self.basis = basis[strengths > 1e-9]
        freedom = np.linalg.norm(turn / strengths.clip(1e-14), axis=1)
        self.stiffness = dict(zip(columns, (lengths[:, 0] / freedom).tolist(), strict=True))
        """By (site, term, factor or None): the root of what moving a free number by 1 costs."""
        self.steepness = dict(zip(columns, lengths[:, 0].clip(1e-300).tolist(), strict=True))
        """The same, if the other numbers stay as they are."""

    def _sites(self, site: Site) -> Iterator[Site]:
        yield site
        values = self.values
        for index, term in enumerate(site.terms):
            for place, (base, exponent) in enumerate(term.factors):
                if not base.arguments:
                    continue
                outer = site.sensitivity * values.of_term(without(term, place))
                if exponent != ONE:
                    outer = (
                        outer
                        * exponent.value
                        * values.of_factor((base, Number(exponent.value - 1)))
                    )
                for side, argument in enumerate(base.arguments):
                    rebuilt = partial(_with_base, site, index, place)
                    yield from self._sites(
                        Site(argument, outer * self._slope(base, side), base, side, rebuilt)
                    )

    def _slope(self, base: Base, side: int) -> Any:
        if base.name == BRACKET:
            return 1.0
        arguments = list(map(self.values.of_sum, base.arguments))
        nudge = 1e-7 * np.abs(arguments[side]) + 1e-10
        arguments[side] += nudge
        return (
            self.values.functions[base.name](*arguments) - self.values.of_factor((base, ONE))
        ) / nudge

    def _derivatives(self) -> Iterator[tuple[Any, Floats]]:
        for at, site in enumerate(self.sites):
            for index, term in enumerate(site.terms):
                effect = site.sensitivity * self.values.of_term(term)
                if term.coefficient.is_free:
                    yield (at, index, None), effect / term.coefficient.value
                for place, (base, exponent) in enumerate(term.factors):
                    if exponent.is_free:
                        yield (
                            (at, index, place),
                            effect * np.log(np.abs(self.values.of_factor((base, ONE)))),
                        )

    def cost_of(self, change: Floats) -> float:
        """What a change adds to the error, once the free numbers are fitted again."""
        left = change - (self.basis @ change) @ self.basis
        return float(left @ (left + 2 * self.residual))


def _with_base(site: Site, index: int, place: int, base: Sum) -> Sum:
    factor = algebra.power(base, site.terms[index].factors[place][1])
    return site.with_term(index, algebra.multiply((without(site.terms[index], place),), factor))


def share_of(wanted: Floats, given: Floats) -> float:
    """Return the multiple of `given` that is nearest to `wanted`."""
    unit = np.abs(given).max()
    return float((given / unit) @ wanted / ((given / unit) @ given))
