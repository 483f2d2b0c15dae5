"""Find the rows that sum up the others, such as a row of totals."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cgp_plugins.api import InputError, cell_rules

_TOTAL = r"(\w+ )?(sub-?)?totals?|sum|summe|gesamt|Σ"
# Above the last rows, these are likelier to be ratings.
_MEAN = r"mean|average|avg|mittelwert"
# Alone, any of these may be a name.
_STATISTIC = r"min(imum)?|max(imum)?|median|count|n|sd|sem?|std\.?( ?dev\.?)?|stdev|var(iance)?"
SUMMARY_LABEL = re.compile(rf"({_TOTAL}|{_MEAN}|{_STATISTIC}|standard \w+):?", re.IGNORECASE)
_FEWEST_ROWS, _FEW_ROWS = 4, 8


def labelled_summaries(columns: Iterable[pd.Series], rows: int) -> NDArray[np.bool_]:
    """Say which rows have a label such as Total, where that is not one of a column's categories."""
    found = np.zeros(rows, bool)
    for cells in columns:
        if not (cells.dtype.kind == "O" and rows >= _FEWEST_ROWS):
            continue
        counts = (cells.astype(str) if cells.dtype == object else cells).value_counts()
        texts = counts.index.astype(str).str.strip().str.lower()
        is_rare = (counts <= 1) | texts.str.startswith("sub") | (2 * len(counts) > rows)
        labels = counts.index[texts.str.fullmatch(f"(?:{_TOTAL}|{_MEAN}):?") & is_rare]
        if len(labels) and 2 * counts[labels].sum() < rows:
            totals = [label for label in labels if not re.match(_MEAN, str(label).strip().lower())]
            found |= cells.isin(totals).to_numpy()
            last = rows - 1
            while last > 0 and SUMMARY_LABEL.fullmatch(str(cells.iloc[last]).strip()):
                found[last], last = True, last - 1
    return found


def ends_in_totals(columns: Mapping[str, NDArray[np.float64]]) -> bool:
    """Whether the last row is the sum of the others, in each column that it fills."""
    summed, exact, others = [], [], []
    for name, values in columns.items():
        if len(values) <= _FEWEST_ROWS or np.isnan(last := values[-1]):
            continue
        above = values[:-1]
        total = np.nansum(above) if np.isnan(total := above.sum()) else total
        # The numbers that were added may have had more digits than the file shows.
        if not np.isclose(last, total, rtol=2e-3, atol=0):
            others.append(name)
        # A value can equal the sum by chance, but seldom one that dwarfs its terms.
        elif abs(last) > 2 * np.nanmax(np.abs(above), initial=0):
            summed.append(name)
            exact += [name] if np.isclose(last, total, rtol=1e-6, atol=0) else []
    if others and (exact or summed[1:]) and len(summed) >= len(others) - 1:
        with_sums = cell_rules.listed(map(repr, summed))
        without = cell_rules.listed(map(repr, others))
        raise InputError(
            f"The last row is the sum of the others in {with_sums}, but not in "
            f"{without}. If it holds totals, delete it. If not, move it up."
        )
    if not summed or others:
        return False
    # In columns that are proportional, one chance sum such as 1 + 2 + 3 + 4 = 10 brings the rest.
    shares = [columns[name] / columns[name][-1] for name in summed]
    if (
        len(shares) > 1
        and len(shares[0]) <= _FEW_ROWS
        and np.allclose(shares, shares[0], atol=0.02)
    ):
        raise InputError(
            "The last row is the sum of the others, which may be chance. If it holds totals, "
            "delete it. If not, move it up."
        )
    return True
