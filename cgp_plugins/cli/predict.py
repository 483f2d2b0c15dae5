"""Apply a stored model to the rows of a file, and print CSV."""

import argparse
import csv
import io
import math
from functools import cache

from ..models.escaping import for_spreadsheet
from .options import add_file_arguments, file_settings_of, pairs_of

_ROWS_AT_ONCE = 10_000
# An empty cell. Without its quotes it would be a blank line, which readers of CSV skip.
_NO_ANSWER = '""'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model.json")
    parser.add_argument(
        "file", metavar="FILE", help="a table with the columns that the model reads"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of its reader"
    )
    add_file_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..engine.model_files import load_model
    from ..engine.prediction import rows_to_predict

    model = load_model(arguments.model)
    settings = file_settings_of(arguments) | pairs_of(arguments.set, "--set takes KEY=VALUE")
    answers = model.predict(rows_to_predict(model, arguments.file, settings))
    print(",".join(_cell(target.name) for target in model.targets))
    spell = _number if model.classes is None else cache(_label)
    table = answers.reshape(len(answers), len(model.targets))
    # In blocks, as an unbuffered output would make a system call for each row.
    for start in range(0, len(table), _ROWS_AT_ONCE):
        columns = (map(spell, cells) for cells in table[start : start + _ROWS_AT_ONCE].T.tolist())
        print("\n".join(map(",".join, zip(*columns, strict=True))))
    return 0


def _number(value: float) -> str:
    return _NO_ANSWER if math.isnan(value) else repr(value)


def _label(value: object) -> str:
    return _NO_ANSWER if isinstance(value, float) and math.isnan(value) else _cell(value)


def _cell(value: object) -> str:
    """Quote a name or a label. For numbers, which need no quotes, `csv` is three times as slow."""
    line = io.StringIO()
    csv.writer(line).writerow([for_spreadsheet(value)])
    return line.getvalue().removesuffix("\r\n")
