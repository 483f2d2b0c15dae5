"""Which functions have a sign or a name in mathematics.

A plugin may give any name to any function, so a function is known here by its definition.
"""

from typing import Any

import numpy as np

from . import protection
from .function import Function


def relu(x: Any) -> Any:
    return np.where(x < 0, 0, x)


def equals(a: Any, b: Any) -> Any:
    return a == b


_DEFINITIONS: dict[str, tuple[Any, ...]] = {
    "add": (np.add,),
    "sub": (np.subtract,),
    "mul": (np.multiply,),
    "div": (np.divide, protection.divide),
    "pow": (np.power, protection.power),
    "square": (np.square,),
    "sqrt": (np.sqrt, protection.sqrt),
    "exp": (np.exp,),
    "ln": (np.log, protection.ln),
    "sin": (np.sin,),
    "cos": (np.cos,),
    "tan": (np.tan,),
    "tanh": (np.tanh,),
    "arcsin": (np.arcsin, protection.arcsin),
    "abs": (np.absolute,),
    "relu": (relu,),
    "equals": (equals,),
}


def standard_name(function: Function) -> str | None:
    """Return the function's name, if it computes what that name means."""
    return function.name if function.exact in _DEFINITIONS.get(function.name, ()) else None
