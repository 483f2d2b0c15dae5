"""What all kinds of column share: a cell's text, its gaps, and how messages name them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, suggest

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"})
_SHEET_ERRORS = {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
# Among words these may be meant, as in "no damage".
MISSING_AMONG_NUMBERS = MISSING | _SHEET_ERRORS | {"none", "missing", ".", "n.a."}
NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.IGNORECASE | re.ASCII)


class Conventions(NamedTuple):
    """What is known of how a table writes its cells."""

    decimal: str | None = None
    is_decimal_named: bool = False
    """Otherwise a column's own numbers may overrule it."""
    sep: str | None = None
    date_order: str | None = None
    missing: Sequence[str] | None = None
    """The user's own marks of a gap."""

    def is_gap(self, text: str) -> bool:
        """Whether a cell among numbers or times is missing."""
        return text.lower() in MISSING_AMONG_NUMBERS or text in (self.missing or ())


def cell_text(cell: object) -> str:
    """Spell a cell one way, whichever type its reader gave it: 2, 2.0 and " 2" are all "2"."""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    if text.lower() in ("true", "false"):
        return text.capitalize()
    return text.removesuffix(".0") if NUMBER.fullmatch(text) and text != ".0" else text


def distinct_texts(cells: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Return each cell's place in the list of different texts."""
    # Objects may be lists, which do not hash, or both True and 1, which tie.
    codes, distinct = pd.factorize(
        cells.map(str, na_action="ignore") if cells.dtype == object else cells
    )
    # A cell that pandas takes for missing has the code -1, so it picks the last text.
    return codes, [*map(cell_text, distinct.to_numpy()), ""]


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
    matches = [known for known in names if same_name(known) == same_name(name)]
    if not matches:
        raise InputError(f"The table has no column {name!r}. {suggest(name, names)}")
    if matches[1:]:
        raise InputError(f"Column {name!r} could be {listed(map(repr, matches))}. Match the case.")
    return names.index(matches[0])


def same_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listed(items: Iterable[object], limit: int = 5) -> str:
    """Join the first few items for a message."""
    items = list(items)
    rest = f" and {len(items) - limit:,} more" if items[limit:] else ""
    return ", ".join(map(str, items[:limit])) + rest


def name_rows(chosen: NDArray[np.bool_]) -> str:
    """Name rows for a message, counting from 1 below the header."""
    rows = np.flatnonzero(chosen) + 1
    return f"data row{'s' if len(rows) > 1 else ''} {listed(rows)}"


def name_cells(codes: NDArray[Any], texts: list[str], chosen: Sequence[str]) -> str:
    """Name some of a column's texts for a message, with their rows."""
    wanted = set(chosen)
    rows = np.array([text in wanted for text in texts])[codes]
    return f"{listed((repr(text[:40]) for text in dict.fromkeys(chosen)), 3)} in {name_rows(rows)}"
