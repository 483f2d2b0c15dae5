"""How many known laws `fit` recovers, beside pyoperon.

Usage: python -m tests.benchmarks.laws SET [NOISE [SYSTEM [NAME]...]], where SET is feynman,
with-units or held-out. Each law has 1,000 rows and default settings, and is judged by its printed
formula. Tune nothing on held-out, whose use is to show what to expect on new laws.
"""

import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import sympy

from cgp_plugins import evolve, make_toolbox, regression

from .data import SHARED
from .yardsticks import recovery

HELD_OUT = Path(__file__).with_name("held-out-laws.csv")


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


@cache
def _warmed_up(table, system):
    """Load the compiled code, which is no part of any law's time."""
    x = np.random.default_rng(0).uniform(1, 2, (100, 2))
    if system is ours:
        evolve(
            make_toolbox(regression(x, x[:, 0] % 0.1), "formula-search"), max_evaluations=200_000
        )
    return recovery.laws(table)


def measure(table, noise, system, index):
    law = _warmed_up(table, system)[index]
    x, y = recovery.sample(law, 1000, noise)
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        text = system(x, y, law.variables)
    seconds = time.process_time() - start
    formula = sympy.parse_expr(text, {name: sympy.Symbol(name) for name in law.variables})
    is_recovered = recovery.is_recovered(formula, law)
    missed = "" if is_recovered else f" MISSED {law.formula}\n   "
    print(f"{law.name} {seconds:.1f} s{missed} {text:.200}", flush=True)
    return is_recovered, seconds


def main(name, noise="0", system="ours", *chosen):
    table = HELD_OUT if name == "held-out" else SHARED / f"data/laws/{name}.csv"
    laws = [at for at, law in enumerate(recovery.laws(table)) if not chosen or law.name in chosen]
    work = partial(measure, table, float(noise), {"ours": ours, "operon": operon}[system])
    with ProcessPoolExecutor() as pool:
        recovered, seconds = np.transpose(list(pool.map(work, laws)))
    print(f"{recovered.sum():.0f} of {len(laws)} recovered")
    print(f"CPU seconds: median {np.median(seconds):.1f}, most {seconds.max():.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
