"""The one reader of tables' files. pandas does the parsing, and the rest keeps it from guessing."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from cgp_plugins.api import InputError, cell_rules

from . import records
from .body import GAPS, Body
from .files import Text, check_size, contents_of
from .layout import find_layout, header_cells
from .records import Record, is_value

# The first lines are so many, unless they would have more characters than this.
_FIRST_LINES, _FEWEST_LINES, _MOST_CHARACTERS = 150, 12, 100_000


@dataclass(frozen=True)
class Options:
    """The user's settings for reading a file."""

    sep: str | None = None
    decimal: str | None = None
    header: bool = True
    header_line: int | None = None
    skip_rows: int = 0
    encoding: str = "utf-8"
    sheet: str | None = None
    date_order: str | None = None
    missing: Sequence[str] | None = None

    @property
    def conventions(self) -> cell_rules.Conventions:
        return cell_rules.Conventions(
            self.decimal, bool(self.decimal), None, self.date_order, self.missing
        )


@dataclass
class Cells:
    """A table's columns, each of which is numbers, or else text that is yet to be understood."""

    frame: pd.DataFrame
    conventions: cell_rules.Conventions = field(default_factory=cell_rules.Conventions)
    has_header: bool = True
    left_out: list[str] = field(default_factory=list)
    body: Body | None = None

    def __post_init__(self) -> None:
        names = cell_rules.column_names(self.frame.columns)
        self.frame = self.frame.set_axis(names, axis="columns").reset_index(drop=True)

    def keep_as_written(self, names: Collection[str]) -> None:
        """Give these columns of a file their own spelling back, in which 1.10 is not 1.1."""
        kinds = enumerate(self.frame.dtypes.items())
        places = [at for at, (name, dtype) in kinds if name in names and dtype.kind in "iuf"]
        if self.body and places:
            self.frame[self.frame.columns[places]] = self.body.texts(places)


def read_table(
    path: Path, options: Options, wanted: Sequence[str] | None = None, decimal: str | None = None
) -> Cells:
    """To predict, give the `wanted` names and training's mark. Blank lines are then rows too."""
    try:
        contents = contents_of(path, options.encoding, options.sheet)
        if isinstance(contents, pd.DataFrame):
            return Cells(contents, options.conventions)
        return _read(contents, options, wanted, options.decimal or decimal)
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error}") from None


def _read(text: Text, options: Options, wanted: Sequence[str] | None, mark: str | None) -> Cells:
    lines = _first_lines(text, options.skip_rows)
    skipped = options.skip_rows
    sep = "," if text.is_sheet else options.sep and records.named_separator(options.sep)
    if lines and (named := re.fullmatch(r'"?sep=([^"\n])"?[,;]*\n', lines[0], re.IGNORECASE)):
        sep, lines, skipped = sep or records.named_separator(named[1]), lines[1:], skipped + 1
    header_line = options.header_line
    if wanted and options.header and not header_line:
        sep, header_line = _line_naming(wanted, lines, sep, skipped + 1)
    sep = sep or records.find_separator(lines, mark)
    first = [each for each in records.split(lines, sep, skipped + 1, False) if each.filled]
    layout = find_layout(first, sep, options.header, header_line, bool(options.header_line))
    if wanted is not None and layout.header is None:  # Only its place tells which a column is.
        layout.width = layout.cells
    check_size(text.lines - layout.first_line, layout.width)

    rows = [each.cells for each in first if each.line >= layout.first_line and layout.is_data(each)]
    columns = list(zip(*rows, strict=False))[: layout.width]
    numbers = {at: cells for at, cells in enumerate(columns) if _holds_numbers(cells)}
    shown = cell_rules.marks_shown(
        cell_rules.written_number(cell) for cells in numbers.values() for cell in cells
    )
    found = shown.pop() if len(shown) == 1 else None
    conventions = options.conventions._replace(decimal=options.decimal or found, sep=sep)
    if text.is_sheet:  # Its numbers have points, however it shows them.
        conventions = conventions._replace(decimal=".", is_decimal_named=False)
    mark = conventions.decimal or "."
    plain = {at for at, cells in numbers.items() if all(_is_plain(c, mark) for c in cells)}

    repeating = {at for at, cells in enumerate(columns) if 10 * len(set(cells)) < len(cells)}
    body = Body(text, sep, layout, keeps_blank_lines=wanted is not None)
    frame = body.frame(plain, repeating, mark)
    labels = layout.header or [""] * layout.width
    heading = next((each for each in first if each.line == header_line), None)
    known = set(map(cell_rules.same_name, wanted or ()))
    if heading and cell_rules.same_name(heading.cells[0]) in known:
        # Its # or % is then part of a name.
        labels = [heading.cells[0], *labels[1:]]
    frame.columns = pd.Index([label or f"column{at + 1}" for at, label in enumerate(labels)])
    table = Cells(frame, conventions, layout.header is not None, layout.left_out, body)
    read = [
        name for name in table.frame if wanted is None or cell_rules.same_name(str(name)) in known
    ]
    if options.missing is None:
        for name in map(str, read):
            _check_has_no_sentinel(name, table.frame[name])
    if conventions.decimal is None:
        table.keep_as_written([str(n) for n in read if _may_have_thousands(table.frame[n], sep)])
    return table


def _first_lines(text: Text, skipped: int) -> list[str]:
    """Return the first lines that hold a number, and all that come between them."""
    lines = []
    with_numbers = 0
    characters = 0
    with text.open() as file:
        for line in islice(file, skipped, skipped + 30 * _FIRST_LINES):
            lines.append(line)
            characters += len(line)
            with_numbers += bool(re.search(r"(^|[,;|\t])[ \"+.-]*\d", line))
            is_long = characters > _MOST_CHARACTERS and len(lines) >= _FEWEST_LINES
            if is_long or with_numbers == _FIRST_LINES:
                break
    return lines


def _line_naming(
    wanted: Sequence[str], lines: list[str], sep: str | None, first_line: int
) -> tuple[str | None, int | None]:
    """Return the separator and the line with which all the names are found, if there are such."""
    names = set(map(cell_rules.same_name, wanted))
    for each in [sep] if sep else [records.ONE_COLUMN, *records.SEPARATORS]:
        for number, line in enumerate(lines, first_line):
            record = Record(number, records.cells_of(line, each), line)
            is_whole = bool(record.cells) and line.count('"') % 2 == 0
            spellings = [*record.cells, *header_cells(record, each)]
            if is_whole and names <= set(map(cell_rules.same_name, spellings)):
                return each, number
    return sep, None


def _holds_numbers(cells: Sequence[str]) -> bool:
    """Dates such as 20201231 and 12.2020 are numbers to pandas."""
    present = {cell for cell in cells if cell.lower() not in cell_rules.MISSING_AMONG_NUMBERS}
    return any(map(is_value, present)) and not all(map(cell_rules.seems_time, present))


def _is_plain(cell: str, mark: str) -> bool:
    is_number = cell_rules.NUMBER.fullmatch(cell.replace(mark, ".")) and (
        mark == "." or "." not in cell
    )
    return bool(is_number) or cell in GAPS


def _may_have_thousands(cells: pd.Series, sep: str) -> bool:
    """Whether only a column's spelling can show that its points are decimal."""
    if cells.dtype.kind != "f":
        return False
    sizes = np.abs(cells.to_numpy())
    fractions = sizes[sizes % 1 > 0]
    return sep == ";" or fractions.max(initial=0) < np.nanmax(sizes, initial=0) < 1000


def _check_has_no_sentinel(name: str, cells: pd.Series) -> None:
    if cells.dtype.kind not in "if":
        return
    least = np.fmin.reduce(cells.to_numpy())
    if least in (-999, -999.9, -9999, -99999) and not ((cells > least) & (cells < least / 5)).any():
        raise InputError(
            f"{least:g} in column {name!r} may mark a gap. If it does, pass --missing {least:g}. "
            "If it is a value, pass --missing NA."
        )
