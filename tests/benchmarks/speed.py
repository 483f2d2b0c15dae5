"""Speed and memory, as ratios. Usage: python -m tests.benchmarks.speed [SECTION]...

A figure is evaluations a CPU second unless its row says otherwise.
"""

import runpy
import sys
import tempfile
from functools import cache, partial
from statistics import median

import numpy as np
import pandas as pd

import cgp_plugins

from . import outside, peers
from .continued import continued, islands
from .data import WINE
from .harness import compare, header, peak_megabytes, rate, show, wall_seconds
from .own_problems import many_rows, own_problems
from .prediction import prediction
from .release import ROOT, rates_in, released_source
from .studies import overhead, twenty_thousand, workers
from .yardsticks import cgp as cgp_loop
from .yardsticks import trees as tree_loop

TREES = {"optimizer": "steady-state", "representation": "tree"}
SHORT_RUN = ["-m", "cgp_plugins", "run", "examples/pendulum.csv", "--max-evaluations", 1000]


def in_rounds(measure, seeds_a_round=1):
    return lambda turn: measure(range(turn * seeds_a_round, (turn + 1) * seeds_a_round))


def ours(problem, settings, budget, stop_below=0, seeds=1, rate=rate):
    limits = {"max_evaluations": budget, "stop_below": stop_below}
    return in_rounds(partial(rate, problem, settings=settings, **limits), seeds)


def cgp():
    for name, problem, nodes, budget, target in [
        ("koza-3", "koza-3", 50, 400_000, "1.3"),
        ("pagie-1", "pagie-1", 950, 400_000, "2.5"),
        ("wine-white", WINE, 800, 100_000, "2"),
    ][: 2 + WINE.exists()]:
        label = f"`standard` on {name}, {nodes} nodes, to the CGP loop"
        theirs = in_rounds(partial(cgp_loop.rate, name))
        compare(label, target, ours(problem, {"nodes": nodes}, budget), theirs, 15)


def boolean():
    for name, seeds in [("parity-6", 10), ("majority-7", 4), ("multiplexer-8", 2)]:
        theirs = in_rounds(partial(tree_loop.rate, name), seeds)
        label = f"Trees with DP-100 on {name}, to the tree loop"
        compare(label, "1.3", ours(name, TREES, 100_000, None, seeds), theirs, 15)
    label = "`standard` on multiplier-3, 500 nodes, to the tree loop on parity-6"
    theirs = in_rounds(partial(tree_loop.rate, "parity-6"), 10)
    compare(label, "1", ours("multiplier-3", {"nodes": 500}, 400_000), theirs, 9)


def reorder():
    """Reorder makes more nodes active, so a limit keeps the programs of both sides alike."""
    for name in ("multiplier-3", "pagie-1"):
        settings = {"nodes": 200, "max_size": 20}
        both = (ours(name, settings | {"reorder": each}, 200_000) for each in (True, False))
        compare(f"Reorder on {name}, 20 of 200 nodes active, to no Reorder", "0.7", *both, 7)


def set_up():
    milliseconds = 1000 / median(ours("koza-3", {}, 1, seeds=100)(turn) for turn in range(9))
    show("Milliseconds for an `evolve` of one evaluation", f"{milliseconds:.2g}", "", "", "0.5")


def large_population():
    theirs = in_rounds(partial(tree_loop.rate, "parity-8"), 4)
    for scheme in ("B", "BP", "F", "FP", "S", "SP", "D", "DP"):
        run = ours("parity-8", TREES | {"replacement": scheme, "population": 10_000}, 300_000, None)
        compare(f"Trees with {scheme}-10,000 on parity-8, to the tree loop", "0.4", run, theirs, 3)


def ants():
    theirs = in_rounds(partial(cgp_loop.rate, "pagie-1"))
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


def outside_optimizers():
    cgp_plugins.register("optimizer", outside.ONE_PLUS_FOUR)
    for name in ("annealing", "abc"):
        example = runpy.run_path(str(ROOT / f"examples/plugins/{name}/cgp_{name}.py"))
        cgp_plugins.register("optimizer", *example["cgp_optimizers"]())
    for label, target, problem, nodes, name in [
        ("The (1+4) strategy as an outside plugin", "0.95", "koza-3", 50, "one-plus-four"),
        ("The example `annealing`", "0.5", "pagie-1", 100, "annealing"),
        ("The example `abc`", "", "pagie-1", 100, "abc"),
    ]:
        both = (
            ours(problem, {"optimizer": each, "nodes": nodes}, 400_000)
            for each in (name, "standard")
        )
        compare(f"{label} on {problem}, to `standard`", target, *both, 15)


def release():
    with rates_in(ROOT) as now, rates_in(released_source()) as then:

        def row(label, target, problem, settings, budget, *more, theirs=None):
            ours_now = ours(problem, settings, budget, *more, rate=now)
            ours_then = ours(problem, theirs or settings, budget, *more, rate=then)
            compare(f"{label}, to the last release", target, ours_now, ours_then, 9)

        row("`standard` on koza-3", "0.9", "koza-3", {"nodes": 50}, 400_000)
        row("`standard` on pagie-1", "0.9", "pagie-1", {"nodes": 950}, 400_000)
        row("`standard` on multiplier-3", "0.9", "multiplier-3", {"nodes": 500}, 400_000)
        if WINE.exists():
            row("`standard` on wine-white", "0.9", WINE, {"nodes": 800}, 100_000)
        row("`steady-state` with trees on parity-6", "0.9", "parity-6", TREES, 100_000, None, 10)
        row("`steady-state` with trees on multiplexer-8", "0.9", "multiplexer-8", TREES, 100_000)
        for name in ("mu-plus-lambda", "mu-comma-lambda", "random", "drift-ants"):
            row(f"`{name}` on pagie-1", "0.9", "pagie-1", {"optimizer": name}, 200_000)
        for name in ("as", "acs", "mmas", "aslbt"):
            row(f"`{name}` on pagie-1", "0.9", "pagie-1", {"optimizer": name}, 20_000)
        scaled = {"linear_scaling": True, "constants": 4}
        row("Linear scaling on the pendulum", "", "examples/pendulum.csv", scaled, 400_000)
        python = TREES | {"replacement": "python"}
        row("A Python reverse tournament on parity-6", "3", "parity-6", python, 20_000, None)
        python = {"nodes": 50, "mutation": "python"}
        row("A Python mutation on koza-3", "", "koza-3", python, 20_000)
        bare = python | {"mutation": "on-genes"}
        row("The same mutation on bare genes", "3", "koza-3", bare, 20_000, theirs=python)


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


def many_runs():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(rng.random((200_000, 10)).round(4)).add_prefix("x")
        table.assign(y=table.x0 * table.x1).to_csv(f"{folder}/many.csv", index=False)
        command = f"run {folder}/many.csv --max-evaluations 1000 --runs"
        both = (lambda _, runs=runs: peak_megabytes(f"{command} {runs}") for runs in (25, 2))
        compare("Peak MB, 25 runs on 200,000 rows, to 2", "at most 1.3", *both, 1)
        classes = pd.DataFrame({"a": rng.random(400_000), "y": rng.integers(1000, size=400_000)})
        classes.to_csv(f"{folder}/classes.csv", index=False)
        train = f"run {folder}/classes.csv --task classification --max-evaluations 5 --out {folder}"
        for label, command in [
            ("training on", train),
            ("predicting", f"predict {folder} {folder}/classes.csv"),
        ]:
            peak = f"{peak_megabytes(command):,.0f}"
            show(f"Peak MB, {label} 400,000 rows of 1,000 classes", peak, "", "", "at most 1,000")


def start():
    wall_seconds(*SHORT_RUN)
    label = "Seconds for a short run on a table, to importing numba and pandas"
    both = (SHORT_RUN, ["-c", "import numba, pandas"])
    compare(label, "at most 2", *(lambda _, each=each: wall_seconds(*each) for each in both), 7)


def first_start():
    def cold(command, turn):
        with tempfile.TemporaryDirectory() as folder:
            return wall_seconds(*command, NUMBA_CACHE_DIR=folder)

    theirs = cache(partial(cold, ["-m", cgp_loop.__name__, "koza-3", 1]))
    fit = ["-m", "cgp_plugins", "fit", "examples/pendulum.csv"]
    for name, target, command in [("run", "at most 3", SHORT_RUN), ("fit", "at most 4", fit)]:
        label = f"Seconds for a first `{name}`, to compiling the CGP loop"
        compare(label, target, partial(cold, command), theirs, 1)


SECTIONS = (
    cgp,
    boolean,
    set_up,
    reorder,
    large_population,
    ants,
    first_start,
    start,
    plugins,
    outside_optimizers,
    own_problems,
    many_rows,
    release,
    scale,
    many_runs,
    prediction,
    other_systems,
    continued,
    islands,
    workers,
    overhead,
    twenty_thousand,
)

if __name__ == "__main__":
    header("Work", "Ours", "Theirs", "Ratio", "Target")
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
