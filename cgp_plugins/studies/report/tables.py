"""The report's tables. Each function gives the rows for one problem."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..statistics import (
    expected_running_time,
    plackett_luce,
    quartiles,
    signed_rank,
    vargha_delaney,
)
from .measures import (
    EVALUATIONS,
    cap,
    evaluations,
    fitness,
    for_ranking,
    gates,
    measures,
    until_solved,
)

ALPHA = 0.05
VERDICTS = ("better with parsimony", "no significant difference", "better without")

Row = dict[str, Any]


def results(runs: pd.DataFrame) -> Iterator[Row]:
    """Table 4 of Trautwein et al."""
    scores = fitness(runs).scores
    weights = plackett_luce(for_ranking(runs).to_numpy(), np.random.default_rng(0))
    sizes = gates(runs)
    is_largest = weights.argmax(axis=1)
    for place, (variant, own) in enumerate(runs.groupby("variant", sort=False)):
        values = scores[variant].dropna()
        yield {
            "variant": variant,
            "runs": len(own),
            **with_quartiles("fitness", values),
            "mean fitness": values.mean(),
            "std fitness": _deviation(values),
            "mean evaluations to best": own["evaluations_to_best"].mean(),
            "nodes": own["genome_nodes"].iloc[0],
            "mean active nodes": own["size"].mean(),
            **(with_quartiles("gates", sizes.scores[variant]) if sizes else {}),
            "mean weight": weights[:, place].mean(),
            "P(largest weight)": np.mean(is_largest == place),
            **with_quartiles("seconds", own["seconds"]),
            "engine": ", ".join(own["engine"].dropna().unique()) or None,
        }


def with_quartiles(name: str, values: "pd.Series[float]") -> Row:
    known = np.asarray(values.dropna(), float)
    first, median, third = quartiles(known) if len(known) else [np.nan] * 3
    return {f"median {name}": median, f"Q1 {name}": first, f"Q3 {name}": third}


def _deviation(values: "pd.Series[float]") -> float:
    """Scaled, since the square of one wild test error would overflow."""
    largest = values.abs().max() or 1.0
    return (values / largest).std() * largest if np.isfinite(largest) else np.inf


def success(runs: pd.DataFrame) -> Iterator[Row]:
    scores = evaluations(runs).scores
    for variant, own in runs.groupby("variant", sort=False):
        spent, solved = np.asarray(until_solved(own), float), own["solved"].to_numpy()
        yield {
            "variant": variant,
            "runs": len(own),
            "solved": solved.sum(),
            "success rate": solved.mean(),
            **with_quartiles("evaluations", scores[variant]),
            "expected running time": expected_running_time(spent, solved),
        }


def pairs(runs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Each variant against each other one, with Bonferroni's correction for its opponents."""
    for name, scores in measures(runs):
        values = scores.to_numpy()
        values = np.minimum(values, cap(runs) + 1) if name == EVALUATIONS else values
        has_run = ~np.isnan(values)
        for place, variant in enumerate(scores.columns[:-1]):
            p, sign = signed_rank(values[:, place + 1 :], values[:, place])
            others = scores.columns[place + 1 :]
            corrected = np.minimum(1, p * (len(scores.columns) - 1))
            better = pd.Series(np.where(sign > 0, others, variant)).where(corrected < ALPHA)
            columns = {"measure": name, "variant": variant, "other": others}
            effect = vargha_delaney(values[:, place], values[:, place + 1 :])
            paired = (has_run[:, place + 1 :] & has_run[:, [place]]).sum(axis=0)
            figures = {
                "runs": paired,
                "p": p,
                "corrected p": corrected,
                "A": effect,
                "better": better,
            }
            yield pd.DataFrame(columns | figures)


def wilcoxon(tested: pd.DataFrame) -> Iterator[Row]:
    """Table 1 of Fieldsend and Moraglio, from the rows of `pairs`."""
    for measure, own in tested.groupby("measure", sort=False):
        wins = own["better"].value_counts(sort=False)
        best = wins.index[wins == wins.max()]
        least_p = own["other"].nunique() * 2.0 ** (1 - own["runs"].max())
        verdict = "no significant difference" if least_p < ALPHA else "too few runs to tell"
        won = own[own["better"].isin(best)]
        yield {
            "measure": measure,
            "best": ", ".join(best) or verdict,
            "significantly better than": max(wins, default=0),
            "of": own["other"].nunique(),
            "least A": won["A"].where(won["better"] == won["variant"], 1 - won["A"]).min(),
        }


def parsimony(tested: pd.DataFrame, variants: dict[str, Any]) -> pd.DataFrame:
    """Figure 4 of Fieldsend and Moraglio, from the rows of `pairs` on all problems.

    It counts problems, for each variant whose twin differs only in a P after its scheme's name.
    """

    def twin(settings: dict[str, Any], ending: str) -> str:
        scheme = f"{settings.get('replacement')}{ending}"
        return json.dumps(settings | {"replacement": scheme}, sort_keys=True)

    counts: dict[str, dict[str, int]] = {}
    for problem, own in tested.groupby("problem", sort=False):
        own = own[own["measure"] == own["measure"].iloc[-1]]
        sides = map(frozenset, zip(own["variant"], own["other"], strict=True))
        winners = dict(zip(sides, own["better"], strict=True))
        cells = {
            name: each["on"][problem] for name, each in variants.items() if problem in each["on"]
        }
        by_settings = {twin(settings, ""): name for name, settings in cells.items()}
        for plain, settings in cells.items():
            other = by_settings.get(twin(settings, "P"))
            if (pair := frozenset((plain, other))) in winners:
                verdict = VERDICTS[{other: 0, plain: 2}.get(winners[pair], 1)]
                counts.setdefault(plain, dict.fromkeys(VERDICTS, 0))[verdict] += 1
    return pd.DataFrame([{"variant": name, **each} for name, each in counts.items()])
