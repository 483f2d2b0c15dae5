"""Random selection."""

import numpy as np
from deap import tools
from numpy.typing import NDArray

from ..contracts.component import Component
from ..kernels.kernel import kernel
from ..kernels.state import State
from ..kernels.stream import Stream, below


@kernel
def _random(
    state: State, fitness: NDArray[np.float64], chosen: NDArray[np.int64], rng: Stream
) -> None:
    for pick in range(len(chosen)):
        chosen[pick] = below(rng, len(fitness))


RANDOM = Component("random", lambda toolbox: _random.bind(), "any", twin_of=tools.selRandom)
