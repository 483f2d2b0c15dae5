"""Losses, custom problems, several objectives and large fits. These are sections of `speed`."""

import math
import runpy
import tempfile
import time
import timeit

import numba
import numpy as np
import pandas as pd
from deap import algorithms, tools

import cgp_plugins
from cgp_plugins import Loss, evolve, make_toolbox

from .data import WINE
from .harness import compare, peak_megabytes, rate, show
from .release import ROOT

CART_POLE = runpy.run_path(str(ROOT / "examples/cart_pole.py"))
ADVANCE, STARTS, STEPS = (CART_POLE[name] for name in ("advance", "STARTS", "STEPS"))
FUNCTIONS = ["add", "sub", "mul", "div", "sin", "tanh"]


def own_problems():
    if WINE.exists():
        _losses()
    _cart_pole()
    _one_row()
    _objectives()


def _rate(problem, budget=100_000, **settings):
    return lambda seed: rate(problem, [seed], settings, max_evaluations=budget, stop_below=0)


def _own_huber(predicted, observed):
    miss = np.abs(predicted - observed)
    return np.where(miss < 1, 0.5 * miss**2, miss - 0.5)


def _losses():
    cgp_plugins.register("loss", Loss("own-huber", _own_huber))
    wine = pd.read_csv(WINE, sep=";")
    weights = np.random.default_rng(0).uniform(0.5, 1.5, len(wine))
    weighted = cgp_plugins.regression(wine.iloc[:, :-1], wine.quality, weights=weights)
    for label, run in [
        ("A plugin's Huber loss", _rate(WINE, nodes=800, loss="own-huber")),
        ("Weights", _rate(weighted, nodes=800)),
    ]:
        compare(f"{label} on wine-white, to plain `mse`", "0.7", run, _rate(WINE, nodes=800), 9)


@numba.njit(error_model="numpy")
def _hard_wired(steps, output):
    values, missed = np.zeros(4 + len(steps)), 0
    for row in STARTS.copy():
        done = 0
        while done < STEPS:
            for column in range(4):
                values[column] = row[column]
            for step in range(len(steps)):
                function, a, b = steps[step, 0], values[steps[step, 1]], values[steps[step, 2]]
                if function < 3:
                    value = a + b if function == 0 else a - b if function == 1 else a * b
                elif function == 3:
                    value = a / b if b else 1.0
                else:
                    value = math.sin(a) if function == 4 else math.tanh(a)
                values[4 + step] = value
            if not ADVANCE(row, values[output] > 0):
                break
            done += 1
        missed += STEPS - done
    return missed / len(STARTS)


def _cart_pole():
    """Both score the same programs, which are a run's candidates, with our caches off."""
    fitness = CART_POLE["compiled_steps_short"].bind(starts=STARTS)
    toolbox = make_toolbox(cgp_plugins.custom_problem(fitness, 4, noisy=True), functions=FUNCTIONS)
    evaluate, seen = toolbox.evaluate, []
    toolbox.register("evaluate", lambda each: seen.append(toolbox.clone(each)) or evaluate(each))
    evolve(toolbox, seed=0, max_evaluations=5000)
    toolbox.register("evaluate", evaluate)
    codes = []
    for program in (each.program for each in seen):
        steps = [(FUNCTIONS.index(f.name), sources[0], sources[-1]) for f, sources in program.steps]
        codes.append((np.array(steps, np.uint32).reshape(-1, 3), program.outputs[0]))
    assert [_hard_wired(*code) for code in codes[::50]] == [
        evaluate(each)[0] for each in seen[::50]
    ]

    def ours(turn):
        return 5000 / _seconds(lambda: evolve(toolbox, seed=0, max_evaluations=5000))

    def theirs(turn):
        return 5000 / _seconds(lambda: [_hard_wired(*code) for code in codes])

    compare("Cart-pole as a kernel, to a hard-wired interpreter", "0.7", ours, theirs, 5)


def _seconds(work):
    return timeit.timeit(work, timer=time.process_time, number=1)


def _one_row():
    toolbox = make_toolbox(cgp_plugins.custom_problem(len, 4), nodes=300)
    program = next(each for each in toolbox.population(n=5000) if each.size == 20).program
    row = np.full(4, 0.3)
    program(row)
    both = (
        lambda _, call=call: timeit.timeit(call, number=100_000) * 10
        for call in (lambda: program(row), lambda: np.add(row, row))
    )
    compare("Microseconds for `program(row)` of 20 nodes, to `np.add`", "3 times, plus 5", *both, 5)


def _objectives():
    def in_deap(seed):
        toolbox = make_toolbox("pagie-1", objectives="error,size")
        toolbox.register("select", tools.selNSGA2)
        population = toolbox.population(n=100)
        toolbox.evaluate(population[0])
        arguments = population, toolbox, 100, 100, 0, 1, 99
        return 10_000 / _seconds(lambda: algorithms.eaMuPlusLambda(*arguments, verbose=False))

    nsga2 = _rate("pagie-1", optimizer="nsga2")
    compare("`nsga2` on pagie-1, to DEAP's loop on our toolbox", "20", nsga2, in_deap, 5)
    both = _rate("pagie-1", objectives="error,size"), _rate("pagie-1")
    compare("`standard` on pagie-1 with the front asked for, to without", "", *both, 9)


def many_rows():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, (1_000_000, 10)).round(6)
    y = x[:, 0] * np.sin(x[:, 1]) / x[:, 2] + rng.normal(0, 0.05, len(x))
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(f"{folder}/large.csv", index=False)
        peak = peak_megabytes(f"fit {folder}/large.csv")
    show("Peak MB, `fit` on 1,000,000 rows by 11", f"{peak:,.0f}", "", "", "at most 2,000")

    def seconds(rows):
        problem = cgp_plugins.regression(x[:rows], y[:rows])
        return lambda seed: _seconds(
            lambda: evolve(make_toolbox(problem, "formula-search"), seed=seed)
        )

    seconds(100)(0)
    label = "Seconds for `fit` after loading, 1,000,000 rows to 1,000"
    compare(label, "at most 3", seconds(1_000_000), seconds(1000), 1)
