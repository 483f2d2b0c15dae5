"""512 bits as one value of compiled code, with the operators &, |, ^ and ~.

LLVM does not vectorise a loop over a few words. A table of blocks is an array of the shape
(rows, blocks, WORDS), and its indices are not checked.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

from .arrays import aligned_zeros
from .intrinsics import splat

WORDS = 8
BITS = 64 * WORDS
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


class BlockType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Block")


@register_model(BlockType)
class _BlockModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_BLOCK, _TABLE = BlockType(), types.uint64[:, :, ::1]


def empty_table(rows: int, blocks: int) -> NDArray[np.uint64]:
    return aligned_zeros((rows, blocks, WORDS), np.uint64)


def table_of(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Give each column of bits a row of blocks, padded with zeros."""
    packed = np.packbits(bits.T, axis=1, bitorder="little")
    table = empty_table(len(packed), -(-len(bits) // BITS))
    table.view(np.uint8).reshape(len(packed), -1)[:, : packed.shape[1]] = packed
    return table


def _pointer(context: Any, builder: Any, table: Any, row: Any, block: Any) -> Any:
    array = context.make_array(_TABLE)(context, builder, table)
    index = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), block)
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [index])


def _call(builder: Any, name: str, returns: Any, vector: Any) -> Any:
    kind = ir.FunctionType(returns, [_VECTOR])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WORDS}i64"), [vector]
    )


@intrinsic  # type: ignore[untyped-decorator]
def load(typing: Any, table: Any, row: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, *args), align=8)

    return _BLOCK(_TABLE, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(typing: Any, table: Any, row: Any, block: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _pointer(context, builder, *args[:3]), align=8)

    return types.void(_TABLE, types.int64, types.int64, _BLOCK), generate


@intrinsic  # type: ignore[untyped-decorator]
def all_if(typing: Any, number: Any) -> Any:
    """Return a block in which every bit is the lowest bit of a number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return splat(builder, builder.neg(builder.and_(args[0], _WORD(1))), WORDS)

    return _BLOCK(types.int64), generate


def _of_block(name: str, returns: Any, emit: Any) -> Any:
    def define(typing: Any, block: Any) -> Any:
        return returns(_BLOCK), lambda context, builder, _, args: emit(builder, args[0])

    define.__name__ = name
    return intrinsic(define)


def _has_bit(builder: Any, vector: Any) -> Any:
    lanes = builder.bitcast(builder.icmp_unsigned("!=", vector, _VECTOR(0)), ir.IntType(WORDS))
    return builder.icmp_unsigned("!=", lanes, lanes.type(0))


has_bit = _of_block("has_bit", types.boolean, _has_bit)
folded = _of_block("folded", types.uint64, lambda b, v: _call(b, "vector.reduce.xor", _WORD, v))
count_bits = _of_block(
    "count_bits",
    types.int64,
    lambda b, v: _call(b, "vector.reduce.add", _WORD, _call(b, "ctpop", _VECTOR, v)),
)


def _define(operation: Any, instruction: str) -> None:
    @intrinsic  # type: ignore[untyped-decorator]
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return _BLOCK(a, b), lambda context, builder, _, args: getattr(builder, instruction)(*args)

    @overload(operation, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
    def on_blocks(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if a == b == _BLOCK else None


for _name in ("and_", "or_", "xor"):
    _define(getattr(operator, _name), _name)
    _define(getattr(operator, f"i{_name.rstrip('_')}"), _name)


@overload(operator.invert, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _invert(block: Any) -> Any:
    def implementation(block: Any) -> Any:
        return block ^ all_if(1)

    return implementation if block == _BLOCK else None
