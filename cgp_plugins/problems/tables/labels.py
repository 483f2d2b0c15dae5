"""Keep categories as their owner gave them."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...programs.encoding import NUMBER, cell_text


def class_labels(
    cells: pd.Series, classes: pd.Categorical, from_file: bool
) -> tuple[str | float, ...]:
    """Return each class as it was first given, without padding."""
    first = _first_cells(cells, classes)
    texts = [str(label).strip() for label in first]
    if from_file:
        first = _plain_numbers(texts, list(classes.categories))
    is_numeric = all(isinstance(label, int | float) for label in first)
    # The answers are an array, which would round a long integer that stands beside a float.
    return tuple(first if is_numeric and np.array(first).tolist() == first else texts)


def input_spellings(cells: pd.Series, values: pd.Categorical) -> dict[str, str]:
    """Return how each category was first spelt, if any is a number, which has many spellings."""
    if not any(map(NUMBER.fullmatch, values.categories)):
        return {}
    texts = (str(cell).strip() for cell in _first_cells(cells, values))
    return dict(zip(values.categories, texts, strict=True))


def _first_cells(cells: pd.Series, values: pd.Categorical) -> list[Any]:
    codes, rows = np.unique(values.codes, return_index=True)
    return cells.iloc[rows[codes >= 0]].tolist()


def _plain_numbers(texts: list[str], categories: list[str]) -> list[Any]:
    """A file has only text. Its labels are numbers if they would be printed as they were spelt."""
    for kind in (int, float):
        with suppress(ValueError):
            numbers = [kind(text) for text in texts]
            if list(map(str, numbers)) == texts and list(map(cell_text, numbers)) == categories:
                return numbers if all(map(NUMBER.fullmatch, texts)) else texts
    return texts
