"""The report's tables. Each function gives the rows for one problem."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..statistics import expected_running_time, plackett_luce, signed_rank
from .measures import EVALUATIONS, cap, evaluations, fitness, for_ranking, measures

ALPHA = 0.05

Row = dict[str, Any]


def results(runs: pd.DataFrame) -> Iterator[Row]:
    """Table 4 of Trautwein et al."""
    scores = fitness(runs).scores
    weights = plackett_luce(for_ranking(runs).to_numpy(), np.random.default_rng(0))
    is_largest = weights.argmax(axis=1)
    for place, (variant, own) in enumerate(runs.groupby("variant", sort=False)):
        values = scores[variant].dropna()
        yield {
            "variant": variant,
            "runs": len(own),
            "mean evaluations to best": own["evaluations_to_best"].mean(),
            "mean fitness": values.mean(),
            "std fitness": values.std() if np.isfinite(values).all() else np.inf,
            "median fitness": values.median(),
            "nodes": own["genome_nodes"].iloc[0],
            "mean active nodes": own["size"].mean(),
            "mean weight": weights[:, place].mean(),
            "P(largest weight)": np.mean(is_largest == place),
        }


def success(runs: pd.DataFrame) -> Iterator[Row]:
    medians = evaluations(runs).scores.median()
    for variant, own in runs.groupby("variant", sort=False):
        spent, solved = own["evaluations"].to_numpy(), own["solved"].to_numpy()
        yield {
            "variant": variant,
            "runs": len(own),
            "solved": solved.sum(),
            "success rate": solved.mean(),
            "median evaluations": medians[variant],
            "expected running time": expected_running_time(spent, solved),
        }


def pairs(runs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Each variant against each other one, with Bonferroni's correction for its opponents."""
    for name, scores in measures(runs):
        values = scores.to_numpy()
        values = np.minimum(values, cap(runs) + 1) if name == EVALUATIONS else values
        for place, variant in enumerate(scores.columns[:-1]):
            p, sign = signed_rank(values[:, place + 1 :], values[:, place])
            others = scores.columns[place + 1 :]
            corrected = np.minimum(1, p * (len(scores.columns) - 1))
            better = pd.Series(np.where(sign > 0, others, variant)).where(corrected < ALPHA)
            columns = {"measure": name, "variant": variant, "other": others}
            yield pd.DataFrame(columns | {"p": p, "corrected p": corrected, "better": better})


def wilcoxon(tested: pd.DataFrame) -> Iterator[Row]:
    """Table 1 of Fieldsend and Moraglio, from the rows of `pairs`."""
    for measure, own in tested.groupby("measure", sort=False):
        wins = own["better"].value_counts(sort=False)
        best = wins.index[wins == wins.max()]
        yield {
            "measure": measure,
            "best": ", ".join(best) or "no significant difference",
            "significantly better than": max(wins, default=0),
            "of": own["other"].nunique(),
        }
