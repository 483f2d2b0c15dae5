"""The flags that say what to run."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..errors import InputError

_TABLE_FLAGS = {
    "target": ("COLUMN", "the column to predict, or several with commas (default: the last)"),
    "test": ("FILE", "test rows of your own, in place of a held-out share"),
    "test_sheet": ("NAME", "the sheet of the .xlsx file that has those (default: the first)"),
    "weights": ("COLUMN", "the column that holds the rows' weights"),
    "sigma": ("COLUMN", "the column that holds the target's known uncertainties"),
    "task": ("TASK", "regression or classification (default: classification for text)"),
    "drop": ("COLUMNS", "columns to leave out, with commas between"),
    "categorical": ("COLUMNS", "columns whose values are labels"),
}
_FILE_FLAGS = {
    "sep": ("S", "what separates the columns (default: found)"),
    "decimal": ("S", "the decimal mark (default: found)"),
    "date_order": ("ORDER", "dmy, mdy or ymd (default: found)"),
    "missing": ("CELLS", "what marks a gap, such as -999, with commas between"),
    "sheet": ("NAME", "the sheet of an .xlsx file (default: the first)"),
    "header_line": ("N", "the line that names the columns (default: found)"),
    "skip_rows": ("N", "lines to pass over at the top"),
    "encoding": ("NAME", "the file's text encoding (default: utf-8)"),
}
_LIMIT_FLAGS = {
    "max_evaluations": ("N", "by default the optimizer's budget, if no limit is given"),
    "max_generations": ("N", "generations, or iterations of a colony"),
    "max_seconds": ("S", "seconds of search"),
    "stop_below": (
        "X",
        "the fitness under which a run is solved (default: the problem's; 0 is never)",
    ),
}
_LISTS = ("drop", "categorical", "missing")


def add_problem_arguments(parser: argparse.ArgumentParser, optimizer: str = "standard") -> None:
    """`optimizer` is the built-in one that the command uses by default."""
    parser.set_defaults(default_optimizer=optimizer)
    parser.add_argument("problem", metavar="PROBLEM", help="a file, or a name such as koza-3")
    parser.add_argument("--optimizer", metavar="NAME", help=f"default: {optimizer}")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a setting, such as nodes=800; `cgp-plugins plugins` lists them",
    )
    table = parser.add_argument_group("tables")
    table.add_argument(
        "--test-size",
        metavar="SHARE",
        help="rows held out (default: 0.2; fit keeps a small table whole)",
    )
    _add_flags(table, _TABLE_FLAGS)
    add_file_arguments(table)
    _add_flags(parser.add_argument_group("stopping"), _LIMIT_FLAGS)


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="where runs are saved; use it again to go on"
    )
    add_executor_arguments(parser)


def add_executor_arguments(parser: Any) -> None:
    workers = parser.add_mutually_exclusive_group()
    workers.add_argument("--jobs", metavar="N", help="worker processes (default: none)")
    workers.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster to run on")


def cluster_of(arguments: argparse.Namespace) -> AbstractContextManager[Any]:
    from ..engine.executors import dask_executor

    return dask_executor(arguments.scheduler) if arguments.scheduler else nullcontext()


def add_file_arguments(parser: Any) -> None:
    _add_flags(parser, _FILE_FLAGS)
    parser.add_argument("--no-header", action="store_true", help="no line names the columns")


def _add_flags(parser: Any, flags: dict[str, tuple[str, str]]) -> None:
    for name, (metavar, summary) in flags.items():
        flag = f"--{name.replace('_', '-')}"
        action = "append" if name in _LISTS else "store"
        parser.add_argument(flag, action=action, metavar=metavar, help=summary)


def _given(arguments: argparse.Namespace, flags: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name in flags if (value := getattr(arguments, name)) is not None}
    return {name: ",".join(value) if name in _LISTS else value for name, value in given.items()}


def file_settings_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return _given(arguments, _FILE_FLAGS) | ({"header": False} if arguments.no_header else {})


def optimizer_of(arguments: argparse.Namespace) -> str:
    """A command's default is the built-in of that name, whatever else is installed."""
    from ..engine.registry import OUR_PACKAGE, registry

    if arguments.optimizer is not None:
        return arguments.optimizer
    default = registry().find("optimizer", arguments.default_optimizer, OUR_PACKAGE)
    return registry().spelt("optimizer", default)


def limits_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return _given(arguments, _LIMIT_FLAGS)


def settings_of(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = _given(arguments, _TABLE_FLAGS) | file_settings_of(arguments)
    return settings | pairs_of(arguments.set, "--set takes KEY=VALUE, such as nodes=800")


def pairs_of(pairs: list[str], usage: str) -> dict[str, str]:
    values = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or not value:
            raise InputError(f"{usage}, but got {pair!r}.")
        values[key.strip()] = value.strip() or value
    return values
