"""Speed as ratios to hard-wired loops. Usage: python -m tests.benchmarks.speed [SECTION]..."""

import sys
from functools import partial

from .harness import WINE, compare, rate, wall_seconds, yardstick

SHORT_RUN = ["-m", "cgp_plugins", "run", "koza-3", "--max-evaluations", 1000]


def cgp():
    for name, problem, nodes, budget in [
        ("koza-3", "koza-3", 50, 400_000),
        ("pagie-1", "pagie-1", 950, 400_000),
        ("wine-white", WINE, 800, 100_000),
    ]:
        ours = partial(rate, problem, 10, {"nodes": nodes}, max_evaluations=budget, stop_below=0)
        compare(f"`standard`, {name}, {nodes} nodes", ours, partial(yardstick, "cgp.py", name, 10))


def start():
    wall_seconds(*SHORT_RUN)
    imports = partial(wall_seconds, "-c", "import numba, pandas")
    compare("Seconds for a short run, to imports", partial(wall_seconds, *SHORT_RUN), imports, 5)


SECTIONS = {section.__name__: section for section in (cgp, start)}

if __name__ == "__main__":
    print("| Work | Ours | Theirs | Ratio |\n|---|---|---|---|")
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
