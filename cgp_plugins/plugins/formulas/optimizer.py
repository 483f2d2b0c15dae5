"""The optimizer `formula-search`, which works in rounds of independent attempts."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from cgp_plugins import Regression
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
from .conclusion import Conclusion, concluded, described
from .contest import Contest
from .errors import Errors
from .fitting import Fit
from .front import Front
from .fronts import models
from .rare import missed_category
from .representation import Formulas
from .short_runs import InnerOptimizer
from .standard_errors import constants_of
from .target import MOST_ROWS, Target, further_outlying, searched_part, targets_of

DEFAULT_FUNCTIONS = "add,sub,mul,div,sqrt,square,pow,exp,ln,sin,cos,tanh,arcsin"
_ROUND, _EVALUATIONS_AN_ATTEMPT = 8, 60_000
_EVALUATIONS_A_REFIT = 20_000
_TOO_FEW_ROWS, _IDLE_ROUNDS = 3, 8
_LEAST_ROWS_TO_SPLIT, _FEW_ROWS = 200, 500


class FormulaSearch(Optimizer, Lazy):
    """Its population is the candidates that no smaller one beats."""

    skip = uses_workers = True
    max_evaluations, stop_below = 600_000, 0.0

    def __init__(self, toolbox: Toolbox, max_size: int, inner: str) -> None:
        super().__init__(toolbox)
        self._formulas = require(toolbox, Formulas, "formula-search")
        self._max_size = max_size
        self._inner = InnerOptimizer(inner, self._formulas.primitives.functions)
        # An evaluation on few rows takes nearly as long, and there is less to find in them.
        if len(toolbox.task.train.x) < _FEW_ROWS:
            self.max_evaluations //= 2
        # With next to no formulas to try, the attempts would take hours to spend the budget.
        if len(toolbox.task.train.x) <= _TOO_FEW_ROWS or not self._formulas.vocabulary.leaves:
            self.stagnation = _IDLE_ROUNDS

    @property
    def warm_up(self) -> Callable[[], Any]:  # type: ignore[override]
        return partial(self._inner.warm_up, self._formulas.primitives.functions)

    def start(self) -> None:
        super().start()
        self._search_with([], [])
        self._attempts, self._last_gain, self._start_fitness = 0, 0, np.inf
        # The checksums of all candidates so far, and of the latest that were its own.
        self._scored: list[int] = []
        self._made: list[int] = []
        self._starts: list[tuple[int, Sum]] = []

    def _search_with(self, outlying: list[int], rare: list[int]) -> None:
        """Begin new fronts, on rows that include these of a large table."""
        self._outlying, self._rare = outlying, rare
        self._scratch.pop("_targets", None)
        self._scratch.pop("_contests", None)

    def start_from(self, starts: Sequence[Individual]) -> None:
        self._start_fitness = self.toolbox.built["evaluate"](starts[0])[0]

    @lazy
    def _whole_targets(self) -> list[Target]:
        return targets_of(self.toolbox.task, self._formulas.vocabulary)

    @lazy
    def _targets(self) -> Pickled[list[Target]]:
        picked = self._outlying, self._rare
        return Pickled([searched_part(each, *picked) for each in self._whole_targets])

    @lazy
    def _contests(self) -> list[Contest]:
        is_default = not self.toolbox.settings.get("loss")
        return [
            Contest(each, is_default and each.loss == Regression.loss)
            for each in self._targets.contents
        ]

    @property
    def _leaders(self) -> list[Front]:
        return [each.leader for each in self._contests]

    def generate(self) -> list[Individual]:
        if not (candidates := self._unscored()) and not self.is_solved:
            errors = [each.errors for each in self._leaders]
            self._bring_in_outlying_rows()
            self._do_round()
            if errors != [each.errors for each in self._leaders]:
                self._scored = []  # What has lost under other errors may win now.
            candidates = self._unscored()
        if not candidates:
            candidates = [clone(self.population[-1])]
            if not self.spent:  # The last few evaluations are too few for an attempt.
                del candidates[0].fitness.values
        self._made = list(map(_checksum, candidates))
        return candidates

    def _individual(self, formulas: list[Sum]) -> Individual:
        zeros: list[Sum] = [()] * (self.toolbox.task.outputs - len(formulas))
        return Individual(self._formulas, self._formulas.genes(zeros + formulas))

    def _unscored(self) -> list[Individual]:
        candidates = map(self._individual, models(self._leaders))
        return [each for each in candidates if _checksum(each) not in self._scored]

    def _bring_in_outlying_rows(self) -> None:
        """Check the best formulas on all the rows of a large table."""
        is_large = len(self.toolbox.task.train.x) > MOST_ROWS
        if not is_large or not self._attempts or self.allowance < 2 * _EVALUATIONS_A_REFIT:
            return
        earlier, outlying, rare = self._contests, list(self._outlying), list(self._rare)
        for output, front in enumerate(self._leaders):
            whole = self._whole_targets[output]._replace(is_relative=front.errors.is_relative)
            best = front.best.formula
            outlying += further_outlying(whole, best, outlying, front.fitter.unseen)
            has_room = len(rare) < MOST_ROWS // 2 and not front.is_exact
            if has_room and (missed := missed_category(whole, best, rare)):
                rare += missed[0]
                self._starts.append((output, algebra.add(best, missed[1])))
        if (outlying, rare) == (self._outlying, self._rare):
            return
        self._search_with(outlying, rare)
        for before, contest in zip(earlier, self._contests, strict=True):
            self.spent += contest.follow(before, _EVALUATIONS_A_REFIT // len(earlier))

    def _do_round(self) -> None:
        """The first rounds are small, so that a simple law is found at once."""
        contests = self._contests
        inexact = [at for at, each in enumerate(contests) if not each.is_exact]
        outputs = inexact or range(len(contests))
        left = self.allowance - self.spent - min(self.allowance // 4, 20)
        if left <= 4:
            return
        for_review = min(left // 10, 2 * _EVALUATIONS_A_REFIT) if contests[0].is_open else 0
        left -= for_review
        count = min(self._attempts + 1, _ROUND, max(1, left // _EVALUATIONS_AN_ATTEMPT))
        calls, fronts = [], []
        for _ in range(count):
            number, turn = divmod(self._attempts, len(outputs))
            output, start = self._starts.pop(0) if self._starts else (outputs[turn], None)
            front = contests[output].next_front() if start is None else contests[output].leader
            # However small the budget, each output gets its first attempts.
            share = left // (count * (len(outputs) if number < 2 else 1))
            seed = current_random().getrandbits(64)
            budget = min(max(share, 4), _EVALUATIONS_AN_ATTEMPT)
            attempt = Attempt(
                front.attempts, seed, budget, self._max_size, self._inner, front.fits, start
            )
            if start is None:
                self._attempts += 1
                front.attempts += 1
            calls.append((self._targets, output, front.errors, attempt))
            fronts.append(front)
        found: list[list[tuple[Front, Fit]]] = [[] for _ in contests]
        scores = [each.score for each in self._leaders]
        results = in_parallel(self.workers, _perform, calls)
        for (_, output, *_), front, (fits, spent) in zip(calls, fronts, results, strict=True):
            self.spent += spent
            for fit in fits:
                front.admit(fit)
                found[output].append((front, fit))
        for contest, fits in zip(contests, found, strict=True):
            self.spent += contest.review(fits, for_review // len(contests))
        if scores != [each.score for each in self._leaders]:
            self._last_gain = self._attempts

    @property
    def is_solved(self) -> bool:  # type: ignore[override]
        if not all(each.is_exact for each in self._contests) or self._unscored():
            return False
        # The search sees only some of the rows of a large table.
        task, best = self.toolbox.task, _error(self.population[-1])
        if len(task.train.x) > MOST_ROWS and best > 1e-9 * abs(_error(self.population[0])):
            return False
        # A long formula may yet have a shorter form.
        size = sum(front.best.size for front in self._leaders)
        return self._attempts - self._last_gain >= size - 8

    def update(self, candidates: list[Individual]) -> None:
        for candidate in candidates:
            if _checksum(candidate) not in self._made:  # It is a start or a migrant.
                self._starts += enumerate(self._by_front(candidate))
        self._scored = sorted({*self._scored, *map(_checksum, candidates)})
        members = [*self.population, *candidates]
        self.population = [members[at] for at in self.front(members)]

    def _by_front(self, individual: Individual) -> list[Sum]:
        formulas = self._formulas.formulas(individual.genes)
        if len(formulas) > len(self._contests):
            return [algebra.add(formulas[1], algebra.negative(formulas[0]))]
        return formulas

    def _judged(self, individual: Individual) -> list[Fit]:
        pairs = zip(self._leaders, self._by_front(individual), strict=True)
        return [front.judged(formula) for front, formula in pairs]

    @property
    def _has_plain_errors(self) -> bool:
        """Whether the errors that lead are those of the run's fitness."""
        return all(front.errors == Errors() for front in self._leaders)

    def front(self, candidates: Sequence[Individual]) -> list[int]:
        """Keep the choice, and those that no smaller one beats under the errors that lead."""
        errors = list(map(_error, candidates))
        if not self._has_plain_errors:
            errors = [sum(fit.error for fit in self._judged(each)) for each in candidates]
        sizes, choice = [each.size for each in candidates], self.choose(candidates)
        # One that beats the choice in both has lost to it by its form, such as by a pole.
        others = [
            at
            for at in range(len(candidates))
            if errors[at] < np.inf and (sizes[at] > sizes[choice] or errors[at] > errors[choice])
        ]
        return non_dominated([choice, *others], key=lambda at: (sizes[at], errors[at]))

    def choose(self, front: Sequence[Individual]) -> int:
        """Take the shortest description of the rows, among those no worse than the start."""
        most = self._start_fitness if self._has_plain_errors else np.inf
        keys = [
            (_error(each) > most, sum(fit.score for fit in self._judged(each)), _error(each))
            for each in front
        ]
        return keys.index(min(keys))

    def _concluded(self, choice: Individual) -> tuple[list[Conclusion], str | None]:
        picked = [*self._outlying, *self._rare]
        return concluded(self._by_front(choice), self._contests, self.toolbox.task, picked)

    def final(self, choice: Individual) -> Individual | None:
        formulas = [each.formula for each in self._concluded(choice)[0]]
        return None if formulas == self._by_front(choice) else self._individual(formulas)

    def details(self, result: Individual) -> dict[str, Any]:
        conclusions, note = self._concluded(result)
        details = described(conclusions, [each.name for each in self.toolbox.task.targets])
        details["constants"] = constants_of((each.formula, each.target) for each in conclusions)
        if note:
            details["notes"].append(note)
        return details

    def saved_state(self) -> dict[str, Any]:
        return {
            "population": self.population,
            "attempts": self._attempts,
            "last_gain": self._last_gain,
            "scored": self._scored,
            "made": self._made,
            "start_fitness": self._start_fitness,
            "contests": [
                [front.saved(self._formulas) for front in each.fronts] for each in self._contests
            ],
            "starts": [(output, self._formulas.genes([each])) for output, each in self._starts],
            "outlying": self._outlying,
            "rare": self._rare,
        }

    def restore_state(self, saved: dict[str, Any]) -> None:
        self._search_with(saved["outlying"], saved["rare"])
        self.population = saved["population"]
        self._attempts = saved["attempts"]
        self._last_gain = saved["last_gain"]
        self._scored = saved["scored"]
        self._made = saved["made"]
        self._start_fitness = saved["start_fitness"]
        for contest, fronts in zip(self._contests, saved["contests"], strict=True):
            contest.fronts = [
                Front.restored(each, contest.target, self._formulas) for each in fronts
            ]
        self._starts = [(output, self._formulas.formula(each)) for output, each in saved["starts"]]


def _checksum(individual: Individual) -> int:
    return zlib.crc32(individual.genes.tobytes())


def _error(individual: Individual) -> float:
    return individual.fitness.values[0]


def _perform(targets: Pickled[list[Target]], output: int, errors: Errors, attempt: Attempt) -> Any:
    return perform(errors.applied_to(targets.contents[output]), attempt)


def _test_size(rows: int, settings: Mapping[str, Any]) -> float | None:
    """A small table needs all its rows, and a fifth of them would say little."""
    return 0.0 if rows < _LEAST_ROWS_TO_SPLIT or settings.get("form") else None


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
    test_size=_test_size,
)
