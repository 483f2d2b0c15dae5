"""Trees, stored as their nodes in prefix order, and their variation operators."""

from cgp_plugins.api import Component, hookimpl

from .genome import TREE
from .variation import POINT, SUBTREE


@hookimpl
def cgp_representations() -> list[Component]:
    return [TREE]


@hookimpl
def cgp_mutations() -> list[Component]:
    return [POINT]


@hookimpl
def cgp_crossovers() -> list[Component]:
    return [SUBTREE]
