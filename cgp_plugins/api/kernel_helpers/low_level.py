"""Memory and single instructions, for the innermost loops. None of these checks its arguments."""

from ...kernels.arrays import aligned_zeros, copy
from ...kernels.intrinsics import (
    bits_of,
    floats_at,
    highest_bit,
    lowest_bit,
    splat,
    use_widest_vectors,
)
from ...kernels.stream import scramble

__all__ = [
    "aligned_zeros",
    "bits_of",
    "copy",
    "floats_at",
    "highest_bit",
    "lowest_bit",
    "scramble",
    "splat",
    "use_widest_vectors",
]
