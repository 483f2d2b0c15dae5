"""Run the problems, variants and seeds of a study file."""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

from .options import add_worker_arguments, cluster_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a study file, in TOML")
    parser.add_argument("--data", metavar="DIR", help="where its paths start (default: beside it)")
    add_worker_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..studies.folder import read_table
    from ..studies.plan import read_plan
    from ..studies.runner import complete, runs_of

    plan = read_plan(arguments.file, arguments.data)
    try:
        with cluster_of(arguments) as executor:
            made, failed = complete(plan, arguments.out, arguments.jobs, executor)
    except KeyboardInterrupt:
        print("The finished runs are saved. The same command goes on from them.", file=sys.stderr)
        raise
    runs = runs_of(plan, read_table(Path(arguments.out).expanduser(), "runs"))
    if len(runs):
        cells = runs.groupby(["problem", "variant"], sort=False)
        counts = cells.solved.agg(runs="size", solved="sum")
        measures = runs[["evaluations", "train_fitness", "test_fitness"]].dropna(axis=1, how="all")
        medians = cells[list(measures)].agg(_median_and_quartiles).add_prefix("median ")
        print(counts.join(medians.add_suffix(" [Q1, Q3]")).to_string(), end="\n\n")
    print(
        f"{len(runs):,} runs are in {arguments.out}: {made:,} are new, and {failed:,} more failed."
    )
    return int(failed > 0)


def _median_and_quartiles(values: Any) -> str:
    """A fitness that was not finite is stored as none, and counts as the worst."""
    from ..studies.statistics import quartiles

    if values.isna().all():
        return ""
    found = quartiles(values.astype(float).fillna(math.inf).to_numpy())
    first, median, third = (
        f"{each:.0f}" if 1e3 <= each < 1e12 else f"{each:.3g}" for each in found
    )
    return f"{median} [{first}, {third}]"
