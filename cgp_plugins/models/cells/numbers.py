"""Numbers as people write them: with either decimal mark, thousands, percent and currency."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from .text import NUMBER, Conventions, distinct_texts, name_cells, name_rows

# The difference of two larger values could overflow.
LARGEST = 1e300
NAME_THE_MARK = "Name the decimal mark with --decimal ',' or --decimal '.'."

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺]|CHF|EUR|GBP|USD|kr\.?|zł"
_WRITTEN = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[+(-]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?:(?:[eE]|D(?=[+-]))(?P<power>[+-]?\d{1,4}))?"
    rf" ?(?P<after>%|{_CURRENCY})?(?P<close>\))?"
)
_DIGITS = {
    mark: re.compile(
        # The second form has its thousands set apart, which India does in twos.
        rf"(\d*|[1-9]\d{{0,2}}(?:{other}\d\d)*(?:[{other}' ]\d{{3}})+)(?:\{mark}(\d*))?"
    )
    for mark, other in ((".", ","), (",", r"\."))
}
_PLAIN_SIGNS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'")


class Written(NamedTuple):
    """A number's value under each decimal mark that can explain it, and its unit."""

    values: dict[str, float]
    unit: str = ""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


@lru_cache(maxsize=2**14)
def written_number(text: str) -> Written | None:
    if "." not in text and NUMBER.fullmatch(text):
        return Written(dict.fromkeys(".,", float(text)))
    parts = _WRITTEN.fullmatch(text.translate(_PLAIN_SIGNS))
    # Accountants put a negative number in brackets.
    if not parts or bool(parts["close"]) != bool(parts["open"] or parts["inner"] == "("):
        return None
    sign = "-" if parts["close"] or "-" in (parts["sign"], parts["inner"]) else ""
    unit = parts["before"] or parts["after"] or ""
    power = int(parts["power"] or 0) - (2 if unit == "%" else 0)
    values = {}
    for mark, pattern in _DIGITS.items():
        digits = pattern.fullmatch(parts["digits"])
        if digits and not (parts["power"] and not digits[1].isdigit() and digits[1]):
            whole = re.sub(r"\D", "", digits[1])
            values[mark] = float(f"{sign}0{whole}.{digits[2] or 0}e{power}")
    return Written(values, unit) if values else None


def marks_shown(numbers: Iterable[Written | None]) -> set[str]:
    """Return the decimal marks without which one of the numbers would be none."""
    return {mark for each in numbers if each and len(each.values) == 1 for mark in each.values}


def as_numbers(cells: pd.Series, name: str, conventions: Conventions) -> NDArray[np.float64]:
    """Return the cells as finite numbers, with NaN for the missing ones."""
    if cells.dtype.kind in "biuf":
        values = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        values = _parsed(cells, name, conventions)
    if marks := [float(text) for text in conventions.missing or () if NUMBER.fullmatch(text)]:
        values = np.where(np.isin(values, marks), np.nan, values)
    if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) > LARGEST:
        infinite = np.abs(values) > LARGEST
        raise InputError(
            f"Column {name!r} is infinite, or beyond {LARGEST:g}, in {name_rows(infinite)}. "
            "Correct those cells, leave them empty, or train without the column (--drop)."
        )
    return values


def _parsed(cells: pd.Series, name: str, conventions: Conventions) -> NDArray[np.float64]:
    codes, texts = distinct_texts(cells)
    found = {text: written_number(text) for text in texts if not conventions.is_gap(text)}
    if words := [text for text in found if found[text] is None]:
        raise InputError(
            f"Column {name!r} must hold numbers, but has {name_cells(codes, texts, words)}. "
            "Correct those cells, or if they mark gaps, name them with --missing."
        )
    numbers = {text: number for text, number in found.items() if number}
    units = {each.unit: text for text, each in numbers.items() if any(each.values.values())}
    if len(units.keys() - {""}) > 1 or {"", "%"} <= units.keys():
        examples = name_cells(codes, texts, list(units.values()))
        raise InputError(f"Column {name!r} mixes units: {examples}. Give all in the same.")
    mark = _decimal_mark(numbers, name, conventions)
    if misfits := [text for text in numbers if mark not in numbers[text].values]:
        raise InputError(
            f"Column {name!r} has the decimal mark {mark!r}, but also has "
            f"{name_cells(codes, texts, misfits)}. Correct those cells, or check --decimal."
        )
    values = [numbers[text].values[mark] if text in numbers else np.nan for text in texts]
    return np.array(values)[codes]


def _decimal_mark(numbers: dict[str, Written], name: str, conventions: Conventions) -> str:
    if conventions.decimal and conventions.is_decimal_named:
        return conventions.decimal
    if shown := marks_shown(numbers.values()):
        return max(shown, key=lambda mark: sum(mark in each.values for each in numbers.values()))
    ambiguous = [text for text in numbers if numbers[text].is_ambiguous]
    if conventions.decimal or not ambiguous:
        return conventions.decimal or "."
    as_decimals = np.array([min(map(abs, each.values.values())) for each in numbers.values()])
    has_mark = np.array([each.is_ambiguous for each in numbers.values()])
    # As in 819 and 1.538, which no list of decimals is likely to be.
    seems_thousands = as_decimals[has_mark].max() < as_decimals[~has_mark].max(initial=0) < 1000
    if all("." in text for text in ambiguous):
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        if conventions.sep != ";" and not seems_thousands:
            return "."
    elif conventions.sep == "," and (seems_thousands or numbers[ambiguous[0]].unit in ("$", "£")):
        return "."
    raise InputError(
        f"{ambiguous[0]!r} in column {name!r} could have decimals or thousands. {NAME_THE_MARK}"
    )
