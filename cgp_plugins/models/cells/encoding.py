"""From raw rows to the numbers that a model's program sees."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...errors import DataWarning, InputError
from ..column import Column
from . import times
from .categories import INEXACT, as_categories, as_codes
from .numbers import as_numbers
from .text import Conventions, column_names, find_column, listed, name_rows


def encode(
    columns: Sequence[Column], rows: pd.DataFrame | ArrayLike, read: Sequence[int]
) -> NDArray[np.float64]:
    """Scale raw rows: a DataFrame is matched to `columns` by name, anything else by position.

    Only the columns at the places `read` are needed, and the others are 0. A value that nothing
    may stand in for is NaN.
    """
    count, cells_by_place = _match(columns, rows, read)
    x, filled = np.zeros((count, len(columns))), {}
    for place, cells in cells_by_place.items():
        column = columns[place]
        values, is_missing = _values(column, cells)
        x[:, place] = apply_scale(column, values)
        if column.fills_gaps and is_missing.any():
            filled[column.name] = int(is_missing.sum())
        if column.is_strict:
            x[np.isnan(values) & ~(is_missing & column.had_gaps), place] = np.nan
    if filled:
        message = "Each counts as the training rows' median, or as their most common category."
        warnings.warn(f"{name_gaps(filled)} {message}", DataWarning, stacklevel=2)
    return x


def _values(column: Column, cells: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the numbers or the codes, and which cells are missing. An unseen category is NaN."""
    conventions = Conventions(date_order=column.date_order, missing=column.missing)
    if column.categories is None:
        if column.origin and column.unit:
            moments, _ = times.as_times(cells, column.name, conventions)
            values = times.since(moments, column.origin, column.unit, column.name)
        else:
            values = as_numbers(cells, column.name, conventions)
        return values, np.isnan(values)
    cleaned = as_categories(cells, column.name, missing=column.missing, known=column.categories)
    values, unseen = as_codes(cleaned, column.categories)
    if unseen:
        message = f"Column {column.name!r} has categories that training did not see"
        message += f" ({listed(map(repr, unseen))})."
        if not column.is_strict:
            message += " They count as missing."
        warnings.warn(message, DataWarning, stacklevel=3)
    return values, cleaned.isna()


def encode_bits(columns: Sequence[Column], rows: pd.DataFrame | ArrayLike) -> NDArray[np.float64]:
    """Return a circuit's inputs, matched as in `encode`. No value can stand in for a bit."""
    bits, truths = [], ("False", "True")
    _, cells_by_place = _match(columns, rows, range(len(columns)))
    for column, cells in zip(columns, cells_by_place.values(), strict=True):
        values, _ = as_codes(as_categories(cells, column.name, known=truths), truths)
        if (others := np.isnan(values)).any():
            raise InputError(
                f"Column {column.name!r} must hold 0, 1, true or false, but does not in "
                f"{name_rows(others)}. Correct those cells."
            )
        bits.append(values)
    return np.column_stack(bits)


def name_gaps(gaps: dict[str, int]) -> str:
    """Say how many cells each of the columns lacks."""
    where = listed((f"{count:,} in {name!r}" for name, count in gaps.items()), limit=12)
    return f"Missing input values: {sum(gaps.values()):,} ({where})."


def apply_scale(column: Column, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Fill and scale numbers or category codes, in which NaN is missing."""
    return (np.where(np.isnan(values), column.fill, values) - column.offset) / column.scale


def as_frame(rows: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Return the rows as a DataFrame, in which a flat sequence is one column."""
    if isinstance(rows, pd.DataFrame | pd.Series):
        return pd.DataFrame(rows)
    # Left to itself, numpy turns all of a mixed list into text.
    array = np.asarray(rows, dtype=None if hasattr(rows, "dtype") else object)
    if isinstance(rows, np.ma.MaskedArray):
        array = np.where(rows.mask, np.nan, array.astype(object))
    if array.ndim not in (1, 2) or (array.ndim == 1 and array.size and np.ndim(array[0])):
        raise InputError("The data must be a dense 1-D or 2-D array, with rows of equal length.")
    given = pd.DataFrame(array)
    frame = given.infer_objects()
    if array.dtype == object:
        for at, cells in frame.items():
            # Beside a NaN, integers have become floats, which would merge long codes.
            if cells.dtype.kind == "f" and (cells.abs() >= INEXACT[8]).any():
                frame[at] = given[at]
    return frame


def _match(
    columns: Sequence[Column], rows: pd.DataFrame | ArrayLike, read: Sequence[int]
) -> tuple[int, dict[int, pd.Series]]:
    """Return the number of rows, and the cells of each column that is read."""
    frame = as_frame(rows)
    names = column_names(frame.columns)
    known, wanted = [column.name for column in columns], [columns[at].name for at in read]
    # A DataFrame made from a bare array has no names, unless training used its 0, 1, 2 as such.
    unnamed = isinstance(frame.columns, pd.RangeIndex) and not set(known) <= set(names)
    if isinstance(rows, pd.DataFrame) and not unnamed:
        positions = [find_column(name, names) for name in wanted]
        for name, position in zip(wanted, positions, strict=True):
            if names[position] != name and names[position] in known:  # "X" is not "x" as well.
                raise InputError(f"The table has no column {name!r}. Match the letter case.")
    elif len(names) == len(known):
        positions = list(read)
    else:
        raise InputError(
            f"Each row needs {len(known)} values ({listed(known)}), but has {len(names)}. "
            "Pass a 2-D array with one column for each input."
        )
    return len(frame), {at: frame.iloc[:, each] for at, each in zip(read, positions, strict=True)}
