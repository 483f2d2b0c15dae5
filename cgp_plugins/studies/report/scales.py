"""Bring the variants on a problem to one scale, where their fitness differs in its meaning."""

from typing import Any, NamedTuple

import pandas as pd

from ..manifest import Manifest


class OnOneScale(NamedTuple):
    runs: pd.DataFrame
    converted: list[str]
    """The problems whose fitness is now the RMSE in the target's units, or 1 - MCC."""
    incomparable: list[str]
    """Those with runs that have not recorded such a figure."""


def on_one_scale(runs: pd.DataFrame, manifest: Manifest) -> OnOneScale:
    runs, converted, incomparable = runs.copy(), [], []
    for problem in filter(lambda name: _is_mixed(name, manifest), runs["problem"].unique()):
        own = runs[runs["problem"] == problem]
        figure = next((name for name in ("rmse", "mcc") if _all_have(own, f"train_{name}")), None)
        if figure is None:
            incomparable.append(problem)
            continue
        converted.append(problem)
        for rows in ("train", "test"):
            if f"{rows}_{figure}" in own:
                values = own[f"{rows}_{figure}"].astype(float)
                runs.loc[own.index, f"{rows}_fitness"] = values if figure == "rmse" else 1 - values
    return OnOneScale(runs, converted, incomparable)


def _all_have(runs: pd.DataFrame, column: str) -> bool:
    """A run whose fitness is not finite has no figure either."""
    return column in runs and bool(runs[column][runs["train_fitness"].notna()].notna().all())


def _is_mixed(problem: str, manifest: Manifest) -> bool:
    is_benchmark = "name" in manifest["problems"].get(problem, ())

    def meaning(cell: dict[str, Any]) -> tuple[str, bool]:
        is_raw = cell.get("scaling") == "none" or (is_benchmark and not cell.get("scaling"))
        return cell.get("loss") or "mse", is_raw

    cells = (each["on"][problem] for each in manifest["variants"].values() if problem in each["on"])
    return len(set(map(meaning, cells))) > 1


def with_solutions_at_zero(logs: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """A search that shrinks circuits logs a correct one as a fraction, by its size."""
    if logs.empty or "evaluations_to_solution" not in runs:
        return logs
    shrunk = runs.loc[runs["evaluations_to_solution"].notna(), ["problem", "variant"]]
    cells = pd.MultiIndex.from_frame(logs[list(shrunk)])
    is_solution = cells.isin(pd.MultiIndex.from_frame(shrunk)) & (logs["best_so_far"] < 1)
    return logs.assign(best_so_far=logs["best_so_far"].mask(is_solution, 0))
