"""What a run minimises, when that is more than one number."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..errors import ContractError, InputError, suggest

MAX_OBJECTIVES = 10_000
_MEASURES = ("size", "depth")


class Objectives(NamedTuple):
    """So many `values` of a fitness function, and then `measures` of the program itself."""

    values: int = 1
    measures: tuple[str, ...] = ()
    own: int = 1
    """How many values the task's own fitness has. A user's `evaluate` may have another number."""

    @property
    def total(self) -> int:
        return self.values + len(self.measures)

    def named(self, names: Sequence[Any]) -> "Objectives":
        """Read the setting: `error` or a number of values, and then measures."""
        first, *measures = map(str, names or [""])
        if first != "error" and not (first.isdecimal() and 1 <= int(first) <= MAX_OBJECTIVES):
            raise InputError(
                "objectives must begin with error, as in error,size, or with the number of values "
                f"that your own evaluate returns, but is {','.join([first, *measures])!r}."
            )
        for name in measures:
            if name not in _MEASURES:
                raise InputError(
                    f"There is no further objective {name!r}. {suggest(name, _MEASURES)}"
                )
        values = self.values if first == "error" else int(first)
        return self._replace(values=values, measures=tuple(dict.fromkeys(measures)))


def checked_values(returned: Any, count: int, source: str) -> tuple[float, ...]:
    """Return what a user's function has, with infinity for any value that is not finite."""
    is_bare = source == "fitness" and (isinstance(returned, Real | np.generic | np.ndarray))
    try:
        values = tuple(map(float, np.ravel(returned) if is_bare else returned))
    except (TypeError, ValueError):
        values = ()
    if len(values) != count or isinstance(returned, str):
        one = "a number" if source == "fitness" else "a tuple of one number, such as (0.5,)"
        wanted = one if count == 1 else f"a tuple of {count} numbers, one for each objective"
        cure = ""
        if len(values) > 1:
            cure = f". For {len(values)} objectives, set objectives={len(values)}"
        raise ContractError(f"{source} must return {wanted}, not {returned!r:.60}{cure}")
    return tuple([value if math.isfinite(value) else math.inf for value in values])
