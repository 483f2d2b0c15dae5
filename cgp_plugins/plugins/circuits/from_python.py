"""A truth table from a Python function, or from arrays."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from cgp_plugins.api import InputError, Problem, Setting

from .table import Bits, TruthTable, check_size, merge_repeats

_INPUTS = Setting("inputs", int, 0, "the number of inputs")


def truth_table(x: Any, y: Any = None, *, inputs: int | None = None) -> Problem:
    """Return a Boolean problem, from `(function, inputs=n)` or from the arrays `(x, y)`.

    The function gets the bits of a row as n arguments, and returns a bit or a sequence of bits.
    An output of None or NaN is a don't-care, and so is a row that the arrays leave out.
    """
    if callable(x) != (y is None) or callable(x) == (inputs is None):
        raise InputError("Call truth_table(function, inputs=n), or truth_table(x, y).")
    if callable(x):
        check_size(count := _INPUTS.parse(inputs))
        y = [x(*row) for row in product((0, 1), repeat=count)]
        x = np.indices((2,) * count, np.uint8).reshape(count, -1).T
    given, wanted = _as_table(x, "inputs"), _as_table(y, "outputs")
    if len(given) != len(wanted):
        raise InputError(f"There are {len(given)} rows of inputs, but {len(wanted)} of outputs.")
    check_size(given.shape[1], wanted.shape[1])
    care = ~pd.isna(wanted)
    bits = _as_bits(given, "inputs"), _as_bits(np.where(care, wanted, False), "outputs")
    return TruthTable(*merge_repeats(*bits, care, "row {}".format), _names(x), _names(y))


def _as_table(values: Any, role: str) -> np.ndarray:
    try:
        table = np.asarray(values)
        table = np.asarray(values, object) if table.dtype.kind == "U" else table
    except ValueError:
        raise InputError(f"The rows of {role} differ in length. Give each a value.") from None
    if table.ndim not in (1, 2) or not len(table):
        raise InputError(f"The {role} must be rows of bits, but have the shape {table.shape}.")
    return table.reshape(len(table), -1)


def _as_bits(table: np.ndarray, role: str) -> Bits:
    strays = np.argwhere(~np.isin(table, (0, 1)))
    if len(strays):
        row, column = strays[0]
        found = table[row].tolist()[column]
        raise InputError(f"The {role} must be 0 or 1, but row {row} has {found!r}.")
    return table.astype(bool)


def _names(values: Any) -> list[str]:
    return [str(name) for name in getattr(values, "columns", ())]
