"""Neutral selection: the best, and the earlier on a tie. With children first, they win ties."""

import numpy as np
from deap import tools
from numpy.typing import NDArray

from cgp_plugins.api import Component
from cgp_plugins.compiled import State, Stream, kernel


@kernel(boundscheck=False)
def _neutral(
    state: State, fitness: NDArray[np.float64], chosen: NDArray[np.int64], rng: Stream
) -> None:
    # An insertion sort of the best few, which is stable and needs no room of its own.
    kept = 0
    for member in range(len(fitness)):
        place = kept
        while place and fitness[member] < fitness[chosen[place - 1]]:
            if place < len(chosen):
                chosen[place] = chosen[place - 1]
            place -= 1
        if place < len(chosen):
            chosen[place] = member
            kept = min(kept + 1, len(chosen))
    for place in range(kept, len(chosen)):
        chosen[place] = chosen[place - kept]


NEUTRAL = Component(
    "neutral",
    lambda toolbox: _neutral.bind(),
    "the best; a child wins a tie",
    needs=[],  # It never picks a candidate that is worse than all the members.
    twin_of=tools.selBest,
)
