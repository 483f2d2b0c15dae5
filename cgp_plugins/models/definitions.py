"""Definitions of functions that came as plain Python for single numbers, as DEAP's primitives do.

Either is the `exact` of a `Function`. Where the Python raises an arithmetic error, it gives NaN.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType
from typing import Any

import numba
import numpy as np

from ..kernels.kernel import inline
from .function import PARAMETERS
from .printing.spellings import CONSTANTS, OPERATIONS
from .printing.trace import Traced

Tree = Any
"""A parameter's name, a finite float, "nan", "inf", or a tuple of an operation and its operands."""

# What single numbers are tried at: both sides of 0, 1 and the usual thresholds, and an overflow.
_SAMPLES = (0.0, 1.0, -1.0, 0.5, -0.25, 2.0, -3.0, 7.3, 1e-12, -1e-5, 800.0, -800.0)


@dataclass(frozen=True)
class Expression:
    """NumPy's operations on `nin` parameters. It is data, so it can be stored and exported."""

    tree: Tree
    nin: int

    def __call__(self, *arguments: Any) -> Any:
        return _evaluate(self.tree, arguments)

    @cached_property
    def for_numbers(self) -> Any:
        return _of_arity(self.nin, _compiled(self.tree))


@dataclass(frozen=True, eq=False)
class PythonCall:
    """Any function of `nin` numbers."""

    function: Callable[..., Any]
    nin: int

    def __call__(self, *arguments: Any) -> Any:
        if not all(isinstance(each, np.ndarray | np.generic | float) for each in arguments):
            raise TypeError("it is Python code for single numbers, and cannot be read as a formula")
        return np.asarray(np.frompyfunc(self.at, self.nin, 1)(*arguments), float)

    def at(self, *numbers: float) -> float:
        try:
            result = self.function(*map(float, numbers))
            return math.nan if isinstance(result, complex) else float(result)
        except (ArithmeticError, ValueError):
            return math.nan

    def is_computed_by(self, other: Callable[..., Any]) -> bool:
        """Compare with a function of numbers, at every combination of some awkward ones."""
        points = np.stack(np.meshgrid(*[_SAMPLES] * self.nin), axis=-1).reshape(-1, self.nin)
        with np.errstate(all="ignore"):
            own, theirs = self(*points.T), [float(other(*point)) for point in points]
        return bool(np.allclose(theirs, own, rtol=1e-9, atol=0, equal_nan=True))

    @cached_property
    def for_numbers(self) -> Any:
        """What numba makes of it, or None if that is nothing, or computes something else."""
        function = self.function
        if isinstance(function, FunctionType):
            # Unlike our kernels, it has to raise on a division by zero, as Python does.
            function = numba.njit(error_model="python", forceinline=True)(function)
        call = _with((_call_1, _call_2, _call_3)[self.nin - 1], operation=function)
        guarded = _with(_or_nan, first=inline(call))
        try:
            is_same = self.is_computed_by(numba.njit(_of_arity(self.nin, inline(guarded))))
        except Exception:  # numba refuses arbitrary Python with errors of many classes.
            return None
        return _of_arity(self.nin, guarded) if is_same else None


def number_tree(value: float) -> Tree:
    """JSON has only finite numbers."""
    if value == -math.inf:
        return "negative", "inf"
    return value if math.isfinite(value) else repr(value)


def checked_tree(stored: Any, arity: int) -> Tree:
    """Return the tree that JSON has turned into lists. It comes from a file, so trust nothing."""
    if type(stored) is float and math.isfinite(stored):
        return stored
    if stored in (*PARAMETERS[:arity], "nan", "inf"):
        return stored
    name, *operands = stored
    if name not in OPERATIONS.keys() - CONSTANTS or len(operands) != _operands_of(name):
        raise ValueError(f"{stored!r:.40} is no operation")
    return name, *(checked_tree(each, arity) for each in operands)


def _operands_of(name: str) -> int:
    return {"where": 3, "erf": 1}.get(name) or getattr(np, name).nin


def _evaluate(tree: Tree, arguments: Sequence[Any]) -> Any:
    if isinstance(tree, tuple):
        name, *operands = tree
        function = _erf if name == "erf" else getattr(np, name)
        return function(*(_evaluate(each, arguments) for each in operands))
    return arguments[PARAMETERS.index(tree)] if tree in PARAMETERS else float(tree)


def _erf(x: Any) -> Any:
    """NumPy lacks it. The exports use the same function of `math`, and so give the same digits."""
    if isinstance(x, Traced):
        return Traced("erf", (x,))
    return np.vectorize(math.erf, otypes=[float])(x)


# numba finds no closure in its disk cache again. So each node of a tree is a copy of one of the
# templates below, in which these names are filled in.
operation: Any = None
first: Any = None
second: Any = None
third: Any = None


def _with(template: Any, **names: Any) -> Any:
    return FunctionType(template.__code__, {**globals(), **names})


def _compiled(tree: Tree) -> Any:
    """Return a function of (a, b, c) for kernels to call."""
    if tree in PARAMETERS:
        return inline(_with(_parameter, first=PARAMETERS.index(tree)))
    if not isinstance(tree, tuple):
        return inline(_with(_constant, first=float(tree)))
    name, *operands = tree
    parts = dict(zip(("first", "second", "third"), map(_compiled, operands), strict=False))
    template = (_unary, _binary, _where)[len(operands) - 1]
    function = math.erf if name == "erf" else getattr(np, name)
    return inline(_with(template, operation=function, **parts))


def _of_arity(arity: int, function: Any) -> Any:
    return _with((_of_one, _of_two, _of_three)[arity - 1], first=function)


def _parameter(a: float, b: float, c: float) -> Any:
    return (a, b, c)[first]


def _constant(a: float, b: float, c: float) -> Any:
    return first


def _unary(a: float, b: float, c: float) -> Any:
    return operation(first(a, b, c))


def _binary(a: float, b: float, c: float) -> Any:
    return operation(first(a, b, c), second(a, b, c))


def _where(a: float, b: float, c: float) -> Any:
    return second(a, b, c) if first(a, b, c) else third(a, b, c)


def _call_1(a: float, b: float, c: float) -> Any:
    return operation(a)


def _call_2(a: float, b: float, c: float) -> Any:
    return operation(a, b)


def _call_3(a: float, b: float, c: float) -> Any:
    return operation(a, b, c)


def _or_nan(a: float, b: float, c: float) -> Any:
    try:
        return np.float64(first(a, b, c))
    except Exception:  # numba can catch no narrower class.
        return np.nan


# These widen the search's float32, so that a function's own thresholds and steps are as in Python.


def _of_one(a: float) -> Any:
    return first(np.float64(a), 0.0, 0.0)


def _of_two(a: float, b: float) -> Any:
    return first(np.float64(a), np.float64(b), 0.0)


def _of_three(a: float, b: float, c: float) -> Any:
    return first(np.float64(a), np.float64(b), np.float64(c))
