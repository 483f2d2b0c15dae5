"""Which of a table's columns are the targets and the weights."""

from collections.abc import Sequence

import pandas as pd

from cgp_plugins.api import InputError, cell_rules

from .columns import Variable


def find_all(wanted: Sequence[str], names: list[str]) -> set[str]:
    wanted = [wanted] if isinstance(wanted, str) else wanted
    return {names[cell_rules.find_column(str(name), names)] for name in wanted}


def find_targets(target: str | int | Sequence[str], names: list[str], kept: list[str]) -> list[str]:
    if isinstance(target, str | int):
        is_one = str(target).strip().casefold() in map(str.casefold, names)
        target = [str(target)] if is_one else [part.strip() for part in str(target).split(",")]
    if not target:
        raise InputError("target is empty. Name a column.")
    targets = list(dict.fromkeys(names[cell_rules.find_column(name, names)] for name in target))
    for name in targets:
        if name not in kept:
            raise InputError(
                f"{name!r} is the target. Take it out of --drop, --weights and --sigma."
            )
    return targets


def default_target(variables: dict[str, Variable]) -> list[str]:
    targets = list(variables)[-1:]
    if targets and 2 * (gaps := pd.isna(variables[targets[0]].values)).sum() > len(gaps):
        raise InputError(
            f"The last column, {targets[0]!r}, is empty in most rows, as remarks would be. Name "
            "the --target, or --drop it."
        )
    return targets
