"""Tune an optimizer's settings on a problem, and print a variant for a study file."""

import argparse
import json
import re
from functools import partial

from ..errors import InputError
from .options import (
    add_problem_arguments,
    add_worker_arguments,
    cluster_of,
    limits_of,
    optimizer_of,
    pairs_of,
    settings_of,
)

_FLAGS = (
    "problem",
    "out",
    "trials",
    "seed",
    "batch",
    "jobs",
    "data_seed",
    "test_size",
)
_toml = partial(json.dumps, ensure_ascii=False)  # Its strings, numbers and lists are JSON's.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_problem_arguments(parser)
    parser.add_argument("--trials", required=True, metavar="N", help="each has four runs")
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=VALUES",
        help="a range or values to try, such as nodes=20..200 or replacement=SP,DP",
    )
    parser.add_argument("--seed", metavar="N", help="seeds the tuning (default: 0)")
    parser.add_argument("--data-seed", metavar="N", help="whose test rows stay unseen (default: 0)")
    parser.add_argument("--batch", metavar="N", help="trials that run side by side (default: 4)")
    parser.add_argument("--json", action="store_true", help="print the variant as JSON")
    add_worker_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..studies.tuning import tune

    spelt = pairs_of(arguments.vary, "--vary takes KEY=LOW..HIGH or KEY=A,B")
    vary = {key: tuple(text.split("..")) if ".." in text else text for key, text in spelt.items()}
    options = {name: getattr(arguments, name) for name in _FLAGS} | limits_of(arguments)
    options["optimizer"] = optimizer_of(arguments)
    settings = settings_of(arguments)
    if flags := sorted(settings.keys() & {*options, "vary", "executor"}):
        raise InputError(f"{flags[0]!r} is not for --set. See `cgp-plugins tune --help`.")
    with cluster_of(arguments) as executor:
        variant, trials = tune(vary=vary, executor=executor, **options, **settings)
    score = trials["score"].iloc[0]
    if arguments.json:
        print(json.dumps({"problem": arguments.problem, "score": score, "variant": variant}))
        return 0
    print(f"# The best of {len(trials)} trials, with {trials.attrs['outcome']}.")
    print("[variants.tuned]")
    for key, value in variant.items():
        print(key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _toml(key), "=", _toml(value))
    return 0
