"""Trees, stored as their nodes in prefix order, and their variation operators."""

from cgp_plugins.api import Component, hookimpl

from .crossover import SUBTREE_CROSSOVER
from .genome import TREE
from .point_mutation import POINT
from .subtree_mutation import HOIST, MIXED, SUBTREE_MUTATION


@hookimpl
def cgp_representations() -> list[Component]:
    return [TREE]


@hookimpl
def cgp_mutations() -> list[Component]:
    return [POINT, SUBTREE_MUTATION, HOIST, MIXED]


@hookimpl
def cgp_crossovers() -> list[Component]:
    return [SUBTREE_CROSSOVER]
