"""Apply a stored model to the rows of a file, and print CSV."""

import argparse
import csv
import re
import sys
from pathlib import Path
from typing import Any

from .options import add_file_arguments, file_settings_of

# A spreadsheet would run such a cell as a formula, unless it is only a sign or a number.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]*$)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model.json")
    parser.add_argument("file", metavar="FILE", help="a table with the model's input columns")
    add_file_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    from ..models.storage import load_model
    from ..problems.tables.table import read_inputs

    model = load_model(arguments.model)
    inputs = read_inputs(Path(arguments.file), model, **file_settings_of(arguments))
    answers = model.predict(inputs)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_as_text(target.name) for target in model.targets)
    rows = answers.reshape(len(answers), len(model.targets)).tolist()
    writer.writerows(map(_as_text, row) for row in rows)
    return 0


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
