"""The built-in representations and their variation operators."""

from ..contracts.component import Component, hookimpl
from .cgp.genome import CGP
from .cgp.mutation import PROBABILISTIC, SINGLE
from .tree.genome import TREE
from .tree.variation import POINT, SUBTREE


@hookimpl
def cgp_representations() -> list[Component]:
    return [CGP, TREE]


@hookimpl
def cgp_mutations() -> list[Component]:
    return [SINGLE, PROBABILISTIC, POINT]


@hookimpl
def cgp_crossovers() -> list[Component]:
    return [SUBTREE]
