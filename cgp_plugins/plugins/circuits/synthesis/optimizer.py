"""The optimizer `circuit-search`, which takes a table whole and a wide netlist in windows."""

from cgp_plugins.api import Component, Setting, Toolbox

from .representation import Netlists
from .search import CircuitSearch
from .table_search import TableSearch
from .windows.search import WindowSearch


def circuit_search(toolbox: Toolbox, heat: float) -> CircuitSearch:
    has_rows = len(toolbox.task.train.x) > 0
    return TableSearch(toolbox, heat) if has_rows else WindowSearch(toolbox, heat)


CIRCUIT_SEARCH = Component(
    "circuit-search",
    circuit_search,
    "build a correct circuit, and shrink it by annealed resubstitution",
    settings=[
        Setting("heat", float, 1.0, "scales the temperature", above=0, at_most=10, tune=(0.5, 2))
    ],
    defaults={"representation": Netlists.name, "minimise": True},
)
