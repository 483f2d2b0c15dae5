"""Hand pandas a file's rows of data, each of them checked on the way.

Left to itself, pandas pads a short row with missing values. Its `skiprows` cannot pass over the
header either, as it counts rows by other rules than it splits them.
"""

import io
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TextIO

import pandas as pd
from packaging.version import Version

from ...errors import DataWarning, InputError
from ...programs.encoding import listed
from . import layout, limits
from .layout import Row
from .text_file import rewind

# Before 3.1 the default parser drops digits, and reads 0.00000000000000000016 as 0.
_EXACT: dict[str, Any] = (
    {"float_precision": "round_trip"} if Version(pd.__version__).release < (3, 1) else {}
)
_BLOCK_CHARACTERS = 2**16


@dataclass
class Records:
    text: TextIO
    sep: str
    width: int
    header: bool
    skip: int
    every_row: bool = False
    """Whether answers must line up with the file, so that a row without values counts."""
    _told: set[str] = field(default_factory=set)

    def read(
        self, gaps: Mapping[int, Collection[str]], as_text: Collection[int], mark: str = "."
    ) -> pd.DataFrame:
        """Read the columns at the positions in `gaps`, which gives the missing cells of each."""
        stream = io.BufferedReader(_Stream(self._blocks()))
        missing: dict[Any, list[str]] = {at: list(cells) for at, cells in gaps.items()}
        with warnings.catch_warnings():
            # A word far down a numeric column gives mixed types, which later checks report better.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            return pd.read_csv(
                stream,
                sep=self.sep,
                decimal=mark,
                header=None,
                index_col=False,
                usecols=list(gaps),
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=missing,
                dtype=dict.fromkeys(as_text, str),
                **_EXACT,
            )

    def _blocks(self) -> Iterator[str]:
        """Yield the rows of data as text, many at a time, and refuse a ragged or huge table."""
        sep, width, header = self.sep, self.width, self.header
        empty_row = (" " if sep == layout.WHITESPACE else sep).join(['""'] * width) + "\n"
        number, rows, empty_rows, wrapped = self.skip + 1, 0, 0, []
        text = rewind(self.text, self.skip)
        while block := text.read(_BLOCK_CHARACTERS) + text.readline():
            if not header and not empty_rows and (count := self._plain_rows(block)):
                number, rows = number + count, rows + count
            else:
                kept = []
                for row, written in self._split(block, number):
                    if layout.is_blank(row):
                        empty_rows += self.every_row and not header
                        if empty_rows and (written.strip() or sep in written):
                            kept.append(empty_row * empty_rows)  # Only blank lines may trail.
                            empty_rows = 0
                    elif len(row) != width and (
                        len(row) < width or not layout.is_blank(row[width:])
                    ):
                        raise InputError(
                            f"The rows are ragged: line {number} has {len(row)} cells, where "
                            f"the table has {width}. Correct or delete the line, or check --sep."
                        )
                    elif header:
                        header = False
                    else:
                        kept.append(empty_row * empty_rows + written)
                        empty_rows = 0
                        if "\n" in written[:-1]:
                            wrapped.append(number)
                    number += written.count("\n")
                block, rows = "".join(kept), rows + len(kept)
            limits.check_size(rows, width)
            yield block
        if wrapped:
            self._tell(
                f"A quoted cell runs over several lines, from line {listed(wrapped)}. "
                "A stray quote there would hide rows."
            )

    def _plain_rows(self, block: str) -> int:
        """Count the lines if all are full rows without quotes, which is faster than splitting."""
        if self.sep == layout.WHITESPACE or '"' in block or not block.endswith("\n"):
            return 0
        others = bytes(set(range(256)) - {ord(self.sep), ord("\n")})
        outline = block.encode().translate(None, others).decode()
        lines = outline.count("\n")
        is_even = outline == (self.sep * (self.width - 1) + "\n") * lines
        has_blank = re.search(rf"\n[\s{re.escape(self.sep)}]*\n", "\n" + block)
        return lines if is_even and not has_blank else 0

    def _split(self, block: str, number: int) -> Iterator[tuple[Row, str]]:
        """Yield the cells and the text of each row. The last may run on beyond the block."""
        taken: list[str] = []

        def taking() -> Iterator[str]:
            for line in chain(io.StringIO(block), iter(self.text.readline, "")):
                taken.append(line)
                yield line
            # Only a quote that is still open makes the reader ask beyond the last line.
            cause = f"A quote in the row that starts in line {number} is not closed."
            if not self.every_row:
                raise InputError(f"{cause} Close or delete it.")
            self._tell(f"{cause} Its cell runs to the end of the file.")
            taken.append('"')

        rows, left = layout.split(taking(), self.sep), len(block)
        while left > 0:
            row, written = next(rows), "".join(taken)
            yield row, written
            number, left = number + len(taken), left - len(written)
            taken.clear()

    def _tell(self, notice: str) -> None:
        if notice not in self._told:  # Some columns are read twice.
            self._told.add(notice)
            warnings.warn(notice, DataWarning, stacklevel=1)


class _Stream(io.RawIOBase):
    """Blocks of text as a UTF-8 file, so that they are never all in memory."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks = filter(None, blocks)  # An empty one would end the file.
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        if size := self._block.readinto(buffer):
            return size
        self._block = io.BytesIO(next(self._blocks, "").encode())
        return self._block.readinto(buffer)
