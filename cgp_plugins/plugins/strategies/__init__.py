"""Evolution strategies, the steady-state search, NSGA-II, and the selections."""

from cgp_plugins.api import Component, hookimpl

from .nsga2 import NSGA_2
from .random_search import RANDOM_SEARCH
from .selection.binary import BINARY
from .selection.fuss import FUSS
from .selection.lexicase import EPSILON_LEXICASE, LEXICASE, OBJECTIVE_LEXICASE
from .selection.neutral import NEUTRAL
from .selection.random import RANDOM
from .selection.tournament import TOURNAMENT
from .steady_state import STEADY_STATE
from .strategy import STRATEGIES


@hookimpl
def cgp_optimizers() -> list[Component]:
    return [*STRATEGIES, STEADY_STATE, NSGA_2, RANDOM_SEARCH]


@hookimpl
def cgp_selections() -> list[Component]:
    return [
        NEUTRAL,
        RANDOM,
        FUSS,
        TOURNAMENT,
        BINARY,
        LEXICASE,
        EPSILON_LEXICASE,
        OBJECTIVE_LEXICASE,
    ]
