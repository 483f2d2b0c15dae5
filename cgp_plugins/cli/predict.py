"""Apply a stored model to the rows of a file, and print CSV."""

import argparse
import csv
import sys
from pathlib import Path

from ..escaping import for_spreadsheet
from .options import add_file_arguments, file_settings_of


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
    writer.writerow(for_spreadsheet(target.name) for target in model.targets)
    rows = answers.reshape(len(answers), len(model.targets)).tolist()
    writer.writerows(map(for_spreadsheet, row) for row in rows)
    return 0
