"""The optimizer `formula-search`, which works in rounds of independent attempts."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from cgp_plugins.api import (
    Component,
    Individual,
    Lazy,
    Optimizer,
    Pickled,
    Setting,
    Toolbox,
    clone,
    current_random,
    in_parallel,
    lazy,
    require,
)
from cgp_plugins.engine.registry import OUR_PACKAGE

from . import algebra
from .algebra import Sum
from .attempt import Attempt, perform
from .fitting import NO_FIT, Fit, Fitter, OutOfEvaluationsError
from .fronts import Fronts
from .representation import Formulas
from .target import MOST_ROWS, Target, further_outlying, searched_part, targets_of

DEFAULT_FUNCTIONS = "add,sub,mul,div,sqrt,square,pow,exp,ln,sin,cos,tanh,arcsin"
_ROUND, _EVALUATIONS_AN_ATTEMPT = 8, 60_000
_EVALUATIONS_A_REFIT = 20_000
_TOO_FEW_ROWS, _IDLE_ROUNDS = 3, 8
_SAVED = ("population", "_attempts", "_last_gain", "_scored", "_made", "_start_fitness")


class FormulaSearch(Optimizer, Lazy):
    """Its population is the candidates that no smaller one beats."""

    skip = uses_workers = True
    max_evaluations, stop_below = 1_000_000, 0.0

    def __init__(self, toolbox: Toolbox, max_size: int) -> None:
        super().__init__(toolbox)
        self._formulas, self._max_size = require(toolbox, Formulas, "formula-search"), max_size
        # With next to no formulas to try, the attempts would take hours to spend the budget.
        if len(toolbox.task.train.x) <= _TOO_FEW_ROWS or not self._formulas.vocabulary.leaves:
            self.stagnation = _IDLE_ROUNDS

    def start(self) -> None:
        super().start()
        self._search_with([])
        self._attempts, self._last_gain, self._start_fitness = 0, 0, np.inf
        # The checksums of all candidates so far, and of the latest that were its own.
        self._scored: list[int] = []
        self._made: list[int] = []
        self._starts: list[tuple[int, Sum]] = []

    def _search_with(self, outlying: list[int]) -> None:
        """Begin new fronts, on rows that include these of a large table."""
        self._outlying = outlying
        self._scratch.pop("_targets", None)
        self._scratch.pop("_fronts", None)

    def start_from(self, starts: Sequence[Individual]) -> None:
        self._start_fitness = self.toolbox.built["evaluate"](starts[0])[0]

    @lazy
    def _whole_targets(self) -> list[Target]:
        return targets_of(self.toolbox.task, self._formulas.vocabulary)

    @lazy
    def _targets(self) -> Pickled[list[Target]]:
        return Pickled([searched_part(each, self._outlying) for each in self._whole_targets])

    @lazy
    def _fronts(self) -> Fronts:
        return Fronts(self._targets.contents)

    def generate(self) -> list[Individual]:
        if not (candidates := self._unscored()) and not self.is_solved:
            self._bring_in_outlying_rows()
            self._do_round()
            candidates = self._unscored()
        if not candidates:
            candidates = [clone(self.population[-1])]
            if not self.spent:  # The last few evaluations are too few for an attempt.
                del candidates[0].fitness.values
        self._made = list(map(_checksum, candidates))
        return candidates

    def _unscored(self) -> list[Individual]:
        zeros: list[Sum] = [()] * (self.toolbox.task.outputs - len(self._fronts.fits))
        genomes = (self._formulas.genes(zeros + each) for each in self._fronts.models())
        candidates = (Individual(self._formulas, genes) for genes in genomes)
        return [each for each in candidates if _checksum(each) not in self._scored]

    def _bring_in_outlying_rows(self) -> None:
        """Check the best formulas on all the rows of a large table."""
        is_large = len(self.toolbox.task.train.x) > MOST_ROWS
        if not is_large or not self._attempts or self.allowance < 2 * _EVALUATIONS_A_REFIT:
            return
        earlier, outlying = self._fronts, list(self._outlying)
        for output, whole in enumerate(self._whole_targets):
            best = min(earlier.fits[output]).formula
            outlying += further_outlying(whole, best, outlying, earlier.floor(output))
        if outlying == self._outlying:
            return
        self._search_with(outlying)
        share = _EVALUATIONS_A_REFIT // len(earlier.fits)
        for output, target in enumerate(self._targets.contents):
            fitter = Fitter(target, target.rows, share)
            with suppress(OutOfEvaluationsError), np.errstate(all="ignore"):
                for fit in sorted(earlier.fits[output][1:]):
                    if (again := fitter.fit(fit.formula, passes=4)) is not NO_FIT:
                        self._fronts.admit(again, output)
            self.spent += share - int(fitter.left)

    def _do_round(self) -> None:
        """The first rounds are small, so that a simple law is found at once."""
        fronts = self._fronts
        outputs = fronts.inexact_outputs() or range(len(fronts.fits))
        left = self.allowance - self.spent - min(self.allowance // 4, 20)
        count = min(self._attempts + 1, _ROUND, max(1, left // _EVALUATIONS_AN_ATTEMPT))
        calls = []
        for _ in range(count if left > 4 else 0):
            number, turn = divmod(self._attempts, len(outputs))
            output, start = self._starts.pop(0) if self._starts else (outputs[turn], None)
            self._attempts += start is None
            # However small the budget, each output gets its first attempts.
            share = left // (count * (len(outputs) if number < 2 else 1))
            seed = current_random().getrandbits(64)
            budget = min(max(share, 4), _EVALUATIONS_AN_ATTEMPT)
            attempt = Attempt(number, seed, budget, self._max_size, fronts.fits[output], start)
            calls.append((self._targets, output, attempt))
        results = in_parallel(self.workers, _perform, calls)
        for (_, output, _), (fits, spent) in zip(calls, results, strict=True):
            self.spent += spent
            for fit in fits:
                self._last_gain = self._attempts if fronts.admit(fit, output) else self._last_gain

    @property
    def is_solved(self) -> bool:  # type: ignore[override]
        if self._fronts.inexact_outputs() or self._unscored():
            return False
        # The search sees only some of the rows of a large table.
        task, best = self.toolbox.task, _error(self.population[-1])
        if len(task.train.x) > MOST_ROWS and best > 1e-9 * abs(_error(self.population[0])):
            return False
        # A long formula may yet have a shorter form.
        size = sum(min(front).size for front in self._fronts.fits)
        return self._attempts - self._last_gain >= size - 8

    def update(self, candidates: list[Individual]) -> None:
        for candidate in candidates:
            if _checksum(candidate) not in self._made:  # It is a start or a migrant.
                self._starts += enumerate(self._by_front(candidate))
        self._scored = sorted({*self._scored, *map(_checksum, candidates)})
        members, self.population = [*self.population, *candidates], []
        for member in sorted(members, key=lambda each: (each.size, _error(each))):
            if not self.population or _error(member) < _error(self.population[-1]):
                self.population.append(member)

    def _by_front(self, individual: Individual) -> list[Sum]:
        formulas = self._formulas.formulas(individual.genes)
        if len(formulas) > len(self._fronts.fits):
            return [algebra.add(formulas[1], algebra.negative(formulas[0]))]
        return formulas

    def choose(self, front: Sequence[Individual]) -> int:
        """Take the shortest description of the rows, among those no worse than the start."""
        keys = [
            (_error(each) > self._start_fitness, self._fronts.score(self._by_front(each)))
            for each in front
        ]
        return keys.index(min(keys))

    def saved_state(self) -> Any:
        genes = self._formulas.genes
        fronts = [
            [(genes([fit.formula]), *fit._replace(formula=())) for fit in front]
            for front in self._fronts.fits
        ]
        starts = [(output, genes([formula])) for output, formula in self._starts]
        return [getattr(self, name) for name in _SAVED], fronts, starts, self._outlying

    def restore_state(self, saved: Any) -> None:
        (values, fronts, starts, *outlying), formula = saved, self._formulas.formula
        self._search_with(outlying[0] if outlying else [])
        vars(self).update(zip(_SAVED, values, strict=True))
        self._starts = [(output, formula(genes)) for output, genes in starts]
        self._fronts.fits = [
            [Fit(*fit)._replace(formula=formula(genes)) for genes, *fit in front]
            for front in fronts
        ]


def _checksum(individual: Individual) -> int:
    return zlib.crc32(individual.genes.tobytes())


def _error(individual: Individual) -> float:
    return individual.fitness.values[0]


def _perform(targets: Pickled[list[Target]], output: int, attempt: Attempt) -> Any:
    return perform(targets.contents[output], attempt)


FORMULA_SEARCH = Component(
    "formula-search",
    FormulaSearch,
    "short formulas with fitted constants, from simple to accurate",
    settings=[
        Setting(
            "max_size",
            int,
            75,
            "the most nodes of a formula",
            at_least=1,
            at_most=150,
            tune=(20, 100),
        )
    ],
    defaults={
        "representation": Formulas.name,
        "scaling": "none",
        "functions": [f"{OUR_PACKAGE}:{name}" for name in DEFAULT_FUNCTIONS.split(",")],
    },
    needs=["objectives"],
)
