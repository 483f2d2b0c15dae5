"""Look at what is in a toolbox's slots now."""

from functools import partial
from typing import Any

from ...api.individual import Individual, clone
from ...api.optimizer import Toolbox
from .deap_operators import Adapter
from .evaluation import Evaluate


class Populate:
    """Return `n` new individuals, made by whatever is in the `individual` slot."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox

    def __call__(self, n: int) -> list[Individual]:
        return [self._toolbox.individual() for _ in range(n)]


def unwrap(toolbox: Toolbox, slot: str) -> Any:
    """Return what was registered in a slot, unless arguments were registered with it."""
    function = getattr(toolbox, slot, None)
    while isinstance(function, partial) and not function.args and not function.keywords:
        function = function.func
    return function


def adapter_in(toolbox: Toolbox, slot: str) -> Any:
    """Return the adapter in a slot if it is one for this toolbox's genomes, and otherwise None."""
    function = unwrap(toolbox, slot)
    is_ours = isinstance(function, Adapter) and function.representation is toolbox.representation
    return function if is_ours else None


def has_built_in_evaluate(toolbox: Toolbox) -> bool:
    return type(adapter_in(toolbox, "evaluate")) is Evaluate


def is_compiled(toolbox: Toolbox, slot: str) -> bool:
    """Whether the loop can do what is in a slot without calling Python."""
    function = unwrap(toolbox, slot)
    match slot:
        case "generate" | "update":
            return bool(function == getattr(toolbox.optimizer, slot))
        case "individual":
            return bool(function == toolbox.representation.individual)
        case "population":
            return isinstance(function, Populate)
        case "clone" | "map":
            return function is {"clone": clone, "map": map}[slot]
    return bool(adapter_in(toolbox, slot) and function.has_kernel)
