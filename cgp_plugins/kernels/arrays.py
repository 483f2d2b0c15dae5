"""Array plumbing for kernels."""

import ctypes
import mmap
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

CACHE_LINE = 64
# From this size on, NumPy asks for huge pages. Under it, page faults cost more than clearing.
_WORTH_MAPPING = 2**22


def address_of(array: NDArray[Any]) -> int:
    if not array.size:
        return 0
    if array.flags.writeable and array.dtype.kind in "biuf":
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    return array.ctypes.data  # It takes any array, and three times as long.


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def sparse_zeros(shape: tuple[int, int], dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that, if they are many, take memory only as each page is written."""
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    if size < _WORTH_MAPPING:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)


@intrinsic  # type: ignore[untyped-decorator]
def copy(typing_context: Any, source: Any, target: Any, count: Any) -> Any:
    """Move the first `count` items, unchecked. Slice assignment is slower, also to compile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start, end = (context.make_array(source)(context, builder, each) for each in args[:2])
        cgutils.raw_memmove(builder, end.data, start.data, args[2], start.itemsize)

    is_fit = source == target and source.layout == "C"
    return (types.void(source, target, types.int64), generate) if is_fit else None
