"""Hand pandas the rows below the header. Left to itself, it pads a short row in silence."""

import csv
import io
import re
import warnings
from collections import deque
from itertools import islice
from typing import Any

import pandas as pd
from packaging.version import Version

from cgp_plugins.api import InputError, cell_rules

from .files import Text
from .layout import Layout, empty_table, name_lines
from .records import Record, is_value, is_word, split
from .summaries import SUMMARY_LABEL

GAPS = {
    *cell_rules.MISSING_AMONG_NUMBERS,
    *map(str.upper, cell_rules.MISSING_AMONG_NUMBERS),
    "NaN",
    "None",
}
_LONGEST_FOOTER = 100
_NOTE = re.compile(r"(source|note)s?\b|\D*:", re.IGNORECASE)
# Before 3.1 the default parser drops digits, and reads 0.00000000000000000016 as 0.
_EXACT: dict[str, Any] = (
    {"float_precision": "round_trip"} if Version(pd.__version__).release < (3, 1) else {}
)


class Body:
    """The rows are looked at one by one only if pandas finds them uneven."""

    def __init__(self, text: Text, sep: str, layout: Layout, keeps_blank_lines: bool) -> None:
        self._text, self._sep, self._layout = text, sep, layout
        self._keeps_blank_lines = keeps_blank_lines
        self._skipped = layout.first_line - 1

    def frame(self, numeric: set[int], repeating: set[int], mark: str) -> pd.DataFrame:
        """Return the `numeric` columns as numbers if they are all such, and the rest as text."""
        others = set(range(self._layout.width)) - numeric
        # Texts that repeat are quicker to look at as a category.
        as_text = {at: "category" if at in repeating else str for at in others}
        options = {"dtype": as_text, "decimal": mark, "na_values": dict.fromkeys(numeric, GAPS)}
        try:
            frame = self._parsed(**options)
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            frame = pd.DataFrame()
        if not self._is_even(frame) or _with_words(frame, numeric):
            self._text, self._skipped, self._sep = Text(self._cleaned()), 0, ","
            frame = self._parsed(**options)
        if mixed := _with_words(frame, numeric):
            frame[mixed] = self.texts(mixed)
        return frame

    def texts(self, places: list[int]) -> pd.DataFrame:
        return self._parsed(dtype=str, usecols=places)

    def _parsed(self, **options: Any) -> pd.DataFrame:
        source = self._text.for_pandas
        options |= {"header": None, "keep_default_na": False, "compression": None, **_EXACT}
        # Only a quote needs it, and it slows pandas down.
        options["skipinitialspace"] = self._text.has_quotes
        with warnings.catch_warnings():
            # A word far down a numeric column gives mixed types, which later checks report better.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            return pd.read_csv(source, sep=self._sep, skiprows=self._skipped, **options)

    def _is_even(self, frame: pd.DataFrame) -> bool:
        """Whether each line has become one full row of data."""
        text, layout = self._text, self._layout
        with text.open() as file:
            above = "".join(islice(file, self._skipped))
        lines = text.lines - self._skipped
        if frame.shape != (lines, layout.width) or text.hashes > above.count("#"):
            return False
        last_cells = ["" if pd.isna(cell) else str(cell).strip() for cell in frame.iloc[-1]]
        is_text = frame[0].dtype.kind not in "iuf"
        repeats_header = is_text and layout.header and (frame[0] == layout.header[0]).any()
        if repeats_header or _is_footer(Record(text.lines, last_cells, ""), layout):
            return False
        last_column = frame[layout.width - 1]
        is_empty = last_column.isna() if last_column.dtype.kind in "iuf" else last_column == ""
        if not is_empty.any():
            return True
        separators = text.count(self._sep) - above.count(self._sep)
        return separators == lines * (layout.width - 1) and not text.has_quotes

    def _cleaned(self) -> bytes:
        """Return the rows as plain CSV, without comments and a footer."""
        layout = self._layout
        remarks = []
        footer: list[int] = []
        text = io.TextIOWrapper(kept := io.BytesIO(), "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        last: deque[Record] = deque()
        with self._text.open() as file:
            lines = islice(file, self._skipped, None)
            for record in split(lines, self._sep, layout.first_line, is_whole=True):
                if record.cells == layout.header or layout.is_remark(record):
                    remarks.append(record.line)
                    continue
                last.append(record)
                if len(last) > _LONGEST_FOOTER:
                    self._write(last.popleft(), writer)
        while last:
            if _is_footer(last[-1], layout):
                footer.insert(0, last[-1].line)
            elif last[-1].filled or (last[-1].text.strip(" \n") and not footer):
                break
            last.pop()
        for record in last:
            self._write(record, writer)
        if remarks:
            layout.left_out.append(f"comments or repeated headers ({name_lines(remarks)})")
        if footer:
            layout.left_out.append(f"the text below the table ({name_lines(footer)})")
        text.flush()
        if not kept.tell():
            raise empty_table()
        return kept.getvalue()

    def _write(self, record: Record, writer: Any) -> None:
        width = self._layout.width
        if not any(record.cells):
            if self._keeps_blank_lines:
                writer.writerow([""] * width)
        elif record.fits(width):
            writer.writerow(record.cells[:width])
        else:
            raise InputError(
                f"The rows are ragged: {record} has {len(record.cells)} cells, where the table "
                f"has {width}. Correct or delete the line, or check --sep."
            )


def _with_words(frame: pd.DataFrame, numeric: set[int]) -> list[int]:
    return [at for at in sorted(numeric) if frame[at].dtype.kind not in "iuf"]


def _is_footer(record: Record, layout: Layout) -> bool:
    """Whether a record at the end of a file is a note, or a labelled summary of the columns."""
    cells = record.filled
    fits = record.fits(layout.width)
    if not cells or (fits and not layout.count(record, is_word)):
        return False
    if SUMMARY_LABEL.fullmatch(cells[0]) or _NOTE.match(cells[0]):
        return True
    if fits and (layout.count(record, is_value) or 2 * len(cells) > layout.width):
        return False  # It is a row with a mistake in it.
    return sum(map(is_word, cells)) > sum(map(is_value, cells))
