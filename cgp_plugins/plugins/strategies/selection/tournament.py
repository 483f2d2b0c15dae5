"""Tournament selection, with contestants drawn as DEAP draws them: with replacement."""

import numpy as np
from deap import tools
from numpy.typing import NDArray

from cgp_plugins.api import Component, Setting
from cgp_plugins.compiled import State, Stream, below, kernel


@kernel
def _tournament(
    state: State, fitness: NDArray[np.float64], chosen: NDArray[np.int64], rng: Stream
) -> None:
    for pick in range(len(chosen)):
        winner = below(rng, len(fitness))
        for _ in range(state.tournsize - 1):
            rival = below(rng, len(fitness))
            winner = rival if fitness[rival] < fitness[winner] else winner
        chosen[pick] = winner


TOURNAMENT = Component(
    "tournament",
    lambda toolbox, tournsize: _tournament.bind(tournsize=tournsize),
    "the best of a few, drawn with replacement",
    settings=[Setting("tournsize", int, 2, "contestants", at_least=1, at_most=10_000)],
    twin_of=tools.selTournament,
)
