"""Crowding against DP, and lexicase selection. Usage: python -m tests.benchmarks.schemes"""

import sys
from functools import partial
from itertools import product
from pathlib import Path

from cgp_plugins import register

from .harness import compare, header, rate

ROUNDS = 3


def speed(problem, settings, turn):
    return rate(problem, [turn], settings, max_evaluations=100_000, stop_below=0)


def crowding():
    sys.path.append(str(Path(__file__).parents[2] / "examples/plugins/crowding"))
    from cgp_crowding import cgp_replacements

    for scheme in cgp_replacements():
        register("replacement", scheme)
    header("Evaluations a second", "It", "DP", "Ratio", "Target")
    for problem, representation in product(("parity-8", "multiplexer-8"), ("cgp", "tree")):
        settings = {"optimizer": "steady-state", "representation": representation}
        dp = partial(speed, problem, settings)
        for scheme in cgp_replacements():
            ours = partial(speed, problem, settings | {"replacement": scheme.name})
            compare(f"{scheme.name}, {problem}, {representation}", "0.7", ours, dp, ROUNDS)


def lexicase():
    header("Evaluations a second on parity-6", "Lexicase", "Tournament", "Ratio", "Target")
    for optimizer, sizes in (
        ("mu-comma-lambda", {"mu": 100, "lambda_": 100}),
        ("mu-plus-lambda", {"mu": 100, "lambda_": 100}),
        ("steady-state", {"population": 100}),
    ):
        ours, usual = (
            partial(speed, "parity-6", {"optimizer": optimizer, "selection": name, **sizes})
            for name in ("lexicase", "tournament")
        )
        compare(optimizer, "100,000 a second", ours, usual, ROUNDS)


if __name__ == "__main__":
    crowding()
    lexicase()
