"""The 14 real functions of Trautwein et al., section 4, and those that formulas need.

Five of them have no value somewhere. An evolved program has their protected forms, as in the
papers. A formula holds as it is printed, so it has the unprotected ones, which give NaN or
infinity.
"""

from typing import Any

import numpy as np

from ..kernels import maths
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


def relu(x: Any) -> Any:
    return np.where(x < 0, 0, x)


def equals(a: Any, b: Any) -> Any:
    return a == b


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def if_positive(a: Any, b: Any, c: Any) -> Any:
    return np.where(a > 0, b, c)


def fast_power(a: Any, b: Any) -> Any:
    half = np.float32(0.5) * b
    size = maths.exp(b * (maths.ln(abs(a)) if a != 0 else -maths.INFINITY))
    size = np.float32(1) if b == 0 else size
    return -size if a < 0 and b == np.floor(b) and half != np.floor(half) else size


def fast_divide(a: Any, b: Any) -> Any:
    return np.float32(1) if b == 0 else a / b


def fast_relu(x: Any) -> Any:
    return np.float32(0) if x < 0 else x


ADD = Function("add", np.add, symbol="+", help="a + b")
MULTIPLY = Function("mul", np.multiply, symbol="*", help="a * b")

REAL_FUNCTIONS = (
    ADD,
    Function("sub", np.subtract, symbol="-", help="a - b"),
    MULTIPLY,
    Function("div", divide, fast=fast_divide, symbol="/", help="a / b, and 1 where b = 0"),
    Function("sin", np.sin, fast=maths.sin, help="the sine"),
    Function("cos", np.cos, fast=maths.cos, help="the cosine"),
    Function("tan", np.tan, fast=maths.tan, help="the tangent"),
    Function("tanh", np.tanh, fast=maths.tanh, help="the hyperbolic tangent"),
    Function("relu", relu, fast=fast_relu, help="max(x, 0)"),
    Function("sigmoid", sigmoid, fast=maths.sigmoid, help="1 / (1 + exp(-x))"),
    Function("exp", np.exp, fast=maths.exp, help="e to the x"),
    Function("ln", ln, fast=maths.ln, help="the natural logarithm, and 0 where x <= 0"),
    Function("abs", np.absolute, help="the absolute value"),
    Function("negate", np.negative, help="-x"),
)

# These join no problem's default set.
FURTHER_FUNCTIONS = (
    Function("sqrt", sqrt, help="the square root of |x|"),
    Function("square", np.square, help="x * x"),
    Function("pow", power, fast=fast_power, help="a to the b, or |a| to the b if b is not whole"),
    Function("arcsin", arcsin, help="the inverse sine, of x held within -1 and 1"),
    Function("equals", equals, help="1 where a = b, and otherwise 0"),
    Function("min", np.minimum, help="the smaller of a and b"),
    Function("max", np.maximum, help="the larger of a and b"),
    Function("if", if_positive, help="b where a > 0, and otherwise c"),
)

# What each protected form gives where the plain one has no value.
PROTECTIONS: dict[Any, str] = {
    divide: "a / 0 is 1",
    ln: "log(x) is 0 for x <= 0",
    sqrt: "sqrt(x) is that of |x|",
    power: "x**p is |x|**p unless p is whole",
    arcsin: "asin(x) is that of 1 or -1 beyond them",
}


class Unprotected(Function):
    """The plain form of the built-in function of its name, which `unprotected` returns."""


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


_BUILT_IN = {
    (function.name, function.exact)
    for function in (*REAL_FUNCTIONS, *FURTHER_FUNCTIONS, *_UNPROTECTED.values())
}


def standard_name(function: Function) -> str | None:
    """Return the function's name, if it computes what the built-in one of that name does.

    A plugin may give any name to any function, so the definition has to match too.
    """
    return function.name if (function.name, function.exact) in _BUILT_IN else None
