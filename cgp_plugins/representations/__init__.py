"""The built-in representations and their variation operators."""

from ..contracts.component import Component, hookimpl
from .cgp.genome import CGP
from .cgp.mutation import PROBABILISTIC, SINGLE


@hookimpl
def cgp_representations() -> list[Component]:
    return [CGP]


@hookimpl
def cgp_mutations() -> list[Component]:
    return [SINGLE, PROBABILISTIC]
