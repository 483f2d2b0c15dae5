"""The cases of a table's rows, as attributes of their `Individual`s."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...api.members import Members


def bits_of(words: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little").view(bool)


def give_cases(individuals: Sequence[Any], table: Members, first: int = 0) -> None:
    """Set `passed` and any `case_errors` from the rows that begin at `first`."""
    passed = bits_of(table.passed[first : first + len(individuals)])[:, bits_of(table.cases)]
    for place, individual in enumerate(individuals):
        individual.passed = passed[place].copy()
        if table.case_errors.size:
            individual.case_errors = table.case_errors[first + place].copy()
