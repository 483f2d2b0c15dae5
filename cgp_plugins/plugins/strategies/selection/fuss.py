"""The fitness uniform selection scheme (Hutter, 2002)."""

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Component
from cgp_plugins.compiled import State, Stream, below, kernel, signatures, uniform


@kernel
def _fuss(
    state: State, fitness: NDArray[np.float64], chosen: NDArray[np.int64], rng: Stream
) -> None:
    best, worst = np.inf, -np.inf
    for value in fitness:
        if value < signatures.TOO_LARGE:
            best, worst = min(best, value), max(worst, value)
    for pick in range(len(chosen)):
        # If all are over `max_size`, the smallest is the nearest to 0.
        level = best + uniform(rng) * (worst - best) if best < np.inf else 0.0
        nearest, ties = np.inf, 0
        for member in range(len(fitness)):
            distance = abs(fitness[member] - level)
            if distance < nearest:
                nearest, ties = distance, 0
            if distance == nearest:
                # Each of the equally near members has the same chance.
                ties += 1
                if below(rng, ties) == 0:
                    chosen[pick] = member


FUSS = Component(
    "fuss",
    lambda toolbox: _fuss.bind(),
    "the member nearest to a fitness drawn between the best and the worst",
)
