"""Count the peaks and saturations of a formula that the rows do not show.

Such a one only bends a curve, as many other forms would do as well.
"""

from collections.abc import Sequence

import numpy as np

from . import least_squares as steps
from .least_squares import Floats

# The rows show a peak if at least this share of their range lies on either side of it.
_FLANK = 0.1


def unseen_features(code: Sequence[tuple[int, ...]], numbers: Floats, values: Floats) -> int:
    """`values` are those of each step of a formula's code, on some of the rows."""
    count = 0
    for step, (operation, argument, *_) in enumerate(code):
        if operation != steps.POWER:
            continue
        inner, first, second, is_fitted = code[argument]
        if inner != steps.ADD or not is_fitted or code[first][0] != steps.CONSTANT:
            continue
        if numbers[step] == 2:
            count += _is_one_flank(values[argument])
        elif numbers[step] == -1:
            count += _is_never_half(values[second] / numbers[first])
    return count


def _is_one_flank(distances: Floats) -> bool:
    return bool(min(-distances.min(), distances.max()) < _FLANK * np.ptp(distances))


def _is_never_half(ratios: Floats) -> bool:
    """Whether 1 / (1 + ratio) saturates, and stays on one side of half of its limit."""
    return bool(ratios.min() >= 0 and not ratios.min() < 1 < ratios.max())
