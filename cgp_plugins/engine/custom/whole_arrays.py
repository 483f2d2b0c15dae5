"""Run code on an array of rows in float64, a column at a time.

A fitness mostly gives each program the same rows, and a child shares most steps with its parent.
So each value's column stays in a slot, where the hash of its expression finds it again.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...api.code import Code, Primitives, last_source
from ...kernels.arrays import sparse_zeros
from ...kernels.kernel import BoundKernel, inline, kernel
from ...kernels.state import Scratch, State
from ...kernels.stream import scramble
from .column_functions import column, column_functions
from .vector_maths import bits_of

# Memory is only taken as it is written to. Rows that do not fit are run in several parts.
_VALUES = 2**23
_SPARE_SLOTS, _TABLE, _LANES = 32, 2**12, 8

U64 = np.uint64


def array_runner(
    primitives: Primitives, code: Code, key: NDArray[np.uint64], value_type: type
) -> BoundKernel:
    """Return a kernel from rows to their outputs. `key` has the hash of each value of the code."""
    slots = 2 * (len(code.function) + len(code.constants)) + _SPARE_SLOTS
    size = max(_VALUES, _LANES * (2 * primitives.inputs + slots))
    state = Scratch(
        apply=column_functions(primitives.functions),
        code=code,
        key=key,
        output_type=np.zeros(0, value_type),
        # The last rows as they were given, then as a column for each input, and then the slots.
        values=sparse_zeros((1, size), np.float64)[0],
        rows=0,
        stride=0,
        salt=U64(0),  # It is added to the hashes, and changes with the rows.
        start=np.zeros(len(key), np.int64),
        slot_at=np.zeros(_TABLE, np.uint32),
        owner=np.zeros(slots, U64),
        last_used=np.zeros(slots, np.int64),
        is_reused=np.zeros(slots, bool),
        slots=0,
        hand=0,
        now=0,
    )
    return _run_rows.bind(state)


@kernel(boundscheck=False)
def _run_rows(state: State, rows: NDArray[Any]) -> NDArray[Any]:
    code = state.code
    inputs = code.inputs - len(code.constants)
    if rows.shape[1] != inputs:
        raise ValueError("a program was given rows with the wrong number of inputs")
    # Few more slots than the program has values, so that they stay in the processor's cache.
    constants = min(len(code.constants), 3 * code.steps + len(code.outputs))
    state.slots = 2 * (code.steps + constants) + _SPARE_SLOTS
    at_once = len(state.values) // (2 * inputs + state.slots) // _LANES * _LANES
    outputs = np.empty((len(rows), len(code.outputs)), state.output_type.dtype)
    for first in range(0, len(rows), at_once):
        _load(state, rows[first : first + at_once])
        _compute(state, code, inputs)
        for output in range(len(code.outputs)):
            start = _start_of(state, code, inputs, code.outputs[output])
            _write_column(column(state.values, start, state.rows), outputs[first:], output)
    return outputs


@inline
def _write_column(values: NDArray[np.float64], outputs: NDArray[Any], output: int) -> None:
    if outputs.shape[1] == 1:  # Then the column is contiguous, and this loop vectorises.
        flat = outputs.ravel()
        for row in range(len(values)):
            flat[row] = values[row]
    else:
        for row in range(len(values)):
            outputs[row, U64(output)] = values[row]


@inline
def _load(state: State, rows: NDArray[Any]) -> None:
    """Take in the rows, unless they are the last ones again. A fitness may edit its arrays."""
    given, values, inputs = rows.ravel(), state.values, rows.shape[1]
    changed_bits = len(rows) ^ state.rows
    for at in range(len(given)):
        changed_bits |= bits_of(given[at]) ^ bits_of(values[at])
    if not changed_bits:
        return
    state.rows, state.stride = len(rows), -(-len(rows) // _LANES) * _LANES
    state.salt = scramble(state.salt + U64(1))
    for at in range(len(given)):
        values[at] = given[at]
    for source in range(inputs):
        state.start[source] = (inputs + source) * state.stride
        target = column(values, state.start[source], len(rows))
        for row in range(len(rows)):
            target[row] = rows[row, source]


@inline
def _compute(state: State, code: Code, inputs: int) -> None:
    state.now += 1
    for step in range(code.steps):
        if _place(state, inputs, code.inputs + step):
            continue
        function, out = code.function[step], state.start[code.inputs + step]
        a = _start_of(state, code, inputs, code.left[step])
        if function < code.functions:
            b = _start_of(state, code, inputs, code.right[step])
            c = _start_of(state, code, inputs, last_source(code, step))
            state.apply[function](state.values, out, a, b, c, state.rows)
        else:
            slope = code.affines.slope[function - code.functions]
            intercept = code.affines.intercept[function - code.functions]
            for row in range(state.rows):
                scaled = slope * state.values[a + row] if slope else 0.0
                state.values[out + row] = scaled + intercept


@inline
def _start_of(state: State, code: Code, inputs: int, value: int) -> Any:
    """Return where a value's column begins. A constant gets one only when it is read."""
    if inputs <= value < code.inputs and not _place(state, inputs, value):
        column(state.values, state.start[value], state.rows)[:] = code.constants[value - inputs]
    return state.start[value]


@inline
def _place(state: State, inputs: int, value: int) -> Any:
    """Give a value a slot, and return whether its column is there already."""
    key = state.key[value] + state.salt
    at = key % U64(_TABLE)
    slot = np.int64(state.slot_at[at])
    is_known = state.owner[slot] == key
    if not is_known:
        slot = _free_slot(state)
        state.owner[slot], state.slot_at[at] = key, slot
    state.last_used[slot], state.is_reused[slot] = state.now, is_known
    state.start[value] = (2 * inputs + slot) * state.stride
    return is_known


@inline
def _free_slot(state: State) -> Any:
    """The clock algorithm: a column that has been reused is passed over once."""
    while True:
        slot = state.hand = state.hand + 1 if state.hand + 1 < state.slots else 0
        if state.last_used[slot] != state.now:
            if not state.is_reused[slot]:
                return slot
            state.is_reused[slot] = False
