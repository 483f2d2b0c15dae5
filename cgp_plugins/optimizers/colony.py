"""A colony: in each iteration every ant is constructed, and then the constructor learns."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..contracts.component import Component
from ..contracts.genome import Genome, Pool, check_room, keep_edits, put
from ..contracts.individual import Individual, individuals_from
from ..contracts.ledger import Ledger, assess
from ..contracts.optimizer import Loop, Optimizer
from ..contracts.setting import Setting
from ..kernels.kernel import kernel
from ..kernels.state import State

MAX_ANTS = 10_000


class Colony(Optimizer):
    """Its population is the latest ants."""

    slots = ("construct",)
    has_initial_batch = False

    def __init__(self, toolbox: Any, ants: int) -> None:
        super().__init__(toolbox)
        check_room(ants, toolbox.representation.capacity)
        self.ants, self._built = ants, toolbox.construct.func
        self.stagnation = getattr(self._built, "stagnation", 0)

    @property
    def _learner(self) -> Any:
        """What is in the slot, unless that only wraps the constructor that was there."""
        registered = getattr(self.toolbox.construct, "func", None)
        return registered if hasattr(registered, "reinforce") else self._built

    def _ask_learner(self, method: str, *arguments: Any) -> Any:
        """A constructor in plain Python needs none of the methods."""
        return getattr(self._learner, method, lambda *_: None)(*arguments)

    @property
    def archive(self) -> list[Individual]:
        """The best ant of each restart."""
        return self._ask_learner("archive") or []

    def start(self) -> None:
        super().start()
        self._ask_learner("start")

    def generate(self) -> list[Individual]:
        return individuals_from("construct", [self.toolbox.construct() for _ in range(self.ants)])

    def update(self, candidates: list[Individual]) -> None:
        self.population = list(candidates)
        self._ask_learner("reinforce", self.population)

    def observe(self) -> dict[str, float]:
        return self._ask_learner("observe") or {}

    def loop(self, judge: State, faces: dict[str, Any]) -> Loop:
        face, capacity = faces["construct"], self.toolbox.representation.capacity
        state = State(
            judge=judge,
            construct=face.operator,
            reinforce=face.reinforcer,
            genome=Genome(capacity),
            ants=Pool(self.ants, capacity),
            made=0,
        )
        return Loop(state, _step, _update, state.ants, face.observe)


@kernel
def _step(colony: State, ledger: Ledger) -> bool:
    genome, ants = colony.genome, colony.ants
    keep_edits(genome)
    colony.construct(genome, ledger.rng)
    put(ants, colony.made, genome, assess(colony.judge, ledger, genome, np.inf))
    colony.made += 1
    return colony.made == len(ants.fitness)


@kernel
def _update(colony: State, ledger: Ledger) -> None:
    colony.ants.count, colony.made = colony.made, 0
    colony.reinforce(colony.ants)


_ANTS = Setting("ants", int, 32, "ants in an iteration", at_least=1, at_most=MAX_ANTS, tune=(2, 50))


def _colony(name: str, constructor: str, summary: str, ants: int = _ANTS.default) -> Component:
    return Component(
        name,
        Colony,
        summary,
        settings=[replace(_ANTS, default=ants)],
        uses=["constructor"],
        defaults={"constructor": constructor},
        keeps=["constructor"] if name == constructor else [],
    )


COLONIES = (
    _colony("colony", "mmas", "a colony of any constructor"),
    *(
        _colony(name, name, f"a colony of the constructor {name}")
        for name in ("as", "acs", "mmas", "aslbt")
    ),
    _colony("drift-ants", "drift-ants", "a small colony of the constructor drift-ants", ants=4),
)
