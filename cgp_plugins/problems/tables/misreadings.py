"""Warn of numbers in a file that may not mean what they were read as."""

import math
import re
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...errors import DataWarning
from ...programs.column import Column
from ...programs.encoding import listed
from .layout import Row
from .notation import AMBIGUOUS, NAME_THE_MARK, Notation, plain_marks
from .records import Records

_MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])\.(19|20)\d\d|(19|20)\d\d\.(0[1-9]|1[0-2])")


def warn_of_points(
    records: Records, frame: pd.DataFrame, names: Mapping[int, str], sampled: Sequence[Row]
) -> None:
    """Look for points that mark thousands or dates, in the columns of `frame` that have `names`."""
    floats = [at for at in names if frame[at].dtype.kind == "f"]
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    is_likely = records.sep == ";" and "." not in plain_marks(sampled)
    written = {at: sampled[at] for at in floats if is_likely}
    if suspects := [at for at in floats if _drops_at_a_thousand(frame[at])]:
        cells = records.read(dict.fromkeys(suspects, ()), suspects)
        written |= {at: [cell.strip() for cell in cells[at].unique()] for at in suspects}
    doubts = []
    for at, column in written.items():
        pointed = [cell for cell in column if "." in cell]
        if pointed and all(map(AMBIGUOUS.fullmatch, pointed)):
            doubts.append(f"{pointed[0]!r} in column {names[at]!r}")
    if doubts:
        _warn(f"A point is read as decimal, but may mark thousands: {listed(doubts)}.")
    for at in floats:
        if sampled[at][1:] and all(map(_MONTH_AND_YEAR.fullmatch, sampled[at])):
            message = f"Column {names[at]!r} looks like dates ({sampled[at][0]!r}), and is read as "
            message += "decimals. If it holds dates, convert them to a count of months."
            warnings.warn(message, DataWarning, stacklevel=1)


def _drops_at_a_thousand(cells: pd.Series) -> bool:
    """Whether the values are as 819 and 1.538 would be: the whole numbers reach higher."""
    sizes = np.abs(cells.to_numpy())
    if np.nanmax(sizes, initial=0) >= 1000:
        return False
    is_whole = sizes == np.floor(sizes)
    fractions = sizes[~is_whole & ~np.isnan(sizes)]
    highest = sizes.max(where=is_whole, initial=0)
    return len(fractions) > 0 and bool(fractions.min() > 1 and fractions.max() < highest)


def warn_of_other_scale(column: Column, sampled: Row, notation: Notation) -> None:
    """Look for a number that the other decimal mark would bring nearer to the training range."""

    def distance(value: float) -> float:
        nearest = min(max(value, column.offset), column.offset + column.scale)
        return abs(math.log(abs(value)) - math.log(abs(nearest) or math.ulp(0)))

    for cell in filter(AMBIGUOUS.fullmatch, sampled):
        decimals = float(cell.replace(",", "."))
        readings = (decimals, decimals * 1000)
        read, other = readings if str(notation.mark) in cell else readings[::-1]
        if distance(other) < distance(read):
            _warn(
                f"{cell!r} in column {column.name!r} is read as {read:g}, "
                f"but the training rows were nearer to {other:g}."
            )
            return


def _warn(doubt: str) -> None:
    warnings.warn(f"{doubt} {NAME_THE_MARK}", DataWarning, stacklevel=1)
