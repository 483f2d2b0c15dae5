"""A colony: in each iteration every ant is constructed, and then the constructor learns."""

from dataclasses import replace

import numpy as np

from cgp_plugins.api import Component, Setting, Toolbox
from cgp_plugins.compiled import (
    BoundKernel,
    Population,
    Search,
    State,
    Stream,
    constructed,
    keep,
    kernel,
    reinforce,
)

MAX_ANTS = 10_000


class Colony(Search):
    """Its population is the latest ants."""

    has_initial_batch = False

    def __init__(self, toolbox: Toolbox, ants: int) -> None:
        self.size = self.batch = ants
        self.stagnation = getattr(toolbox.built["construct"], "stagnation", 0)

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        return _ask.bind(ants=self.batch), _tell.bind()


@kernel
def _ask(colony: State, population: Population, rng: Stream) -> bool:
    constructed(population, rng)
    return population.candidates.count + 1 == colony.ants


@kernel
def _tell(colony: State, population: Population, rng: Stream) -> None:
    keep(population, np.arange(population.candidates.count))
    reinforce(population)


_ANTS = Setting("ants", int, 32, "ants in an iteration", at_least=1, at_most=MAX_ANTS, tune=(2, 50))


def _colony(
    name: str, constructor: str, summary: str, ants: int = _ANTS.default, **defaults: int
) -> Component:
    return Component(
        name,
        Colony,
        summary,
        settings=[replace(_ANTS, default=ants)],
        uses=["constructor"],
        defaults={"constructor": constructor, **defaults},
        keeps=["constructor"] if name == constructor else [],
    )


COLONIES = (
    _colony("colony", "mmas", "a colony of any constructor"),
    *(
        _colony(name, name, f"a colony of the constructor {name}")
        for name in ("as", "acs", "mmas", "aslbt")
    ),
    _colony("drift-ants", "drift-ants", "a small colony of the constructor drift-ants", ants=4),
    _colony(
        "guided-ants",
        "guided-ants",
        "one ant at a time, of the constructor guided-ants",
        ants=1,
        nodes=500,
    ),
)
