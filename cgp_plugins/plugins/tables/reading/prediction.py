"""Read the rows that a model is to answer for."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cgp_plugins.api import Column, InputError, Model, cell_rules

from .reader import Cells, Options, read_table


def rows_for(model: Model, path: Path, options: Options) -> pd.DataFrame:
    """Return the columns that the model reads, with a row for each row of the file."""
    is_circuit = model.program.value_type is bool
    read = model.inputs if is_circuit else [model.inputs[at] for at in model.program.inputs_read]
    trained_mark = model.targets[0].decimal
    if model.targets[0].headerless_width and not options.header_line:
        options = replace(options, header=False)
    table = read_table(path, options, [column.name for column in read], trained_mark)
    if read and not table.has_header:
        _name_as_in_training(table, model)
    names = list(table.frame.columns)
    found = {names[cell_rules.find_column(column.name, names)]: column for column in read}
    table.keep_as_written(read_as_text(table, found, trained_mark))
    frame = pd.DataFrame(index=table.frame.index)
    for name, column in found.items():
        cells = table.frame[name]
        if column.categories or is_circuit:
            frame[name] = cells.mask(cells.isin(options.missing or ()))
        else:
            frame[name] = as_in_training(cells, column, table.conventions, trained_mark)
    return frame


def read_as_text(table: Cells, found: dict[str, Column], trained_mark: str | None) -> list[str]:
    """Name the columns in which pandas' own numbers may not be what training has read."""
    # pandas has taken points for decimal, which they were not in training.
    is_unsettled = trained_mark == "," and not table.conventions.decimal
    return [name for name, each in found.items() if each.categories or each.origin or is_unsettled]


def as_in_training(
    cells: pd.Series, column: Column, conventions: cell_rules.Conventions, trained_mark: str | None
) -> np.ndarray:
    """Return the numbers or the times of a column."""
    conventions = conventions._replace(
        date_order=conventions.date_order or column.date_order,
        missing=[*(conventions.missing or ()), *(column.missing or ())],
    )
    if column.origin:
        return cell_rules.as_times(cells, str(cells.name), conventions)[0]
    return _numbers(cells, column, conventions, trained_mark)


def _numbers(
    cells: pd.Series, column: Column, conventions: cell_rules.Conventions, trained_mark: str | None
) -> np.ndarray:
    """Training's decimal mark holds for a file that shows none, unless the other is likelier."""
    if conventions.decimal or not trained_mark or cells.dtype.kind in "iuf":
        return cell_rules.as_numbers(cells, column.name, conventions)
    numbers = {
        text: cell_rules.written_number(text) for text in cell_rules.distinct_texts(cells)[1]
    }
    shows_mark = bool(cell_rules.marks_shown(numbers.values()))
    for text, number in numbers.items():
        if not shows_mark and number and number.is_ambiguous and column.fill:
            distance = {m: abs(math.log(abs(v / column.fill))) for m, v in number.values.items()}
            if distance[trained_mark] > min(distance.values()):
                raise InputError(
                    f"With training's decimal mark, {text!r} in column {column.name!r} is "
                    f"{number.values[trained_mark]:g}, far from the training rows. "
                    + cell_rules.NAME_THE_MARK
                )
    return cell_rules.as_numbers(cells, column.name, conventions._replace(decimal=trained_mark))


def _name_as_in_training(table: Cells, model: Model) -> None:
    """Without a header, only the targets may be left out of the training file's columns."""
    width, given = model.targets[0].headerless_width, table.frame.shape[1]
    if width is None:
        names = cell_rules.listed(repr(model.inputs[at].name) for at in model.program.inputs_read)
        raise InputError(f"The model finds its columns by name. Add a header line with {names}.")
    targets = {each.name for each in model.targets}
    others = [name for at in range(width) if (name := f"column{at + 1}") not in targets]
    if given == len(others):
        table.frame.columns = pd.Index(others)
    elif given < width or table.frame.iloc[:, width:].replace("", None).notna().any(axis=None):
        raise InputError(
            f"Each row needs the {width} columns of the training file, or {len(others)} without "
            f"the target {model.targets[0].name!r}, but has {given}. Correct them, or check --sep."
        )
