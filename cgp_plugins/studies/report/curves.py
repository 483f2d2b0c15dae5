"""What the report plots: for each problem, a curve for each variant."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..plan import label, spelt
from ..statistics import quartiles
from .measures import EVALUATIONS, cap, measures, until_solved

_POINTS, _STRETCHES = 80, 25
# The tables and the plot of convergence cover these.
_USUAL = {
    "problem",
    "variant",
    "seed",
    "gen",
    "evaluations",
    "best_so_far",
    "best",
    "mean",
    "std",
    "mae",
}


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    lines: dict[str, tuple[Any, Any]]
    is_steps: bool = False
    is_linear: bool = False
    quartiles: Mapping[str, tuple[Any, Any]] = MappingProxyType({})
    """The first and the third, for each line of medians."""
    cap: float = np.inf
    """A value that is drawn there is really beyond it."""


def convergence(logs: pd.DataFrame) -> Iterator[Panel]:
    return _medians(logs.fillna({"best_so_far": np.inf}), "best_so_far", "best training fitness")


def logged_fields(logs: pd.DataFrame, grid_keys: set[str], stats: set[str]) -> list[str]:
    fields = (field for field in logs.columns if field not in (_USUAL | grid_keys) - stats)
    return [field for field in fields if logs[field].nunique() > 1]


def logged(logs: pd.DataFrame, field: str, is_users: bool) -> Iterator[Panel]:
    entries = logs[["problem", "variant", "seed", "evaluations", field]].dropna()
    is_size = field == "size" and not is_users
    return _medians(entries, field, "active nodes of the best" if is_size else field)


def _medians(logs: pd.DataFrame, field: str, y_label: str) -> Iterator[Panel]:
    """A run that has ended keeps its last value."""
    for problem, entries in logs.groupby("problem", sort=False):
        lines, spread = {}, {}
        for variant, own in entries.groupby("variant", sort=False):
            x, y, seeds = (own[name].to_numpy() for name in ("evaluations", field, "seed"))
            starts = np.flatnonzero(np.diff(seeds, prepend=-1))
            at = np.geomspace(x[starts].max(), x.max(), _POINTS).round()
            runs = zip(np.split(x, starts[1:]), np.split(y, starts[1:]), strict=True)
            values = [logged[np.searchsorted(spent, at, "right") - 1] for spent, logged in runs]
            first, median, third = quartiles(np.array(values))
            lines[str(variant)], spread[str(variant)] = (at, median), (first, third)
        yield Panel(str(problem), "evaluations", y_label, lines, quartiles=spread)


def share_solved(runs: pd.DataFrame) -> Iterator[Panel]:
    for problem, all_runs in runs.groupby("problem", sort=False):
        if not all_runs["solved"].any():
            continue
        first, lines = until_solved(all_runs)[all_runs["solved"]].min(), {}
        for variant, own in all_runs.groupby("variant", sort=False):
            spent = np.sort(until_solved(own)[own["solved"]])
            counts = [0, *range(1, len(spent) + 1), len(spent)]
            lines[str(variant)] = [first / 1.5, *spent, cap(all_runs)], np.divide(counts, len(own))
        yield Panel(str(problem), "evaluations", "share solved", lines, is_steps=True)


def activity(runs: pd.DataFrame) -> Iterator[Panel]:
    """A long genome is cut into equal stretches, since single nodes are too noisy."""
    if "active_nodes" not in runs:
        return
    runs = runs.dropna(subset=["active_nodes", "genome_nodes"])
    for problem, all_runs in runs.groupby("problem", sort=False):
        lines = {}
        for variant, own in all_runs.groupby("variant", sort=False):
            nodes = int(own["genome_nodes"].iloc[0])
            active = np.concatenate(own["active_nodes"].tolist()).astype(int)
            shares = np.bincount(active, minlength=nodes) / len(own)
            stretches = np.array_split(np.arange(nodes), min(nodes, _STRETCHES))
            points = [(each.mean(), shares[each].mean()) for each in stretches]
            lines[str(variant)] = tuple(np.transpose(points))
        yield Panel(str(problem), "position of the node", "share active", lines, is_linear=True)


def swept_keys(variants: dict[str, Any]) -> list[str]:
    """A grid's numbers are swept, or all its keys if it has no numbers."""
    keys: list[str] = []
    for entry in variants.values():
        keys += [key for key, value in entry["grid"].items() if _is_number(value)] or entry["grid"]
    return list(dict.fromkeys(keys))


def sweep(runs: pd.DataFrame, variants: dict[str, Any], key: str) -> Iterator[Panel]:
    """A median that is over the cap is drawn at the cap."""
    runs = runs[runs["variant"].isin([name for name in variants if key in variants[name]["grid"]])]
    for problem, own in runs.groupby("problem", sort=False):
        for name, scores in measures(own):
            points: dict[str, list[Any]] = {}
            most = cap(own) if name == EVALUATIONS else np.inf
            for variant, values in scores.items():
                found = quartiles(values.dropna().to_numpy()).clip(max=most)
                entry = variants[str(variant)]
                others = dict(entry["grid"])
                value = others.pop(key)
                points.setdefault(label(entry["group"], others), []).append((value, *found))
            are_numbers = all(_is_number(x) for each in points.values() for x, *_ in each)
            lines, spread = {}, {}
            for line, each in points.items():
                x, first, y, third = zip(*(sorted(each) if are_numbers else each), strict=True)
                lines[line] = (x if are_numbers else list(map(spelt, x))), y
                spread[line] = first, third
            yield Panel(str(problem), key, name, lines, quartiles=spread, cap=most)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
