"""The weights of a table's rows."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from .encoding import as_frame
from .numbers import as_numbers
from .text import Conventions, name_rows


def weights_column(weights: Any, rows: int) -> pd.Series:
    given = as_frame(weights)
    if given.shape != (rows, 1):
        raise InputError(
            f"The weights must have one value for each of the {rows} rows, "
            f"but have {len(given)} rows of {given.shape[1]}."
        )
    return given.iloc[:, 0].reset_index(drop=True).rename("weights")


def read_weights(cells: pd.Series, name: str, conventions: Conventions) -> NDArray[np.float64]:
    weights = as_numbers(cells, name, conventions)
    for fault, rows in (("missing", np.isnan(weights)), ("negative", weights < 0)):
        if rows.any():
            raise InputError(
                f"The weights in {name!r} are {fault} in {name_rows(rows)}. Give each row a "
                "positive weight, or 0 to leave it out."
            )
    if not weights.any():
        raise InputError(f"The weights in {name!r} are all zero, so no row counts.")
    return weights
