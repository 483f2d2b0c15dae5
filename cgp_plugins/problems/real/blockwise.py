"""Turn a function of one or two numbers into a kernel over a block of rows."""

from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba.core.errors import NumbaError
from numba.core.types import Array, int64, void
from numba.extending import overload
from numpy.typing import ArrayLike, NDArray

from ...errors import ContractError
from ...kernels.intrinsics import floats_at
from ...kernels.kernel import Kernel, Operator, inline
from ...kernels.state import State
from ...programs.function import Function

APPLY = void(int64, int64, int64, int64)  # The addresses of out, a and b, and the number of rows.

# Each function's kernel is a copy of one of the loops below, in which this name is that function.
# A closure would do, except that numba cannot find one in its disk cache again.
scalar: Any = None


def _number(result: Any) -> Any:
    """Of numbers, numba's `np.where` makes an array with no dimensions."""


@overload(_number, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _compile_number(result: Any) -> Any:
    def as_it_is(result: Any) -> Any:
        return result

    def unpacked(result: Any) -> Any:
        return result.item()

    return unpacked if isinstance(result, Array) else as_it_is


def _unary(state: State, out: int, a: int, b: int, rows: int) -> None:
    results, left = floats_at(out), floats_at(a)
    for row in range(rows):
        results[row] = _number(scalar(left[row]))


def _binary(state: State, out: int, a: int, b: int, rows: int) -> None:
    results, left, right = floats_at(out), floats_at(a), floats_at(b)
    for row in range(rows):
        results[row] = _number(scalar(left[row], right[row]))


@cache
def blockwise(function: Function) -> Operator:
    body = function.fast or function.exact
    names = {**globals(), "scalar": inline(body) if isinstance(body, FunctionType) else body}
    loop = _unary if function.arity == 1 else _binary
    try:
        return Operator(Kernel(FunctionType(loop.__code__, names)).bind(), APPLY)
    except NumbaError as error:
        raise ContractError(
            f"numba cannot compile the function {function.name!r}. Give it a `fast` form that is "
            f"written with arithmetic, `math` and NumPy's element-wise functions.\n{error}"
        ) from error


def on_numbers(function: Function, *arguments: ArrayLike) -> NDArray[np.float32]:
    """Compute a function as the search does."""
    a, *_, b = (np.array(each, np.float32) for each in arguments * 2)
    out = np.empty_like(a)
    blockwise(function).call(out.ctypes.data, a.ctypes.data, b.ctypes.data, len(a))
    return out
