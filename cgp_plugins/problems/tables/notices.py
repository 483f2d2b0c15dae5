"""What the owner of a usable table should still be told about it."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...programs.encoding import listed, missing_notice, spelling_notices
from .column_kinds import MIN_TELLING_ROWS, Values

_YEAR, _MONTH = r"(19|20)\d\d", r"(0?[1-9]|1[0-2])"
_MONTH_NAME = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
# Dates that lack the day or the year. Whole dates are refused.
_PERIOD = re.compile(
    rf"{_MONTH}[-/]{_YEAR}|{_YEAR}[-/m]{_MONTH}|(0[1-9]|1[0-2])/\d\d"
    rf"|{_MONTH_NAME}[-/ ,']*({_YEAR}|\d\d)|({_YEAR}|\d\d?)[-/ ]{_MONTH_NAME}"
    rf"|q[1-4][-/ ]?{_YEAR}|{_YEAR}[-/ ]?(q[1-4]|w\d\d)",
    re.IGNORECASE,
)


def notices(inputs: dict[str, Values], targets: dict[str, Values]) -> Iterator[str]:
    """Yield one message for each rule that was applied, and each likely mistake."""
    gaps = {name: int(pd.isna(values).sum()) for name, values in inputs.items()}
    if notice := missing_notice(gaps):
        yield notice
    totalled = []
    for name, values in (inputs | targets).items():
        if not isinstance(values, pd.Categorical) and len(values) >= MIN_TELLING_ROWS:
            if name in inputs and (np.diff(values) == 1).all():
                yield f"Column {name!r} counts the rows. To leave it out pass --drop {name!r}."
            if _ends_in_total(values):
                totalled.append(repr(name))
    if totalled:
        yield f"The last row is the sum of the others in {listed(totalled)}. Delete a totals row."


def category_notices(
    name: str, cells: pd.Series, values: pd.Categorical, is_declared: bool
) -> Iterator[str]:
    """Yield a message for each thing that was lost in making `values` of the `cells`."""
    yield from spelling_notices(name, cells, values)
    if alike := _spelt_alike(values):
        yield f"Column {name!r} has {alike} as two categories. If they are one, respell it."
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        yield (
            f"Column {name!r} is an ordered category, but its order is not used. "
            "To keep the order, pass the numbers of its .cat.codes."
        )
    periods = [] if is_declared else list(filter(_PERIOD.fullmatch, values.categories))
    if len(periods) > len(values.categories) / 2:
        yield (
            f"Column {name!r} looks like dates ({listed(map(repr, periods), limit=3)}), and is "
            "read as categories in the order of their text. Convert them to numbers, or confirm "
            f"it with --categorical {name!r}."
        )


def _spelt_alike(values: pd.Categorical) -> str | None:
    """Name two categories that differ only in letter case, letter width or a full stop."""
    first_spelling: dict[str, str] = {}
    for text in values.categories:
        plain = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        if first_spelling.setdefault(plain, text) != text:
            return f"{first_spelling[plain]!r} and {text!r}"
    return None


def _ends_in_total(values: NDArray[np.float64]) -> bool:
    above = values[:-1]
    # A mean or a sparse count can equal the sum by chance, but seldom a sum that dwarfs its terms.
    stands_out = abs(values[-1]) > 2 * np.nanmax(np.abs(above), initial=0.0)
    return bool(stands_out and np.isclose(values[-1], np.nansum(above), rtol=1e-4, atol=0))
