"""The functions that a program's nodes compute."""

import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar


@dataclass(frozen=True)
class Function:
    """A real function of one or two arguments.

    `exact` defines it, in NumPy, for float64 arrays. The search compiles `fast` for float32
    numbers, or else `exact` itself. A `symbol` prints it as an operator, and is a second name.
    """

    value_type: ClassVar[type] = float

    name: str
    exact: Callable[..., Any]
    _: KW_ONLY
    fast: Callable[..., Any] | None = None
    symbol: str | None = None
    help: str = ""

    @cached_property
    def arity(self) -> int:
        if hasattr(self.exact, "nin"):
            return self.exact.nin
        return len(inspect.signature(self.exact).parameters)


class Gate(Function):
    """A Boolean function. `exact` defines it for NumPy's Boolean arrays, with &, |, ^ and ~."""

    value_type = bool
