"""The built-in optimizers."""

from ..contracts.component import Component, hookimpl
from .colony import COLONIES
from .nsga2 import NSGA_2
from .random_search import RANDOM_SEARCH
from .steady_state import STEADY_STATE
from .strategy import STRATEGIES


@hookimpl
def cgp_optimizers() -> list[Component]:
    return [*STRATEGIES, STEADY_STATE, NSGA_2, RANDOM_SEARCH, *COLONIES]
