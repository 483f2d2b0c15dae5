"""Test R^2 beside gplearn and pyoperon. Usage: python -m tests.benchmarks.accuracy [SPLITS]"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median

import gplearn.genetic
import pandas as pd
import pyoperon.sklearn
from sklearn.datasets import make_friedman1
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from cgp_plugins import CGPRegressor

from .harness import SHARED

SECONDS = 10


def table(name, **options):
    frame = pd.read_csv(SHARED / "data/tables" / name, **options)
    return pd.get_dummies(frame.iloc[:, :-1]).to_numpy(float), frame.iloc[:, -1].to_numpy(float)


def ours(x, y, seed):
    return CGPRegressor(max_seconds=SECONDS, random_state=seed).fit(x, y)


def with_gplearn(x, y, seed):
    model = gplearn.genetic.SymbolicRegressor(generations=0, warm_start=True, random_state=seed)
    start = time.process_time()
    while time.process_time() - start < SECONDS:
        model.set_params(generations=model.generations + 1).fit(x, y)
    return model


def with_operon(x, y, seed, **options):
    limits = {"max_time": SECONDS, "generations": 10**6, "max_evaluations": 10**9, "n_threads": 1}
    return pyoperon.sklearn.SymbolicRegressor(random_state=seed, **limits, **options).fit(x, y)


SYSTEMS = {
    "`CGPRegressor`": ours,
    "gplearn": with_gplearn,
    "pyoperon": with_operon,
    "pyoperon, `optimizer_iterations=3`": partial(with_operon, optimizer_iterations=3),
}


def score(fit, x, y, seed):
    # The others do not scale for themselves, and scaling does not change R^2.
    x, y = StandardScaler().fit_transform(x), (y - y.mean()) / y.std()
    x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=0.2, random_state=seed)
    with threadpool_limits(1):
        return fit(x_train, y_train, seed).score(x_test, y_test)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 5)
    problems = {
        "White wine": table("winequality-white.csv", sep=";"),
        "Abalone": table("abalone.data", header=None),
        "California housing": table("cal_housing.data", header=None),
        "Friedman-1 (2,000 rows, noise 1)": make_friedman1(2000, noise=1, random_state=0),
    }
    print(f"| Data | {' | '.join(SYSTEMS)} |\n" + "|---" * (len(SYSTEMS) + 1) + "|")
    with ProcessPoolExecutor() as pool:
        for name, data in problems.items():
            scores = [pool.map(partial(score, fit, *data), seeds) for fit in SYSTEMS.values()]
            print(
                f"| {name} | {' | '.join(f'{median(each):.3f}' for each in scores)} |", flush=True
            )
