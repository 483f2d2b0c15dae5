"""A report's statistics. Scores are (seeds, variants), lower is better, NaN is no run."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]

_WARM_UP, _DRAWS = 500, 4_000
# Up to so many unequal pairs, Wilcoxon's exact distribution is used.
_EXACT = 25


def plackett_luce(scores: Floats, rng: np.random.Generator, draws: int = _DRAWS) -> Floats:
    """Draw the variants' weights from their posterior under a Dirichlet(1) prior.

    This is Caron and Doucet's Gibbs sampler. Each seed ranks the variants. Ties are broken afresh
    for each draw, since one lucky order would pass for evidence.
    """
    variants = scores.shape[1]
    ranks = stats.rankdata(scores, "dense", axis=1, nan_policy="omit")
    ranked = np.count_nonzero(~np.isnan(scores), axis=1, keepdims=True)
    places = np.arange(variants)
    is_ranked, is_choice = places < ranked, places < ranked - 1
    weights = np.full(variants, 1 / variants)
    samples = np.empty((_WARM_UP + draws, variants))
    for sample in samples:
        order = np.argsort(ranks + rng.random(scores.shape))
        wins = np.bincount(order[is_choice], minlength=variants)
        # The rankings say nothing of the weights' sum, so it comes from the prior.
        in_order = (weights * rng.gamma(variants))[order] * is_ranked
        left = np.cumsum(in_order[:, ::-1], axis=1)[:, ::-1]
        waits = rng.standard_exponential(order.shape) * is_choice / np.where(is_choice, left, 1)
        exposure = np.bincount(order.ravel(), (waits.cumsum(axis=1) * is_ranked).ravel())
        weights = rng.gamma(1 + wins) / (1 + exposure)
        sample[:] = weights = weights / weights.sum()
    return samples[_WARM_UP:]


def signed_rank(scores: Floats, other: Floats) -> tuple[Floats, Floats]:
    """Test each column of `scores` against `other`, on the seeds that both have.

    Return Wilcoxon's two-sided p, and 1 where the column is the better, -1 the worse, or else 0.
    """
    with np.errstate(invalid="ignore"):
        gains = np.nan_to_num(other - scores.T, nan=0, posinf=np.inf, neginf=-np.inf)
    p, sign = np.ones(len(gains)), np.zeros(len(gains))
    unequal = np.count_nonzero(gains, axis=1)
    for count in np.unique(unequal[unequal > 0]):
        rows = gains[unequal == count]
        rows = rows[rows != 0].reshape(-1, count)
        signed_ranks = np.sign(rows) * stats.rankdata(np.abs(rows), axis=1)
        p[unequal == count] = (
            [_exact_p(row) for row in signed_ranks]
            if count <= _EXACT
            else stats.wilcoxon(signed_ranks, axis=1, method="asymptotic").pvalue
        )
        sign[unequal == count] = np.sign(signed_ranks.sum(axis=1))
    return p, sign


def _exact_p(signed_ranks: Floats) -> float:
    """Count the choices of signs that are as one-sided. SciPy's count assumes that none tie."""
    # Tied ranks can end in a half, so their doubles are whole.
    doubled = np.abs(2 * signed_ranks).astype(int)
    smaller_side = min(doubled[signed_ranks > 0].sum(), doubled[signed_ranks < 0].sum())
    ways_to_sum = np.zeros(smaller_side + 1)
    ways_to_sum[0] = 1
    for rank in doubled.tolist():
        ways_to_sum[rank:] = ways_to_sum[rank:] + ways_to_sum[:-rank]
    return min(1.0, 2 * ways_to_sum.sum() / 2 ** len(doubled))


def vargha_delaney(scores: Floats, others: Floats) -> Floats:
    """Return the chance that a run of `scores` beats one of each column of `others`.

    A tie counts half. As in `signed_rank`, only the seeds that both have are used.
    """
    theirs = others.T
    own = np.broadcast_to(scores, theirs.shape)
    is_paired = ~np.isnan(own) & ~np.isnan(theirs)
    counts, chances = is_paired.sum(axis=1), np.full(len(theirs), np.nan)
    for count in np.unique(counts[counts > 0]):
        rows = counts == count
        sides = [side[rows][is_paired[rows]].reshape(-1, count) for side in (theirs, own)]
        ranks = stats.rankdata(np.hstack(sides), axis=1)
        chances[rows] = (ranks[:, :count].mean(axis=1) - (count + 1) / 2) / count
    return chances


def quartiles(values: Floats) -> Floats:
    """Return the first quartile, the median and the third, along the first axis.

    They are NumPy's, except that one which depends on an infinite value is infinite.
    """
    shares = [0.25, 0.5, 0.75]
    largest = np.finfo(float).max / 2
    found = np.quantile(np.clip(values, -largest, largest), shares, axis=0)
    for method in ("lower", "higher"):
        neighbours = np.quantile(values, shares, axis=0, method=method)
        found = np.where(np.isinf(neighbours), neighbours, found)
    return found


class Friedman(NamedTuple):
    statistic: float
    p: float
    concordance: float
    """Kendall's W: 0 if the problems do not agree on an order at all, and 1 if they do fully."""
    critical_difference: float
    """Nemenyi's: mean ranks that are further apart differ significantly."""


def friedman(ranks: Floats, alpha: float) -> Friedman:
    """Test ranks of the shape (problems, variants), as Demšar (2006) advises.

    With two variants, Friedman's test is the sign test, whose p is exact.
    """
    problems, variants = ranks.shape
    if (ranks == ranks[:, :1]).all():
        statistic, p = 0.0, 1.0
    elif variants == 2:
        wins, losses = (int(np.sum(ranks[:, at] == 1)) for at in range(2))
        statistic = (wins - losses) ** 2 / (wins + losses)
        p = stats.binomtest(wins, wins + losses).pvalue
    else:
        statistic, p = stats.friedmanchisquare(*ranks.T)
    spread = stats.studentized_range.ppf(1 - alpha, variants, np.inf)
    difference = spread * math.sqrt(variants * (variants + 1) / (12 * problems))
    concordance = statistic / (problems * (variants - 1))
    return Friedman(*map(float, (statistic, p, concordance, difference)))


def expected_running_time(evaluations: Floats, solved: NDArray[np.bool_]) -> float:
    """All the evaluations that were spent, for each success."""
    return float(evaluations.sum() / solved.sum()) if solved.any() else math.inf
