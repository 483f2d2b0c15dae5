"""Time us and a yardstick in turns, so that both meet the same machine."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from cgp_plugins import evolve, make_toolbox

SHARED = Path(__file__).parents[3] / "shared"
WINE = SHARED / "data/tables/winequality-white.csv"


def rate(problem, runs, settings, **limits):
    """Evaluations for each CPU second that `evolve` takes, its set-up and its reports included."""
    toolbox = make_toolbox(problem, **settings)
    evolve(toolbox, seed=0, max_evaluations=200, engine=limits.get("engine", "auto"))
    start = time.process_time()
    spent = sum(evolve(toolbox, seed=seed, **limits).evaluations for seed in range(runs))
    return spent / (time.process_time() - start)


def yardstick(script, *arguments):
    command = [sys.executable, "-B", SHARED / "yardsticks" / script, *map(str, arguments)]
    return float(subprocess.check_output(command))


def wall_seconds(*arguments, **environment):
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **environment})
    return time.perf_counter() - start


def peak_megabytes(*arguments):
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def compare(label, ours, theirs, rounds=1):
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    a, b = (median(side) for side in zip(*pairs, strict=True))
    shown = [f"{value:,.0f}" if value > 100 else f"{value:.2f}" for value in (a, b)]
    print(f"| {label} | {shown[0]} | {shown[1]} | {a / b:.3g} |", flush=True)
