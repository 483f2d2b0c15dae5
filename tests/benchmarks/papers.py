"""Run an hour's part of the papers' studies, and print it beside the published figures.

Usage: python -m tests.benchmarks.papers FOLDER. It goes on from what the folder has.
"""

import os
import sys
import tomllib
import warnings
from pathlib import Path

import pandas as pd

from cgp_plugins import DataWarning, load_study, run_study, write_report

from .harness import SHARED, show

STUDIES = Path(__file__).parents[2] / "examples/studies"
TABLE_4 = {
    "koza-3": "koza-3",
    "nguyen-7": "nguyen-7",
    "pagie-1": "pagie-1",
    "forest-fires": "forestfires",
    "white-wine": "winequality_white",
    "kidney": "chronic_kidney_disease",
    "adult": "adult",
}
VARIANTS = {"standard": "standard", "mu-plus-lambda": "mu+lambda", "mu-comma-lambda": "mu,lambda"}
VARIANTS |= {name: name.upper() for name in ("as", "acs", "mmas", "aslbt")}


def read(name):
    return tomllib.loads((STUDIES / f"{name}.toml").read_text())


def run(study, out, **changes):
    run_study(study | changes, out, data=SHARED / "data/tables", jobs=os.cpu_count())


def tables(out, name):
    return pd.read_csv(out / f"tables/{name}.csv")


def header(*cells):
    print()
    show(*cells)
    print("|---" * len(cells) + "|")


def ants(out):
    study = read("ant-cgp")
    study["tables"]["adult"]["max_evaluations"] = 100_000
    run(study, out, problems=list(TABLE_4))
    write_report(out)
    theirs = pd.read_csv(SHARED / "reference/ant-cgp-results.csv").set_index(["problem", "variant"])
    header(
        "Problem", "Variant", "Mean", "Median", "Theirs", "To best", "Theirs", "Weight", "Theirs"
    )
    for row in tables(out, "results").to_dict("records"):
        other = theirs.loc[TABLE_4[row["problem"]], VARIANTS[row["variant"]]]
        fitness = row["mean fitness"], row["median fitness"], other.mean_test_fitness
        counts = row["mean evaluations to best"], other.mean_evaluations_to_best
        show(
            row["problem"] * (row["variant"] == "standard"),
            f"`{row['variant']}`",
            *(f"{each:.2g}" for each in fitness),
            *(f"{each:,.0f}" for each in counts),
            *(f"{each:.2f}" for each in (row["mean weight"], other.p_best)),
        )


def boolean(out):
    study = read("boolean-gp")
    run(study, out, problems=["multiplexer-2"])
    run(study, out, problems=["multiplexer-2", "multiplexer-4", "parity-6"], runs=12)
    run(study, out, problems=["multiplexer-2", "parity-6"], runs=25)
    tree = study["variants"]["tree"] | {"grid": {"replacement": ["DP"], "population": [10, 100]}}
    run(study, out, variants={"tree": tree}, runs=12)
    write_report(out)
    success = tables(out, "success").replace(
        r"tree replacement=(\w+) population=", r"\1-", regex=True
    )
    success["cell"] = [
        f"{median:,.0f} ({solved}/{runs})".replace("inf", "over")
        for median, solved, runs in success[["median evaluations", "solved", "runs"]].itertuples(
            False
        )
    ]
    whole = success.groupby("problem").filter(lambda own: len(own) == 33)
    for rows, index, columns in [
        (whole, "variant", "problem"),
        (success[success.variant.isin(["DP-10", "DP-100"])], "problem", "variant"),
    ]:
        table = rows.pivot_table("cell", index, columns, "first", sort=False)
        header(index.title(), *table.columns)
        for cells in table.itertuples():
            show(*cells)
    print(f"\n{tables(out, 'wilcoxon').to_string()}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", DataWarning)
    for paper in (boolean, ants):
        paper(folder := Path(sys.argv[1], paper.__name__))
        print(f"\n{load_study(folder).seconds.sum() / 60:.0f} minutes of search", flush=True)
