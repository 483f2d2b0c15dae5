"""The colonies beside `standard`. Usage: python -m tests.benchmarks.ant_results [WORKERS]"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import stats

from cgp_plugins import evolve, make_toolbox
from cgp_plugins.studies.statistics import signed_rank

from .data import WINE
from .harness import header, show

# The defaults were tuned on low seeds.
FIRST_SEED = 100_000
PROBLEMS = {"Pagie-1": "pagie-1", "White wine": WINE}
PLAIN = ("as", "acs", "mmas", "aslbt")
UNIFORM, RESTARTING = "drift-ants trust=0", "mmas restart_after=50"
VARIANTS = {name: {"optimizer": name} for name in ("standard", "drift-ants", *PLAIN)} | {
    UNIFORM: {"optimizer": "drift-ants", "trust": 0},
    RESTARTING: {"optimizer": "mmas", "restart_after": 50},
}
# Each is a problem, a variant, the variant that it is held against, and the number of seeds.
COMPARISONS = [
    ("Pagie-1", "drift-ants", "standard", 120),
    ("Pagie-1", UNIFORM, "drift-ants", 120),
    *(("Pagie-1", name, "standard", 20) for name in PLAIN),
    ("Pagie-1", RESTARTING, "mmas", 20),
    ("Pagie-1", RESTARTING, "standard", 20),
    ("White wine", "drift-ants", "standard", 24),
    ("White wine", UNIFORM, "drift-ants", 24),
]


def run(problem, variant, seed):
    toolbox = make_toolbox(PROBLEMS[problem], data_seed=seed, **VARIANTS[variant])
    result = evolve(toolbox, seed=seed, max_evaluations=100_000)
    return result.test_fitness, result.evaluations


def ratio(errors, others, axis=0):
    return np.median(errors, axis) / np.median(others, axis)


def compared(errors, others):
    low, high = stats.bootstrap(
        (errors, others), ratio, paired=True, method="percentile", rng=0
    ).confidence_interval
    (p,), _ = signed_rank(errors[:, None], others)
    medians = (f"{np.median(each):.3g}" for each in (errors, others))
    return *medians, f"{ratio(errors, others):.3g} ({low:.3g} to {high:.3g})", f"{p:.2g}"


def main(workers=None):
    header(
        *("Problem", "Variant", "Against", "Seeds", "Evaluations"),
        *("Test error", "The other's", "Ratio (95% interval)", "p"),
    )
    made = {}
    with ProcessPoolExecutor(workers) as pool:

        def runs(problem, variant, count):
            own = made.setdefault((problem, variant), [])
            missing = range(FIRST_SEED + len(own), FIRST_SEED + count)
            own += pool.map(partial(run, problem, variant), missing)
            return np.transpose(own[:count])

        for problem, variant, other, count in COMPARISONS:
            errors, evaluations = runs(problem, variant, count)
            others, _ = runs(problem, other, count)
            labels = problem, f"`{variant}`", f"`{other}`", str(count)
            show(*labels, f"{np.median(evaluations):,.0f}", *compared(errors, others))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
