"""Read a delimited text file. pandas does the reading, and the rest keeps it from guessing."""

import csv
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TextIO

import pandas as pd

from ...errors import InputError
from ...programs.encoding import MISSING, MISSING_AMONG_NUMBERS, column_names, is_word
from . import layout, limits
from .layout import Row
from .misreadings import warn_of_points
from .notation import Notation, find_notation
from .records import Records
from .text_file import open_text, rewind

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
            return (reader or read_for_training)(text, sep, decimal, header, skip_rows)
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error}") from None
    except (csv.Error, pd.errors.ParserError) as error:
        message = f"Cannot read {path}: {str(error).strip()}. Look for a quote that is not closed."
        raise InputError(message) from None


def read_for_training(
    text: TextIO,
    sep: str | None,
    decimal: str | None,
    header: bool,
    skip: int,
    as_written: Callable[[pd.DataFrame], Collection[str]] = lambda frame: (),
) -> pd.DataFrame:
    """Return all columns, with the file's `Notation` as the frame's attribute "notation".

    `as_written` sees the columns' names and types, and picks those that must keep their spelling.
    """
    lines = sample_lines(text, skip)
    sep = layout.choose_separator(lines, sep)
    sample, lines_above = sample_rows(lines, sep, skip)
    check_not_empty(sample, header)
    limits.check_size(1, layout.usual_width(sample))
    layout.check_no_title(sample, lines_above, header)
    if header:
        layout.check_header(sample, lines_above)
    width = table_width(sample)
    records = Records(text, sep, width, header, skip)
    columns = [*layout.columns_of(sample[header:]), *[[]] * width][:width]
    notation = Notation(decimal, is_named=True) if decimal else find_notation(columns)
    mark = notation.mark or "."
    textual = {at for at, cells in enumerate(columns) if not _holds_numbers(cells, mark)}
    gaps = {at: MISSING if at in textual else GAPS for at in range(width)}
    frame = records.read(gaps, textual, mark)

    names = _column_names(frame, sample[0][:width] if header else [""] * width, header)
    chosen = as_written(pd.DataFrame({name: frame[at].iloc[:0] for at, name in names.items()}))
    labelled = {at for at, name in names.items() if name in chosen}
    if again := sorted(labelled - textual):
        frame[again] = records.read({at: gaps[at] for at in again}, again)
    if not decimal:
        warn_of_points(records, frame, names, columns)
    cells = {
        name: frame[at] if at in labelled else notation.respell_column(frame[at])
        for at, name in names.items()
    }
    frame = pd.DataFrame(cells, copy=False)
    frame.attrs["notation"] = notation
    return frame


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


def sample_rows(lines: list[str], sep: str, skip: int) -> tuple[list[Row], list[int]]:
    """Return the rows that are not blank, unpadded, and how many lines lie above each."""
    rows, lines_above = [], []
    for row in layout.split(lines, sep):
        if not layout.is_blank(row):
            rows.append([cell.strip() for cell in row])
            lines_above.append(skip)
        skip += 1 + "".join(row).count("\n")
    return rows, lines_above


def _holds_numbers(cells: Row, mark: str) -> bool:
    spelt = [cell.replace(mark, ".") for cell in cells]
    return any(map(layout.is_number, spelt)) and not any(map(is_word, spelt))


def _column_names(frame: pd.DataFrame, labels: Row, header: bool) -> dict[int, str]:
    """Name the columns, and leave out those that only stray separators made."""
    kept = [index for index, label in enumerate(labels) if label or frame[index].notna().any()]
    if not header:  # only its position identifies a column, so the inner ones stay
        kept = list(range(max(kept, default=0) + 1))
    names = column_names(labels[index] or layout.unnamed(index) for index in kept)
    return dict(zip(kept, names, strict=True))
