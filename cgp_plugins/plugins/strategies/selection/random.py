"""Random selection."""

import numpy as np
from deap import tools
from numpy.typing import NDArray

from cgp_plugins.api import Component
from cgp_plugins.compiled import State, Stream, below, kernel


@kernel
def _random(
    state: State, fitness: NDArray[np.float64], chosen: NDArray[np.int64], rng: Stream
) -> None:
    for pick in range(len(chosen)):
        chosen[pick] = below(rng, len(fitness))


RANDOM = Component("random", lambda toolbox: _random.bind(), "any", twin_of=tools.selRandom)
