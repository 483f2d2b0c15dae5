"""Turn a function of numbers into a kernel over a block of rows."""

from functools import cache

import numpy as np
from numba.core.errors import NumbaError
from numba.core.types import int64, void
from numpy.typing import ArrayLike, NDArray

from ..errors import ContractError
from ..kernels.intrinsics import floats_at, use_widest_vectors
from ..kernels.kernel import CompiledKernel
from ..kernels.state import State
from ..kernels.templates import filled_in, number, scalar
from .function import Function

# The addresses of out, a, b and c, and the number of rows.
APPLY = void(int64, int64, int64, int64, int64)


def _unary(state: State, out: int, a: int, b: int, c: int, rows: int) -> None:
    use_widest_vectors()
    results, left = floats_at(out), floats_at(a)
    for row in range(rows):
        results[row] = number(scalar(left[row]))


def _binary(state: State, out: int, a: int, b: int, c: int, rows: int) -> None:
    use_widest_vectors()
    results, left, right = floats_at(out), floats_at(a), floats_at(b)
    for row in range(rows):
        results[row] = number(scalar(left[row], right[row]))


def _ternary(state: State, out: int, a: int, b: int, c: int, rows: int) -> None:
    use_widest_vectors()
    results, left, right, third = floats_at(out), floats_at(a), floats_at(b), floats_at(c)
    for row in range(rows):
        results[row] = number(scalar(left[row], right[row], third[row]))


@cache
def blockwise(function: Function) -> CompiledKernel:
    """Return a float32 kernel of (out, a, b, c, rows), of which the first four are addresses."""
    loop = (_unary, _binary, _ternary)[function.arity - 1]
    try:
        return CompiledKernel(filled_in(loop, function.fast or function.exact).bind(), APPLY)
    except NumbaError as error:
        raise ContractError(
            f"numba cannot compile the function {function.name!r}. Give it a `fast` form that is "
            f"written with arithmetic, `math` and NumPy's element-wise functions.\n{error}"
        ) from error


def on_numbers(function: Function, *arguments: ArrayLike) -> NDArray[np.float32]:
    """Compute a function as the search does."""
    blocks = [np.array(each, np.float32) for each in (arguments * 3)[:3]]
    out = np.empty_like(blocks[0])
    blockwise(function).call(*(each.ctypes.data for each in (out, *blocks)), len(out))
    return out
