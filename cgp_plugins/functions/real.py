"""The 14 real functions of Trautwein et al., section 4."""

from typing import Any

import numpy as np

from ..kernels import maths
from ..programs.function import Function


def divide(a: Any, b: Any) -> Any:
    return np.where(b == 0, 1, a / b)


def ln(x: Any) -> Any:
    return np.where(x <= 0, 0, np.log(x))


def relu(x: Any) -> Any:
    return np.where(x < 0, 0, x)


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def fast_divide(a: Any, b: Any) -> Any:
    return np.float32(1) if b == 0 else a / b


def fast_relu(x: Any) -> Any:
    return np.float32(0) if x < 0 else x


REAL_FUNCTIONS = (
    Function("add", np.add, symbol="+", help="a + b"),
    Function("sub", np.subtract, symbol="-", help="a - b"),
    Function("mul", np.multiply, symbol="*", help="a * b"),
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
