"""Which of a table's columns are the target, the inputs and the categories."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError, suggest
from ...programs.encoding import find_column

TASKS = ("regression", "classification")


class Roles(NamedTuple):
    inputs: list[str]
    targets: list[str]
    weights: str | None
    categorical: set[str]
    """The columns that hold categories whatever their cells are, which the target may be."""


def find_roles(
    names: list[str],
    target: str | int | Sequence[str] | None,
    task: str | None,
    drop: Sequence[str],
    categorical: Sequence[str],
    weights: str | None = None,
) -> Roles:
    if task is not None and task not in TASKS:
        raise InputError(f"Unknown --task {task!r}. {suggest(str(task), TASKS)}")
    dropped, declared = _find_all(drop, names), _find_all(categorical, names)
    weights = None if weights is None else names[find_column(weights, names)]
    kept = [name for name in names if name not in {*dropped, weights}]
    targets = kept[-1:] if target is None else _find_targets(target, names)
    if len(kept) < 2 or not (inputs := [name for name in kept if name not in targets]):
        raise InputError(
            f"The table has no inputs: it needs two columns, and has {kept}. "
            "Check --sep and --drop."
        )
    for name in targets:
        if name in dropped:
            raise InputError(f"{name!r} is the target. Take it out of --drop.")
        if name == weights:
            raise InputError(f"{name!r} cannot be both the target and the weights.")
    if task == "classification":
        declared.update(targets)
    elif task == "regression":
        declared.difference_update(targets)
    return Roles(inputs, targets, weights, declared - dropped)


def _find_targets(target: str | int | Sequence[str], names: list[str]) -> list[str]:
    if isinstance(target, str | int):
        is_one = str(target).strip().casefold() in map(str.casefold, names)
        target = [str(target)] if is_one else [part.strip() for part in str(target).split(",")]
    if not target:
        raise InputError("target is empty. Name a column.")
    return list(dict.fromkeys(names[find_column(name, names)] for name in target))


def _find_all(wanted: Sequence[str], names: list[str]) -> set[str]:
    wanted = [wanted] if isinstance(wanted, str) else wanted
    return {names[find_column(str(name), names)] for name in wanted}
