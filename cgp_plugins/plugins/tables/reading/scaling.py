"""Fit a column's scale, and the value of its missing cells, to the training rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cgp_plugins.api import Column, cell_rules

from .columns import Values


def scale_input(
    column: Column, values: Values, train_rows: NDArray[np.intp], scaling: str
) -> tuple[Column, NDArray[np.float64], NDArray[np.bool_]]:
    """Fit the scale to the training rows. Return all rows on it, and which were filled."""
    if isinstance(values, pd.Categorical):
        # A category that only test rows have would shift the codes that training sees.
        codes = np.unique(values.codes[train_rows])
        seen = values.categories[codes[codes >= 0]]
        column, recoded = replace(column, categories=tuple(seen)), values.set_categories(seen).codes
        values = np.where(recoded < 0, np.nan, recoded.astype(float))
    train = values[train_rows]
    train = train[~np.isnan(train)]
    if len(train):
        offset, scale = _SCALES[scaling](train)
        fill = np.bincount(train.astype(int)).argmax() if column.categories else np.median(train)
        column = replace(column, offset=offset, scale=scale, fill=float(fill))
    column = replace(column, is_strict=True, had_gaps=0 < len(train) < len(train_rows))
    return column, cell_rules.apply_scale(column, values), np.isnan(values)


def scale_target(
    column: Column, values: Values, train_rows: NDArray[np.intp], scaling: str
) -> tuple[Column, NDArray[np.float64] | NDArray[np.int64]]:
    """Return class indices, or else z-scores by the training rows, unless nothing is scaled."""
    if isinstance(values, pd.Categorical):
        return replace(column, categories=tuple(values.categories)), values.codes.astype(np.int64)
    if scaling != "none":
        offset, scale = _standard(values[train_rows])
        column = replace(column, offset=offset, scale=scale)
    return column, cell_rules.apply_scale(column, values)


def _minmax(train: NDArray[np.float64]) -> tuple[float, float]:
    # Rounded, so that a formula prints 0.3 and not 0.30000000000000004.
    return float(train.min()), float(f"{np.ptp(train):.12g}") or 1.0


def _standard(train: NDArray[np.float64]) -> tuple[float, float]:
    # Squares of very large or small values would leave the range. A power of two divides exactly.
    unit = 2.0 ** int(np.frexp(np.abs(train).max())[1])
    spread = float((train / unit).std() * unit) if np.ptp(train) else 1.0
    return float((train / unit).mean() * unit), spread


_SCALES: dict[str, Callable[[Any], tuple[float, float]]] = {
    "minmax": _minmax,
    "standard": _standard,
    "none": lambda train: (0.0, 1.0),
}
