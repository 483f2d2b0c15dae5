"""Run the problems, variants and seeds of a study file."""

import argparse
import sys
from pathlib import Path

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
        medians = cells[["evaluations", "train_fitness", "test_fitness"]].median()
        table = counts.join(medians.dropna(axis="columns", how="all").add_prefix("median "))
        print(table.to_string(na_rep="", float_format="{:.6g}".format), end="\n\n")
    print(
        f"{len(runs):,} runs are in {arguments.out}: {made:,} are new, and {failed:,} more failed."
    )
    return int(failed > 0)
