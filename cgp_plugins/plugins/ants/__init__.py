"""Ant colonies for CGP (Trautwein et al., sections 3 and 4)."""

from cgp_plugins.api import Component, hookimpl

from . import pheromones as pheromones
from .colony import COLONIES
from .colony_system import COLONY_SYSTEM
from .constructor import ANT_SYSTEM
from .drift import DRIFT_ANTS
from .guided.constructor import GUIDED_ANTS
from .local_best_tour import LOCAL_BEST_TOUR
from .max_min import MAX_MIN


@hookimpl
def cgp_optimizers() -> list[Component]:
    return list(COLONIES)


@hookimpl
def cgp_constructors() -> list[Component]:
    return [ANT_SYSTEM, COLONY_SYSTEM, MAX_MIN, LOCAL_BEST_TOUR, DRIFT_ANTS, GUIDED_ANTS]
