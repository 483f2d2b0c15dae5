"""Test R^2 and size beside pyoperon and ridge regression.

Usage: python -m tests.benchmarks.accuracy [SPLITS [SECONDS]]
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pyoperon.sklearn
import sympy
from scipy import stats
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from cgp_plugins import CGPRegressor

from .data import SHARED
from .harness import header, show

TEST_SIZE = 0.2
LEGEND = """
Test R^2 and size are medians over the splits. The difference in R^2 is the mean over the same
splits, with Nadeau and Bengio's 95% interval, which allows for their overlap.

Size counts the operators, constants and variables of the formula, written out as a tree. Ours is
SymPy's count for the printed formula. pyoperon's is its `model_complexity`, where a weighted
variable counts as 3. Ridge has 4 for each column, and 1 for the intercept."""


def table(name, **options):
    frame = pd.read_csv(SHARED / "data/tables" / name, **options)
    return pd.get_dummies(frame.iloc[:, :-1]).to_numpy(float), frame.iloc[:, -1].to_numpy(float)


def tables():
    weather, area = table("forestfires.csv")
    return {
        "White wine": table("winequality-white.csv", sep=";"),
        "Abalone": table("abalone.data", header=None),
        "California housing": table("cal_housing.data", header=None),
        "Friedman 1, noise 1": make_friedman1(2000, noise=1, random_state=0),
        "scikit-learn's diabetes": load_diabetes(return_X_y=True),
        "Forest fires, log(1 + area)": (weather, np.log1p(area)),
    }


def ours(x, y, seed, seconds):
    start = time.process_time()
    model = CGPRegressor(random_state=seed).fit(x, y)
    print(f"{time.process_time() - start:.1f} s", end=", ", file=sys.stderr)
    return model, sum(1 for _ in sympy.preorder_traversal(sympy.parse_expr(model.expression_[4:])))


def operon(x, y, seed, seconds):
    model = pyoperon.sklearn.SymbolicRegressor(
        allowed_symbols="add,sub,mul,aq,sin,tanh,square,constant,variable",
        population_size=200,
        max_length=50,
        optimizer_iterations=3,
        # With one objective there would be no front for the criterion to choose from.
        objectives=["r2", "length"],
        model_selection_criterion="bayesian_information_criterion",
        max_time=seconds,
        generations=10**6,
        max_evaluations=10**9,
        n_threads=1,
        random_state=seed,
    ).fit(x, y)
    return model, model.stats_["model_complexity"]


def ridge(x, y, seed, seconds):
    return RidgeCV(np.logspace(-3, 5, 17)).fit(x, y), 4 * x.shape[1] + 1


SYSTEMS = {"`CGPRegressor`": ours, "pyoperon": operon, "Ridge": ridge}


def measure(fit, x, y, seconds, seed):
    x_train, x_test, y_train, y_test = train_test_split(
        x, y, test_size=TEST_SIZE, random_state=seed
    )
    # The others do not scale for themselves, and scaling does not change R^2.
    scaled, mean, spread = StandardScaler().fit(x_train).transform, y_train.mean(), y_train.std()
    if fit is ours:
        scaled, mean, spread = np.asarray, 0, 1
    with threadpool_limits(1):
        model, size = fit(scaled(x_train), (y_train - mean) / spread, seed, seconds)
        return model.score(scaled(x_test), (y_test - mean) / spread), size


def summary_of(differences):
    splits, mean = len(differences), differences.mean()
    variance = differences.var(ddof=1) * (1 / splits + TEST_SIZE / (1 - TEST_SIZE))
    margin = stats.t.ppf(0.975, splits - 1) * np.sqrt(variance)
    interval = f"{mean - margin:+.3f} to {mean + margin:+.3f}"
    return f"{mean:+.3f} ({interval}), ahead on {sum(differences > 0)} of {splits}"


def main(splits=5, seconds=10):
    header("Table", "System", "Test R^2", "Least to most", "Difference to ours", "Size")
    with ProcessPoolExecutor() as pool:
        for name, (x, y) in tables().items():
            scores = {}
            for system, fit in SYSTEMS.items():
                runs = pool.map(partial(measure, fit, x, y, seconds), range(splits))
                scores[fit], sizes = np.transpose(list(runs))
                show(
                    f"{name} ({len(y):,} rows)" if fit is ours else "",
                    system,
                    f"{np.median(scores[fit]):.3f}",
                    f"{min(scores[fit]):.3f} to {max(scores[fit]):.3f}",
                    "" if fit is ours else summary_of(scores[fit] - scores[ours]),
                    f"{np.median(sizes):,.0f}",
                )
    print(LEGEND)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
