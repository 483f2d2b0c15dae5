"""The 16 gates of two inputs."""

from functools import partial
from typing import Any

from ..programs.function import Gate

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
