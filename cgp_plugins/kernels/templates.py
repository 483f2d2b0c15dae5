"""Compile a plugin's element-wise NumPy function into a kernel of ours."""

from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.types import Array
from numba.extending import overload

from .kernel import Kernel, inline

scalar: Any = None
"""A template calls this, and each kernel is a copy in which the name is the plugin's function.

A closure would do, except that numba cannot find one in its disk cache again.
"""


@cache
def filled_in(template: Any, function: Any, *fastmath: str) -> Kernel:
    """Return a kernel of the template, in which `scalar` is the function."""
    names = {**template.__globals__, "scalar": _for_numbers(function)}
    options = {"fastmath": set(fastmath)} if fastmath else {}
    return Kernel(FunctionType(template.__code__, names), **options)


@inline
def _where(condition: Any, if_true: Any, if_false: Any) -> Any:
    return if_true if condition else if_false


@inline
def _clip(value: Any, low: Any, high: Any) -> Any:
    return np.minimum(np.maximum(value, low), high)


# Of numbers, numba's `where` allocates an array, and its `clip` does not compile.
_NUMPY = ModuleType("numpy")
vars(_NUMPY).update(vars(np), where=_where, clip=_clip)


def _for_numbers(function: Any) -> Any:
    if not isinstance(function, FunctionType):
        return function
    if {"where", "clip"}.intersection(function.__code__.co_names):
        names = {
            name: _NUMPY if each is np else each for name, each in function.__globals__.items()
        }
        function = FunctionType(
            function.__code__, names, None, function.__defaults__, function.__closure__
        )
    # The maths functions depend on the order of their arithmetic.
    return inline(fastmath=False)(function)


def number(result: Any) -> Any:
    """Unpack the array with no dimensions that a helper's `np.where` has made."""


@overload(number, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _compile_number(result: Any) -> Any:
    def as_it_is(result: Any) -> Any:
        return result

    def unpacked(result: Any) -> Any:
        return result.item()

    return unpacked if isinstance(result, Array) else as_it_is
