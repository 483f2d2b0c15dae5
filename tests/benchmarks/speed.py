"""Speed as ratios to hard-wired loops. Usage: python -m tests.benchmarks.speed [SECTION]..."""

import sys
import tempfile
from functools import partial

import numpy as np
import pandas as pd

import cgp_plugins

from . import outside, peers
from .harness import WINE, compare, peak_megabytes, rate, wall_seconds, yardstick

TREES = {"optimizer": "steady-state", "representation": "tree"}
UNSTOPPED = {"max_evaluations": 50_000, "stop_below": 0}
SHORT_RUN = ["-m", "cgp_plugins", "run", "koza-3", "--max-evaluations", 1000]


def cgp():
    for name, problem, nodes, budget in [
        ("koza-3", "koza-3", 50, 400_000),
        ("pagie-1", "pagie-1", 950, 400_000),
        ("wine-white", WINE, 800, 100_000),
    ]:
        ours = partial(rate, problem, 10, {"nodes": nodes}, max_evaluations=budget, stop_below=0)
        compare(f"`standard`, {name}, {nodes} nodes", ours, partial(yardstick, "cgp.py", name, 10))


def trees():
    for name, runs in [("parity-6", 60), ("majority-7", 30), ("multiplexer-8", 30)]:
        ours = partial(rate, name, runs, TREES, max_evaluations=100_000)
        compare(f"Trees, DP-100, {name}", ours, partial(yardstick, "boolean.py", name, runs))


def large_population():
    theirs = yardstick("boolean.py", "parity-8", 10)
    for scheme in ("B", "BP", "F", "FP", "S", "SP", "D", "DP"):
        settings = TREES | {"replacement": scheme, "population": 10_000}
        ours = partial(rate, "parity-8", 1, settings, max_evaluations=300_000)
        compare(f"Trees, {scheme}-10,000, parity-8, to DP-100", ours, lambda: theirs)
    run = "-m cgp_plugins run parity-8 --optimizer steady-state --set representation=tree"
    peak = peak_megabytes(*run.split(), "--set", "population=10000")
    print(f"| Peak memory of DP-10,000, MB | {peak:,.0f} | | |")


def ants():
    theirs = yardstick("cgp.py", "pagie-1", 5)
    for system in ("as", "acs", "mmas", "aslbt"):
        ours = partial(
            rate, "pagie-1", 3, {"optimizer": system, "nodes": 350}, max_evaluations=50_000
        )
        compare(f"`{system}`, pagie-1, 350 nodes, to the CGP loop", ours, lambda: theirs)
    run = "-m cgp_plugins run pagie-1 --optimizer as --set nodes=1000 --max-evaluations 20000"
    print(f"| Peak memory of `as` with 1,000 nodes, MB | {peak_megabytes(*run.split()):,.0f} | | |")


def plugins():
    for kind, component in outside.COMPONENTS:
        cgp_plugins.register(kind, component)
    mutation = partial(rate, "koza-3", 3, {"nodes": 50, "mutation": "python"}, **UNSTOPPED)
    compare("A Python mutation, koza-3, to DEAP's tree GP", mutation, peers.deap_parity)
    scheme = partial(rate, "parity-6", 3, TREES | {"replacement": "python"}, max_evaluations=20_000)
    compare("A Python reverse tournament, parity-6, to the same", scheme, peers.deap_parity, 3)
    inside, copied = (
        partial(rate, "koza-3", 5, {"nodes": 50, "mutation": name}, stop_below=0)
        for name in ("single", "outside")
    )
    compare("Single mutation as an outside kernel, to the built-in", copied, inside, rounds=5)


def scale():
    rng = np.random.default_rng(0)
    x = rng.random((1_000_000, 19)).round(6)
    y = np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] ** 2 + rng.normal(0, 0.1, len(x))

    def milliseconds(rows):
        problem = cgp_plugins.regression(x[:rows], y[:rows])
        return 1000 / rate(problem, 3, {"nodes": 1000}, max_evaluations=5000)

    large, small = (partial(milliseconds, rows) for rows in (1_000_000, 100_000))
    compare("Milliseconds an evaluation, 1,000,000 rows to 100,000", large, small)
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(f"{folder}/large.csv", index=False)
        run = f"-m cgp_plugins run {folder}/large.csv --set nodes=1000 --max-evaluations 5000"
        peak = peak_megabytes(*run.split())
    print(f"| Peak memory for a file of those rows, MB | {peak:,.0f} | | |")


def start():
    wall_seconds(*SHORT_RUN)
    imports = partial(wall_seconds, "-c", "import numba, pandas")
    compare("Seconds for a short run, to imports", partial(wall_seconds, *SHORT_RUN), imports, 5)


SECTIONS = {
    section.__name__: section
    for section in (cgp, trees, large_population, ants, plugins, scale, start)
}

if __name__ == "__main__":
    print("| Work | Ours | Theirs | Ratio |\n|---|---|---|---|")
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
