"""B, F, S and D on regression. Usage: python -m tests.benchmarks.real_schemes FOLDER"""

import sys

from scipy import stats

from cgp_plugins import load_study
from cgp_plugins.cli.main import main

from .data import SHARED
from .harness import header, show
from .release import ROOT

SCHEMES = ["BP", "FP", "SP", "DP"]

if __name__ == "__main__":
    study, folder = ROOT / "examples/studies/real-valued-schemes.toml", sys.argv[1]
    main(
        ["study", str(study), "--data", str(SHARED / "data/tables"), "--out", folder, "--jobs", "2"]
    )
    runs, logs = load_study(folder), load_study(folder, "logs")
    last = logs.groupby(["problem", "variant", "seed"], as_index=False).last()
    runs = runs.merge(last[["problem", "variant", "seed", "marked"]])
    header("Problem", "Genome", *SCHEMES, "p, DP to BP", "Marked by DP")
    for (problem, genome), cell in runs.groupby(["problem", runs.variant.str.extract(r"(\w+)")[0]]):
        errors = cell.pivot(index="seed", columns="replacement", values="test_fitness").fillna(
            1e300
        )
        p = stats.wilcoxon(errors.DP, errors.BP).pvalue
        marked = cell.marked[cell.replacement == "DP"].median()
        show(
            problem,
            genome,
            *(f"{errors[each].median():.3g}" for each in SCHEMES),
            f"{p:.2g}",
            f"{marked:g}",
        )
