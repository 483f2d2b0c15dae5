"""What a size limit and the loop of DEAP cost: `python -m tests.benchmarks.overheads`."""

import time

from deap import algorithms

from cgp_plugins import make_toolbox

from .harness import compare, header, rate

_LIMITS = {"max_evaluations": 200_000, "stop_below": 0}


def _evolve_rate(turn, **settings):
    return rate("koza-3", [turn], settings, **_LIMITS)


def _generate_update_rate(turn):
    toolbox, generations = make_toolbox("koza-3"), 2000
    algorithms.eaGenerateUpdate(toolbox, 5, verbose=False)
    start = time.process_time()
    _, logbook = algorithms.eaGenerateUpdate(toolbox, generations, verbose=False)
    return sum(logbook.select("nevals")) / (time.process_time() - start)


def size_limit(rounds=5):
    """No genome of 100 nodes reaches this limit, so both sides make the same run."""
    compare(
        "`max_size` set", "", lambda turn: _evolve_rate(turn, max_size=100), _evolve_rate, rounds
    )


def generate_update(rounds=5):
    compare("`eaGenerateUpdate`", "", _generate_update_rate, _evolve_rate, rounds)


if __name__ == "__main__":
    header("Evaluations a second on `koza-3`", "This", "Plain `evolve`", "Ratio", "Target")
    size_limit()
    generate_update()
