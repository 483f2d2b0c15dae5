"""Run one program after another on the same rows, and compute only what is new in each."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Program

MAX_BYTES = 2**28
# NumPy is quicker on contiguous columns, but a large table is not kept twice.
_WORTH_COPYING = 2**24


class RecentValues:
    """Keeps the value of each step of the latest program. A copy or a pickle starts empty."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._x: NDArray[Any] | None = None
        self._columns: list[Any] = []
        self._known: dict[Any, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return RecentValues, (self._max_bytes,)

    def blocks(self, program: Program, x: NDArray[Any]) -> Iterable[NDArray[Any]]:
        """Return what `program.blocks(x)` yields."""
        if x is not self._x:
            self._x = x
            is_small = x.nbytes <= _WORTH_COPYING
            self._columns = list(np.ascontiguousarray(x.T) if is_small else x.T)
            self._known = {}
        earlier, self._known = self._known, {}
        if (len(program.steps) + 2 * len(program.outputs)) * len(x) * x.itemsize > self._max_bytes:
            return program.blocks(x)
        # A key holds ids, which are unique while the program and its values are kept.
        known: dict[Any, Any] = {}
        key: Any
        values = list(self._columns)
        with np.errstate(all="ignore"):
            for function, sources in program.steps:
                if sources:
                    key = id(function), id(values[sources[0]]), id(values[sources[-1]])
                    key = (key, id(values[sources[1]])) if len(sources) == 3 else key
                else:
                    key = function
                if (value := earlier.get(key)) is None:
                    value = function(*[values[source] for source in sources])
                values.append(known.setdefault(key, value))
        self._known, self._program = known, program
        return [program.gather(values, len(x))]
