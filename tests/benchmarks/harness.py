"""Time us and another system in turns, so that both meet the same machine."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

from cgp_plugins import InputError, evolve, make_toolbox


def rate(problem, seeds, settings, **limits):
    """Evaluations for each CPU second that `evolve` takes, its set-up and its reports included."""
    toolbox = make_toolbox(problem, **settings)
    with suppress(InputError):  # So short a run may find nothing within a `max_size`.
        evolve(toolbox, seed=0, max_evaluations=200)
    start = time.process_time()
    spent = sum(evolve(toolbox, seed=seed, **limits).evaluations for seed in seeds)
    return spent / (time.process_time() - start)


def wall_seconds(*arguments, **environment):
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **environment})
    return time.perf_counter() - start


def peak_megabytes(arguments):
    # Measured inside, since a forked process is charged with its parent's memory.
    script = (
        "import sys; from cgp_plugins.cli.main import main; assert main(sys.argv[1:]) == 0; "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *arguments.split()])
    return int(output.split()[-1]) / 1024


def compare(label, target, ours, theirs, rounds):
    """Print a row. Each side is a function of the round, and gives a rate or a time."""
    pairs = [(ours(turn), theirs(turn)) for turn in range(rounds)]
    a, b = (median(side) for side in zip(*pairs, strict=True))
    show(label, _figure(a), _figure(b), f"{a / b:.3g}", target)


def _figure(value):
    return f"{float(f'{value:.3g}'):,.0f}" if value > 100 else f"{value:.3g}"


def header(*cells):
    print()
    show(*cells)
    print("|---" * len(cells) + "|")


def show(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
