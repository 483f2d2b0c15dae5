"""What each part of `fit`'s search contributes, measured by leaving it out.

Usage: python -m tests.benchmarks.search_parts [EVALUATIONS [SEED [PART...]]]

The laws are a fixed sample of those that are found, but not at once. A run ends once a formula
fits the rows exactly. An attempt of a kind that is left out takes up an earlier formula instead.
"""

import sys
import warnings
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pandas as pd

from cgp_plugins import evolve, make_toolbox, regression
from cgp_plugins.plugins.formulas import attempt, climbing, growing
from cgp_plugins.plugins.formulas.optimizer import FormulaSearch

from .harness import header, show
from .laws import TABLES, yardstick

SAMPLE = [
    ("feynman", "I.26.2"),
    ("srsd", "I.40.1"),
    ("feynman", "I.37.4"),
    ("srsd", "II.35.21"),
    ("feynman", "I.44.4"),
    ("srsd", "II.11.3"),
    ("feynman", "III.14.14"),
    ("srsd", "I.6.20"),
    ("feynman", "I.50.26"),
    ("srsd", "I.15.3x"),
    ("feynman", "II.35.18"),
    ("srsd", "B7"),
    ("feynman", "III.15.12"),
    ("srsd", "II.11.17"),
    ("feynman", "I.16.6"),
]


def without_attempts(*kinds):
    begin = attempt._Work.__init__

    def begin_otherwise(work, *arguments):
        begin(work, *arguments)
        if work._kind in kinds:
            work._kind = "member"

    return patch.object(attempt._Work, "__init__", begin_otherwise)


PARTS = {
    "nothing": nullcontext(),
    "short runs": without_attempts("restart"),
    "powers": without_attempts("powers"),
    "line": without_attempts("line"),
    "shapes": without_attempts("shapes", "added shapes"),
    "expansions": without_attempts("expansion"),
    "bent terms": patch.object(growing.Library, "_wrapped", lambda *_: {}),
    "inserted functions": patch.object(climbing, "insertions", lambda *_: ()),
    "damage": patch.object(attempt._Work, "_perturbed", lambda _, fit: fit),
    "rearrangements": patch.object(climbing, "rearrangements", lambda *_: ()),
    "closed forms": patch.object(climbing, "closed_forms", lambda *_: ()),
    "completed products": patch.object(growing, "_completed", lambda term, *_: term),
}


def is_exact(search):
    return all(contest.is_exact for contest in search._contests)


def measure(table, name, evaluations, seed):
    """Return the evaluations that an exact formula took, or infinity, and the formula's size."""
    (law,) = (each for each in yardstick().laws(TABLES[table]) if each.name == name)
    x, y = yardstick().sample(law, 1000)
    toolbox = make_toolbox(regression(pd.DataFrame(x, columns=law.variables), y), "formula-search")
    ends = property(lambda search: is_exact(search) and not search._unscored())
    with warnings.catch_warnings(action="ignore"), patch.object(FormulaSearch, "is_solved", ends):
        result = evolve(toolbox, seed=seed, max_evaluations=evaluations)
    return result.evaluations if result.stopped_by == "solved" else np.inf, result.size


def main(evaluations=150_000, seed=0, *parts):
    runs = {part: [] for part in parts or PARTS}
    for table, name in SAMPLE:
        for part, found in runs.items():
            with PARTS[part]:
                found.append(measure(table, name, int(evaluations), int(seed)))
        print(name, *(f"{each[-1][0]:.0f}/{each[-1][1]}" for each in runs.values()), flush=True)
    header("Left out", f"Exact, of {len(SAMPLE)}", "Median evaluations", "Median size")
    for part, found in runs.items():
        spent, size = np.median(found, axis=0)
        show(part, f"{np.isfinite(found)[:, 0].sum()}", f"{spent:,.0f}", f"{size:.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
