"""Our runs beside other people's, for the tests and the benchmarks."""

import csv
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy.stats import fisher_exact

from cgp_plugins import evolve, make_toolbox, truth_table

CAP = 1_000_000


class Cell(NamedTuple):
    label: str
    problem: object
    settings: dict
    median: float | None
    solved_of_50: int

    def run(self, runs):
        toolbox = make_toolbox(self.problem, **self.settings)
        return [evolve(toolbox, seed=seed, max_evaluations=CAP) for seed in range(runs)]

    def agrees_with(self, results):
        if self.solved_of_50 >= 44:
            return 1 / 1.6 <= median(result.evaluations for result in results) / self.median <= 1.6
        solved = sum(result.solved for result in results)
        counts = [[solved, len(results) - solved], [self.solved_of_50, 50 - self.solved_of_50]]
        return fisher_exact(counts).pvalue > 0.01


def _rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def tree_cells(shared):
    for row in _rows(shared / "reference/boolean-gp-medians.csv"):
        problem, scheme, size, evaluations, solved = row.values()
        settings = {"optimizer": "steady-state", "replacement": scheme, "population": size}
        settings = {"optimizer": "random"} if scheme == "R" else settings
        label, settings = (
            f"{problem} {scheme} {size}".strip(),
            settings | {"representation": "tree"},
        )
        yield Cell(
            label, problem, settings, float(evaluations) if evaluations else None, int(solved)
        )


def cgp_cells(shared):
    """Goldman and Punch's runs."""
    encode = truth_table(np.eye(16), np.arange(16)[:, None] >> np.arange(4) & 1)
    cells = {}
    for row in _rows(shared / "reference/goldman-punch-runs.csv"):
        cells.setdefault(tuple(row.values())[:5], []).append(int(row["evaluations"]))
    for (name, mutation, ordering, nodes, rate), evaluations in cells.items():
        settings = {
            "nodes": nodes,
            "functions": "and,or,nand,nor",
            "reorder": ordering == "reorder",
        }
        if mutation == "skip":
            settings |= {"mutation": "probabilistic", "rate": rate, "skip": True}
        problem = encode if name == "encode" else "parity-3"
        label = f"{name} {mutation} {nodes}" + " reorder" * settings["reorder"]
        yield Cell(label, problem, settings, median(evaluations), 50)
