"""How many known laws `fit` recovers, beside pyoperon.

Usage: python -m tests.benchmarks.laws SET [NAME...] [--jobs N] [--noise SHARE] [--system operon]

Each law has 1,000 rows and default settings, and is judged by its printed formula: strictly on
exact rows, and leniently on noisy ones. Tune nothing on held-out, whose use is to show what to
expect on new laws.
"""

import argparse
import runpy
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import sympy
from threadpoolctl import threadpool_limits

from cgp_plugins import evolve, make_toolbox, regression

from .data import SHARED

TABLES = {name: SHARED / f"data/laws/{name}.csv" for name in ("srsd", "feynman", "with-units")}
TABLES["held-out"] = Path(__file__).with_name("held-out-laws.csv")
# A formula that the strict judge cannot settle in this time counts as missed.
JUDGE_SECONDS = 20


@cache
def yardstick():
    """The laws' reader and sampler, and the judges, which lie with the data."""
    return SimpleNamespace(**runpy.run_path(str(SHARED / "yardsticks/recovery.py")))


def ours(x, y, names):
    toolbox = make_toolbox(regression(pd.DataFrame(x, columns=names), y), "formula-search")
    return evolve(toolbox, seed=0).expression.partition(" = ")[2]


def operon(x, y, names):
    import pyoperon.sklearn

    model = pyoperon.sklearn.SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sqrt,square,exp,log,sin,cos,constant,variable",
        objectives=["r2", "length"],
        population_size=300,
        max_length=30,
        optimizer_iterations=5,
        max_time=10,
        generations=10**6,
        max_evaluations=10**9,
        n_threads=1,
        random_state=0,
    ).fit(x, y)
    return model.get_model_string(model.model_, 10, list(names)).replace("^", "**")


SYSTEMS = {"ours": ours, "operon": operon}


@cache
def _warm_up():
    """Load the compiled code, which is no part of any law's time."""
    x = np.random.default_rng(0).uniform(1, 2, (100, 2))
    evolve(make_toolbox(regression(x, x[:, 0] % 0.1), "formula-search"), max_evaluations=200_000)


def measure(table, noise, system, index):
    recovery = yardstick()
    law = recovery.laws(table)[index]
    x, y = recovery.sample(law, 1000, noise)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        if system is ours:
            _warm_up()
        start = time.process_time()
        text = system(x, y, law.variables)
        seconds = time.process_time() - start
    formula = sympy.parse_expr(text, {name: sympy.Symbol(name) for name in law.variables})
    if noise:
        is_found = recovery.is_recovered(formula, law)
    else:
        is_found = recovery.is_exact(formula, law, seconds=JUDGE_SECONDS)
    verdict = "found" if is_found else f"MISSED {law.formula}\n   "
    print(f"{law.name} {seconds:.1f} s {verdict} {text:.200}", flush=True)
    return is_found, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("set", choices=TABLES)
    parser.add_argument("names", nargs="*", help="the laws to run, by default all")
    parser.add_argument("--jobs", type=int, default=1, help="the number of processes")
    parser.add_argument("--noise", type=float, default=0, help="a share of the target's RMS")
    parser.add_argument("--system", choices=SYSTEMS, default="ours")
    options = parser.parse_intermixed_args()
    table = TABLES[options.set]
    known = [law.name for law in yardstick().laws(table)]
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"{options.set} has no law {unknown[0]}. It has {', '.join(known)}.")
    names = options.names or known
    work = partial(measure, table, options.noise, SYSTEMS[options.system])
    with ProcessPoolExecutor(options.jobs) as pool:
        found, seconds = zip(*pool.map(work, map(known.index, names)), strict=True)
    print(f"{sum(found)} of {len(names)} recovered")
    print("Missed:", *(name for name, each in zip(names, found, strict=True) if not each))
    print(f"CPU seconds: median {np.median(seconds):.1f}, most {max(seconds):.1f}")


if __name__ == "__main__":
    main()
