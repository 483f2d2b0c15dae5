"""Run a circuit on a truth table, 64 rows to a word and a vector of words at a time."""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ...contracts.code import Code, Primitives
from ...kernels.arrays import aligned_zeros, copy
from ...kernels.intrinsics import popcount
from ...kernels.kernel import BoundKernel, Kernel, kernel
from ...kernels.state import State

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
    """Return a kernel that counts the wrong bits, and leaves the right ones in `passed`."""
    blocks, inputs, width = x.shape
    values = aligned_zeros(((inputs + max_steps) * width,), U64)
    values[: inputs * width] = x[0].ravel()
    return _scorer(width).bind(
        x=x.reshape(blocks, -1),
        y=y.ravel(),
        care=care.ravel(),
        passed=np.zeros(y.size, U64),
        values=values,
        minimises=minimises,
        terms=np.array([_terms(gate) for gate in primitives.functions]),
    )


def _terms(gate: Any) -> NDArray[np.uint64]:
    """Return the masks with which the gate is: one ^ (of_a & a) ^ (of_b & b) ^ (both & a & b)."""
    none, a, b, both = gate.exact(*np.array([[0, 1, 0, 1], [0, 0, 1, 1]], bool)[: gate.arity])
    return np.array([none, none ^ a, none ^ b, none ^ a ^ b ^ both], U64) * U64(2**64 - 1)


@cache
def _scorer(width: int) -> Kernel:
    # The closure holds a number alone: numba's cache never finds one that holds an intrinsic.
    def wrong_bits(state: State, code: Code, cutoff: float) -> float:
        values, errors, word = state.values, 0, U64(0)
        for block in range(len(state.x)):
            if len(state.x) > 1:
                copy(state.x[block], values, code.inputs * width)
            for step in range(code.steps):
                terms, out = state.terms[code.function[step]], code.inputs + step
                _apply_gate(values, terms, out, code.left[step], code.right[step], width)
            for output in range(len(code.outputs)):
                for offset in range(width):
                    value = values[U64(code.outputs[output] * width + offset)]
                    wrong = (value ^ state.y[word]) & state.care[word]
                    state.passed[word] = wrong ^ state.care[word]
                    errors += popcount(wrong)
                    word += U64(1)
            if errors > cutoff:
                return np.inf
        # Such a solution scores from 1/2 to 1, so that the search goes on, to smaller ones.
        return 1 - 1 / (2 + code.size) if state.minimises and not errors else errors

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
        one, of_a, of_b, both = (splat(builder, terms, term) for term in range(4))
        with_a = builder.and_(a, builder.xor(of_a, builder.and_(both, b)))
        builder.store(builder.xor(builder.xor(one, builder.and_(of_b, b)), with_a), out, align=8)

    def splat(builder: Any, terms: Any, term: int) -> Any:
        i32 = ir.IntType(32)
        first = builder.insert_element(
            vector(0), builder.load(builder.gep(terms, [i32(term)])), i32(0)
        )
        return builder.shuffle_vector(first, first, ir.VectorType(i32, vector.count)(0))

    return types.void(words, words, index, index, index, width), generate
