"""Compute one gate of a netlist on blocks of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import bit_blocks, inline

from .netlist import XOR


@inline
def simulate(values: NDArray[np.uint64], row: Any, left: Any, right: Any, kind: Any) -> None:
    """The literals are those of rows of `values`."""
    is_xor = bit_blocks.all_if(kind == XOR)
    for block in range(values.shape[1]):
        a = bit_blocks.load(values, left >> 1, block) ^ bit_blocks.all_if(left)
        b = bit_blocks.load(values, right >> 1, block) ^ bit_blocks.all_if(right)
        bit_blocks.store(
            values, row, block, ((a & b & ~is_xor) | ((a ^ b) & is_xor)) ^ bit_blocks.all_if(kind)
        )
