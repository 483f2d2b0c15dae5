"""From raw cells to the numbers that a program sees, by one set of rules for fit and predict."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import DataWarning, InputError, suggest
from .column import Column

MISSING = frozenset({"", "?"})
# Among words these may be meant: North America, or no damage.
MISSING_AMONG_NUMBERS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none"})
NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.IGNORECASE | re.ASCII)
# The difference of two larger values could overflow.
LARGEST = 1e300
# From these on, a float of so many bytes stands for several whole numbers.
_INEXACT = {4: 2**24, 8: 2**53}


def encode(
    columns: Sequence[Column], rows: pd.DataFrame | ArrayLike, read: Sequence[int]
) -> NDArray[np.float64]:
    """Scale raw rows: a DataFrame is matched to `columns` by name, anything else by position.

    Only the columns at the places `read` are needed, and the others are 0. A value that nothing
    may stand in for is NaN.
    """
    count, cells_by_place = _match(columns, rows, read)
    x, filled = np.zeros((count, len(columns))), {}
    for place, cells in cells_by_place.items():
        column = columns[place]
        values, is_missing = _values(column, cells)
        x[:, place] = apply_scale(column, values)
        if column.fills_gaps:
            filled[column.name] = int(is_missing.sum())
        if column.is_strict:
            x[np.isnan(values) & ~(is_missing & column.had_gaps), place] = np.nan
    if notice := missing_notice(filled):
        warnings.warn(notice, DataWarning, stacklevel=2)
    return x


def _values(column: Column, cells: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the numbers or the codes, and which cells are missing. An unseen category is NaN."""
    if column.categories is None:
        values = as_numbers(cells, column.name)
        return values, np.isnan(values)
    cleaned = as_categories(cells, column.categories)
    values, unseen = as_codes(cleaned, column.categories)
    for message in spelling_notices(column.name, cells, cleaned, column.labels or ()):
        warnings.warn(message, DataWarning, stacklevel=3)
    if unseen:
        message = f"Column {column.name!r} has categories that training did not see"
        message += f" ({listed(map(repr, unseen))})."
        if not column.is_strict:
            message += " They count as missing."
        warnings.warn(message, DataWarning, stacklevel=3)
    return values, cleaned.isna()


def encode_bits(columns: Sequence[Column], rows: pd.DataFrame | ArrayLike) -> NDArray[np.float64]:
    """Return a circuit's inputs, matched as in `encode`. No value can stand in for a bit."""
    bits = []
    _, cells_by_place = _match(columns, rows, range(len(columns)))
    for column, cells in zip(columns, cells_by_place.values(), strict=True):
        values, _ = as_codes(as_categories(cells), ("False", "True"))
        if (others := np.isnan(values)).any():
            raise InputError(
                f"Column {column.name!r} must hold 0, 1, true or false, but does not in "
                f"{name_rows(others)}. Correct those cells."
            )
        bits.append(values)
    return np.column_stack(bits)


def missing_notice(gaps: dict[str, int]) -> str | None:
    """Report how many cells each input column lacks, if any does."""
    where = [f"{count:,} in {name!r}" for name, count in gaps.items() if count]
    if not where:
        return None
    return (
        f"Missing input values: {sum(gaps.values()):,} ({listed(where, limit=30)}). "
        "Each counts as the training rows' median, or as their most common category."
    )


def apply_scale(column: Column, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Fill and scale numbers or category codes, in which NaN is missing."""
    return (np.where(np.isnan(values), column.fill, values) - column.offset) / column.scale


def cell_text(cell: object) -> str:
    """Spell a cell one way, whichever type its reader gave it: 2, 2.0 and " 2" are all "2"."""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    if text.lower() in ("true", "false"):
        return text.capitalize()
    signed = text.replace("\N{MINUS SIGN}", "-")
    if not NUMBER.fullmatch(signed) or abs(float(signed)) > LARGEST:
        return text
    # Long codes differ in digits that a float would lose.
    exact = signed.lstrip("+-").isdigit()
    return str(int(signed)) if exact else repr(float(signed) + 0.0).removesuffix(".0")


def is_word(text: str) -> bool:
    """Whether a cell's text can be neither a number nor a gap in a column of numbers."""
    return not (NUMBER.fullmatch(text) or text in MISSING or text.lower() in MISSING_AMONG_NUMBERS)


def as_categories(cells: pd.Series, known: Sequence[str] = ()) -> pd.Categorical:
    """Clean the cells. The categories are sorted: numbers by value, and then words.

    A `known` category, such as "None", is never taken for a gap among numbers.
    """
    codes, distinct = pd.factorize(_hashable(cells))
    texts = [cell_text(cell) for cell in distinct.to_numpy()]
    present = set(texts) - MISSING
    numbers = set(filter(NUMBER.fullmatch, present))
    words = set() if numbers and not any(map(is_word, present - numbers)) else present - numbers
    words |= present.intersection(known) - numbers
    categories = pd.Index([*sorted(sorted(numbers), key=float), *sorted(words)], dtype=object)
    # A missing cell has the code -1, so it picks the appended entry.
    recoded = np.append(categories.get_indexer(pd.Index(texts, dtype=object)), -1)
    return pd.Categorical.from_codes(recoded[codes], categories)


def _hashable(cells: pd.Series) -> pd.Series:
    # Objects may be lists, which do not hash, or both True and 1, which tie.
    return cells.map(str, na_action="ignore") if cells.dtype == object else cells


def spelling_notices(
    name: str, cells: pd.Series, cleaned: pd.Categorical, trained: Sequence[object] = ()
) -> Iterator[str]:
    """Name the numbers among `cells`, and training's labels, that may differ but count as one."""
    spellings: dict[str, dict[str, str]] = {
        category: {} for category in filter(NUMBER.fullmatch, cleaned.categories)
    }
    if not spellings:
        return
    cells = _hashable(cells)
    rows = np.flatnonzero(~cells.duplicated() & cleaned.isin(list(spellings)))
    texts = [str(cell).strip() for cell in cells.iloc[rows].to_numpy()]
    given = list(zip(cleaned[rows], texts, strict=True))
    limit = _INEXACT[4 if str(cells.dtype).lower() == "float32" else 8]
    long = (text for category, text in given if limit <= abs(float(category)) < np.inf)
    if rounded := [repr(text) for text in long if not text.lstrip("+-").isdigit()]:
        yield (
            f"Column {name!r} has long codes as floats ({listed(rounded, limit=3)}), which may "
            "have lost the digits that tell them apart. Give them as text, with all their digits."
        )
    if not pd.api.types.is_numeric_dtype(cells.iloc[rows].to_numpy()):  # Only text has a spelling.
        given = [(cell_text(label), str(label)) for label in trained] + given
    for category, text in given:
        if category in spellings:
            # Programs write 2 as 2.0 once its column has a gap.
            spellings[category].setdefault(re.sub(r"[.,]0$", "", text), repr(text))
    if merged := [" and ".join(each.values()) for each in spellings.values() if len(each) > 1]:
        yield (
            f"Column {name!r} counts spellings of one number as one category: {listed(merged)}. "
            "If they differ, put a letter before each value, and train on that."
        )


def as_codes(cells: pd.Categorical, known: Sequence[str]) -> tuple[NDArray[np.float64], list[str]]:
    """Return each cell's index in `known`, or else NaN, and the categories that were not known."""
    code_of = {text: float(code) for code, text in enumerate(known)}
    if set(known) == {"False", "True"}:  # an array of numbers holds them as 0 and 1
        code_of |= {"0": code_of["False"], "1": code_of["True"]}
    codes = np.array([*(code_of.get(text, np.nan) for text in cells.categories), np.nan])
    return codes[cells.codes], [text for text in cells.categories if text not in code_of]


def as_numbers(cells: pd.Series, name: str) -> NDArray[np.float64]:
    """Return the cells as finite numbers, with NaN for the missing ones."""
    if cells.dtype.kind in "biuf":
        values = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        cleaned = as_categories(cells)
        if words := list(filter(is_word, cleaned.categories)):
            raise InputError(
                f"Column {name!r} must hold numbers, but has {listed(map(repr, words))} in "
                f"{name_rows(cleaned.isin(words))}. Correct those cells, or leave them empty."
            )
        numbers = [float(text) if NUMBER.fullmatch(text) else np.nan for text in cleaned.categories]
        values = np.array([*numbers, np.nan])[cleaned.codes]
    if (infinite := np.abs(values) > LARGEST).any():
        raise InputError(
            f"Column {name!r} is infinite, or beyond {LARGEST:g}, in {name_rows(infinite)}. "
            "Correct those cells, leave them empty, or train without the column (--drop)."
        )
    return values


def as_frame(rows: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Return the rows as a DataFrame, in which a flat sequence is one column."""
    if isinstance(rows, pd.DataFrame | pd.Series):
        return pd.DataFrame(rows)
    # Left to itself, numpy turns all of a mixed list into text.
    array = np.asarray(rows, dtype=None if hasattr(rows, "dtype") else object)
    if isinstance(rows, np.ma.MaskedArray):
        array = np.where(rows.mask, np.nan, array.astype(object))
    if array.ndim not in (1, 2) or (array.ndim == 1 and array.size and np.ndim(array[0])):
        raise InputError("The data must be a dense 1-D or 2-D array, with rows of equal length.")
    given = pd.DataFrame(array)
    frame = given.infer_objects()
    if array.dtype == object:
        for at, cells in frame.items():
            # Beside a NaN, integers have become floats, which would merge long codes.
            if cells.dtype.kind == "f" and (cells.abs() >= _INEXACT[8]).any():
                frame[at] = given[at]
    return frame


def column_names(labels: Iterable[object]) -> list[str]:
    """Return the labels as distinct, unpadded text: a second "a" becomes "a.1", as in pandas."""
    names: dict[str, None] = {}
    for label in labels:
        name = stem = str(label).strip()
        repeats = 0
        while name in names:
            repeats += 1
            name = f"{stem}.{repeats}"
        names[name] = None
    return list(names)


def find_column(name: str, names: Sequence[str]) -> int:
    """Return the position of a name, which may be in any letter case if that leaves no doubt."""
    if name in names:
        return names.index(name)
    matches = [known for known in names if known.casefold() == name.strip().casefold()]
    if not matches:
        raise InputError(f"The table has no column {name!r}. {suggest(name, names)}")
    if matches[1:]:
        raise InputError(f"Column {name!r} could be {listed(map(repr, matches))}. Match the case.")
    return names.index(matches[0])


def listed(items: Iterable[object], limit: int = 5) -> str:
    """Join the first few items for a message."""
    items = list(items)
    rest = f" and {len(items) - limit:,} more" if items[limit:] else ""
    return ", ".join(map(str, items[:limit])) + rest


def name_rows(chosen: NDArray[np.bool_]) -> str:
    """Name rows for a message, counting from 1 below the header."""
    rows = np.flatnonzero(chosen) + 1
    return f"data row{'s' if len(rows) > 1 else ''} {listed(rows)}"


def _match(
    columns: Sequence[Column], rows: pd.DataFrame | ArrayLike, read: Sequence[int]
) -> tuple[int, dict[int, pd.Series]]:
    """Return the number of rows, and the cells of each column that is read."""
    frame = as_frame(rows)
    names = column_names(frame.columns)
    known, wanted = [column.name for column in columns], [columns[at].name for at in read]
    # A DataFrame made from a bare array has no names, unless training used its 0, 1, 2 as such.
    unnamed = isinstance(frame.columns, pd.RangeIndex) and not set(known) <= set(names)
    if isinstance(rows, pd.DataFrame) and not unnamed:
        positions = [find_column(name, names) for name in wanted]
        for name, position in zip(wanted, positions, strict=True):
            if names[position] != name and names[position] in known:  # "X" is not "x" as well.
                raise InputError(f"The table has no column {name!r}. Match the letter case.")
    elif len(names) == len(known):
        positions = list(read)
    else:
        raise InputError(
            f"Each row needs {len(known)} values ({listed(known)}), but has {len(names)}. "
            "Pass a 2-D array with one column for each input."
        )
    return len(frame), {at: frame.iloc[:, each] for at, each in zip(read, positions, strict=True)}
