"""Read a delimited text file. pandas does the reading, and the rest keeps it from guessing."""

import csv
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from ...errors import DataWarning, InputError
from ...problems.tables import layout, limits
from ...programs.encoding import (
    MISSING,
    MISSING_AMONG_NUMBERS,
    column_names,
    is_word,
    listed,
)
from .layout import Row
from .text_file import open_text

SAMPLE_CHARACTERS = 200_000
SAMPLE_MIN_LINES = 20
GAPS = {*MISSING, *MISSING_AMONG_NUMBERS, *map(str.upper, MISSING_AMONG_NUMBERS), "NaN"}


def read_delimited(
    path: Path,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool = True,
    skip_rows: int = 0,
    encoding: str = "utf-8",
    reader: Callable[[TextIO, str | None, str | None, bool, int], pd.DataFrame] | None = None,
) -> pd.DataFrame:
    """Read a table, or raise an InputError that names the option which the file needs."""
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be '.' or ',', not {decimal!r}.")
    if not isinstance(skip_rows, int) or skip_rows < 0:
        raise InputError(f"--skip-rows (skip_rows) must be 0 or more lines, not {skip_rows!r}.")
    try:
        with open_text(path, encoding) as text:
            return (reader or _read)(text, sep, decimal, header, skip_rows)
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error}") from None
    except (csv.Error, pd.errors.ParserError) as error:
        message = f"Cannot read {path}: {str(error).strip()}. Look for a quote that is not closed."
        raise InputError(message) from None


def _read(
    text: TextIO, sep: str | None, decimal: str | None, header: bool, skip: int
) -> pd.DataFrame:
    lines = sample_lines(text, skip)
    sep = layout.choose_separator(lines, sep)
    sample, lines_above = sample_rows(lines, sep, skip)
    check_not_empty(sample, header)
    limits.check_size(1, layout.usual_width(sample))
    layout.check_no_title(sample, lines_above, header)
    if header:
        layout.check_header(sample, lines_above)
    width = table_width(sample)
    not_data = check_rows(layout.split(rewind(text, skip), sep), width, header, skip)

    columns = layout.columns_of(sample[header:])[:width]
    mark = decimal or layout.choose_decimal(columns)
    numeric = [_holds_numbers(cells, mark) for cells in columns]
    gaps: dict[Any, list[str]] = {
        index: list(GAPS if numeric[index] else MISSING) for index in range(width)
    }
    with warnings.catch_warnings():
        # A word far down a numeric column gives mixed types, which later checks report better.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        frame = pd.read_csv(
            rewind(text, skip),
            sep=sep,
            decimal=mark,
            header=None,
            index_col=False,
            usecols=range(width),
            skiprows=not_data,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=gaps,
            dtype={index: str for index in range(width) if not numeric[index]},
        )
    if decimal or mark == ",":
        for index in frame.select_dtypes(exclude=["number", "bool"]):
            frame[index] = frame[index].map(lambda cell: respell(cell, mark, bool(decimal)))
    return _name_columns(frame, sample[0][:width] if header else [""] * width, header)


def sample_lines(text: TextIO, skip: int) -> list[str]:
    lines = rewind(text, skip).readlines(SAMPLE_CHARACTERS)
    return lines + [text.readline() for _ in range(SAMPLE_MIN_LINES - len(lines))]


def check_not_empty(sample: list[Row], header: bool) -> None:
    if len(sample) <= header:
        raise InputError(
            "The table is empty: it has no rows of data. "
            f"Check the file, --skip-rows and {layout.NO_HEADER}."
        )


def table_width(sample: list[Row]) -> int:
    """Count the columns. Separators that trail on the first row alone do not make any."""
    last_filled = max(index for index, cell in enumerate(sample[0]) if cell)
    return max(last_filled + 1, min(len(sample[0]), layout.usual_width(sample)))


def rewind(text: TextIO, skip: int) -> TextIO:
    text.seek(0)
    for _ in range(skip):
        if not text.readline():
            break
    return text


def sample_rows(lines: list[str], sep: str, skip: int) -> tuple[list[Row], list[int]]:
    """Return the rows that are not blank, unpadded, and how many lines lie above each."""
    rows, lines_above = [], []
    for row in layout.split(lines, sep):
        if not layout.is_blank(row):
            rows.append([cell.strip() for cell in row])
            lines_above.append(skip)
        skip += 1 + "".join(row).count("\n")
    return rows, lines_above


def check_rows(rows: Iterable[Row], width: int, header: bool, skip: int) -> list[int]:
    """Return the positions of the header and the blank rows, and refuse a ragged or huge table.

    This costs a pass over the file, but pandas would pad a short row with missing values.
    """
    not_data: list[int] = []
    most_rows = min(limits.MAX_ROWS, limits.MAX_CELLS // width)
    line = skip + 1
    wrapped = []
    for position, row in enumerate(rows):
        content = "".join(row)
        if not content.strip():
            not_data.append(position)
        elif len(row) != width and (len(row) < width or not layout.is_blank(row[width:])):
            raise InputError(
                f"The rows are ragged: line {line} has {len(row)} cells, where "
                f"the table has {width}. Correct or delete the line, or check --sep."
            )
        elif header:
            not_data.append(position)
            header = False
        elif position - len(not_data) >= most_rows:
            limits.check_size(most_rows + 1, width)
        elif "\n" in content:
            wrapped.append(line)
        line += 1 + content.count("\n")
    if wrapped:
        message = f"A quoted cell runs over several lines, from line {listed(wrapped)}. "
        warnings.warn(message + "A stray quote there would hide rows.", DataWarning, stacklevel=4)
    return not_data


def _holds_numbers(cells: Row, mark: str) -> bool:
    spelt = [cell.replace(mark, ".") for cell in cells]
    return any(map(layout.is_number, spelt)) and not any(map(is_word, spelt))


def respell(cell: object, mark: str, mark_was_named: bool) -> object:
    """Give a decimal point to a number that pandas left as text."""
    if not isinstance(cell, str):
        return cell
    number = cell.strip().replace("\N{MINUS SIGN}", "-")
    if layout.GROUPED[mark].fullmatch(number):
        if not mark_was_named and "." in number:
            raise layout.ambiguous_number(number)
        number = "".join(char for char in number if char.isdigit() or char in f"+-{mark}")
    return number.replace(mark, ".") if layout.is_number(number) else cell


def _name_columns(frame: pd.DataFrame, labels: Row, header: bool) -> pd.DataFrame:
    """Name the columns, and leave out those that only stray separators made."""
    kept = [index for index, label in enumerate(labels) if label or frame[index].notna().any()]
    if not header:  # only its position identifies a column, so the inner ones stay
        kept = list(range(max(kept, default=0) + 1))
    names = column_names(labels[index] or layout.unnamed(index) for index in kept)
    return frame[kept].set_axis(names, axis="columns")
