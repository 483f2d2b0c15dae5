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
    non_dominated,
    require,
)

from . import algebra
from .algebra import Sum
from .attempt import Attempt, perform
from .fitting import NO_FIT, Fit, Fitter, OutOfEvaluationsError
from .fronts import Fronts
from .representation import Formulas
from .short_runs import InnerOptimizer
from .target import MOST_ROWS, Target, further_outlying, searched_part, targets_of

DEFAULT_FUNCTIONS = "add,sub,mul,div,sqrt,square,pow,exp,ln,sin,cos,tanh,arcsin"
_ROUND, _EVALUATIONS_AN_ATTEMPT = 8, 60_000
_EVALUATIONS_A_REFIT = 20_000
_TOO_FEW_ROWS, _IDLE_ROUNDS = 3, 8


class FormulaSearch(Optimizer, Lazy):
    """Its population is the candidates that no smaller one beats."""

    skip = uses_workers = True
    max_evaluations, stop_below = 1_000_000, 0.0

    def __init__(self, toolbox: Toolbox, max_size: int, inner: str) -> None:
        super().__init__(toolbox)
        self._formulas = require(toolbox, Formulas, "formula-search")
        self._max_size = max_size
        self._inner = InnerOptimizer(inner, self._formulas.primitives.functions)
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
        if left <= 4:
            return
        count = min(self._attempts + 1, _ROUND, max(1, left // _EVALUATIONS_AN_ATTEMPT))
        calls = []
        for _ in range(count):
            number, turn = divmod(self._attempts, len(outputs))
            start: Sum | None = None
            if self._starts:
                output, start = self._starts.pop(0)
            else:
                output = outputs[turn]
                self._attempts += 1
            # However small the budget, each output gets its first attempts.
            share = left // (count * (len(outputs) if number < 2 else 1))
            seed = current_random().getrandbits(64)
            budget = min(max(share, 4), _EVALUATIONS_AN_ATTEMPT)
            attempt = Attempt(
                number, seed, budget, self._max_size, self._inner, fronts.fits[output], start
            )
            calls.append((self._targets, output, attempt))
        results = in_parallel(self.workers, _perform, calls)
        for (_, output, _), (fits, spent) in zip(calls, results, strict=True):
            self.spent += spent
            for fit in fits:
                if fronts.admit(fit, output):
                    self._last_gain = self._attempts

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
        members = [*self.population, *candidates]
        self.population = non_dominated(members, key=lambda each: (each.size, _error(each)))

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

    def saved_state(self) -> dict[str, Any]:
        return {
            "population": self.population,
            "attempts": self._attempts,
            "last_gain": self._last_gain,
            "scored": self._scored,
            "made": self._made,
            "start_fitness": self._start_fitness,
            "fronts": [list(map(self._saved_fit, front)) for front in self._fronts.fits],
            "starts": [(output, self._formulas.genes([each])) for output, each in self._starts],
            "outlying": self._outlying,
        }

    def restore_state(self, saved: dict[str, Any]) -> None:
        self._search_with(saved["outlying"])
        self.population = saved["population"]
        self._attempts = saved["attempts"]
        self._last_gain = saved["last_gain"]
        self._scored = saved["scored"]
        self._made = saved["made"]
        self._start_fitness = saved["start_fitness"]
        self._fronts.fits = [list(map(self._restored_fit, front)) for front in saved["fronts"]]
        self._starts = [(output, self._formulas.formula(each)) for output, each in saved["starts"]]

    def _saved_fit(self, fit: Fit) -> dict[str, Any]:
        return {
            "genes": self._formulas.genes([fit.formula]),
            "score": fit.score,
            "size": fit.size,
            "error": fit.error,
            "complexity": fit.complexity,
        }

    def _restored_fit(self, saved: dict[str, Any]) -> Fit:
        formula = self._formulas.formula(saved["genes"])
        return Fit(saved["score"], saved["size"], saved["error"], formula, saved["complexity"])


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
        ),
        Setting("inner", str, "standard", "the optimizer of the short runs", names="optimizer"),
    ],
    defaults={
        "representation": Formulas.name,
        "scaling": "none",
        "functions": [f"cgp-plugins:{name}" for name in DEFAULT_FUNCTIONS.split(",")],
    },
    needs=["objectives"],
)
