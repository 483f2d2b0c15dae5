"""Find what a function computes by calling its NumPy definition on symbols."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...errors import InputError
from ..function import PARAMETERS, Function
from .spellings import COMPARISONS, LOGIC, OPERATIONS

_BITWISE = {
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "bitwise_xor": "logical_xor",
    "invert": "logical_not",
}
_REWRITTEN: dict[str, Callable[..., Any]] = {
    "fabs": np.absolute,
    "float_power": np.power,
    "positive": lambda x: x,
    "reciprocal": lambda x: 1 / x,
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "zeros_like": lambda x: 0.0,
    "ones_like": lambda x: 1.0,
}


@dataclass(eq=False)
class Traced(NDArrayOperatorsMixin):
    """One of `PARAMETERS`, or one of `OPERATIONS` with its operands."""

    name: str
    operands: tuple["Traced | float", ...] = ()
    is_truth: bool = False

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        return _operate(_BITWISE.get(name, name), operands, options)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        return _operate(function.__name__, operands, options)

    def __array__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("it converts its argument to an array")

    def __bool__(self) -> NoReturn:
        raise TypeError("it branches on a value, which needs np.where")


def trace(function: Function) -> Traced | float:
    is_gate = function.value_type is bool
    parameters = [Traced(name, is_truth=is_gate) for name in PARAMETERS[: function.arity]]
    try:
        return (_as_truth if is_gate else _as_number)(function.exact(*parameters))
    except (TypeError, AttributeError) as error:
        raise InputError(
            f"The function {function.name!r} cannot be exported: {error}. Define it with "
            "operators, np.where and NumPy's common element-wise functions, or train without it."
        ) from error


def _operate(name: str, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if options:
        raise TypeError(f"it calls np.{name} with {', '.join(options)}=")
    if name in _REWRITTEN:
        return _REWRITTEN[name](*operands)
    if name not in OPERATIONS:
        raise TypeError(f"it calls np.{name}")
    if name in LOGIC:
        return Traced(name, tuple(map(_as_truth, operands)), is_truth=True)
    if name == "where":
        return Traced(name, (_as_truth(operands[0]), *map(_as_number, operands[1:])))
    # NumPy gives these another meaning: True + True is True.
    if name not in COMPARISONS and all(map(_is_truth, operands)):
        raise TypeError(f"it calls np.{name} on truth values alone")
    return Traced(name, tuple(map(_as_number, operands)), is_truth=name in COMPARISONS)


def _is_truth(value: Any) -> bool:
    return isinstance(value, Traced) and value.is_truth


def _as_truth(value: Any) -> Traced:
    if not isinstance(value, Traced):
        return Traced(str(bool(value)), is_truth=True)
    return value if value.is_truth else Traced("not_equal", (value, 0.0), is_truth=True)


def _as_number(value: Any) -> Traced | float:
    if not isinstance(value, Traced):
        return float(value)
    return Traced("where", (value, 1.0, 0.0)) if value.is_truth else value
