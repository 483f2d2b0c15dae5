"""Decide whether a column holds numbers or categories, and refuse one that may be neither."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from ...programs.encoding import (
    NUMBER,
    as_categories,
    as_numbers,
    is_word,
    listed,
    name_rows,
)

Values = NDArray[np.float64] | pd.Categorical

MAX_UNDECLARED_CATEGORIES = 1_000
# In fewer rows, values may all differ, or count upwards, by chance.
MIN_TELLING_ROWS = 10
DATE_OR_TIME = re.compile(
    r"\d{1,4}([-/.])(\d\d?|[a-z]{3})\1\d{1,4}\b|\d\d?:\d\d\b"
    r"|\d\d? [a-z]{3,9},? \d{4}|[a-z]{3,9} \d\d?, \d{4}",
    re.IGNORECASE,
)
FORMATTED_NUMBER = re.compile(r"[-+($€£¥\s]*\d[\d.,'\s]*([eE][+-]?\d+)?[-%)$€£¥\s]*")


def read_column(cells: pd.Series, name: str, cure: str) -> Values:
    """Return a column of undeclared kind. `cure` names the options that would get it through."""
    if cells.dtype.kind in "iuf":
        return as_numbers(cells, name)
    cleaned = as_categories(cells)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cleaned
    words = list(filter(is_word, cleaned.categories))
    if not words:
        return as_numbers(cells, name)
    if doubt := _doubt(cleaned, words, is_time=cells.dtype.kind in "mM"):
        raise InputError(f"Column {name!r} {doubt} {cure}")
    return cleaned


def _doubt(cells: pd.Categorical, words: list[str], is_time: bool) -> str | None:
    """Say why a column with words in it may not be meant as categories."""
    examples = listed((repr(word[:40]) for word in words), limit=3)
    distinct, present = len(cells.categories), int((cells.codes >= 0).sum())
    if is_time or sum(map(bool, map(DATE_OR_TIME.match, words))) > distinct / 2:
        return f"holds dates or times ({examples}). Convert them to numbers."
    if sum(map(bool, map(FORMATTED_NUMBER.fullmatch, words))) > len(words) / 2:
        return (
            f"holds formatted numbers ({examples}). Remove any units, and name the decimal mark "
            "with --decimal ',' or --decimal '.'."
        )
    numbers = list(filter(NUMBER.fullmatch, cells.categories))
    if len(numbers) >= len(words) or cells.isin(numbers).sum() >= present / 2:
        strays = cells.isin(words)
        doubt = f"has {examples} among its numbers, in {name_rows(strays)}. Correct those cells."
        if strays[0] and len(words) == strays.sum():
            doubt += " If that is the header, pass over the lines above it with --skip-rows."
        return doubt
    all_differ = distinct == present >= MIN_TELLING_ROWS
    most_differ = distinct > max(2 * MIN_TELLING_ROWS, present / 2)
    if all_differ or most_differ or distinct > MAX_UNDECLARED_CATEGORIES:
        return f"looks like an identifier: {distinct:,} values in {present:,} rows ({examples})."
    return None
