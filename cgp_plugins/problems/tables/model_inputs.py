"""Read a file for prediction. The model knows the columns' names and kinds, so few are guessed."""

from collections.abc import Mapping, Sequence
from typing import TextIO

import pandas as pd

from ...errors import InputError
from ...programs.column import Column
from ...programs.encoding import cell_text, column_names, find_column, listed
from ...programs.model import Model
from . import delimited, layout, limits
from .layout import Row
from .misreadings import warn_of_other_scale, warn_of_points
from .notation import OTHER_MARK, Notation, find_notation, plain_marks
from .records import Records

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
    records = Records(text, sep, len(names), header, skip, every_row=True)
    sampled = [*layout.columns_of(sample[header:]), *[[]] * len(names)]
    return _read_columns(records, positions, names, sampled, decimal, model.targets[0].decimal)


def _read_columns(
    records: Records,
    columns: Mapping[int, Column],
    names: Sequence[str],
    sampled: Sequence[Row],
    decimal: str | None,
    remembered: str | None,
) -> pd.DataFrame:
    numeric = {at: names[at] for at, column in columns.items() if not column.categories}
    notation = _notation([sampled[at] for at in numeric], decimal, remembered)
    gaps = {at: delimited.GAPS if at in numeric else () for at in columns}
    frame = records.read(gaps, columns.keys() - numeric.keys(), notation.mark or ".")
    if remembered and not decimal:
        for at in numeric:
            warn_of_other_scale(columns[at], sampled[at], notation)
    elif not decimal:
        warn_of_points(records, frame, numeric, sampled)
    inputs = {
        names[at]: _categories(frame[at], column.categories, notation)
        if column.categories
        else notation.respell_column(frame[at])
        for at, column in columns.items()
    }
    return pd.DataFrame(inputs, copy=False)


def _notation(sampled: Sequence[Row], decimal: str | None, remembered: str | None) -> Notation:
    """Training's mark holds, unless the numbers can be read only with the other."""
    if remembered and not decimal:
        other = OTHER_MARK[remembered]
        decimal = other if plain_marks(sampled) == {other} else remembered
    return Notation(decimal, is_named=True) if decimal else find_notation(sampled)


def _separators(model: Model, lines: list[str], decimal: str | None, header: bool) -> Sequence[str]:
    """Return the separators that the model and the first line leave possible."""

    def first_row(sep: str) -> Row:
        return next((row for row in layout.split(lines, sep) if not layout.is_blank(row)), [""])

    whole_line = cell_text(first_row(_ONE_COLUMN)[0])
    if not header and whole_line in (model.inputs[0].categories or ()):
        return [_ONE_COLUMN]
    target = model.targets[0]
    has_lone_commas = target.headerless_width == 2 and (decimal or target.decimal) == ","
    if not header and has_lone_commas and all(map(layout.is_number, "".join(lines).split())):
        decimal = ","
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
    others = [name for name in names if all(name != each.name for each in model.targets)]
    if width == len(others):
        return others
    if width < len(names) or not layout.is_blank(sample[0][len(names) :]):
        raise InputError(
            f"Each row needs the {len(names)} columns of the training file, or {len(others)} "
            f"without the target {target.name!r}, but has {width}. Correct them, or check --sep."
        )
    return names


def _categories(cells: pd.Series, categories: Sequence[str], notation: Notation) -> pd.Series:
    """Training may have respelt a number, so take whichever spelling the model has."""
    known = set(categories)

    def stored(cell: str) -> object:
        spellings = [notation.respell(cell)] if notation.is_named else []
        spellings += [cell, cell.replace(",", ".")] if layout.is_number(cell.strip()) else []
        return next((each for each in spellings if cell_text(each) in known), cell)

    return cells.map({cell: stored(cell) for cell in cells.unique()})
