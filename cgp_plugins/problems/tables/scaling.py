"""Fit a column's scale, and the value of its missing cells, to the training rows."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...programs.column import Column
from ...programs.encoding import apply_scale, as_codes
from .column_kinds import Values


def scale_input(
    name: str, values: Values, train_rows: NDArray[np.intp]
) -> tuple[Column, NDArray[np.float64]]:
    """Map the training rows to [0, 1], and return all rows on that scale."""
    categories = None
    if isinstance(values, pd.Categorical):
        # A category that only test rows have would shift the codes that training sees.
        codes = np.unique(values.codes[train_rows])
        categories = tuple(values.categories[codes[codes >= 0]])
        values, _ = as_codes(values, categories)
    train = values[train_rows]
    train = train[~np.isnan(train)]
    column = Column(name, categories=categories)
    if len(train):
        fill = np.median(train) if categories is None else np.bincount(train.astype(int)).argmax()
        # Rounded, so that a formula prints 0.3 and not 0.30000000000000004.
        scale = float(f"{np.ptp(train):.12g}") or 1.0
        column = Column(name, float(train.min()), scale, categories, float(fill))
    return column, apply_scale(column, values)


def scale_target(
    name: str, values: Values, train_rows: NDArray[np.intp]
) -> tuple[Column, NDArray[np.float64] | NDArray[np.int64]]:
    """Return class indices, or else z-scores by the training rows, which must not be constant."""
    if isinstance(values, pd.Categorical):
        return Column(name, categories=tuple(values.categories)), values.codes.astype(np.int64)
    # Squares of very large or small values would leave the range. A power of two divides exactly.
    unit = 2.0 ** int(np.frexp(np.abs(values[train_rows]).max())[1])
    train = values[train_rows] / unit
    column = Column(name, float(train.mean() * unit), float(train.std() * unit))
    return column, apply_scale(column, values)
