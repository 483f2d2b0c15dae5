"""The 16 gates of two inputs, and some of one and of three."""

from functools import partial
from typing import Any

import numpy as np

from .function import Gate

_LOGIC: dict[str, Any] = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xor": lambda a, b: a ^ b,
    "xnor": lambda a, b: ~(a ^ b),
    "a": lambda a, b: a,
    "b": lambda a, b: b,
    "not_a": lambda a, b: ~a,
    "not_b": lambda a, b: ~b,
    "a_and_not_b": lambda a, b: a & ~b,
    "b_and_not_a": lambda a, b: b & ~a,
    "a_or_not_b": lambda a, b: a | ~b,
    "b_or_not_a": lambda a, b: b | ~a,
    "true": lambda a, b: a | ~a,
    "false": lambda a, b: a & ~a,
}


def _apply(name: str, a: Any, b: Any) -> Any:
    """Individuals carry their functions, and a lambda would not pickle."""
    return _LOGIC[name](a, b)


GATES = tuple(Gate(name, partial(_apply, name), help="a gate of (a, b)") for name in _LOGIC)


def mux(a: Any, b: Any, c: Any) -> Any:
    return (a & b) | (~a & c)


def majority(a: Any, b: Any, c: Any) -> Any:
    return (a & b) | (c & (a | b))


# These join no default set.
FURTHER_GATES = (
    Gate("not", np.logical_not, help="the inverse of its one argument"),
    Gate("mux", mux, help="b where a is true, and otherwise c"),
    Gate("maj", majority, help="true where two or three of a, b and c are"),
)
