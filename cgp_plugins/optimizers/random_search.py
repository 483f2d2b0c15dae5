"""Random search, R in Fieldsend and Moraglio."""

from typing import Any

import numpy as np

from ..contracts.component import Component
from ..contracts.genome import Genome, Pool, put
from ..contracts.individual import Individual
from ..contracts.ledger import Ledger, assess
from ..contracts.optimizer import Loop, Optimizer
from ..kernels.kernel import kernel
from ..kernels.state import State


class RandomSearch(Optimizer):
    """Its population is the latest sample."""

    has_initial_batch = False

    def generate(self) -> list[Individual]:
        return self.toolbox.population(n=1)

    def update(self, candidates: list[Individual]) -> None:
        self.population = list(candidates)

    def loop(self, judge: State, faces: dict[str, Any]) -> Loop:
        representation = self.toolbox.representation
        genome, pool = Genome(representation.capacity), Pool(1, representation.capacity)
        state = State(create=representation.kernels.create, judge=judge, genome=genome, pool=pool)
        return Loop(state, _step, None, pool)


@kernel
def _step(state: State, ledger: Ledger) -> bool:
    state.create(state.genome, ledger.rng)
    put(state.pool, 0, state.genome, assess(state.judge, ledger, state.genome, np.inf))
    return True


RANDOM_SEARCH = Component("random", RandomSearch, "only sample new programs")
