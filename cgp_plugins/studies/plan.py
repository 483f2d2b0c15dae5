"""From a study file to checked cells."""

import math
import os
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ..api.setting import Setting
from ..engine.problems import find_problem
from ..engine.toolbox import DATA_SEED, TEST_SIZE
from ..errors import InputError, suggest
from .cell import EVOLVE, Cell, Variant
from .study_problem import SPLIT, StudyProblem, load_problem

MAX_VARIANTS, MAX_RUNS = 1_000, 1_000_000

RUNS = Setting(
    "runs", int, 10, "runs of each variant on each problem", at_least=1, at_most=MAX_RUNS
)
FIRST_SEED = Setting("seed", int, 0, "the first run's seed", at_least=0, at_most=2**62)
_NO_HEADER = Setting("no_header", bool, False, "the first line is data")
_ACTIVITY = Setting("activity", bool, False, "record the active nodes of each run's best")
_KEYS = ("problems", "variants", "tables", "runs", "seed", "activity", *SPLIT, *EVOLVE)
_PLACES = {
    "stats": "Pass DEAP's statistics as run_study(..., stats=stats).",
    "test": "Test rows belong to one problem, under [tables.NAME].",
}


class Plan(NamedTuple):
    cells: list[Cell]
    seeds: range


def read_plan(study: Any, data: str | os.PathLike[str] | None) -> Plan:
    """`study` is a file, or a mapping of the same keys. Its paths start from `data`."""
    if isinstance(study, Mapping):
        return _plan(study, Path(data or "").expanduser())
    path = Path(study)
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    with _within(str(path)):
        return _plan(document, Path(data or path.parent).expanduser())


@contextmanager
def _within(place: str, cure: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}{cure}") from None


def _plan(document: Mapping[str, Any], folder: Path) -> Plan:
    top = _as_options(document)
    if unknown := top.keys() - _KEYS:
        key = min(unknown)
        hint = _PLACES.get(key, "A component's settings belong under [variants.NAME].")
        raise InputError(f"There is no key {key!r}. {suggest(key, _KEYS)} {hint}")
    first, runs = FIRST_SEED.parse(top.get("seed")), RUNS.parse(top.get("runs"))
    for key in top.keys() & EVOLVE:
        EVOLVE[key].parse(top[key])
    tables = _table(top.get("tables", {}), "tables")
    problems = _distinct(top.get("problems"), "problems", '["koza-3"]')
    variants = _variants(_table(top.get("variants", {}), "variants"), [*problems, *tables])
    top |= _split_of_variants(variants, [top, *(_table(tables[k], f"tables.{k}") for k in tables)])
    if (total := len(problems) * len(variants) * runs) > MAX_RUNS:
        raise InputError(f"It has {total:,} runs, past the limit of {MAX_RUNS:,}. Lower 'runs'.")
    shared = {key: top[key] for key in top if key in (*SPLIT, *EVOLVE)}
    cells, records_activity = [], _ACTIVITY.parse(top.get("activity"))
    for name in map(_name, problems):
        own = _as_options(_table(tables.get(name, {}), f"tables.{name}"))
        limits = {key: value for key, value in (shared | own).items() if key in EVOLVE}
        options = {key: value for key, value in (shared | own).items() if key not in EVOLVE}
        if "test_size" not in own and _has_own_test(own):
            options.pop("test_size", None)  # The study's share is for its other problems.
        problem = _problem(name, options, folder, list(tables))
        for variant, given, on in variants:
            lists = [key for key in given if isinstance(given[key], list) and key != "functions"]
            cure = f" For a variant of each value, write grid.{lists[0]}." if lists else ""
            with _within(f"variant {variant.name!r} on {name!r}", cure):
                cell = Cell.checked(problem, variant, limits | given | on.get(name, {}), first)
            cells.append(cell.with_activity() if records_activity else cell)
    return Plan(cells, range(first, first + runs))


def _split_of_variants(
    variants: list[tuple[Variant, dict[str, Any], dict[str, Any]]], others: list[dict[str, Any]]
) -> dict[str, Any]:
    """Take out the split that a tuned variant brings, which then holds for the whole study."""
    split: dict[str, Any] = {}
    for variant, given, _ in variants:
        for setting in (each for each in (DATA_SEED, TEST_SIZE) if each.name in given):
            key, value = setting.name, setting.parse(given.pop(setting.name))
            for other in (_as_options(each).get(key) for each in (split, *others)):
                if other is not None and setting.parse(other) != value:
                    raise InputError(
                        f"The variant {variant.name!r} has {key} = {value}, and elsewhere it is "
                        f"{other}. All variants share one split, and only that of its tuning tests "
                        "a tuned variant on unseen rows. Make them equal, or tune again."
                    )
            split[key] = value
    return split


def _has_own_test(table: Mapping[str, Any]) -> bool:
    return table.get("test") is not None or getattr(table.get("data"), "has_own_test", False)


def _problem(name: str, options: dict[str, Any], folder: Path, tables: list[str]) -> StudyProblem:
    cure = f" The study's tables are {', '.join(tables)}." if tables and name not in tables else ""
    with _within(f"problem {name!r}", cure):
        if name in tables and not options.keys() & {"path", "data"}:
            with _within("it has no 'path'"):
                find_problem(name)
        source = Path(str(options.pop("path"))) if "path" in options else options.pop("data", name)
        if "no_header" in options:
            options["header"] = not _NO_HEADER.parse(options.pop("no_header"))
        for path in find_problem(source)[1]:
            if isinstance(path, Path) and not (source := folder / path).exists():
                raise InputError(f"There is no file {source}. Name its folder with --data.")
        if isinstance(options.get("test"), str | os.PathLike):
            options["test"] = folder / Path(options["test"]).expanduser()
        return load_problem(name, source, options)


def _variants(
    groups: dict[str, Any], problems: list[str]
) -> list[tuple[Variant, dict[str, Any], dict[str, Any]]]:
    """Return each variant with its settings, and those that it has on single problems."""
    if not groups:
        raise InputError('It has no variants. Add [variants.plain] and optimizer = "standard".')
    variants: list[tuple[Variant, dict[str, Any], dict[str, Any]]] = []
    for group in groups:
        with _within(f"variant {_name(group)!r}"):
            given = _table(groups[group], f"variants.{group}")
            grid = _flat(_table(given.pop("grid", {}), "grid"))
            on = _table(given.pop("on", {}), "on")
            if unknown := on.keys() - problems:
                name = min(unknown)
                dotted = [each for each in problems if str(each).startswith(f"{name}.")]
                cure = f'Write on."{dotted[0]}".' if dotted else suggest(name, problems)
                raise InputError(f"'on.{name}' names no problem. {cure}")
            given, on = _flat(given), {name: _flat(_table(on[name], f"on.{name}")) for name in on}
            if twice := grid.keys() & {*given, *(key for each in on.values() for key in each)}:
                raise InputError(
                    f"{min(twice)!r} is in the grid, and is set too. Keep one of them."
                )
            shared = (given.keys() & {"runs", "seed"}) | (grid.keys() & {"runs", "seed", *SPLIT})
            if shared:
                raise InputError(
                    f"{min(shared)!r} is the same for all variants. Put it at the top."
                )
            axes = [_distinct(grid[key], f"grid.{key}", "[50, 500]") for key in grid]
            if len(variants) + math.prod(map(len, axes)) > MAX_VARIANTS:
                raise InputError(f"A study has at most {MAX_VARIANTS:,} variants. Trim its 'grid'.")
            for values in product(*axes):
                point = dict(zip(grid, values, strict=True))
                variants.append((Variant(label(group, point), group, point), given | point, on))
    _distinct([variant.name for variant, _, _ in variants], "variants")
    return variants


def label(group: str, point: Mapping[str, Any]) -> str:
    return " ".join([group, *(f"{key}={spelt(value)}" for key, value in point.items())])


def spelt(value: Any) -> str:
    """Write a value as `--set` takes it."""
    if isinstance(value, list | tuple):
        return ",".join(map(spelt, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _name(name: Any) -> str:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InputError(f"A name is one line of text, and {name!r:.80} is not.")
    return name


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{key!r} must be a table of keys and values, but is {value!r:.80}.")
    return {_name(key): each for key, each in value.items()}


def _distinct(values: Any, key: str, example: str = "") -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Collection) or not len(values):
        raise InputError(f"{key!r} must be a list, such as {example}, but is {values!r:.80}.")
    values = values.tolist() if hasattr(values, "tolist") else list(values)
    for value, count in Counter(map(spelt, values)).items():
        if count > 1:
            raise InputError(f"{key!r} has {value!r} twice. Keep one.")
    return values


def _as_options(table: Mapping[str, Any]) -> dict[str, Any]:
    """A key may be spelt as its flag is."""
    return {str(key).replace("-", "_"): value for key, value in table.items()}


def _flat(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads `component.key` as a table within a table."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": each for inner, each in _flat(value).items()}
        else:
            flat[key.replace("-", "_") if key.replace("-", "_") in EVOLVE else key] = value
    return flat
