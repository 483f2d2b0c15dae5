"""What the owner of a usable table should still be told about it."""

import unicodedata
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...programs.encoding import listed, missing_notice
from .column_kinds import MIN_TELLING_ROWS, Values


def notices(inputs: dict[str, Values], target_name: str, target: Values) -> Iterator[str]:
    """Yield one message for each rule that was applied, and each likely mistake."""
    gaps = {name: int(pd.isna(values).sum()) for name, values in inputs.items()}
    if notice := missing_notice(gaps):
        yield notice
    totalled = []
    for name, values in (inputs | {target_name: target}).items():
        if isinstance(values, pd.Categorical):
            if alike := _spelt_alike(values):
                yield f"Column {name!r} has {alike} as two categories. If they are one, respell it."
        elif len(values) >= MIN_TELLING_ROWS:
            if name in inputs and (np.diff(values) == 1).all():
                yield f"Column {name!r} counts the rows. To leave it out pass --drop {name!r}."
            if _ends_in_total(values):
                totalled.append(repr(name))
    if totalled:
        yield f"The last row is the sum of the others in {listed(totalled)}. Delete a totals row."


def _spelt_alike(values: pd.Categorical) -> str | None:
    """Name two categories that differ only in letter case, letter width or a full stop."""
    first_spelling: dict[str, str] = {}
    for text in values.categories:
        plain = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        if first_spelling.setdefault(plain, text) != text:
            return f"{first_spelling[plain]!r} and {text!r}"
    return None


def _ends_in_total(values: NDArray[np.float64]) -> bool:
    above = values[:-1]
    # A mean or a sparse count can equal the sum by chance, but seldom a sum that dwarfs its terms.
    stands_out = abs(values[-1]) > 2 * np.nanmax(np.abs(above), initial=0.0)
    return bool(stands_out and np.isclose(values[-1], np.nansum(above), rtol=1e-4, atol=0))
