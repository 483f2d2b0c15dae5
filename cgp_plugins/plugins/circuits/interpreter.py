"""Run a circuit on a truth table, 64 rows to a word and a vector of words at a time."""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from cgp_plugins.api import Primitives
from cgp_plugins.compiled import (
    BoundKernel,
    Code,
    Kernel,
    Members,
    State,
    inline,
    kernel,
    low_level,
    popcount,
)

WIDEST_BLOCK = 32

U64 = np.uint64


def pack(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Turn (rows, columns) of bits into (blocks, columns, words), padded with zeros."""
    rows, columns = bits.shape
    width = min(WIDEST_BLOCK, 1 << ((rows - 1) // 64).bit_length())
    packed = np.packbits(bits.T, axis=1, bitorder="little")
    padded = np.zeros((columns, -(-rows // (64 * width)) * 8 * width), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return np.ascontiguousarray(padded.view(U64).reshape(columns, -1, width).swapaxes(0, 1))


def interpreter(
    x: NDArray[np.uint64],
    y: NDArray[np.uint64],
    care: NDArray[np.uint64],
    primitives: Primitives,
    max_steps: int,
    minimises: bool,
) -> BoundKernel:
    """Return a kernel that counts the wrong bits, and sets the right ones in `passed`."""
    blocks, inputs, width = x.shape
    values = low_level.aligned_zeros(((inputs + max_steps + 1) * width,), U64)
    tables = [np.resize(gate.truth_table(), (2, 4)) for gate in primitives.functions]
    values[: inputs * width] = x[0].ravel()
    return _scorer(width, primitives.arity == 3).bind(
        x=x.reshape(blocks, -1),
        y=y.ravel(),
        care=care.ravel(),
        unwanted=np.zeros(y.size, U64),
        values=values,
        minimises=minimises,
        # A gate of three arguments is: terms(a, b) ^ (c & third_terms(a, b)).
        terms=np.array([_terms(low) for low, _ in tables]),
        third_terms=np.array([_terms(low ^ high) for low, high in tables]),
        conjunction=_terms([0, 0, 0, 1]),
        difference=_terms([0, 1, 1, 0]),
    )


def _terms(table: Any) -> NDArray[np.uint64]:
    """Return the masks with which a gate is: one ^ (of_a & a) ^ (of_b & b) ^ (both & a & b)."""
    none, a, b, both = table
    return np.array([none, none ^ a, none ^ b, none ^ a ^ b ^ both], U64) * U64(2**64 - 1)


@inline
def solution_score(size: int) -> float:
    """It is from 1/2 to 1, so that a search goes on, to smaller solutions."""
    return 1 - 1 / (2 + size)


@cache
def _scorer(width: int, has_third: bool) -> Kernel:
    # The closure holds numbers alone: numba's cache never finds one that holds an intrinsic.
    def wrong_bits(state: State, code: Code, cutoff: float, members: Members, row: int) -> float:
        low_level.use_widest_vectors()
        values, errors, word = state.values, 0, U64(0)
        passed = members.passed[U64(row)] if len(members.cases) else state.unwanted
        for block in range(len(state.x)):
            if len(state.x) > 1:
                low_level.copy(state.x[block], values, code.inputs * width)
            for step in range(code.steps):
                gate, a, b = code.function[step], code.left[step], code.right[step]
                out = code.inputs + step
                _apply_gate(values, state.terms[gate], out, a, b, width)
                if has_third and code.arity[gate] == 3:  # The next step's place is still free.
                    _apply_gate(values, state.third_terms[gate], out + 1, a, b, width)
                    _apply_gate(
                        values, state.conjunction, out + 1, out + 1, code.third[step], width
                    )
                    _apply_gate(values, state.difference, out, out, out + 1, width)
            for output in range(len(code.outputs)):
                for offset in range(width):
                    value = values[U64(code.outputs[output] * width + offset)]
                    wrong = (value ^ state.y[word]) & state.care[word]
                    passed[word] = wrong ^ state.care[word]
                    errors += popcount(wrong)
                    word += U64(1)
            if errors > cutoff:
                return np.inf
        return solution_score(code.size) if state.minimises and not errors else errors

    return kernel(boundscheck=False)(wrong_bits)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _apply_gate(
    typing: Any, values: Any, terms: Any, out: Any, left: Any, right: Any, width: Any
) -> Any:
    """Spell out the vectors, since LLVM does not vectorise a loop of two or four words."""
    vector = ir.VectorType(ir.IntType(64), width.literal_value)
    words, index = types.uint64[::1], types.int64

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        values, terms = (context.make_array(words)(context, builder, a).data for a in args[:2])
        rows = builder.bitcast(values, vector.as_pointer())
        out, left, right = (builder.gep(rows, [row]) for row in args[2:5])
        a, b = builder.load(left, align=8), builder.load(right, align=8)
        one, of_a, of_b, both = (mask(builder, terms, term) for term in range(4))
        with_a = builder.and_(a, builder.xor(of_a, builder.and_(both, b)))
        builder.store(builder.xor(builder.xor(one, builder.and_(of_b, b)), with_a), out, align=8)

    def mask(builder: Any, terms: Any, term: int) -> Any:
        word = builder.load(builder.gep(terms, [ir.IntType(32)(term)]))
        return low_level.splat(builder, word, vector.count)

    return types.void(words, words, index, index, index, width), generate
