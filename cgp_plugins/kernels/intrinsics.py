"""Single machine instructions that numba has no name for. Only compiled code can call them."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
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


_f32, _i32, _i64, _u64 = types.float32, types.int32, types.int64, types.uint64

popcount = _instruction("popcount", _i64(_u64), lambda b, word: b.ctpop(word))
lowest_bit = _instruction("lowest_bit", _i64(_u64), lambda b, w: b.cttz(w, ir.IntType(1)(1)))
fma = _instruction("fma", _f32(_f32, _f32, _f32), lambda b, x, y, z: b.fma(x, y, z))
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
