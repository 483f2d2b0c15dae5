"""The tables of docs/results.md, from the runs of examples/studies/guided-ants.toml.

Usage: python -m tests.benchmarks.ant_results FOLDER
"""

import sys

import numpy as np

from cgp_plugins import load_study
from cgp_plugins.studies.statistics import signed_rank

from .harness import header, show

CLASSIFICATION = ("kidney", "adult", "bach", "car")
PAIRS = [
    ("guided", "standard"),
    ("guided", "tuned"),
    ("guided-25", "standard-25"),
    ("guided", "blind"),
    ("guided", "uniform"),
    ("guided", "no-kicks"),
    ("drift", "standard"),
    ("mmas", "standard"),
]
RESAMPLES = 5000


def resampled_ratios(ours, theirs, rng):
    """Return the ratio of the medians, and then that of each resample of the seeds."""
    seeds = np.vstack([np.arange(len(ours)), rng.integers(len(ours), size=(RESAMPLES, len(ours)))])
    with np.errstate(all="ignore"):
        return np.median(ours[seeds], axis=1) / np.median(theirs[seeds], axis=1)


def geometric_mean(errors, ours, rivals, rng):
    """Of the ratios on the regression problems."""
    ratios = [
        resampled_ratios(errors[problem, ours].values, errors[problem, rival].values, rng)
        for problem, rival in rivals.items()
        if problem not in CLASSIFICATION
    ]
    return np.exp(np.mean(np.log(ratios), axis=0))


def with_interval(ratios):
    if not np.isfinite(ratios).all():  # A median error is 0.
        return "none"
    low, high = np.quantile(ratios[1:], [0.025, 0.975])
    return f"{ratios[0]:.2f} ({low:.2f} to {high:.2f})"


def verdict(ours, theirs):
    (p,), (sign,) = signed_rank(ours[:, np.newaxis], theirs)
    return p, sign * (p < 0.05)


def main(folder):
    runs, rng = load_study(folder), np.random.default_rng(0)
    errors, training = (
        runs.fillna({name: np.inf}).pivot(index="seed", columns=["problem", "variant"], values=name)
        for name in ("test_fitness", "train_fitness")
    )
    sizes = runs.groupby(["problem", "variant"])["size"].median()
    problems = list(runs.problem.unique())
    print(len(errors), "seeds")
    header("Problem", "`standard`", "Tuned", "`guided-ants`", "To the better of the two", "p")
    best = {}
    for problem in problems:
        own = errors[problem]
        best[problem] = rival = min("standard", "tuned", key=lambda name: own[name].median())
        pair = own["guided"].values, own[rival].values
        cells = (
            f"{own[name].median():.3g} ({sizes[problem, name]:.0f})"
            for name in ("standard", "tuned", "guided")
        )
        ratio = with_interval(resampled_ratios(*pair, rng))
        show(problem, *cells, ratio, f"{verdict(*pair)[0]:.2g}")
    header("Variant", "Against", "Test error", "Training error", "Size", "Better on", "Worse on")
    for ours, theirs in [("guided", None), *PAIRS]:
        if ours not in runs.variant.values:
            continue
        rivals = {problem: theirs or best[problem] for problem in problems}
        pairs = {p: (errors[p, ours].values, errors[p, rivals[p]].values) for p in problems}
        means = [geometric_mean(table, ours, rivals, rng) for table in (errors, training)]
        size = np.exp(np.mean([np.log(sizes[p, ours] / sizes[p, rivals[p]]) for p in problems]))
        signs = {problem: verdict(*pair)[1] for problem, pair in pairs.items()}
        worse = [problem for problem in problems if signs[problem] < 0]
        show(
            *(f"`{ours}`", f"`{theirs}`" if theirs else "The better of the two"),
            *map(with_interval, means),
            f"{size:.2f}",
            str(list(signs.values()).count(1)),
            (", ".join(worse) or "0") if len(worse) < 4 else str(len(worse)),
        )


if __name__ == "__main__":
    main(sys.argv[1])
