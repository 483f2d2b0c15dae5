"""Run a program on one row at a time in float64, as a simulation needs it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numba.core.errors import NumbaError
from numba.core.types import boolean, float64, void
from numpy.typing import NDArray

from ..errors import ContractError
from ..kernels.callback import Callback, call_python
from ..kernels.kernel import CompiledKernel, inline, kernel
from ..kernels.state import Scratch, SharedList, State
from ..kernels.templates import filled_in, number, scalar
from .function import Function

APPLY = float64(float64, float64, float64)
ROWS: dict[type, Any] = {float: float64[:], bool: boolean[:]}
_SIGNATURES = {kind: void(row, row) for kind, row in ROWS.items()}


def _unary(state: State, a: float, b: float, c: float) -> Any:
    return number(scalar(a))


def _binary(state: State, a: float, b: float, c: float) -> Any:
    return number(scalar(a, b))


def _ternary(state: State, a: float, b: float, c: float) -> Any:
    return number(scalar(a, b, c))


@kernel(boundscheck=False)
def _gate(state: State, a: float, b: float, c: float) -> Any:
    return state.results[(a != 0) + 2 * (b != 0) + 4 * (c != 0)]


@kernel
def _in_python(state: State, a: float, b: float, c: float) -> Any:
    state.arguments[0], state.arguments[1], state.arguments[2] = a, b, c
    return call_python(state.compute, 0)


def _through_python(function: Function) -> CompiledKernel:
    arguments = np.zeros(3)

    @np.errstate(all="ignore")
    def compute(unused: int) -> float:
        return float(function(*arguments[: function.arity]))

    state = Scratch(arguments=arguments, compute=Callback(compute))
    return CompiledKernel(_in_python.bind(state), APPLY)


@cache
def _on_numbers(function: Function) -> CompiledKernel | None:
    if function.value_type is bool:
        results = np.resize(function.truth_table(), 8).astype(float)
        return CompiledKernel(_gate.bind(results=results), APPLY)
    if function.for_numbers is None:
        return _through_python(function)
    try:
        template = (_unary, _binary, _ternary)[function.arity - 1]
        return CompiledKernel(filled_in(template, function.for_numbers).bind(), APPLY)
    except NumbaError:
        return None


@cache
def _unused() -> CompiledKernel:
    """A list of kernels cannot be empty."""
    return CompiledKernel(_gate.bind(results=np.zeros(8)), APPLY)


def compiled_functions(functions: Sequence[Function]) -> SharedList:
    """Return a kernel of (a, b, c) in float64 for each function, for another kernel to call."""
    for function in functions:
        if _on_numbers(function) is None:
            raise ContractError(
                f"numba cannot compile the `exact` form of the function {function.name!r}, which "
                "a fitness that is a kernel runs. Write it with NumPy's element-wise functions."
            )
    return SharedList(filter(None, map(_on_numbers, functions)))


@inline
def load_row(values: NDArray[np.float64], row: NDArray[Any], inputs: int) -> None:
    if len(row) != inputs:
        raise ValueError("a program was given a row with the wrong number of inputs")
    for column in range(inputs):
        values[column] = row[column]


@kernel(boundscheck=False)
def _run(program: State, row: NDArray[Any], results: NDArray[Any]) -> None:
    values, steps = program.values, program.steps
    load_row(values, row, program.inputs)
    for step in range(len(steps)):
        a, b, c = values[steps[step, 2]], values[steps[step, 3]], values[steps[step, 4]]
        values[steps[step, 1]] = program.apply[steps[step, 0]](a, b, c)
    for output in range(len(results)):
        results[output] = values[program.outputs[output]]


def row_runner(program: Any) -> Any:
    """Return a function of (row, results), or None if NumPy has to do the work."""
    values = np.zeros(program.inputs + len(program.steps))
    steps = []
    numbers: dict[int, int] = {}
    functions: list[CompiledKernel | None] = []
    for value, (function, sources) in enumerate(program.steps, program.inputs):
        if not sources:
            values[value] = function.value
            continue
        if id(function) not in numbers:
            numbers[id(function)] = len(functions)
            functions.append(_on_numbers(function))
        # Every function is called with three values, and ignores those beyond its arity.
        unused = (0,) * (3 - len(sources))
        steps.append((numbers[id(function)], value, *sources, *unused))
    if None in functions:
        return None
    bound = _run.bind(
        apply=SharedList(filter(None, functions or [_unused()])),
        inputs=program.inputs,
        values=values,
        steps=np.array(steps, np.uint32).reshape(-1, 5),
        outputs=np.array(program.outputs, np.uint32),
    )
    return CompiledKernel(bound, _SIGNATURES[program.value_type]).call
