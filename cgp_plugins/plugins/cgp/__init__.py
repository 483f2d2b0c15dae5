"""Cartesian genetic programming: the genome and its variation operators."""

from cgp_plugins.api import Component, hookimpl

from .crossover import CROSSOVERS
from .genome import CGP
from .mutation import PROBABILISTIC, SINGLE
from .reorder import SHUFFLE
from .semantic_mutation import SEMANTIC


@hookimpl
def cgp_representations() -> list[Component]:
    return [CGP]


@hookimpl
def cgp_mutations() -> list[Component]:
    return [SINGLE, PROBABILISTIC, SEMANTIC]


@hookimpl
def cgp_crossovers() -> list[Component]:
    return list(CROSSOVERS)


@hookimpl
def cgp_reorders() -> list[Component]:
    return [SHUFFLE]
