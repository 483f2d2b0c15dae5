from itertools import product

import numpy as np
import pytest
from scipy import stats

from cgp_plugins.studies.statistics import plackett_luce, signed_rank


def test_two_variants_have_a_beta_posterior():
    scores = np.array([[0.0, 1.0]] * 7 + [[1.0, 0.0]] * 3)
    weights, exact = plackett_luce(scores, np.random.default_rng(0), 20_000)[:, 0], stats.beta(8, 4)
    shares = [0.05, 0.25, 0.5, 0.75, 0.95]
    assert np.quantile(weights, shares) == pytest.approx(exact.ppf(shares), abs=0.01)
    assert np.mean(weights > 0.5) == pytest.approx(exact.sf(0.5), abs=0.015)


def test_partial_rankings_agree_with_weighting_the_prior_by_the_likelihood():
    rng = np.random.default_rng(0)
    scores = rng.random((6, 4)) + np.arange(4) / 3
    scores[0, 0] = scores[1, 2] = scores[2, 1:] = np.nan
    scores[3, 1] = np.inf
    prior, likelihood = rng.dirichlet(np.ones(4), 400_000), 1
    for row in scores:
        order = sorted(np.flatnonzero(~np.isnan(row)), key=row.__getitem__)
        for place, winner in enumerate(order):
            likelihood *= prior[:, winner] / prior[:, order[place:]].sum(axis=1)
    expected = np.average(prior, axis=0, weights=likelihood)
    assert plackett_luce(scores, rng, 10_000).mean(axis=0) == pytest.approx(expected, abs=0.01)


def test_a_variant_that_wins_all_ten_runs_of_seven_has_the_papers_weight():
    rng = np.random.default_rng(0)
    scores = rng.random((10, 7)) - np.eye(7)[0]
    assert plackett_luce(scores, rng)[:, 0].mean() == pytest.approx(11 / 17, abs=0.02)


def test_ties_favour_no_place():
    weights = plackett_luce(np.zeros((10, 3)), np.random.default_rng(0))
    assert weights.mean(axis=0) == pytest.approx([1 / 3] * 3, abs=0.02)
    assert np.bincount(weights.argmax(axis=1)) / 4000 == pytest.approx([1 / 3] * 3, abs=0.04)


def test_a_tie_counts_as_half_a_win():
    scores = np.array([[0.0, 1.0]] * 2 + [[np.inf, np.inf]] * 8)
    weights = plackett_luce(scores, np.random.default_rng(0))
    assert weights[:, 0].mean() == pytest.approx((1 + 2 + 4) / 12, abs=0.015)


def by_counting(gains):
    gains = np.array([gain for gain in gains if gain and not np.isnan(gain)])
    sizes = np.abs(gains)
    ranks = np.array([sum(sizes < size) + (sum(sizes == size) + 1) / 2 for size in sizes])
    seen = np.sign(gains) @ ranks
    as_extreme = [abs(ranks @ signs) >= abs(seen) for signs in product((-1, 1), repeat=len(ranks))]
    return pytest.approx(np.mean(as_extreme)), np.sign(seen)


def test_wilcoxon_equals_counting_every_choice_of_signs():
    rng = np.random.default_rng(0)
    other, scores = rng.random(10), rng.random((10, 4)) + np.array([-0.5, 0, 0.5, 0])
    scores[0, 0], scores[1, 1], scores[2, 2], scores[:, 3] = np.nan, other[1], np.inf, other
    for column, p, sign in zip(scores.T, *signed_rank(scores, other), strict=True):
        assert (p, sign) == by_counting(other - column)


def test_wilcoxon_is_exact_where_ranks_tie():
    gains = np.random.default_rng(0).integers(-2, 4, (40, 10)).astype(float)
    gains[0], gains[1], gains[2] = [1, 1, 2, -1, 1, 2, 2, 1, -1, 1], 1, [np.inf, -np.inf] * 5
    p, sign = signed_rank(-gains.T, np.zeros(10))
    assert p[0] == pytest.approx(0.0566, abs=5e-5)
    assert list(zip(p, sign, strict=True)) == list(map(by_counting, gains))


def test_wilcoxon_is_the_sign_test_where_all_ranks_tie():
    p, _ = signed_rank(np.array([[1.0] * 18 + [-1.0] * 7]).T, np.zeros(25))
    assert p[0] == pytest.approx(stats.binomtest(18, 25).pvalue)


def test_wilcoxon_on_fifty_runs_with_ties():
    scores = np.random.default_rng(0).integers(0, 9, (50, 3)).astype(float)
    expected = [
        stats.wilcoxon(scores[:, 0], other, method="asymptotic").pvalue for other in scores.T[1:]
    ]
    assert signed_rank(scores[:, 1:], scores[:, 0])[0] == pytest.approx(expected)
