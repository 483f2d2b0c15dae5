"""Copy steps from one `Code` to another, a whole vector at a time.

On a short program, a loop that ends at the exact count spends its time on mispredicted branches.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgp_plugins.compiled import Code, codes, inline, low_level

_LANES = codes.SPARE_STEPS


@inline
def copy_steps(
    old: Code, start: Any, new: Code, place: Any, count: Any, moved: Any, shift: Any, is_plain: bool
) -> None:
    """Add `shift` to each source from `moved` on. The steps after the last are overwritten too."""
    for done in range(0, count, _LANES):
        at, to = start + done, place + done
        _copy_vector(old.function, at, new.function, to, moved, np.uint32(0))
        _copy_vector(old.left, at, new.left, to, moved, shift)
        _copy_vector(old.right, at, new.right, to, moved, shift)
        if not is_plain:
            _copy_vector(old.third, at, new.third, to, moved, shift)


@intrinsic  # type: ignore[untyped-decorator]
def _copy_vector(typing: Any, old: Any, at: Any, new: Any, to: Any, moved: Any, shift: Any) -> Any:
    vector = ir.VectorType(ir.IntType(32), _LANES)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def pointer(array: Any, index: Any) -> Any:
            data = context.make_array(old)(context, builder, array).data
            return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())

        first_moved, shifted = (low_level.splat(builder, each, _LANES) for each in args[4:])
        values = builder.load(pointer(*args[:2]), align=4)
        is_moved = builder.icmp_unsigned(">=", values, first_moved)
        shifts = builder.select(is_moved, shifted, vector(0))
        builder.store(builder.add(values, shifts), pointer(*args[2:4]), align=4)

    return types.void(old, types.int64, old, types.int64, types.uint32, types.uint32), generate
