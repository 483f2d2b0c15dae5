"""Read a file for prediction. The model knows the columns' names and kinds, so few are guessed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TextIO

import pandas as pd

from ...errors import InputError
from ...problems.tables import delimited, layout, limits
from ...programs.encoding import cell_text, column_names, find_column, listed
from ...programs.model import Model
from .layout import Row

# Text has no unit separators, so this leaves each line whole.
_ONE_COLUMN = "\x1f"


def read_for_model(
    model: Model, text: TextIO, sep: str | None, decimal: str | None, header: bool, skip: int
) -> pd.DataFrame:
    """Return the model's input columns, with a row for each row of the file."""
    lines = delimited.sample_lines(text, skip)
    sep = layout.choose_separator(lines, sep, _separators(model, lines, decimal, header))
    sample, lines_above = delimited.sample_rows(lines, sep, skip)
    delimited.check_not_empty(sample, header=False)  # A lone line may be a row that lacks a header.
    width = delimited.table_width(sample)
    limits.check_size(1, width)
    if header and _absent_inputs(model, sample[0]):
        layout.check_no_title(sample, lines_above, header)
        _check_has_header(model, sample[0])
    delimited.check_not_empty(sample, header)
    names = _names(sample[0][:width]) if header else _headerless_names(model, sample, width)
    positions = {find_column(column.name, names): column for column in model.inputs}
    delimited.check_rows(layout.split(delimited.rewind(text, skip), sep), len(names), header, skip)
    rows = _data_rows(delimited.rewind(text, skip), sep, header)

    sampled = layout.columns_of(sample[header:])
    mark = decimal or layout.choose_decimal(
        [
            cells
            for at, cells in enumerate(sampled)
            if at in positions and not positions[at].categories
        ]
    )
    inputs = {}
    for position, column in positions.items():
        cells = [row[position] if position < len(row) else "" for row in rows]
        inputs[names[position]] = (
            _categories(cells, column.categories, decimal)
            if column.categories
            else _numbers(cells, mark, bool(decimal))
        )
    return pd.DataFrame(inputs)


def _separators(model: Model, lines: list[str], decimal: str | None, header: bool) -> Sequence[str]:
    """Return the separators that the model and the first line leave possible."""

    def first_row(sep: str) -> Row:
        return next((row for row in layout.split(lines, sep) if not layout.is_blank(row)), [""])

    whole_line = cell_text(first_row(_ONE_COLUMN)[0])
    if not header and whole_line in (model.inputs[0].categories or ()):
        return [_ONE_COLUMN]
    if header and not _absent_inputs(model, first_row(_ONE_COLUMN)):
        return [_ONE_COLUMN]
    naming = [
        sep for sep in layout.SEPARATORS if header and not _absent_inputs(model, first_row(sep))
    ]
    return naming or [sep for sep in layout.SEPARATORS if sep != decimal]


def _names(labels: Row) -> list[str]:
    return column_names(label.strip() or layout.unnamed(at) for at, label in enumerate(labels))


def _absent_inputs(model: Model, labels: Row) -> list[str]:
    names = {name.casefold() for name in _names(labels)}
    return [column.name for column in model.inputs if column.name.casefold() not in names]


def _check_has_header(model: Model, first: Row) -> None:
    if model.targets[0].headerless_width:
        raise InputError(f"The model was trained without a header. Pass {layout.NO_HEADER}.")
    categories = {text for column in model.inputs for text in column.categories or ()}
    is_data = any(layout.is_number(cell) or cell_text(cell) in categories for cell in first)
    if is_data and len(_absent_inputs(model, first)) == len(model.inputs):
        raise _needs_header(model)


def _needs_header(model: Model) -> InputError:
    names = listed(repr(column.name) for column in model.inputs)
    return InputError(f"The model finds its columns by name. Add a header line with {names}.")


def _headerless_names(model: Model, sample: list[Row], width: int) -> list[str]:
    """Name the columns as in training, of which only the target may be left out."""
    target = model.targets[0]
    if target.headerless_width is None:
        raise _needs_header(model)
    names = _names([""] * target.headerless_width)
    if width == len(names) - 1:
        return [name for name in names if name != target.name]
    if width < len(names) or not layout.is_blank(sample[0][len(names) :]):
        raise InputError(
            f"Each row needs the {len(names)} columns of the training file, or {len(names) - 1} "
            f"without the target {target.name!r}, but has {width}. Correct them, or check --sep."
        )
    return names


def _data_rows(lines: Iterable[str], sep: str, header: bool) -> list[Row]:
    """Keep a row of empty cells between others, so that the answers line up with the file."""
    written = (line for line in lines if line.strip() or (sep == "\t" and sep in line))
    rows = list(layout.split(written, sep))
    while layout.is_blank(rows[-1]):
        rows.pop()
    start = 1 + next(at for at, row in enumerate(rows) if not layout.is_blank(row)) if header else 0
    return rows[start:]


def _categories(cells: Row, categories: Sequence[str], decimal: str | None) -> pd.Series:
    """Training may have respelt a number, so take whichever spelling the model has."""
    known = set(categories)

    def stored(cell: str) -> object:
        spellings = [delimited.respell(cell, decimal, True)] if decimal else []
        spellings += [cell, cell.replace(",", ".")] if layout.is_number(cell.strip()) else []
        return next((each for each in spellings if cell_text(each) in known), cell)

    return pd.Series(cells).map({cell: stored(cell) for cell in set(cells)})


def _numbers(cells: Row, mark: str, mark_was_named: bool) -> pd.Series:
    column = pd.Series(cells, dtype=object)
    if mark_was_named or mark == ",":
        column = column.map(lambda cell: delimited.respell(cell, mark, mark_was_named))
    with suppress(ValueError):  # This is only for speed: the model reads or refuses any text.
        column = pd.to_numeric(column)
    return column
