"""Single machine instructions that numba has no name for. Only compiled code can call them."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic


def _instruction(name: str, signature: Any, emit: Callable[..., Any]) -> Any:
    def define(typing_context: Any, *args: Any) -> Any:
        return signature, lambda context, builder, _, values: emit(builder, *values)

    by_arity = (
        lambda typing_context, a: define(typing_context),
        lambda typing_context, a, b: define(typing_context),
        lambda typing_context, a, b, c: define(typing_context),
    )
    definition = by_arity[len(signature.args) - 1]
    definition.__name__ = name
    return intrinsic(definition)


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """For an intrinsic's own code: return a vector that has the value in every lane."""
    index = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(value.type, lanes)(0), value, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, lanes)(0))


@cache
def _has_fma() -> bool:
    """Ask LLVM, since a processor's name can imply the instruction without listing it."""
    library = cpu_target.target_context.codegen().create_library("probe")
    module, single = library.create_ir_module("probe"), ir.FloatType()
    probe = ir.Function(module, ir.FunctionType(single, [single] * 3), "probe")
    builder = ir.IRBuilder(probe.append_basic_block())
    builder.ret(builder.fma(*probe.args))
    library.add_ir_module(module)
    return "fmaf" not in library.get_asm_str()


def _fused_multiply_add(builder: Any, *operands: Any) -> Any:
    if _has_fma():
        return builder.fma(*operands)
    # LLVM would call the C library for each number. In float64 the product is exact too,
    # and the loop still vectorises.
    x, y, z = (builder.fpext(each, ir.DoubleType()) for each in operands)
    return builder.fptrunc(builder.fadd(builder.fmul(x, y), z), ir.FloatType())


_f32, _i32, _i64, _u64 = types.float32, types.int32, types.int64, types.uint64

popcount = _instruction("popcount", _i64(_u64), lambda b, word: b.ctpop(word))
lowest_bit = _instruction("lowest_bit", _i64(_u64), lambda b, w: b.cttz(w, ir.IntType(1)(1)))
highest_bit = _instruction(
    "highest_bit", _i64(_u64), lambda b, w: b.xor(b.ctlz(w, ir.IntType(1)(1)), w.type(63))
)
fma = _instruction("fma", _f32(_f32, _f32, _f32), _fused_multiply_add)
bits_of = _instruction("bits_of", _i32(_f32), lambda b, x: b.bitcast(x, ir.IntType(32)))
float_of = _instruction("float_of", _f32(_i32), lambda b, x: b.bitcast(x, ir.FloatType()))
floats_at = _instruction(
    "floats_at",
    types.CPointer(_f32)(_i64),
    lambda b, address: b.inttoptr(address, ir.FloatType().as_pointer()),
)


@intrinsic  # type: ignore[untyped-decorator]
def use_widest_vectors(typing_context: Any) -> Any:
    """Let the calling kernel use 512 bits where they exist. On Intel, LLVM stops at 256."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        # llvmlite's own `add` takes only the attributes that it knows.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return types.void(), generate
