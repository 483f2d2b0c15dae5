"""The (mu + lambda) and (mu, lambda) evolution strategies."""

from functools import partial
from typing import Any

from ..contracts.component import Component
from ..contracts.genome import check_room
from ..contracts.individual import Individual, individuals_from
from ..contracts.optimizer import Loop, Optimizer
from ..contracts.setting import Setting
from ..errors import InputError
from ..kernels.state import State
from .strategy_loop import strategy_loop


class EvolutionStrategy(Optimizer):
    slots = ("mutate", "select")

    def __init__(
        self, toolbox: Any, mu: int, lambda_: int, keeps_parents: bool, skip: bool
    ) -> None:
        super().__init__(toolbox)
        if not keeps_parents and lambda_ < mu:
            raise InputError(
                f"mu-comma-lambda selects its {mu} parents from the children alone, so lambda "
                f"must be at least {mu}, but is {lambda_}."
            )
        check_room(2 * (mu + lambda_), toolbox.representation.capacity)
        self.mu, self.lambda_, self.keeps_parents, self.skip = mu, lambda_, keeps_parents, skip

    def start(self) -> None:
        super().start()
        self._turn = 0

    def generate(self) -> list[Individual]:
        if not self.population:
            return individuals_from("population", self.toolbox.population(n=self.mu), self.mu)
        return [self._child() for _ in range(self.lambda_)]

    def _child(self) -> Individual:
        parent = self.population[self._turn % len(self.population)]
        self._turn += 1
        (child,) = individuals_from("mutate", self.toolbox.mutate(self.toolbox.clone(parent)), 1)
        is_same = self.skip and parent.representation.has_same_active_genes(parent, child)
        child.fitness.wvalues = parent.fitness.wvalues if is_same else ()
        return child

    def update(self, candidates: list[Individual]) -> None:
        if not self.population:
            self.population = list(candidates)
            return
        pool = candidates + self.population if self.keeps_parents else candidates
        if len(pool) >= self.mu:  # The last batch may be too short to select from.
            self.population = individuals_from(
                "select", self.toolbox.select(pool, self.mu), self.mu
            )

    def loop(self, judge: State, faces: dict[str, Any]) -> Loop:
        return strategy_loop(self, judge, faces["mutate"], faces["select"])


SKIP = Setting(
    "skip", bool, False, "do not count a child whose active genes are its parent's", tune=False
)
_SIZES = [
    Setting("mu", int, 4, "parents", at_least=1, at_most=10_000, tune=(1, 30)),
    Setting(
        "lambda", int, 16, "children in a generation", at_least=1, at_most=10_000, tune=(4, 40)
    ),
]
_strategy = partial(Component, uses=["mutation", "selection"])

STRATEGIES = (
    _strategy(
        "standard",
        partial(EvolutionStrategy, mu=1, lambda_=4, keeps_parents=True),
        "the (1 + 4) evolution strategy",
        settings=[SKIP],
        keeps=["selection"],
    ),
    _strategy(
        "mu-plus-lambda",
        partial(EvolutionStrategy, keeps_parents=True),
        "select from the children and the parents",
        settings=[*_SIZES, SKIP],
    ),
    _strategy(
        "mu-comma-lambda",
        partial(EvolutionStrategy, keeps_parents=False),
        "select from the children alone",
        settings=[*_SIZES, SKIP],
    ),
)
