"""A program's values on rows, and how its output changes with each of them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Function, Program

Floats = NDArray[np.float64]
_ROWS_AT_ONCE = 20_000
_NUDGE = 1e-5

# From the result and the arguments to the slope by each argument.
_SLOPES: dict[Any, Callable[..., tuple[Any, ...]]] = {
    np.add: lambda result, a, b: (1.0, 1.0),
    np.subtract: lambda result, a, b: (1.0, -1.0),
    np.multiply: lambda result, a, b: (b, a),
    np.divide: lambda result, a, b: (1 / b, -result / b),
    np.power: lambda result, a, b: (b * a ** (b - 1), result * np.log(np.abs(a))),
    np.square: lambda result, a: (2 * a,),
    np.sqrt: lambda result, a: (0.5 / result,),
    np.exp: lambda result, a: (result,),
    np.log: lambda result, a: (1 / a,),
    np.sin: lambda result, a: (np.cos(a),),
    np.cos: lambda result, a: (-np.sin(a),),
}


@np.errstate(all="ignore")
def values_of(program: Program, inputs: Sequence[Any]) -> list[Any]:
    """Return the inputs and each step's result. The inputs are broadcast together."""
    values = list(inputs)
    for function, sources in program.steps:
        values.append(function(*[values[source] for source in sources]))
    return values


@np.errstate(all="ignore")
def jacobian(
    program: Program, x: Floats, constants: Sequence[float] | Floats, by: Sequence[int]
) -> Floats:
    """Differentiate the one output by some values. The inputs are `x`, and then `constants`."""
    result = np.empty((len(x), len(by)))
    for start in range(0, len(x), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        changes = _changes(program, values_of(program, [*x[block].T, *np.asarray(constants)]))
        for column, value in enumerate(by):
            result[block, column] = changes[value]
    # At the edge of a function's domain, as in 0**b, a slope is 0 times infinity.
    result[~np.isfinite(result)] = 0
    return result


def _changes(program: Program, values: list[Any]) -> list[Any]:
    """The chain rule, from the last step back."""
    changes: list[Any] = [0.0] * len(values)
    changes[program.outputs[0]] = 1.0
    for value in reversed(range(program.inputs, len(values))):
        function, sources = program.steps[value - program.inputs]
        if isinstance(function, Function):
            slopes = _slopes(function, values[value], [values[source] for source in sources])
            for source, slope in zip(sources, slopes, strict=True):
                changes[source] = changes[source] + changes[value] * slope
    return changes


def _slopes(function: Function, result: Any, arguments: list[Any]) -> Sequence[Any]:
    if function.exact in _SLOPES:
        return _SLOPES[function.exact](result, *arguments)
    slopes = []
    for at, argument in enumerate(arguments):
        nudge = _NUDGE * np.where(argument == 0, 1, np.abs(argument))
        above = function(*arguments[:at], argument + nudge, *arguments[at + 1 :])
        below = function(*arguments[:at], argument - nudge, *arguments[at + 1 :])
        slopes.append((above - below) / (2 * nudge))
    return slopes
