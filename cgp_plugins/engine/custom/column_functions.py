"""A program's functions as kernels over whole columns in float64."""

import math
from collections.abc import Sequence
from typing import Any

from numba.core.types import float64, int64, void
from numpy.typing import NDArray

from ...kernels.intrinsics import use_widest_vectors
from ...kernels.kernel import BoundKernel, CompiledKernel, inline, kernel
from ...kernels.state import SharedList, State
from ...kernels.templates import filled_in, number, scalar
from ...models.function import Function
from ...models.real_functions import Unprotected, standard_name
from ...models.row_interpreter import compiled_functions
from . import vector_maths

# (values, out, a, b, c, rows): the four columns begin at these places in `values`.
APPLY = void(float64[::1], int64, int64, int64, int64, int64)

_OF_ANGLES = {"sin": vector_maths.sin, "cos": vector_maths.cos, "tan": vector_maths.tan}
_OF_NUMBERS = {
    "exp": vector_maths.exp,
    "ln": vector_maths.ln,
    "sigmoid": vector_maths.sigmoid,
    "tanh": vector_maths.tanh,
}

Values = NDArray[Any]


def column_functions(functions: Sequence[Function]) -> SharedList:
    """Return a kernel in the role APPLY for each function."""
    pairs = zip(functions, compiled_functions(functions).items, strict=True)
    return SharedList(CompiledKernel(_on_columns(*pair), APPLY) for pair in pairs)


def _on_columns(function: Function, on_numbers: Any) -> BoundKernel:
    name = standard_name(function)
    if name is None or isinstance(function, Unprotected) or function.arity == 3:
        return _number_by_number.bind(on_numbers=on_numbers)
    if name in _OF_ANGLES:
        return filled_in(_of_angles, _OF_ANGLES[name]).bind(on_numbers=on_numbers)
    loop = _unary if function.arity == 1 else _binary
    return filled_in(loop, _OF_NUMBERS.get(name, function.exact)).bind()


@inline
def column(values: Values, start: int, rows: int) -> Values:
    return values[start : start + rows]


def _unary(state: State, values: Values, out: int, a: int, b: int, c: int, rows: int) -> None:
    use_widest_vectors()
    results, left = column(values, out, rows), column(values, a, rows)
    for row in range(rows):
        results[row] = number(scalar(left[row]))


def _binary(state: State, values: Values, out: int, a: int, b: int, c: int, rows: int) -> None:
    use_widest_vectors()
    results, left, right = column(values, out, rows), column(values, a, rows), values[b:]
    for row in range(rows):
        results[row] = number(scalar(left[row], right[row]))


def _of_angles(state: State, values: Values, out: int, a: int, b: int, c: int, rows: int) -> None:
    use_widest_vectors()
    results, angles, too_large = column(values, out, rows), column(values, a, rows), 0
    for row in range(rows):
        results[row] = scalar(angles[row])
        too_large += abs(angles[row]) > vector_maths.MAX_ANGLE
    if too_large:
        for row in range(rows):
            if vector_maths.MAX_ANGLE < abs(angles[row]) < math.inf:
                results[row] = state.on_numbers(angles[row], 0.0, 0.0)


@kernel(boundscheck=False)
def _number_by_number(
    state: State, values: Values, out: int, a: int, b: int, c: int, rows: int
) -> None:
    for row in range(rows):
        values[out + row] = state.on_numbers(values[a + row], values[b + row], values[c + row])
