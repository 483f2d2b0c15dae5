"""The variants' ranks across the problems of a study."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..statistics import Friedman, friedman
from .measures import evaluations, fitness, gates
from .tables import ALPHA


class Ranking(NamedTuple):
    ranks: pd.DataFrame
    """A row for each problem and a column for each variant, the best first. The best rank is 1."""
    test: Friedman

    @property
    def means(self) -> "pd.Series[float]":
        return self.ranks.mean()

    def groups(self) -> list[tuple[float, float]]:
        """Return the ends of each longest stretch of mean ranks that are not told apart."""
        means = self.means.to_numpy()
        # Nemenyi's test follows only a significant result of Friedman's.
        reach = self.test.critical_difference if self.test.p < ALPHA else np.inf
        lasts = np.searchsorted(means, means + reach, "right") - 1
        return [
            (means[first], means[last])
            for first, last in enumerate(lasts)
            if last > first and (first == 0 or last > lasts[first - 1])
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        problems, variants = self.ranks.shape
        means = {
            "variant": self.ranks.columns,
            "mean rank": self.means.to_numpy(),
            "best rank": self.ranks.min().to_numpy(),
            "worst rank": self.ranks.max().to_numpy(),
        }
        test = {
            "problems": problems,
            "variants": variants,
            "chi-square": self.test.statistic,
            "p": self.test.p,
            "Kendall's W": self.test.concordance,
            "critical difference": self.test.critical_difference,
        }
        return {"ranks": pd.DataFrame(means), "friedman": pd.DataFrame([test])}


def ranking(runs: pd.DataFrame) -> Ranking | None:
    """Rank the variants that have runs on every problem, if there are two, and two problems."""
    cells = runs.groupby("variant", sort=False)["problem"].nunique()
    problems = runs["problem"].nunique()
    complete = cells.index[cells == problems]
    if problems < 2 or len(complete) < 2:
        return None
    by_problem = runs.groupby("problem", sort=False)
    ranks = pd.DataFrame({name: _ranks(own, complete) for name, own in by_problem}).T
    ranks = ranks[ranks.mean().sort_values(kind="stable").index]
    return Ranking(ranks, friedman(ranks.to_numpy(), ALPHA))


def _ranks(runs: pd.DataFrame, variants: pd.Index) -> "pd.Series[float]":
    """By the median. Without test rows, training fitness decides among those that seldom solve."""
    found = fitness(runs)
    if found.name == "test fitness":
        return found.scores[variants].median().rank()
    first = (gates(runs) or evaluations(runs)).scores[variants].median()
    unsolved = np.isinf(first)
    behind = found.scores[variants].median()[unsolved].rank() + (~unsolved).sum()
    return first.rank().mask(unsolved, behind)
