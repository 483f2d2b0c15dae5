"""Speed and memory, as ratios. Usage: python -m tests.benchmarks.speed [SECTION]...

A figure is evaluations a CPU second unless its row says otherwise.
"""

import sys
import tempfile
from functools import partial

import numpy as np
import pandas as pd

import cgp_plugins

from . import outside, peers, yardsticks
from .harness import WINE, compare, peak_megabytes, rate, show, wall_seconds
from .studies import overhead, twenty_thousand, workers

TREES = {"optimizer": "steady-state", "representation": "tree"}
SHORT_RUN = ["-m", "cgp_plugins", "run", "examples/pendulum.csv", "--max-evaluations", 1000]


def in_rounds(measure, seeds_a_round=1):
    return lambda turn: measure(range(turn * seeds_a_round, (turn + 1) * seeds_a_round))


def ours(problem, settings, budget, stop_below=0, seeds=1):
    limits = {"max_evaluations": budget, "stop_below": stop_below}
    return in_rounds(partial(rate, problem, settings=settings, **limits), seeds)


def cgp():
    for name, problem, nodes, budget, target in [
        ("koza-3", "koza-3", 50, 400_000, "1.2"),
        ("pagie-1", "pagie-1", 950, 400_000, "2"),
        ("wine-white", WINE, 800, 100_000, "2"),
    ]:
        label = f"`standard` on {name}, {nodes} nodes, to the CGP loop"
        theirs = in_rounds(partial(yardsticks.cgp, name))
        compare(label, target, ours(problem, {"nodes": nodes}, budget), theirs, 15)


def boolean():
    for name, seeds in [("parity-6", 10), ("majority-7", 4), ("multiplexer-8", 2)]:
        theirs = in_rounds(partial(yardsticks.trees, name), seeds)
        label = f"Trees with DP-100 on {name}, to the tree loop"
        compare(label, "1.2", ours(name, TREES, 100_000, None, seeds), theirs, 15)
    label = "`standard` on multiplier-3, 500 nodes, to the tree loop on parity-6"
    theirs = in_rounds(partial(yardsticks.trees, "parity-6"), 10)
    compare(label, "0.8", ours("multiplier-3", {"nodes": 500}, 400_000), theirs, 9)


def large_population():
    theirs = in_rounds(partial(yardsticks.trees, "parity-8"), 4)
    for scheme in ("B", "BP", "F", "FP", "S", "SP", "D", "DP"):
        run = ours("parity-8", TREES | {"replacement": scheme, "population": 10_000}, 300_000, None)
        compare(f"Trees with {scheme}-10,000 on parity-8, to the tree loop", "0.01", run, theirs, 1)


def ants():
    theirs = in_rounds(partial(yardsticks.cgp, "pagie-1"))
    for system in ("as", "acs", "mmas", "aslbt"):
        run = ours("pagie-1", {"optimizer": system, "nodes": 350}, 50_000)
        compare(f"`{system}` on pagie-1, 350 nodes, to the CGP loop", "0.04", run, theirs, 3)


def other_systems():
    run = ours("parity-6", TREES, 100_000, None, 10)
    compare("Trees with DP-100 on parity-6, to DEAP's tree GP", "", run, peers.deap_parity, 3)
    rows = cgp_plugins.make_toolbox("pagie-1").task.train
    for name, peer in [("gplearn", peers.gplearn_rate), ("pyoperon", peers.operon_rate)]:
        run = ours("pagie-1", {"nodes": 950}, 400_000)
        compare(f"`standard` on pagie-1, to {name}", "", run, partial(peer, *rows), 3)


def plugins():
    for kind, component in outside.COMPONENTS:
        cgp_plugins.register(kind, component)
    run = ours("koza-3", {"nodes": 50, "mutation": "python"}, 50_000)
    compare("A Python mutation on koza-3, to DEAP's tree GP", "5", run, peers.deap_parity, 3)
    run = ours("parity-6", TREES | {"replacement": "python"}, 20_000, None)
    compare("A Python reverse tournament on parity-6, to the same", "5", run, peers.deap_parity, 7)
    both = (
        ours("koza-3", {"nodes": 50, "mutation": name}, 400_000) for name in ("outside", "single")
    )
    compare("Single mutation as an outside kernel, to the built-in", "0.9", *both, 15)


def scale():
    def microseconds(*arguments):
        return lambda turn: 1e6 / ours(*arguments)(turn)

    both = (microseconds("pagie-1", {"nodes": nodes}, 400_000) for nodes in (10_000, 1000))
    compare("Microseconds an evaluation on pagie-1, 10,000 nodes to 1,000", "at most 3", *both, 9)
    rng = np.random.default_rng(0)
    x = rng.random((1_000_000, 19)).round(6)
    y = np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] ** 2 + rng.normal(0, 0.1, len(x))
    tables = (cgp_plugins.regression(x[:rows], y[:rows]) for rows in (1_000_000, 100_000))
    both = (microseconds(table, {"nodes": 1000}, 5000) for table in tables)
    compare("Microseconds an evaluation, 1,000,000 rows to 100,000", "at most 12", *both, 3)

    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(f"{folder}/large.csv", index=False)
        trees = "--optimizer steady-state --set representation=tree --set population=10000"
        for label, limit, arguments in [
            ("a file of 1,000,000 rows by 20", "2,000", f"{folder}/large.csv --set nodes=1000"),
            ("DP-10,000 on parity-8", "1,000", f"parity-8 {trees} --max-evaluations 300000"),
            ("`as` with 1,000 nodes", "500", "pagie-1 --optimizer as --set nodes=1000"),
        ]:
            peak = peak_megabytes(f"run --max-evaluations 10000 {arguments}")
            show(f"Peak MB, {label}", f"{peak:,.0f}", "", "", f"at most {limit}")


def start():
    wall_seconds(*SHORT_RUN)
    label = "Seconds for a short run on a table, to importing numba and pandas"
    both = (SHORT_RUN, ["-c", "import numba, pandas"])
    compare(label, "at most 2", *(lambda _, each=each: wall_seconds(*each) for each in both), 7)


def first_start():
    def cold(turn):
        with tempfile.TemporaryDirectory() as folder:
            return wall_seconds(*SHORT_RUN, NUMBA_CACHE_DIR=folder)

    def theirs(turn):
        return wall_seconds("-B", yardsticks.FOLDER / "cgp.py", "koza-3", 1)

    compare("Seconds for a first run, to compiling the CGP loop", "at most 3", cold, theirs, 1)


WITH_YARDSTICKS = (cgp, boolean, large_population, ants, first_start)
ALONE = (start, plugins, scale, other_systems, workers, overhead, twenty_thousand)

if __name__ == "__main__":
    show("Work", "Ours", "Theirs", "Ratio", "Target")
    print("|---" * 5 + "|")
    for section in (*WITH_YARDSTICKS * yardsticks.FOLDER.is_dir(), *ALONE):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
