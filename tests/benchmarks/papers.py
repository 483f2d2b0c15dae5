"""Run about a CPU hour of each paper's study, and write its tables for the manual.

Usage: python -m tests.benchmarks.papers FOLDER. It goes on from what the folder has. The full
tables go to docs/results/, and the summaries are printed.
"""

import os
import sys
import tomllib
import warnings
from pathlib import Path

import pandas as pd

from cgp_plugins import DataWarning, run_study, write_report

from .data import SHARED
from .harness import header, show
from .release import ROOT

ANT_RUNS, BOOLEAN_RUNS = 14, 12
LARGE_TABLES = ("adult", "appliances", "bike-hour", "california", "bach")
STRATEGIES = {"standard": "standard", "mu-plus-lambda": "mu+lambda", "mu-comma-lambda": "mu,lambda"}
COLONIES = {name: name.upper() for name in ("as", "acs", "mmas", "aslbt")}
# The authors' names, where they differ from ours.
PROBLEMS = {
    "forest-fires": "forestfires",
    "white-wine": "winequality_white",
    "red-wine": "winequality_red",
    "kidney": "chronic_kidney_disease",
    "appliances": "appliances_energy_prediction",
    "bike-day": "bike_sharing_day",
    "bike-hour": "bike_sharing_hour",
    "california": "cal_housing",
    "apnea": "analcatdata_apnea2",
    "bach": "bach_choral_harmony",
    "car": "car_evaluation",
}


def read(name):
    return tomllib.loads((ROOT / f"examples/studies/{name}.toml").read_text())


def tables_of(study, out):
    run_study(study, out, data=SHARED / "data/tables", jobs=os.cpu_count())
    write_report(out)
    return {path.stem: pd.read_csv(path) for path in out.glob("tables/*.csv")}


def save(table, name):
    table.to_csv(ROOT / f"docs/results/{name}.csv", index=False, float_format="%.6g")


def ants(out):
    study = read("ant-cgp") | {"runs": ANT_RUNS, "max_evaluations": 50_000}
    for name in LARGE_TABLES:
        study["tables"][name]["max_evaluations"] = 20_000
    tables = tables_of(study, out)
    results, pairs = tables["results"], tables["pairs"].query("measure == 'test fitness'")
    save(results.filter(regex="^(?!Q. |median seconds|engine)"), "ant-cgp-results")
    theirs = pd.read_csv(SHARED / "reference/ant-cgp-results.csv").set_index(["problem", "variant"])
    header("Problem", "Single", "Probabilistic", "Colonies", "Best colony", "Weight", "Theirs")
    for problem, own in results.set_index("variant").groupby("problem", sort=False):
        medians, weights = own["median fitness"], own["mean weight"]
        groups = [*STRATEGIES], [f"{name}-probabilistic" for name in STRATEGIES], [*COLONIES]
        published = theirs.loc[PROBLEMS.get(problem, problem), "p_best"]
        shares = (
            weights[[*STRATEGIES]].sum() / weights[[*STRATEGIES, *COLONIES]].sum(),
            published[[*STRATEGIES.values()]].sum() / published.sum(),
        )
        best = (f"{medians[group].min():.3g}" for group in groups)
        show(problem, *best, f"`{medians[[*COLONIES]].idxmin()}`", *(f"{x:.0%}" for x in shares))
    twins = pairs[pairs["other"] == pairs["variant"] + "-probabilistic"]
    print(f"\nOf {len(twins)} pairs that differ in their mutation, the significantly better are:")
    print(twins["better"].value_counts().to_string())
    mixed = pairs[pairs["variant"].isin([*STRATEGIES]) & pairs["other"].isin([*COLONIES])]
    print(f"\nOf {len(mixed)} pairs of a strategy with Single and a colony:")
    print(mixed.value_counts(["better"]).to_string())


def boolean(out):
    study = read("boolean-gp") | {"runs": BOOLEAN_RUNS, "max_evaluations": 200_000}
    short = r"tree replacement=(\w+) population=", r"\1-"
    tables = {
        name: each.replace(*short, regex=True) for name, each in tables_of(study, out).items()
    }
    save(tables["success"], "boolean-gp-success")
    save(tables["parsimony"], "boolean-gp-parsimony")
    tests = tables["wilcoxon"].query("measure == 'evaluations to solve'").set_index("problem")
    header("Problem", "Lowest median", "DP-10", "DP-100", "Significantly better than the most")
    for problem, own in tables["success"].set_index("variant").groupby("problem", sort=False):
        medians = own["median evaluations"]
        cell = (medians.map("{:,.0f} (".format) + own["solved"].map("{})".format)).str.replace(
            "inf", "over"
        )
        lowest, test = medians.idxmin(), tests.loc[problem]
        verdict = f"{test['best']} ({test['significantly better than']})"
        show(problem, f"{lowest}: {cell[lowest]}", cell["DP-10"], cell["DP-100"], verdict)


if __name__ == "__main__":
    warnings.simplefilter("ignore", DataWarning)
    boolean(Path(sys.argv[1], "boolean-gp"))
    ants(Path(sys.argv[1], "ant-cgp"))
