"""Split lines into records, and tell what a record or a cell looks like."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cgp_plugins.api import InputError, cell_rules

WHITESPACE = r"\s+"
# Text has no unit separators, so this leaves each line whole.
ONE_COLUMN = "\x1f"
# In order of preference: a comma or a space is the likeliest to be part of a value.
SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
_SEPARATOR_NAMES = {
    **dict.fromkeys(("tab", r"\t"), "\t"),
    **dict.fromkeys(("whitespace", "space", " ", WHITESPACE), WHITESPACE),
    "comma": ",",
    "semicolon": ";",
}
_SETTING = re.compile(r"[^\W\d][^,;|\t]*[:=] ")
# In any language, and as a cell that is too narrow for its number.
_SHEET_ERROR = re.compile(r"#(N/[ABD]|NV|DIV/0!?|¡?[A-ZÉÜ]+[!?]|#+(?=[,;\t]+[^,;\t]))([,;|\s]|$)")
_RULE = re.compile(r"[-=+:|,; \t]*(---|===)[-=+:|,; \t]*")


class Record(NamedTuple):
    line: int
    cells: list[str]
    text: str

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def extent(self) -> int:
        """The number of its cells, without the empty ones at its end."""
        return max((at + 1 for at, cell in enumerate(self.cells) if cell), default=0)

    @property
    def next_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def is_commented_out(self) -> bool:
        """A column's name may be #, and NumPy writes its header after one."""
        return self.text.lstrip().startswith(("# ", "% ")) or (
            is_comment(self.text) and self.cells[0] != "#"
        )

    def fits(self, width: int) -> bool:
        return len(self.cells) >= width and not any(self.cells[width:])

    def __str__(self) -> str:
        return f"line {self.line} ({self.text.strip()[:60]!r})"


def is_comment(line: str) -> bool:
    """Whether a line is a comment or a rule. A spreadsheet's errors begin with # too."""
    line = line.strip()
    if line.startswith("#"):
        return not _SHEET_ERROR.match(line)
    return bool(_RULE.fullmatch(line))


@lru_cache(maxsize=2**16)
def is_value(cell: str) -> bool:
    return bool(cell_rules.written_number(" ".join(cell.split()))) or cell_rules.seems_time(cell)


def is_word(cell: str) -> bool:
    return cell.lower() not in cell_rules.MISSING_AMONG_NUMBERS and not is_value(cell)


def cells_of(line: str, sep: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(_reader([line], sep), [])]
    except csv.Error:  # The cell is too long.
        return [line]


def _reader(lines: Iterable[str], sep: str) -> Iterator[list[str]]:
    if sep == WHITESPACE:
        lines, sep = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines), " "
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def split(lines: Iterable[str], sep: str, first_line: int, is_whole: bool) -> Iterator[Record]:
    """Yield the records. If the lines are the `whole` rest, no quote may be open at their end."""
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line.removesuffix("\n") + "\n")
            # A quote in a comment opens nothing.
            is_free = len(taken) == 1 and line.count('"') % 2 and is_comment(line)
            yield line.replace('"', "") if is_free else line
        if taken and is_whole:  # Only an open quote makes the reader ask beyond the last line.
            raise _stray_quote(first_line)

    try:
        for cells in _reader(taking(), sep):
            if len(taken) > 1:
                width = max(len(cells), 2)
                unquoted = (cells_of(line.replace('"', ""), sep) for line in taken)
                if sum(len(row) >= width for row in unquoted) > 1:
                    raise _stray_quote(first_line)
            yield Record(first_line, [cell.strip() for cell in cells], "".join(taken))
            first_line += len(taken)
            taken.clear()
    except csv.Error:
        raise _stray_quote(first_line) from None


def _stray_quote(line: int) -> InputError:
    return InputError(
        f"A quote in line {line} is not closed there, and would swallow the rows below it. Close "
        "or delete it."
    )


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """Return the commonest length of a row. Rows of text, and of one cell, count for less."""
    counts: Counter[int] = Counter()
    for row in reversed(list(rows)):  # In a tie the later rows win, as titles come first.
        has_values = any(map(is_value, row))
        counts[len(row)] += 100 if has_values else 25 if len(row) > 1 else 1
    return max(counts, key=counts.__getitem__, default=0)


def named_separator(typed: str) -> str:
    sep = _SEPARATOR_NAMES.get(typed.lower(), typed)
    if sep != WHITESPACE and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n'):
        raise InputError(f"--sep must be one ASCII character, tab or whitespace: {typed!r}.")
    return sep


def find_separator(lines: Sequence[str], decimal: str | None) -> str:
    """Return the separator that splits the most lines evenly."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not (is_comment(line) or _SETTING.match(line))] or lines
    if decimal == "," and all(cell_rules.written_number(line.strip()) for line in lines):
        return ONE_COLUMN

    def merit(sep: str) -> tuple[float, float]:
        rows = [row for line in lines if len(row := cells_of(line, sep)) > 1]
        width = usual_width(rows)
        rows = [row for row in rows if len(row) == width]
        # After a cell that ends in a comma, this is only the padding of the true separator.
        padded = sum(row[0].endswith((",", ";")) for row in rows)
        if 8 * len(rows) <= len(lines) or 2 * padded > len(rows):
            return 0, 0
        if sep not in (",", WHITESPACE):
            return len(rows), 1
        # "1,5 red 2,5" splits evenly at commas too, but not into more numbers.
        share = sum(map(is_value, rows[-1])) / width
        return len(rows), share + (0.001 if sep == WHITESPACE and 0 < share < 1 else 0)

    return max(SEPARATORS, key=merit)
