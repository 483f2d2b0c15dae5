"""Turn a function of one or two numbers into a kernel over a block of rows."""

from functools import cache
from types import FunctionType
from typing import Any

from numba.core.types import int64, void

from ...kernels.intrinsics import floats_at
from ...kernels.kernel import Kernel, Operator, inline
from ...kernels.state import State
from ...programs.function import Function

APPLY = void(int64, int64, int64, int64)  # The addresses of out, a and b, and the number of rows.

# Each function's kernel is a copy of one of the loops below, in which this name is that function.
# A closure would do, except that numba cannot find one in its disk cache again.
scalar: Any = None


def _unary(state: State, out: int, a: int, b: int, rows: int) -> None:
    results, left = floats_at(out), floats_at(a)
    for row in range(rows):
        results[row] = scalar(left[row])


def _binary(state: State, out: int, a: int, b: int, rows: int) -> None:
    results, left, right = floats_at(out), floats_at(a), floats_at(b)
    for row in range(rows):
        results[row] = scalar(left[row], right[row])


@cache
def blockwise(function: Function) -> Operator:
    body = function.fast or function.exact
    names = {**globals(), "scalar": inline(body) if isinstance(body, FunctionType) else body}
    loop = _unary if function.arity == 1 else _binary
    return Operator(Kernel(FunctionType(loop.__code__, names)).bind(), APPLY)
