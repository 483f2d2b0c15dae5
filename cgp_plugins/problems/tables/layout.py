"""Work out a delimited file's separator, and check where its table starts."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from ...errors import InputError
from ...programs.encoding import MISSING, NUMBER, is_word, listed

Row = list[str]

WHITESPACE = r"\s+"
# In order of preference: a comma or a space is the likeliest to be part of a value.
SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
SEPARATOR_NAMES = {
    **dict.fromkeys(("tab", r"\t"), "\t"),
    **dict.fromkeys(("whitespace", "space", " ", WHITESPACE), WHITESPACE),
    "comma": ",",
    "semicolon": ";",
}
NO_HEADER = "--no-header (header=False)"


def skip_option(lines: int) -> str:
    """Spell the option for both the command line and Python."""
    return f"--skip-rows {lines} (skip_rows={lines})"


def split(lines: Iterable[str], sep: str) -> Iterator[Row]:
    """Split lines into cells as pandas will, but without padding the short rows."""
    if sep == WHITESPACE:
        lines, sep = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines), " "
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def unnamed(index: int) -> str:
    """Name a column that no header names."""
    return f"column{index + 1}"


def is_blank(row: Row) -> bool:
    """Whether a row has nothing but separators and padding."""
    return not any(map(str.strip, row))


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return bool(NUMBER.fullmatch(cell.replace(",", ".")))


def usual_width(rows: Sequence[Row]) -> int:
    """Return the commonest length of a row. In a tie the later rows win, as titles come first."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def columns_of(rows: Sequence[Row]) -> list[Row]:
    """Turn rows into columns, leaving out the missing cells."""
    columns = zip_longest(*rows, fillvalue="")
    return [[cell for cell in column if cell not in MISSING] for column in columns]


def choose_separator(
    lines: Sequence[str], typed: str | None, candidates: Sequence[str] = SEPARATORS
) -> str:
    """Return the separator that was typed, or else the one that splits the lines most evenly."""
    if typed is not None:
        sep = SEPARATOR_NAMES.get(typed.lower(), typed)
        if sep != WHITESPACE and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n'):
            raise InputError(f"--sep must be one ASCII character, tab or whitespace: {typed!r}.")
        return sep

    def merit(sep: str) -> tuple[float, float]:
        rows = [row for row in split(lines, sep) if not is_blank(row)]
        if not rows or (width := usual_width(rows)) == 1:
            return 0, 0
        if sum(row[0].endswith((",", ";")) for row in rows) > len(rows) / 2:
            return 0, 0  # this is only the padding after the true separator
        evenness = sum(len(row) == width for row in rows) / len(rows)
        if sep not in (",", WHITESPACE):
            return evenness, 1
        # "1,5 2,5" splits evenly at commas too, but not into numbers.
        return evenness, sum(is_number(cell.strip()) for cell in rows[-1]) / len(rows[-1])

    return max(candidates, key=merit)


def check_no_title(rows: Sequence[Row], lines_above: Sequence[int], header: bool) -> None:
    """Refuse rows above the table: they are shorter than it, or padded with empty cells."""
    width = usual_width(rows)
    filled = [sum(map(bool, row)) for row in rows]
    typical = sorted(filled)[len(filled) // 2]

    def in_table(index: int) -> bool:
        row = rows[index]
        # Separators may trail on either the header or the data.
        fits = filled[index] >= typical if len(row) < width else not any(row[width:])
        padded = header and filled[index] <= typical / 2 and not row[-1]
        return fits and not padded

    start = next(filter(in_table, range(len(rows))), 0)
    if start:
        # Without that, the advice would make the first row of data the header.
        also = f" and {NO_HEADER}" if header and _starts_with_data(rows[start:]) else ""
        raise InputError(
            f"Line {lines_above[0] + 1} ({listed(repr(cell[:60]) for cell in rows[0] if cell)}) "
            f"does not fit the {width} columns below it. If it is a title, pass "
            f"{skip_option(lines_above[start])}{also}. If not, check --sep, or correct the line."
        )


def check_header(rows: Sequence[Row], lines_above: Sequence[int]) -> None:
    """Refuse a header that looks like the rows below it, or has a second header below it."""
    if _starts_with_data(rows):
        raise InputError(
            f"Line {lines_above[0] + 1} ({listed(rows[0])}) looks like data, not a header. "
            f"Pass {NO_HEADER}. If it is a header, add {skip_option(lines_above[1])} as well."
        )
    below = columns_of(rows[2:])
    if below[1:] and all(map(_names_column, rows[1], below)):
        raise InputError(
            f"Line {lines_above[1] + 1} ({listed(rows[1])}) looks like a header. If it is, pass "
            f"{skip_option(lines_above[1])}. If it holds units, pass {NO_HEADER} and "
            f"{skip_option(lines_above[2])}; if data, --no-header --skip-rows {lines_above[1]}."
        )


def _names_column(cell: str, below: Row) -> bool:
    regular = mostly_numbers(below) or len(set(below)) < len(below) / 4
    return regular and is_word(cell.replace(",", ".")) and cell not in below


def mostly_numbers(cells: Row) -> bool:
    return sum(map(is_number, cells)) > len(cells) / 2


def _starts_with_data(rows: Sequence[Row]) -> bool:
    first = rows[0]
    counts_up = first[3:] and first[:-1] == [str(index) for index in range(len(first) - 1)]
    if counts_up and is_word(first[-1]):  # pandas' own names, and a target
        return False
    # Each column votes: a name is a word above numbers, or a word that its column never repeats.
    numeric, textual = [], []
    for cell, below in zip(first, columns_of(rows[1:]), strict=False):
        if cell and mostly_numbers(below):
            numeric.append(not is_word(cell.replace(",", ".")))
        elif cell and len(set(below)) < len(below):
            textual.append(cell in below)
    return any(
        any(votes) and sum(votes) >= len(votes) / 2 for votes in (numeric, numeric + textual)
    )
