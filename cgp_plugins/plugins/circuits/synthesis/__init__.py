"""`circuit-search`: from a truth table to a small circuit."""

from ..contracts.component import Component, hookimpl
from .optimizer import CIRCUIT_SEARCH
from .representation import NETLIST


@hookimpl
def cgp_optimizers() -> list[Component]:
    return [CIRCUIT_SEARCH]


@hookimpl
def cgp_representations() -> list[Component]:
    return [NETLIST]
