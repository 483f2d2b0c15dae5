"""Decide what a column holds, and refuse one that could be read in two ways."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cgp_plugins.api import Column, InputError, cell_rules

Values = NDArray[np.float64] | pd.Categorical

MAX_CATEGORIES = 1_000
_SAMPLE = 1_000
_ROW_NUMBERS = re.compile(r"#|index|idx|no\.?|nr\.?|obs|row([ ._]?(names?|number|no))?", re.I)
_IDENTIFIERS = re.compile(r"(?i:(.*[ ._-])?id)|.*[a-z]I[dD]|Unnamed: 0.*|level_0|\.\.\.1")
_CLOCK = re.compile(r"(^| )\d\d?:\d\d:\d\d\b(?!:)")
# A number with something round it that is not understood, such as a unit or an uncertainty.
_DECORATED = re.compile(
    r"\W*(\d+[.,]\d+[^\d.].*|(0|[1-9]\d*)( ?[^\W\d]{1,8}|[/±(]\d+)?\W*)|\W+[\d.,]+\W*"
)


class Variable(NamedTuple):
    """A column's description, as yet without a scale, and its values."""

    column: Column
    values: Values


def read_column(
    cells: pd.Series, name: str, conventions: cell_rules.Conventions
) -> Variable | None:
    """Return a column of undeclared kind, or None if it only names the rows."""
    if cells.dtype.kind in "iuf":
        return numbers(cells, name, conventions)
    is_users_category = isinstance(cells.dtype, pd.CategoricalDtype) and not conventions.sep
    if is_users_category or cells.dtype.kind == "b":
        return categories(cells, name, conventions, is_declared=True)
    if cells.dtype.kind in "mM" or isinstance(cells.dtype, pd.PeriodDtype):
        return _times(cells, name, conventions)
    # Rows from all over the table, so that a million names need not each be looked at.
    texts = _present(cells.iloc[:: max(1, len(cells) // _SAMPLE)], conventions)
    texts = texts or _present(cells, conventions)
    distinct = list(dict.fromkeys(texts))
    words = {text for text in distinct if not cell_rules.written_number(text)}
    if _are_times(distinct, words):
        return _times(cells, name, conventions)
    if 2 * len(words) <= len(distinct) or 2 * sum(text in words for text in texts) <= len(texts):
        return numbers(cells, name, conventions)
    if 2 * len(distinct) > _SAMPLE and 2 * cells.nunique() > len(cells):
        variable = None
        count = len(cells)
        present = len(cells)
    else:
        variable = categories(cells, name, conventions)
        values = pd.Categorical(variable.values)
        count, present = len(values.categories), int(values.notna().sum())
    all_differ = count == present and (present > 2 or 2 * present < len(cells))
    are_names = all_differ or count > max(20, present / 2)
    decorated = [text for text in distinct if _DECORATED.fullmatch(text) and text[0] != "#"]
    if (are_names or count > 10) and 2 * len(decorated) > len(distinct):
        examples = cell_rules.listed(map(repr, decorated), 3)
        raise InputError(
            f"Column {name!r} has numbers with other signs ({examples}). "
            "Write the numbers alone, and any unit in the header."
        )
    if count > MAX_CATEGORIES and not are_names:
        raise InputError(f"Column {name!r} has {count:,} categories.")
    return None if are_names else variable


def _present(cells: pd.Series, conventions: cell_rules.Conventions) -> list[str]:
    return [text for text in map(cell_rules.cell_text, cells) if not conventions.is_gap(text)]


def _are_times(distinct: list[str], words: set[str]) -> bool:
    if not words:  # A few numbers may look like 202012 by chance.
        return len(distinct) > 2 and all(map(cell_rules.seems_time, distinct))
    # A time in an unknown spelling is to be refused, and not left out as a name.
    timed = [text for text in distinct if cell_rules.seems_time(text) or _CLOCK.search(text)]
    return 2 * len(timed) > len(distinct)


def numbers(cells: pd.Series, name: str, conventions: cell_rules.Conventions) -> Variable:
    return Variable(Column(name), cell_rules.as_numbers(cells, name, conventions))


def categories(
    cells: pd.Series, name: str, conventions: cell_rules.Conventions, is_declared: bool = False
) -> Variable:
    values = cell_rules.as_categories(
        cells, name, missing=conventions.missing, is_declared=is_declared
    )
    return Variable(Column(name), values)


def _times(cells: pd.Series, name: str, conventions: cell_rules.Conventions) -> Variable:
    moments, order = cell_rules.as_times(cells, name, conventions)
    if np.isnat(moments).all():
        return Variable(Column(name), np.full(len(moments), np.nan))
    origin, unit = cell_rules.origin_and_unit(moments)
    column = Column(name, origin=origin, unit=unit, date_order=order)
    return Variable(column, cell_rules.since(moments, origin, unit, name))


def numbers_rows(variable: Variable, is_unnamed_first: bool) -> bool:
    """Whether a column only tells the rows apart. One that counts time, say, does not."""
    (column, values), name = variable, variable.column.name
    is_identifier = is_unnamed_first or bool(_IDENTIFIERS.fullmatch(name))
    if isinstance(values, pd.Categorical) or column.origin:
        return False
    if not (is_identifier or _ROW_NUMBERS.fullmatch(name)) or (values % 1 > 0).any():
        return False
    values = values[~np.isnan(values)]
    if is_identifier:  # pandas repeats its index when tables are joined.
        return is_unnamed_first or len(np.unique(values)) == len(values)
    return bool((np.diff(values) > 0).all())


def class_labels(
    cells: pd.Series, classes: pd.Categorical, from_file: bool
) -> tuple[str | float, ...]:
    """Return each class as it was first given, without padding."""
    codes, rows = np.unique(classes.codes, return_index=True)
    first = cells.iloc[rows[codes >= 0]].tolist()
    texts = [str(label).strip() for label in first]
    if from_file:
        first = _plain_numbers(texts)
    is_numeric = all(isinstance(label, int | float) for label in first)
    # The answers are an array, which would round a long integer that stands beside a float.
    return tuple(first if is_numeric and np.array(first).tolist() == first else texts)


def _plain_numbers(texts: list[str]) -> list[Any]:
    """A file has only text. Its labels are numbers if they would be printed as they were spelt."""
    for kind in (int, float):
        with suppress(ValueError):
            parsed = [kind(text) for text in texts]
            if list(map(str, parsed)) == texts and all(map(cell_rules.NUMBER.fullmatch, texts)):
                return parsed
    return texts
