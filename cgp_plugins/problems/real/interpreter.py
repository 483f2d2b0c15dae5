"""Run code on the training rows in float32, a block of rows at a time."""

from typing import Any

import numpy as np
from numba.core.types import float64, int64
from numpy.typing import NDArray

from ...contracts.code import Code, Primitives
from ...kernels.arrays import aligned_zeros
from ...kernels.intrinsics import bits_of
from ...kernels.kernel import BoundKernel, Operator, inline, kernel
from ...kernels.state import SharedList, State
from ...kernels.stream import scramble
from .blockwise import blockwise
from .cache import NO_SLOT, FitnessCache, ValueCache, bucket, find_slot

# (addresses of the outputs' blocks, first row, rows) -> a lower bound of the fitness, which is the
# fitness itself after the last block. Row 0 starts a new program.
METRIC = float64(int64[::1], int64, int64)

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
    padded = aligned_zeros((*columns.shape[:-1], rows + -rows % LANES), dtype)
    with np.errstate(over="ignore"):
        padded[..., :rows], padded[..., rows:] = columns, columns[..., -1:]
    return padded


def interpreter(
    x: NDArray[np.float64], metric: BoundKernel, primitives: Primitives, code: Code
) -> BoundKernel:
    inputs = in_lanes(x.T)
    rows, max_steps = inputs.shape[1], len(code.function)
    values, block = code.inputs + max_steps, min(max(rows, APART), LARGEST_BLOCK)
    constants = aligned_zeros((len(code.constants), block), np.float32)
    keys = np.random.default_rng(0).integers(2**64, size=len(inputs), dtype=U64)
    address, advance = np.zeros((2, values), np.int64)
    address[: code.inputs] = [row.ctypes.data for row in (*inputs, *constants)]
    advance[: len(inputs)] = FLOAT_BYTES
    return _score.bind(
        apply=SharedList(map(blockwise, primitives.functions)),
        metric=Operator(metric, METRIC),
        inputs=inputs,
        rows=rows,
        cache=ValueCache(max(rows, APART)),
        known=FitnessCache(),
        scratch=aligned_zeros((max_steps, block), np.float32),
        constants=constants,
        # For each value: its hash, where it is, and the bytes by which that moves on for each row.
        key=np.resize(keys, values),
        address=address,
        advance=advance,
        due_steps=np.zeros(max_steps, np.uint32),
        due_slots=np.zeros(max_steps, np.int32),
        outputs=np.zeros(primitives.outputs, np.int64),
    )


@kernel(boundscheck=False)
def _score(state: State, code: Code, cutoff: float) -> float:
    _set_constants(state, code)
    known, key = state.known, _hash(state.key, code)
    at = bucket(key, known.key)
    if known.key[at] != key or not (known.is_exact[at] or known.bound[at] > cutoff):
        known.bound[at], known.is_exact[at] = _run(state, code, _place(state, code), cutoff)
        known.key[at] = key
    return known.bound[at] if known.is_exact[at] else np.inf


@inline
def _set_constants(state: State, code: Code) -> None:
    for index in range(len(code.constants)):
        value = np.float32(code.constants[index])
        state.key[len(state.inputs) + index] = scramble(~U64(np.uint32(bits_of(value))))
        if state.constants[index, 0] != value:
            state.constants[index] = value


@inline
def _hash(key: NDArray[np.uint64], code: Code) -> Any:
    for step in range(code.steps):
        # One short round for each step, since the next step waits for it.
        mixed = (
            key[code.left[step]] * U64(0x9E3779B97F4A7C15)
            + key[code.right[step]] * U64(0xBF58476D1CE4E5B9)
            + code.function[step] * U64(0x94D049BB133111EB)
        )
        key[U64(code.inputs + step)] = mixed ^ (mixed >> U64(29))
    whole = U64(1)
    for output in range(len(code.outputs)):
        whole = scramble(whole + key[code.outputs[output]])
    return whole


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
def _run(state: State, code: Code, due: int, cutoff: float) -> tuple[float, bool]:
    filled, start, block, bound = state.cache.filled, 0, FIRST_BLOCK, 0.0
    while start < state.rows and bound <= cutoff and bound < np.inf:
        rows = min(block, state.rows - start)
        for index in range(due):
            step, slot = state.due_steps[index], state.due_slots[index]
            if slot != NO_SLOT:
                if filled[slot] > start:
                    continue
                filled[slot] = start + rows
            state.apply[code.function[step]](
                _block_address(state, code.inputs + step, start),
                _block_address(state, code.left[step], start),
                _block_address(state, code.right[step], start),
                rows,
            )
        for output in range(len(code.outputs)):
            state.outputs[output] = _block_address(state, code.outputs[output], start)
        bound = state.metric(state.outputs, start, rows)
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
