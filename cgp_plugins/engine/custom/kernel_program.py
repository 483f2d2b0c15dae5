"""The `program` that a fitness gets as a kernel, which takes one row or an array of rows."""

from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core.imputils import lower_builtin
from numba.extending import register_model
from numpy.typing import NDArray

from ...api.code import Code, Primitives, last_source
from ...kernels.fingerprint import fingerprint
from ...kernels.kernel import CompiledKernel, kernel
from ...kernels.state import State
from ...kernels.state_types import AddressModel, StateType
from ...models.row_interpreter import ROWS, compiled_functions, load_row
from .whole_arrays import array_runner

_ARITHMETIC: dict[Any, int] = {np.add: 0, np.subtract: 1, np.multiply: 2}


def kernel_program(
    primitives: Primitives, code: Code, key: NDArray[np.uint64], value_type: type
) -> State:
    """Return what runs the present `code`. `key` has the hash of each of its values."""
    row = _run_row.bind(
        apply=compiled_functions(primitives.functions),
        arithmetic=np.array([_ARITHMETIC.get(each.exact, -1) for each in primitives.functions]),
        code=code,
        values=np.zeros(code.inputs + len(code.function)),
        outputs=np.zeros(primitives.outputs, value_type),
    )
    rows = array_runner(primitives, code, key, value_type)
    value = from_dtype(np.dtype(value_type))
    program = State(
        on_row=CompiledKernel(row, value[::1](ROWS[value_type])),
        on_rows=CompiledKernel(rows, value[:, ::1](types.Array(value, 2, "C", readonly=True))),
    )
    vars(program)["_numba_type_"] = ProgramType(program._numba_type_)
    return program


def _on_row(program: State, row: NDArray[Any]) -> Any:
    return program.on_row(row)


def _on_rows(program: State, rows: NDArray[Any]) -> Any:
    return program.on_rows(np.ascontiguousarray(rows))


class ProgramType(StateType, types.Callable):  # type: ignore[misc]
    """A state of two kernels. Calling it calls the one for the argument's dimensions."""

    def __init__(self, state: StateType) -> None:
        super().__init__(tuple((name, *field) for name, field in state.fields.items()))
        # The name keys the cached code of a fitness, which has these two compiled into it.
        self.name = f"Program_{fingerprint(state.name, _on_row, _on_rows)}"

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        if kws or len(args) != 1 or not isinstance(args[0], types.Array):
            return None
        for signature in self.get_call_signatures()[0]:
            returned = signature.return_type
            if (args[0].dtype, args[0].ndim) == (returned.dtype, returned.ndim):
                return returned(*args).replace(recvr=self)
        return None

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [field.signature for field, _ in self.fields.values()], False

    def get_impl_key(self, signature: Any) -> type:
        return ProgramType


register_model(ProgramType)(AddressModel)


@lower_builtin(ProgramType, ProgramType, types.Array)  # type: ignore[untyped-decorator]
def _call_program(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    function = _on_row if signature.args[1].ndim == 1 else _on_rows
    return context.compile_internal(builder, function, signature, args)


@kernel(boundscheck=False)
def _run_row(state: State, row: NDArray[Any]) -> NDArray[Any]:
    code, values = state.code, state.values
    inputs = code.inputs - len(code.constants)
    load_row(values, row, inputs)
    for index in range(len(code.constants)):
        values[np.uint64(inputs + index)] = code.constants[index]
    for step in range(code.steps):
        function, a = code.function[step], values[code.left[step]]
        if function < code.functions:
            b, kind = values[code.right[step]], state.arithmetic[function]
            if kind < 0:
                result = state.apply[function](a, b, values[last_source(code, step)])
            else:  # A call would cost more than these do.
                result = a + b if kind == 0 else a - b if kind == 1 else a * b
        else:
            affine = function - code.functions
            result = code.affines.slope[affine] * a if code.affines.slope[affine] else 0.0
            result += code.affines.intercept[affine]
        values[np.uint64(code.inputs + step)] = result
    for output in range(len(state.outputs)):
        state.outputs[output] = values[code.outputs[output]]
    return state.outputs
