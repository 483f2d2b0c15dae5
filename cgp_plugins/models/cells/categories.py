"""Cells as categories: which spellings are one, and how a model finds its own among them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from .text import MISSING, MISSING_AMONG_NUMBERS, NUMBER, distinct_texts, listed

_WORDS = re.compile(r"[^\W\d_]+([ '-][^\W\d_]+)*")
# In other short codes the case may be meant, as in the genotypes Aa and aa.
_SHORT_WORDS = {"y", "n", "t", "f", "m", "w", "no", "ja", "si", "on", "ok", "up"}
# From these on, a float of so many bytes stands for several whole numbers.
INEXACT = {4: 2**24, 8: 2**53}


def as_categories(
    cells: pd.Series,
    name: str,
    *,
    missing: Sequence[str] | None = None,
    known: Sequence[str] | None = None,
    is_declared: bool = False,
) -> pd.Categorical:
    """Clean the cells. The categories are sorted: numbers by value, and then words.

    With the `known` categories of a model, all spellings stay apart for `as_codes` to match.
    """
    codes, texts = distinct_texts(cells)
    _check_is_exact(cells, name)
    present = dict.fromkeys(text for text in texts if text and text not in (missing or ()))
    if missing is None:
        has_words = any(_is_word(text) for text in present)
        gaps = MISSING if has_words or not any(map(_value, present)) else MISSING_AMONG_NUMBERS
        present = {
            each: None for each in present if each.lower() not in gaps or each in (known or ())
        }
    merged = {} if known is not None else _merged_by_case(list(present), name, is_declared)
    kept = [text for text in present if text not in merged]
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        places = cells.cat.categories.get_indexer(pd.Index(cells.dropna().unique()))
        place = dict(zip(texts, places, strict=False))
        kept.sort(key=place.__getitem__)
    else:
        kept.sort(key=lambda text: _sort_key(text.casefold() if merged else text))
    categories = pd.Index(kept, dtype=object)
    recoded = categories.get_indexer(pd.Index([merged.get(text, text) for text in texts]))
    return pd.Categorical.from_codes(recoded[codes], categories)


def as_codes(cells: pd.Categorical, known: Sequence[str]) -> tuple[NDArray[np.float64], list[str]]:
    """Return each cell's index in `known`, or else NaN, and the categories that were not known."""
    code_of = {text: code for code, text in enumerate(known)}
    if set(known) == {"False", "True"}:  # An array of numbers holds them as 0 and 1.
        code_of |= {"0": code_of["False"], "1": code_of["True"]}
    alike = defaultdict(list)
    for code, text in enumerate(known):
        alike[_meaning(text)].append(code)
    for text in cells.categories:
        if text not in code_of and len(matches := alike[_meaning(text)]) == 1:
            code_of[text] = matches[0]
    codes = np.array([*(code_of.get(text, np.nan) for text in cells.categories), np.nan], float)
    return codes[cells.codes], [text for text in cells.categories if text not in code_of]


def _check_is_exact(cells: pd.Series, name: str) -> None:
    if (
        cells.dtype.kind == "f"
        and (cells.abs() >= INEXACT[4 if "32" in str(cells.dtype) else 8]).any()
    ):
        raise InputError(
            f"Column {name!r} has long codes as floats, which may have lost the digits that tell "
            "them apart. Give them as text or as Int64."
        )


def _value(text: str) -> tuple[Decimal] | None:
    plain = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    return (Decimal(plain),) if len(plain) < 50 and NUMBER.fullmatch(plain) else None


def _is_word(text: str) -> bool:
    return not _value(text) and text.lower() not in MISSING_AMONG_NUMBERS


def _sort_key(text: str) -> tuple[bool, tuple[Decimal, ...], str]:
    value = _value(text)
    return value is None, value or (), text


def _is_in_ordinary_case(text: str) -> bool:
    is_ordinary = text in (text.lower(), text.upper(), text.capitalize(), text.title())
    return is_ordinary and bool(_WORDS.fullmatch(text))


def _meaning(text: str) -> object:
    """Return what other spellings of a category have in common with it."""
    is_long = len(text) > 2 or text.lower() in _SHORT_WORDS
    return _value(text) or (text.casefold() if is_long and _is_in_ordinary_case(text) else text)


def _merged_by_case(texts: list[str], name: str, is_declared: bool) -> dict[str, str]:
    """Return the first spelling of each word that came in another letter case later."""
    spellings = defaultdict(list)
    for text in filter(_is_in_ordinary_case, texts):
        spellings[text.casefold()].append(text)
    merged: dict[str, str] = {}
    for first, *others in spellings.values():
        if others and _meaning(first) == _meaning(others[0]):
            merged |= dict.fromkeys(others, first)
        elif others and not is_declared:
            raise InputError(
                f"Column {name!r} has {listed(map(repr, [first, *others]))}, which may or may not "
                f"be one category. If they are, spell them alike."
            )
    return merged
