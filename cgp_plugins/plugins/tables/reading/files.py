"""From a file to the lines of a table, or to a DataFrame, within the limits of size."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from cgp_plugins.api import InputError, cell_rules, suggest

MAX_ROWS, MAX_CELLS, MAX_BYTES = 10_000_000, 200_000_000, 5 * 10**9
# Excel's cells are read a hundred times as slowly as text.
MAX_WORKBOOK_CELLS, MAX_WORKBOOK_BYTES = 25_000_000, 5 * 10**8
_MOST_OTHER_LINES = 10_000
_OTHER_FORMATS = {
    r'\A\s*(\{\s*("[^"\n]*"\s*:|\})|\[\s*([\[{"]|-?\d[\d.]*\s*,))': "JSON",
    r"(?im)^@relation\s": "ARFF",
    r"(?i)\A\s*<(!doctype|html|table|\?xml)": "HTML or XML",
    r"(?m)^[ \t]*\.i[ \t]+\d+\b": "a truth table, which needs the ending .pla or .plu",
}


def check_size(rows: int, columns: int, most_cells: int | None = None) -> None:
    """Refuse a table past any of the limits."""
    _check(columns, cell_rules.MAX_COLUMNS, "columns")
    _check(rows, MAX_ROWS, "rows")
    _check(rows * columns, most_cells or MAX_CELLS, "cells")


def _check(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(f"The table is past the limit of {limit:,} {unit}. Use a part of it.")


class Text:
    """Lines in UTF-8, which are counted once and can be read many times.

    They stay in their file if it has them so, since pandas reads a file on several cores.
    """

    def __init__(self, source: Path | bytes, is_sheet: bool = False) -> None:
        self._source, self.is_sheet = source, is_sheet
        self.lines = 1
        self.hashes = 0
        self.has_quotes = False
        ending = b""
        with self.open() as file:
            for block in _blocks(file):
                self.lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                self.hashes += block.count(b"#") if b"#" in block else 0
                self.has_quotes |= b'"' in block
                ending = (ending + block[-100:])[-100:]
                _check(self.lines - _MOST_OTHER_LINES, MAX_ROWS, "rows")
        self.lines -= len(ending) - len(ending.rstrip(b"\n"))

    @property
    def for_pandas(self) -> Path | io.BytesIO:
        return self._source if isinstance(self._source, Path) else io.BytesIO(self._source)

    def open(self) -> IO[str]:
        source = self.for_pandas
        return io.TextIOWrapper(source.open("rb") if isinstance(source, Path) else source, "utf-8")

    def count(self, character: str) -> int:
        with self.open() as file:
            return sum(block.count(character.encode()) for block in _blocks(file))


def _blocks(file: IO[str]) -> Iterator[bytes]:
    total = 0
    while block := file.read(2**16).encode():
        if b"\0" in block:
            raise UnicodeError
        _check(total := total + len(block), MAX_BYTES, "bytes")
        yield block


def contents_of(path: Path, encoding: str, sheet: str | None) -> Text | pd.DataFrame:
    try:
        with path.open("rb") as file:
            opening = file.peek(4)[:4]
            if opening == b"PK\x03\x04":
                return _workbook(_seekable(file), sheet)
            if sheet is not None:
                raise InputError("--sheet is for an .xlsx file, and this is none.")
            if opening == b"PAR1":
                return _parquet(_seekable(file))
            if opening == b"\xd0\xcf\x11\xe0":
                raise InputError("It is an old or locked Excel file. Save it as .xlsx or as CSV.")
            is_packed = opening[:2] == b"\x1f\x8b"
            in_place = None if is_packed or not path.is_file() else path
            return _text(gzip.open(file) if is_packed else file, encoding, in_place)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{cause}. Check the path, and that the file is complete.") from None


def _seekable(file: IO[bytes]) -> IO[bytes]:
    return file if file.seekable() else io.BytesIO(file.read(MAX_BYTES))


def _text(file: Any, encoding: str, path: Path | None) -> Text:
    codec = json.detect_encoding(file.peek(4)[:4]) if encoding in ("utf-8", "utf8") else encoding
    try:
        with io.TextIOWrapper(file, codec) as decoded:
            text = Text(path if path and codec == "utf-8" else b"".join(_blocks(decoded)))
    except UnicodeError:
        raise InputError(
            f"It is not {encoding} text. Name its encoding, such as --encoding cp1252. If it is a "
            "binary file, export the table as CSV."
        ) from None
    except LookupError:
        raise InputError(f"Unknown --encoding {encoding!r}. Try cp1252 or utf-16.") from None
    with text.open() as lines:
        opening = lines.read(2**16)
    for sign, name in _OTHER_FORMATS.items():
        if re.search(sign, opening):
            raise InputError(f"It is no table of rows and columns, but seems to be {name}.")
    return text


@contextmanager
def _read_as(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each reader has errors of its own for a damaged file.
        raise InputError(f"It is damaged, or is no {kind} ({error}). Save it as CSV.") from None


def _workbook(file: IO[bytes], sheet: str | None) -> Text:
    with _read_as(".xlsx file"):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
        _check(unpacked, MAX_WORKBOOK_BYTES, "bytes in a workbook")
        with pd.ExcelFile(file, engine="openpyxl") as workbook:
            names = list(map(str, workbook.sheet_names))
            if sheet is None:
                sheet = next(n for n in names if workbook.book[n].sheet_state == "visible")
            elif sheet not in names and sheet.isdecimal() and 1 <= int(sheet) <= len(names):
                sheet = names[int(sheet) - 1]
            elif sheet not in names:
                raise InputError(f"It has no sheet {sheet!r}. {suggest(sheet, names)}")
            cells = workbook.book[sheet]
            check_size(cells.max_row or 0, cells.max_column or 0, MAX_WORKBOOK_CELLS)
            frame = pd.read_excel(workbook, sheet, header=None, dtype=object, na_filter=False)
    data = frame.to_csv(header=False, index=False, lineterminator="\n").encode()
    return Text(data, is_sheet=True)


def _parquet(file: IO[bytes]) -> pd.DataFrame:
    try:
        from pyarrow import parquet
    except ImportError:
        raise InputError('Parquet needs the extra `parquet`: pip install ".[parquet]"') from None
    with _read_as("Parquet file"):
        about = parquet.read_metadata(file)
        check_size(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        _check(sum(group.total_byte_size for group in groups), MAX_BYTES, "bytes")
        frame = pd.read_parquet(file)
    # An index with a name, or of times, is a column that pandas has set aside.
    is_column = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
    return frame.reset_index(drop=not is_column, allow_duplicates=True)
