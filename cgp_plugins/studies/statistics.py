"""The two papers' statistics. Scores are (seeds, variants), lower is better, NaN is no run."""

import math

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


def expected_running_time(evaluations: Floats, solved: NDArray[np.bool_]) -> float:
    """All the evaluations that were spent, for each success."""
    return float(evaluations.sum() / solved.sum()) if solved.any() else math.inf
