"""The flags that say what to run."""

import argparse
from typing import Any

from ..errors import InputError

_TABLE_FLAGS = {
    "target": ("COLUMN", "the column to predict (default: the last)"),
    "task": ("TASK", "regression or classification (default: classification for text)"),
    "drop": ("COLUMNS", "columns to leave out, with commas between"),
    "categorical": ("COLUMNS", "columns whose values are labels"),
    "sep": ("S", "what separates the columns (default: found)"),
    "decimal": ("S", "the decimal mark (default: found)"),
    "skip_rows": ("N", "lines above the table"),
    "encoding": ("NAME", "the file's text encoding (default: utf-8)"),
}
_LISTS = ("drop", "categorical")


def add_problem_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("problem", metavar="PROBLEM", help="a file, or a name such as koza-3")
    parser.add_argument("--optimizer", default="standard", metavar="NAME", help="default: standard")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a setting, such as nodes=800; `cgp-plugins plugins` lists them",
    )
    table = parser.add_argument_group("tables")
    table.add_argument("--test-size", metavar="SHARE", help="rows held out (default: 0.2)")
    for name, (metavar, summary) in _TABLE_FLAGS.items():
        flag, action = f"--{name.replace('_', '-')}", "append" if name in _LISTS else "store"
        table.add_argument(flag, action=action, metavar=metavar, help=summary)
    table.add_argument("--no-header", action="store_true", help="the first line is data")


def settings_of(arguments: argparse.Namespace) -> dict[str, Any]:
    settings: dict[str, Any] = {"header": False} if arguments.no_header else {}
    for name in _TABLE_FLAGS:
        if (value := getattr(arguments, name)) is not None:
            settings[name] = ",".join(value) if name in _LISTS else value
    for pair in arguments.set:
        key, equals, value = pair.partition("=")
        if not equals or not value:
            raise InputError(f"--set takes KEY=VALUE, such as nodes=800, but got {pair!r}.")
        settings[key.strip()] = value.strip() or value
    return settings
