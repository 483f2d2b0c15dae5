"""`tune`: Optuna's TPE, with four runs a trial, as in Trautwein et al. (section 6.1).

A trial is a variant of a study, so tuning is saved, resumed and reported as a study is. Optuna
needs no storage: it is told the saved trials again.
"""

import math
import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import optuna
import pandas as pd
from tqdm import tqdm

from ..api.pickled import Pickled
from ..api.problem import Problem, Task
from ..api.rows import split_rows
from ..api.setting import Setting
from ..engine.executors import executor_for
from ..engine.problems import find_problem
from ..engine.toolbox import TEST_SIZE
from ..errors import InputError
from .cell import EVOLVE, Cell, Row, Variant
from .folder import Folder, writing_to
from .manifest import add_problem, changed
from .plan import FIRST_SEED, MAX_VARIANTS, Plan, spelt
from .runner import run_missing
from .search_space import SearchSpace
from .study_problem import SPLIT, StudyProblem, load_problem

TRIALS = Setting("trials", int, None, "settings to try", at_least=1, at_most=MAX_VARIANTS)
BATCH = Setting("batch", int, 4, "trials that run side by side", at_least=1, at_most=MAX_VARIANTS)
RUNS_A_TRIAL = 4
# Far from the seeds of any study, whose runs would otherwise repeat the lucky ones.
_SEEDS_FROM = 2**31
# After so many settings that do not fit together, TPE gives way to chance, and then we give up.
_TPE_ATTEMPTS, _ATTEMPTS = 5, 200
_FIGURES = ("trial", "score", "outcome")


class Tuned(NamedTuple):
    variant: dict[str, Any]
    """The best trial's optimizer and settings, and the split, as a study takes them."""
    trials: pd.DataFrame
    """Each trial's `score` and settings, the best first. `attrs["outcome"]` words that score."""


def tune(
    problem: Any,
    optimizer: str,
    out: str | os.PathLike[str],
    *,
    trials: int,
    vary: Mapping[str, Any] | None = None,
    seed: int = FIRST_SEED.default,
    batch: int = BATCH.default,
    jobs: int | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> Tuned:
    """Search the declared settings of an optimizer and its components, except those given.

    `settings` are those of `make_toolbox`, and the limits of `evolve`. `vary` gives a setting a
    tuple of two ends, or a list of values. Only the training rows of `data_seed` are used.
    """
    trials, batch, seed = TRIALS.parse(trials), BATCH.parse(batch), FIRST_SEED.parse(seed)
    vary = {key.removesuffix("_"): values for key, values in (vary or {}).items()}
    fixed = {key.removesuffix("_"): value for key, value in settings.items() if value is not None}
    own = {*SPLIT, *(setting.name for setting in find_problem(problem)[0].settings)}
    options = {key: fixed.pop(key) for key in settings if key in own and key in fixed}
    fixed = {"optimizer": optimizer, **fixed}
    ranges = {k: "..".join(map(str, v)) if type(v) is tuple else spelt(v) for k, v in vary.items()}
    search = {"optimizer": optimizer, "seed": seed, "set": sorted(fixed), "vary": ranges}
    name = Path(problem).name if isinstance(problem, str | os.PathLike) else "data"
    whole = load_problem(name, problem, {"data_seed": 0} | options)
    rows_seen = _training_rows(whole)
    tuner = _Tuner(rows_seen, fixed, SearchSpace(rows_seen, fixed, vary), seed)
    with (
        executor_for(jobs, executor) as workers,
        writing_to(out) as folder,
        _quiet_optuna(),
    ):
        _claim(folder, search)
        rows = list(tuner.search(trials, batch, folder, workers))
    table = pd.DataFrame(rows).sort_values("score", kind="stable")
    if not math.isfinite(table["score"].iloc[0]):
        raise InputError(f"No trial had four runs with a finite fitness. See the files in {out}.")
    best = {key: value for key, value in rows[table.index[0]].items() if key not in _FIGURES}
    # The budget belongs to the study. What was set is given back checked and converted.
    known = folder.manifest["variants"]["trial 0"]["on"][rows_seen.name]
    kept = [key for key in fixed if key not in EVOLVE or key == "stagnation"]
    table.attrs["outcome"] = table.pop("outcome").iloc[0]
    variant = {key: known.get(key, fixed[key]) for key in kept} | best
    # Any other split would test the variant on rows that it was tuned on.
    if whole.loaded.contents.task(0, whole.test_size or TEST_SIZE.default).held_out is not None:
        variant |= {key: whole.definition[key] for key in SPLIT}
    return Tuned(variant, table.reset_index(drop=True))


def _claim(folder: Folder, search: dict[str, Any]) -> None:
    """A folder goes on only with the same search."""
    stored: Any = folder.manifest.setdefault("tuning", search)
    if change := changed(stored, search, search):
        raise InputError(
            f"The search has changed since its trials in {folder.path}: {change}. "
            "Repeat the earlier one, or use another folder."
        )


class _TrainingRows(Problem):
    """The training rows of one split, which each run splits again."""

    def __init__(self, whole: Problem, data_seed: int, test_size: float) -> None:
        self._whole, self._split = whole, (data_seed, test_size)
        self.settings, self.function_type = whole.settings, whole.function_type

    def task(self, data_seed: int, test_size: float, **settings: Any) -> Task:
        task = self._whole.task(*self._split, **settings)
        if task.test is None:
            return task
        train, test = split_rows(len(task.train.x), test_size, np.random.default_rng(data_seed))
        return task.changed(
            train=task.train.part(train), test=task.train.part(test) if len(test) else None
        )


def _training_rows(whole: StudyProblem) -> StudyProblem:
    rows = _TrainingRows(whole.loaded.contents, whole.data_seed or 0, whole.test_size)
    share = TEST_SIZE.default if whole.loaded.contents.has_own_test else whole.test_size
    return replace(whole, loaded=Pickled(rows), data_seed=None, test_size=share)


class _Tuner:
    def __init__(
        self, problem: StudyProblem, fixed: dict[str, Any], space: SearchSpace, seed: int
    ) -> None:
        self._problem, self._fixed, self._space, self._seed = problem, fixed, space, seed
        first = _SEEDS_FROM + RUNS_A_TRIAL * seed
        self._seeds = range(first, first + RUNS_A_TRIAL)

    def search(self, trials: int, batch: int, folder: Folder, workers: Executor) -> Iterator[Row]:
        """A batch does not follow the number of workers, so neither does the result."""
        add_problem(folder.manifest, self._problem, folder.path)
        study = optuna.create_study()
        for start in tqdm(range(0, trials, batch), unit="batch", leave=False, disable=None):
            numbers = range(start, min(start + batch, trials))
            asked = [self._ask(study, number, folder) for number in numbers]
            run_missing(Plan([cell for _, cell in asked], self._seeds), folder, workers)
            for number, (trial, cell) in zip(numbers, asked, strict=True):
                score, outcome = self._score(cell, folder)
                study.tell(trial, score)
                picked = {key: cell.given[key] for key in cell.given if key not in self._fixed}
                yield {"trial": number, "score": score, "outcome": outcome, **picked}

    def _ask(self, study: optuna.Study, number: int, folder: Folder) -> tuple[optuna.Trial, Cell]:
        name = f"trial {number}"
        if saved := folder.manifest.setdefault("trials", {}).get(name):
            study.enqueue_trial(saved)
        for attempt in count():
            # A sampler for each trial, so that a search that is resumed goes on as it would have.
            seed = int(np.random.SeedSequence([self._seed, number, attempt]).generate_state(1)[0])
            study.sampler = (
                optuna.samplers.TPESampler(seed=seed, constant_liar=True)
                if attempt < _TPE_ATTEMPTS
                else optuna.samplers.RandomSampler(seed)
            )
            trial = study.ask()
            given = self._fixed | self._space.suggest(trial)
            is_repeat = not saved and trial.params in folder.manifest["trials"].values()
            if is_repeat and attempt < _TPE_ATTEMPTS:  # It would make the very same runs again.
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
                continue
            try:
                cell = Cell.checked(self._problem, Variant(name, name, {}), given, self._seeds[0])
                break
            except InputError:
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
                if attempt == _ATTEMPTS:
                    raise
        folder.manifest["trials"][name] = trial.params
        return trial, cell

    def _score(self, cell: Cell, folder: Folder) -> tuple[float, str]:
        """Return the mean fitness on the rows held out, and what it is in words.

        A failed run makes it infinite. Without such rows, four solutions beat any fitness.
        """
        runs = [folder.finished.get(cell.key(seed), {}) for seed in self._seeds]
        is_split = self._problem.loaded.contents.task(0, self._problem.test_size).test is not None
        goal = cell.definition["stop_below"]
        floor = 0.0 if isinstance(goal, str) else min(goal, 0.0)  # A relative goal is positive.
        if not is_split and all(run.get("solved") for run in runs):
            # A run that minimises spends its whole budget.
            measure = "size" if cell.shrinks else "evaluations"
            measure = "gates" if "gates" in runs[0] else measure
            mean = fmean(run[measure] for run in runs)
            cost = mean if measure == "evaluations" else mean + 1
            unit = "active nodes" if measure == "size" else measure
            return floor - max(1, -floor) / cost, f"{mean:,.0f} {unit}"
        found = [run.get("test_fitness" if is_split else "train_fitness") for run in runs]
        scores = [math.inf if score is None else score for score in found]
        outcome = f"a mean fitness of {fmean(scores):.4g}"
        if goal and not is_split:  # A run gains nothing by going far under the goal.
            scores = [max(score, floor) for score in scores]
        return fmean(scores), outcome


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            # Optuna 4 says so of `constant_liar`, which the user has not chosen.
            warnings.filterwarnings("ignore", ".*constant_liar.* is an experimental feature")
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
