"""The slots of a toolbox: which there are, and what is in each now."""

from functools import partial
from typing import Any, Literal, NamedTuple

from ...api.individual import Individual, clone
from ...api.optimizer import Toolbox
from ...api.population import Role
from .case_selection import AnySelect
from .construction import Construct
from .deap_operators import Adapter, Mate, Mutate, Reorder
from .evaluation import Evaluate
from .replacement import Replace

Slot = Literal[
    "individual", "population", "clone", "map", "evaluate", "generate", "update",
    "mutate", "mate", "reorder", "select", "replace", "construct",
]  # fmt: skip


class Operator(NamedTuple):
    """A kind of component, the slot that it fills, and how Python and the loop call it."""

    kind: str
    slot: Slot
    adapter: type[Adapter]
    role: Role
    needs_in_python: tuple[str, ...] = ()
    """What a plain function in the slot may read, since it cannot say."""


OPERATORS = (
    Operator("mutation", "mutate", Mutate, "mutate"),
    Operator("crossover", "mate", Mate, "mate"),
    Operator("reorder", "reorder", Reorder, "reorder"),
    Operator("selection", "select", AnySelect, "select", ("fitness", "genes")),
    Operator("replacement", "replace", Replace, "choose", ("cases", "size")),
    Operator("constructor", "construct", Construct, "construct"),
)


class Populate:
    """Return `n` new individuals, made by whatever is in the `individual` slot."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox

    def __call__(self, n: int) -> list[Individual]:
        return [self._toolbox.individual() for _ in range(n)]


def unwrap(toolbox: Toolbox, slot: Slot) -> Any:
    """Return what was registered in a slot, unless arguments were registered with it."""
    return _unwrapped(getattr(toolbox, slot, None))


def _unwrapped(function: Any) -> Any:
    while isinstance(function, partial) and not function.args and not function.keywords:
        function = function.func
    return function


def replaced_slots(toolbox: Toolbox) -> list[Slot]:
    """Name the operators' slots that no longer hold what was built for them."""
    slots = (operator.slot for operator in OPERATORS)
    return [s for s in slots if unwrap(toolbox, s) is not _unwrapped(toolbox.built.get(s))]


def adapter_in(toolbox: Toolbox, slot: Slot) -> Adapter | None:
    """Return the adapter in a slot, if it is one for this toolbox's genomes."""
    function = unwrap(toolbox, slot)
    if isinstance(function, Adapter) and function.representation is toolbox.representation:
        return function
    return None


def has_built_in_evaluate(toolbox: Toolbox) -> bool:
    return type(adapter_in(toolbox, "evaluate")) is Evaluate


def is_compiled(toolbox: Toolbox, slot: Slot) -> bool:
    """Whether the loop can do what is in a slot without calling Python."""
    function = unwrap(toolbox, slot)
    match slot:
        case "generate" | "update":
            return bool(function == getattr(toolbox.optimizer, slot))
        case "individual":
            return bool(function == toolbox.representation.individual)
        case "population":
            return isinstance(function, Populate)
        case "clone":
            return function is clone
        case "map":
            return function is map
    adapter = adapter_in(toolbox, slot)
    return adapter is not None and adapter.has_kernel
