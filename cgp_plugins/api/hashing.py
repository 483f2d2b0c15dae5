"""A 64-bit hash of each value of a program, by which caches find it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels.kernel import inline
from ..kernels.stream import scramble
from .code import Code, last_source

U64 = np.uint64


def value_keys(inputs: int, values: int) -> NDArray[np.uint64]:
    """Return room for the hash of each value, which has those of the inputs."""
    return np.resize(np.random.default_rng(0).integers(2**64, size=inputs, dtype=U64), values)


@inline
def hash_program(key: NDArray[np.uint64], code: Code) -> Any:
    """Fill in the hash of each step, and return that of the whole."""
    for step in range(code.steps):
        # One short round for each step, since the next step waits for it.
        mixed = (
            key[code.left[step]] * U64(0x9E3779B97F4A7C15)
            + key[code.right[step]] * U64(0xBF58476D1CE4E5B9)
            + code.function[step] * U64(0x94D049BB133111EB)
        )
        if code.has_third:
            mixed += key[last_source(code, step)] * U64(0xD6E8FEB86659FD93)
        key[U64(code.inputs + step)] = mixed ^ (mixed >> U64(29))
    whole = U64(1)
    for output in range(len(code.outputs)):
        whole = scramble(whole + key[code.outputs[output]])
    return whole
