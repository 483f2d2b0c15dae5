"""Turn a function of numbers into a kernel over a block of rows."""

import ctypes
from functools import cache

import numpy as np
from numba.core.errors import NumbaError
from numba.core.types import int64, void
from numpy.typing import ArrayLike, NDArray

from ..errors import ContractError
from ..kernels.callback import Callback, call_python
from ..kernels.intrinsics import floats_at, use_widest_vectors
from ..kernels.kernel import CompiledKernel, kernel
from ..kernels.state import Scratch, State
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


@kernel
def _in_python(state: State, out: int, a: int, b: int, c: int, rows: int) -> None:
    state.addresses[0], state.addresses[1], state.addresses[2], state.addresses[3] = out, a, b, c
    call_python(state.compute, rows)


def _through_python(function: Function) -> CompiledKernel:
    addresses = np.zeros(4, np.int64)

    @np.errstate(all="ignore")
    def compute(rows: int) -> None:
        block = ctypes.c_float * rows
        out, *arguments = (np.asarray(block.from_address(at)) for at in addresses.tolist())
        out[:] = function(*arguments[: function.arity])

    state = Scratch(addresses=addresses, compute=Callback(compute))
    return CompiledKernel(_in_python.bind(state), APPLY)


@cache
def blockwise(function: Function) -> CompiledKernel:
    """Return a float32 kernel of (out, a, b, c, rows), of which the first four are addresses."""
    if (form := function.fast or function.for_numbers) is None:
        return _through_python(function)
    loop = (_unary, _binary, _ternary)[function.arity - 1]
    try:
        return CompiledKernel(filled_in(loop, form).bind(), APPLY)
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
