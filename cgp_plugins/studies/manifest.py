"""`study.json`: what the runs in a folder are runs of."""

import json
import platform
import warnings
from collections.abc import Container, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..api.problem import DEFAULT_GOAL
from ..engine.registry import HOOKS, SCRIPT, registry
from ..errors import InputError, StudyWarning
from ..files import write_whole
from .cell import Cell
from .study_problem import StudyProblem

FILE, FORMAT, VERSION = "study.json", "cgp-plugins study", 1
_LIBRARIES = ("deap", "numba", "numpy", "pandas")

Manifest = dict[str, Any]


def read_manifest(folder: Path) -> Manifest:
    """A folder without one has an empty one."""
    path = folder / FILE
    empty = {"format": FORMAT, "version": VERSION, "packages": [], "problems": {}, "variants": {}}
    if not path.exists():
        return empty
    try:
        manifest = json.loads(path.read_bytes())
        is_newer = manifest["format"] == FORMAT and manifest["version"] > VERSION
        is_whole = is_newer or (
            all(type(manifest[key]) is type(empty[key]) for key in empty)
            and all(
                each.keys() >= {"group", "grid", "on"} for each in manifest["variants"].values()
            )
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        is_whole = False
    if not is_whole or manifest["format"] != FORMAT:
        raise InputError(
            f"{path} is damaged, or is not a study's. Restore it, or use a new folder."
        )
    if is_newer:
        raise InputError(
            f"{path} has format version {manifest['version']}, and this release reads up to "
            f"{VERSION}. Upgrade cgp-plugins."
        )
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_whole(folder / FILE, json.dumps(manifest, indent=1) + "\n")


def add_problem(manifest: Manifest, problem: StudyProblem, folder: Path) -> None:
    stored = manifest["problems"].setdefault(problem.name, _as_json(problem.definition))
    if change := changed(stored, problem.definition, problem.definition):
        raise InputError(
            f"The problem {problem.name!r} has changed since its runs in {folder}: {change}. "
            "Give it another name, or use another folder."
        )


def add_cells(manifest: Manifest, cells: Sequence[Cell], folder: Path) -> None:
    """Enter the new cells, and refuse any that differs from its entry."""
    planned = {(cell.variant.name, cell.problem.name): cell for cell in cells}
    for cell in cells:
        problem, variant = cell.problem, cell.variant
        add_problem(manifest, problem, folder)
        _check_meaning_of_solved(manifest, cell, planned, folder)
        entry = {"group": variant.group, "grid": _as_json(variant.grid), "on": {}}
        on = manifest["variants"].setdefault(variant.name, entry)["on"]
        stored = on.setdefault(problem.name, _as_json(cell.definition))
        if change := changed(stored, cell.definition, {*cell.given, "activity", "stats"}):
            raise InputError(
                f"The variant {variant.name!r} on {problem.name!r} has changed since its runs in "
                f"{folder}: {change}. Give it another name, or use another folder."
            )


def _check_meaning_of_solved(
    manifest: Manifest, cell: Cell, planned: Mapping[tuple[str, str], Cell], folder: Path
) -> None:
    """Refuse to set runs with a relative goal beside runs with the absolute one, unasked."""
    if cell.is_goal_set or cell.definition["stop_below"] == DEFAULT_GOAL:
        return
    for name, entry in manifest["variants"].items():
        other = planned.get((name, cell.problem.name))
        is_meant = other is not None and other.definition["stop_below"] == DEFAULT_GOAL
        if (
            entry["on"].get(cell.problem.name, {}).get("stop_below") == DEFAULT_GOAL
            and not is_meant
        ):
            raise InputError(
                f"The runs of {name!r} on {cell.problem.name!r} in {folder} count as solved under "
                f"{DEFAULT_GOAL}, which is no longer the default here. To go on, put "
                f"stop_below = {DEFAULT_GOAL} in the study. Or use another folder."
            )


def add_packages(manifest: Manifest) -> None:
    plugins = {entry.package for entries in registry().entries.values() for entry in entries}
    packages = {"python": platform.python_version()}
    packages |= {name: version(name) for name in sorted({*plugins, *_LIBRARIES} - {SCRIPT})}
    if packages in manifest["packages"]:
        return
    if manifest["packages"] and (change := changed(manifest["packages"][-1], packages, ())):
        message = f"The earlier runs were made with other versions: {change}."
        warnings.warn(message, StudyWarning, stacklevel=2)
    manifest["packages"].append(packages)


def changed(stored: Mapping[str, Any], now: Mapping[str, Any], given: Container[str]) -> str:
    """A setting that a later release has added is no change, unless it is given."""
    now = _as_json(now)
    now |= {kind: None for kind in stored.keys() & {*HOOKS, "stats", "test"} if kind not in now}
    for key in now:
        if (key in stored or key in given) and stored.get(key) != now[key]:
            if key == "sha256":
                return "its data differs"
            if key == "test":
                return "its test rows differ"
            return f"{key} was {json.dumps(stored.get(key))}, and is now {json.dumps(now[key])}"
    return ""


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))
