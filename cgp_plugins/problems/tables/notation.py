"""How a file writes its numbers: the decimal mark, and whether thousands are set apart."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from .layout import Row, is_number, mostly_numbers

OTHER_MARK = {".": ",", ",": "."}
# Numbers whose thousands are set apart, for each decimal mark.
GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d+)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.'\s]\d{3})+(,\d+)?"),
}
# These are a thousand times as large with one mark as with the other.
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
NAME_THE_MARK = "Name the file's decimal mark with --decimal ',' or --decimal '.'."


class Notation(NamedTuple):
    mark: str | None = None
    """None if no number has shown one."""
    is_named: bool = False
    """Only then may thousands be set apart."""

    def respell(self, cell: object) -> object:
        """Give a decimal point to a number that pandas left as text."""
        if not isinstance(cell, str) or self.mark is None:
            return cell
        number = cell.strip().replace("\N{MINUS SIGN}", "-")
        if GROUPED[self.mark].fullmatch(number):
            if not self.is_named and "." in number:
                raise _ambiguous(number)
            number = "".join(char for char in number if char.isdigit() or char in f"+-{self.mark}")
        return number.replace(self.mark, ".") if is_number(number) else cell

    def respell_column(self, cells: pd.Series) -> pd.Series:
        if cells.dtype.kind in "biuf" or not (self.is_named or self.mark == ","):
            return cells
        codes, distinct = pd.factorize(cells)
        # A missing cell has the code -1, so it picks the last entry.
        respelt = np.array([*map(self.respell, distinct), np.nan], object)
        return pd.Series(respelt[codes], cells.index, object)


def find_notation(columns: Sequence[Row]) -> Notation:
    """The mark is a comma if numbers use it, none uses a point, and it cannot mark thousands."""
    numeric = (cells for cells in columns if mostly_numbers(cells))
    numbers = [cell for cells in numeric for cell in cells if is_number(cell)]
    if any("." in cell for cell in numbers):
        return Notation(".")
    commas = [cell for cell in numbers if "," in cell]
    if commas and all(map(AMBIGUOUS.fullmatch, commas)):
        raise _ambiguous(commas[0])
    return Notation("," if commas else None)


def plain_marks(columns: Iterable[Row]) -> set[str]:
    """Return the decimal marks without which some number of the columns would be none."""
    marks = set()
    for cell in {cell for cells in columns for cell in cells}:
        fitting = [
            mark
            for mark, other in OTHER_MARK.items()
            if GROUPED[mark].fullmatch(cell) or (other not in cell and is_number(cell))
        ]
        if len(fitting) == 1:
            marks.add(fitting[0])
    return marks


def _ambiguous(cell: str) -> InputError:
    return InputError(f"{cell!r} could have decimals or thousands. {NAME_THE_MARK}")
