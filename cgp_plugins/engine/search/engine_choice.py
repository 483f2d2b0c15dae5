"""Decide from a toolbox's slots how its search runs, and what of it is Python."""

from ...api.optimizer import Toolbox
from ...errors import InputError
from ..bridge.search_optimizer import SearchOptimizer
from ..bridge.slots import Slot, is_compiled
from .batch_driver import BatchDriver
from .loop import Loop

Driver = Loop | BatchDriver


def python_slots(toolbox: Toolbox) -> tuple[Slot, ...]:
    """Name the slots in use that have no kernel."""
    slots: list[Slot] = ["individual", "population", "clone", "map", "evaluate"]
    if not isinstance(toolbox.optimizer, SearchOptimizer):
        return "generate", "update", *(slot for slot in slots if not is_compiled(toolbox, slot))
    slots = ["generate", "update", *slots, *toolbox.optimizer.slots]
    return tuple(slot for slot in slots if not is_compiled(toolbox, slot))


def engine_of(slots: tuple[Slot, ...], wanted: str | None) -> str:
    """Return "compiled" if a run with those `python_slots` never calls Python, or else "python"."""
    if slots and wanted == "compiled":
        raise InputError(
            f"The compiled engine cannot run this toolbox: there is no kernel for "
            f"{', '.join(slots)}. Leave out `engine`, and it runs in Python."
        )
    return "python" if slots or wanted == "python" else "compiled"


def driver_for(slots: tuple[Slot, ...], wanted: str | None) -> type[Driver]:
    """The loop can call any operator in Python, but nothing that works on a whole batch."""
    if wanted == "python" or {"generate", "update", "map"}.intersection(slots):
        return BatchDriver
    return Loop
