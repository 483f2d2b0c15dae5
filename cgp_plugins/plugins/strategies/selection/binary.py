"""The binary tournament of Fieldsend and Moraglio, between two different members."""

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Component
from cgp_plugins.compiled import State, Stream, below, kernel, other_below


@kernel
def _binary(
    state: State, fitness: NDArray[np.float64], chosen: NDArray[np.int64], rng: Stream
) -> None:
    for pick in range(len(chosen)):
        first = below(rng, len(fitness))
        second = other_below(rng, len(fitness), first) if len(fitness) > 1 else first
        chosen[pick] = second if fitness[second] < fitness[first] else first


BINARY = Component("binary", lambda toolbox: _binary.bind(), "the better of two different members")
