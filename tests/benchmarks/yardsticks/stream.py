"""A SplitMix64 random stream held in a one-word array."""

import numba as nb
import numpy as np

U64 = np.uint64


@nb.njit(inline="always")
def draw(state):
    state[0] += U64(0x9E3779B97F4A7C15)
    z = state[0]
    z = (z ^ (z >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U64(27))) * U64(0x94D049BB133111EB)
    return z ^ (z >> U64(31))


@nb.njit(inline="always")
def below(state, n):
    return np.int64(((draw(state) >> U64(32)) * U64(n)) >> U64(32))


@nb.njit(inline="always")
def uniform(state):
    return (draw(state) >> U64(11)) / 9007199254740992.0
