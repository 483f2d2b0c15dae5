"""Array plumbing for kernels."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .kernel import inline

CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


@inline
def copy(source: NDArray[Any], target: NDArray[Any], count: int) -> None:
    """A plain loop: slice assignment is slower in numba, and much slower to compile."""
    for i in range(count):
        target[i] = source[i]
