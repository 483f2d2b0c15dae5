"""The functions that a program's nodes compute."""

import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..errors import ContractError

PARAMETERS = ("a", "b", "c")


@dataclass(frozen=True)
class Function:
    """A real function of one, two or three arguments.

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

    def __post_init__(self) -> None:
        if not (self.name.isidentifier() and self.name.isascii()) or self.arity not in (1, 2, 3):
            raise ContractError(
                f"a function needs a name like an identifier, and one to three arguments, but "
                f"{self.name!r} has {self.arity}"
            )
        if self.symbol and self.arity == 3:
            raise ContractError(f"{self.name!r} has three arguments, and so can have no symbol")
        try:
            with np.errstate(all="ignore"):
                np.broadcast_to(self.exact(*np.ones((self.arity, 3), self.value_type)), 3)
        except (TypeError, ValueError) as error:
            message = f"the function {self.name!r} must work element-wise on NumPy arrays"
            raise ContractError(f"{message}: {error}") from error

    def __call__(self, *arguments: Any) -> Any:
        """Apply `exact`. A comparison gives 0 or 1, as it does in the search."""
        return np.asarray(self.exact(*arguments), self.value_type)

    def truth_table(self) -> Any:
        """Return its result at each a + 2b from 0 to 3, or at each a + 2b + 4c from 0 to 7."""
        rows = np.arange(8 if self.arity == 3 else 4)
        arguments = (rows >> place & 1 == 1 for place in range(self.arity))
        return np.broadcast_to(self(*arguments), len(rows))

    @property
    def for_numbers(self) -> Any:
        """The form of `exact` that numba compiles, or None if kernels have to call Python."""
        return getattr(self.exact, "for_numbers", self.exact)

    @cached_property
    def arity(self) -> int:
        if hasattr(self.exact, "nin"):
            return self.exact.nin
        return len(inspect.signature(self.exact).parameters)


class Gate(Function):
    """A Boolean function. `exact` defines it for NumPy's Boolean arrays, with &, |, ^ and ~."""

    value_type = bool
