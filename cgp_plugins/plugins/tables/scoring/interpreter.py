"""Run code on the training rows in float32, a block of rows at a time."""

from typing import Any

import numpy as np
from numba.core.types import float32, float64, int64, void
from numpy.typing import NDArray

from cgp_plugins.api import Primitives
from cgp_plugins.compiled import (
    BoundKernel,
    Code,
    CompiledKernel,
    Members,
    SharedList,
    State,
    codes,
    elementwise,
    inline,
    kernel,
    low_level,
    signatures,
)

from .cache import NO_SLOT, FitnessCache, ValueCache, bucket, find_slot

# (addresses of the outputs' blocks, first row, rows) -> a lower bound of the fitness, which is the
# fitness itself after the last block. Row 0 starts a new program.
METRIC = float64(int64[::1], int64, int64)
# (outputs by case, members, row): fill in the cases of the program that has just been scored.
GRADE = void(float32[:, ::1], signatures.MEMBERS, int64)

LANES = 16
# Most children are hopeless after a few rows, so blocks start small. They stay within L1 cache.
FIRST_BLOCK, LARGEST_BLOCK = 64, 512
FLOAT_BYTES = 4
# LLVM falls back on scalar code when a result lies closer than this to an argument.
APART = 64

U64 = np.uint64


def in_lanes(columns: NDArray[Any], dtype: Any = np.float32) -> NDArray[Any]:
    """Repeat the last row until the rows fill whole vectors."""
    rows = columns.shape[-1]
    padded = low_level.aligned_zeros((*columns.shape[:-1], rows + -rows % LANES), dtype)
    with np.errstate(over="ignore"):
        padded[..., :rows], padded[..., rows:] = columns, columns[..., -1:]
    return padded


def interpreter(
    x: NDArray[np.float64],
    metric: BoundKernel,
    grade: BoundKernel,
    case_rows: NDArray[np.int64],
    case_numbers: NDArray[np.int64],
    primitives: Primitives,
    code: Code,
) -> BoundKernel:
    """`case_rows` are the rising places in `x` of the cases with `case_numbers`."""
    inputs = in_lanes(x.T)
    rows, max_steps = inputs.shape[1], len(code.function)
    values, block = code.inputs + max_steps, min(max(rows, APART), LARGEST_BLOCK)
    constants = low_level.aligned_zeros((len(code.constants), block), np.float32)
    address, advance = np.zeros((2, values), np.int64)
    address[: code.inputs] = [row.ctypes.data for row in (*inputs, *constants)]
    advance[: len(inputs)] = FLOAT_BYTES
    return _score.bind(
        apply=SharedList(map(elementwise.blockwise, primitives.functions)),
        metric=CompiledKernel(metric, METRIC),
        grade=CompiledKernel(grade, GRADE),
        case_rows=case_rows,
        case_numbers=case_numbers,
        case_outputs=np.zeros((len(case_rows), primitives.outputs), np.float32),
        inputs=inputs,
        rows=rows,
        cache=ValueCache(max(rows, APART)),
        known=FitnessCache(),
        scratch=low_level.aligned_zeros((max_steps, block), np.float32),
        constants=constants,
        # For each value: its hash, where it is, and the bytes by which that moves on for each row.
        key=codes.value_keys(len(inputs), values),
        address=address,
        advance=advance,
        due_steps=np.zeros(max_steps, np.uint32),
        due_slots=np.zeros(max_steps, np.int32),
        outputs=np.zeros(primitives.outputs, np.int64),
    )


@kernel(boundscheck=False)
def _score(state: State, code: Code, cutoff: float, members: Members, row: int) -> float:
    _set_constants(state, code)
    known, key, with_cases = (
        state.known,
        codes.hash_program(state.key, code),
        len(members.cases) > 0,
    )
    at, cutoff = bucket(key, known.key), np.inf if with_cases else cutoff
    if with_cases or known.key[at] != key or not (known.is_exact[at] or known.bound[at] > cutoff):
        due = _place(state, code)
        known.bound[at], known.is_exact[at] = _run(state, code, due, cutoff, with_cases)
        known.key[at] = key
    if with_cases:
        for word in range(len(members.cases)):
            members.passed[row, word] = 0
        for case in range(members.case_errors.shape[1]):
            members.case_errors[row, case] = np.inf
        if known.bound[at] < np.inf:
            state.grade(state.case_outputs, members, row)
    return known.bound[at] if known.is_exact[at] else np.inf


@inline
def set_passed(members: Members, row: int, case: int, is_passed: Any) -> None:
    members.passed[row, case >> 6] |= U64(is_passed) << U64(case & 63)


@inline
def _set_constants(state: State, code: Code) -> None:
    for index in range(len(code.constants)):
        value = np.float32(code.constants[index])
        state.key[len(state.inputs) + index] = low_level.scramble(
            ~U64(np.uint32(low_level.bits_of(value)))
        )
        if state.constants[index, 0] != value:
            state.constants[index] = value


@inline
def _place(state: State, code: Code) -> int:
    """Give each step's value a place, and list the steps that are not known for all rows."""
    cache, due = state.cache, 0
    cache.now += 1
    for step in range(code.steps):
        value = U64(code.inputs + step)
        slot = find_slot(cache, state.key[value], code.steps)
        state.due_steps[due], state.due_slots[due] = step, slot
        if slot == NO_SLOT:
            state.address[value], state.advance[value] = _row_address(state.scratch, due), 0
            due += 1
        else:
            state.address[value] = _row_address(cache.values, slot)
            state.advance[value] = FLOAT_BYTES
            due += cache.filled[slot] < state.rows
    return due


@inline
def _run(state: State, code: Code, due: int, cutoff: float, with_cases: bool) -> tuple[float, bool]:
    filled, start, block, bound = state.cache.filled, 0, FIRST_BLOCK, -np.inf
    functions, case = code.functions, 0 if with_cases else len(state.case_rows)
    while start < state.rows and bound <= cutoff and bound < np.inf:
        rows = min(block, state.rows - start)
        for index in range(due):
            step, slot = state.due_steps[index], state.due_slots[index]
            if slot != NO_SLOT:
                if filled[slot] > start:
                    continue
                filled[slot] = start + rows
            function, out = code.function[step], _block_address(state, code.inputs + step, start)
            left = _block_address(state, code.left[step], start)
            if function < functions:
                right = third = _block_address(state, code.right[step], start)
                if code.has_third:
                    third = _block_address(state, codes.last_source(code, step), start)
                state.apply[function](out, left, right, third, rows)
            else:
                codes.apply_affine(code, function, out, left, rows)
        for output in range(len(code.outputs)):
            state.outputs[output] = _block_address(state, code.outputs[output], start)
        bound = state.metric(state.outputs, start, rows)
        while case < len(state.case_rows) and state.case_rows[case] < start + rows:
            for output in range(len(code.outputs)):
                value = low_level.floats_at(state.outputs[output])[state.case_rows[case] - start]
                state.case_outputs[state.case_numbers[case], output] = value
            case += 1
        start, block = start + rows, min(2 * block, LARGEST_BLOCK)
    if not bound < np.inf:
        return np.inf, True
    return bound, start == state.rows


@inline
def _row_address(table: NDArray[np.float32], row: int) -> Any:
    return np.int64(table.ctypes.data) + row * table.strides[0]


@inline
def _block_address(state: State, value: int, start: int) -> Any:
    return state.address[U64(value)] + state.advance[U64(value)] * start
