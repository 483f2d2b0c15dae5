"""What the runs on one problem are compared by."""

from typing import NamedTuple

import numpy as np
import pandas as pd

EVALUATIONS = "evaluations to solve"


class Measure(NamedTuple):
    name: str
    scores: pd.DataFrame
    """A row for each seed and a column for each variant. Lower is better, and NaN is no run."""


def fitness(runs: pd.DataFrame) -> Measure:
    """On the test rows, if there are any. A fitness that was not finite is infinite."""
    if runs["test_fitness"].notna().any():
        return _measure("test fitness", runs, runs["test_fitness"].fillna(np.inf))
    return _measure("training fitness", runs, runs["train_fitness"].fillna(np.inf))


def evaluations(runs: pd.DataFrame) -> Measure:
    """An unsolved run is infinite, however early it stopped."""
    return _measure(EVALUATIONS, runs, _if_solved(runs, until_solved(runs)))


def until_solved(runs: pd.DataFrame) -> "pd.Series[float]":
    """The evaluations of each run, less those that `minimise` spent after its first solution."""
    return runs.get("evaluations_to_solution", runs["evaluations"]).fillna(runs["evaluations"])


def gates(runs: pd.DataFrame) -> Measure | None:
    """Where a variant shrinks circuits, all that solve are told apart by their size."""
    if "gates" not in runs or runs["gates"].isna().all():
        return None
    return _measure("gates", runs, _if_solved(runs, runs["size"]))


def _if_solved(runs: pd.DataFrame, values: "pd.Series[float]") -> "pd.Series[float]":
    # pandas 2.2 would try to turn the infinities back into integers, and warn.
    return values.astype(float).where(runs["solved"], np.inf)


def cap(runs: pd.DataFrame) -> float:
    return float(runs["evaluations"].max())


def measures(runs: pd.DataFrame) -> list[Measure]:
    """Those that tell the variants apart. Where most runs solve, training fitness does not."""
    if sizes := gates(runs):
        return [sizes]
    found = []
    if runs["test_fitness"].notna().any() or runs["solved"].mean() < 0.5:
        found.append(fitness(runs))
    if runs["solved"].any():
        found.append(evaluations(runs))
    return found


def for_ranking(runs: pd.DataFrame) -> pd.DataFrame:
    """Fitness, but without test rows the quicker of two solutions is the better."""
    if sizes := gates(runs):
        return sizes.scores
    name, scores = fitness(runs)
    quickness = -1 / evaluations(runs).scores
    if name == "test fitness":
        return scores
    # Ranks are positive, as a fitness need not be, so any solution comes before them.
    return scores.rank(axis=1).mask(quickness < 0, quickness)


def _measure(name: str, runs: pd.DataFrame, values: pd.Series) -> Measure:
    table = runs.assign(score=values.astype(float)).pivot(
        index="seed", columns="variant", values="score"
    )
    return Measure(name, table[runs["variant"].unique()])
