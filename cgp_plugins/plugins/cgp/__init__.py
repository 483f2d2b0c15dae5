"""The built-in representations and their variation operators."""

from ..contracts.component import Component, hookimpl
from .cgp.crossover import CROSSOVERS
from .cgp.genome import CGP
from .cgp.mutation import PROBABILISTIC, SINGLE
from .cgp.reorder import SHUFFLE
from .cgp.semantic_mutation import SEMANTIC
from .tree.genome import TREE
from .tree.variation import POINT, SUBTREE


@hookimpl
def cgp_representations() -> list[Component]:
    return [CGP, TREE]


@hookimpl
def cgp_mutations() -> list[Component]:
    return [SINGLE, PROBABILISTIC, SEMANTIC, POINT]


@hookimpl
def cgp_crossovers() -> list[Component]:
    return [*CROSSOVERS, SUBTREE]


@hookimpl
def cgp_reorders() -> list[Component]:
    return [SHUFFLE]
