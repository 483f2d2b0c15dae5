"""The functions that have no value somewhere, each with and without an answer for those places.

An evolved program has the protected forms, as in the papers. A formula holds as it is printed, so
it has the unprotected ones, which give NaN or infinity.
"""

from typing import Any

import numpy as np

from .function import Function


def divide(a: Any, b: Any) -> Any:
    return np.where(b == 0, 1, a / b)


def ln(x: Any) -> Any:
    return np.where(x <= 0, 0, np.log(x))


def sqrt(x: Any) -> Any:
    return np.sqrt(np.abs(x))


def power(a: Any, b: Any) -> Any:
    return np.power(np.where(b == np.floor(b), a, np.abs(a)), b)


def arcsin(x: Any) -> Any:
    return np.arcsin(np.clip(x, -1, 1))


RULES: dict[Any, str] = {
    divide: "a / 0 is 1",
    ln: "log(x) is 0 for x <= 0",
    sqrt: "sqrt(x) is that of |x|",
    power: "x**p is |x|**p unless p is whole",
    arcsin: "asin(x) is that of 1 or -1 beyond them",
}


class Unprotected(Function):
    """The plain form of the built-in function of its name."""


# By the definition of the protected form.
_UNPROTECTED: dict[Any, Function] = {
    divide: Unprotected("div", np.divide, symbol="/"),
    ln: Unprotected("ln", np.log),
    sqrt: Unprotected("sqrt", np.sqrt),
    power: Unprotected("pow", np.power),
    arcsin: Unprotected("arcsin", np.arcsin),
}


def unprotected(function: Function) -> Function:
    """Return a built-in function without its protection. Any other stays as it is."""
    return _UNPROTECTED.get(function.exact, function)
