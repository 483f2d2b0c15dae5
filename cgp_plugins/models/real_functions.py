"""The 14 real functions of Trautwein et al., section 4, and those that formulas need."""

from typing import Any

import numpy as np

from ..kernels import maths
from .affine import ADD, MULTIPLY
from .function import Function
from .notation import equals, relu
from .protection import arcsin, divide, ln, power, sqrt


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
    Function("if", if_positive, help="b where a > 0, and otherwise c"),
)
