"""Decide from a toolbox's slots how its search runs, and what of it is Python."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial

from ...api.optimizer import Toolbox
from ...errors import InputError
from ..bridge.deap_operators import Adapter, Select
from ..bridge.replacement import Replace
from ..bridge.search_optimizer import SearchOptimizer
from ..bridge.slots import OPERATORS, Populate, Slot, adapter_in, is_compiled, unwrap
from ..registry import registry
from .batch_driver import BatchDriver
from .loop import Loop

Driver = Loop | BatchDriver

SLOTS = [operator.slot for operator in OPERATORS]


def with_twins(toolbox: Toolbox) -> Toolbox:
    """Return a copy in which each DEAP operator that has a compiled twin is replaced by that."""
    view = copy(toolbox)
    if isinstance(unwrap(toolbox, "population"), Populate):
        view.register("population", Populate(view))  # `toolbox` may itself be a copy.
    # DEAP's selections compare all the objectives, and their twins only the first.
    if toolbox.task.objectives.total > 1:
        return view
    for operator in OPERATORS:
        registered = getattr(toolbox, operator.slot, None)
        if not isinstance(registered, partial) or registered.args:
            continue
        for twin in registry().components(operator.kind):
            settings = {setting.keyword: setting for setting in twin.settings}
            if twin.twin_of is registered.func and settings.keys() == registered.keywords.keys():
                values = {key: settings[key].parse(registered.keywords[key]) for key in settings}
                built = twin.build(toolbox, **values)
                view.register(operator.slot, operator.adapter.around(built, toolbox, twin.needs))
    return view


def python_slots(toolbox: Toolbox) -> tuple[Slot, ...]:
    """Name the slots in use that have no kernel."""
    slots: list[Slot] = ["individual", "population", "clone", "map", "evaluate"]
    if not isinstance(toolbox.optimizer, SearchOptimizer):
        return "generate", "update", *(slot for slot in slots if not is_compiled(toolbox, slot))
    slots = ["generate", "update", *slots, *toolbox.optimizer.slots]
    return tuple(slot for slot in slots if not is_compiled(toolbox, slot))


def engine_of(toolbox: Toolbox, wanted: str | None) -> str:
    slots = python_slots(toolbox)
    if slots and wanted == "compiled":
        raise InputError(
            f"The compiled engine cannot run this toolbox: there is no kernel for "
            f"{', '.join(slots)}. Leave out `engine`, and it runs in Python."
        )
    return "python" if slots or wanted == "python" else "compiled"


def driver_for(toolbox: Toolbox, wanted: str | None) -> type[Driver]:
    """The loop can call any operator in Python, but nothing that works on a whole batch."""
    if wanted == "python" or {"generate", "update", "map"}.intersection(python_slots(toolbox)):
        return BatchDriver
    return Loop


@contextmanager
def running(toolbox: Toolbox) -> Iterator[Toolbox]:
    """Give the toolbox as a run has it: with twins, and each kernel's state as it was bound."""
    view, optimizer = with_twins(toolbox), toolbox.optimizer
    # A function in a slot may be a wrapper of the operator that was built for it.
    adapters = [*toolbox.built.values(), *(adapter_in(view, slot) for slot in SLOTS)]
    with ExitStack() as stack:
        for adapter in {id(each): each for each in adapters if isinstance(each, Adapter)}.values():
            stack.enter_context(adapter.initial.restored())
            if isinstance(adapter, Replace):
                adapter.start()
            if isinstance(adapter, Select):  # A wrapper of it has to select as its kernel does.
                stand_in, adapter.for_whole_population = adapter.for_whole_population, None
                stack.callback(setattr, adapter, "for_whole_population", stand_in)
        stack.callback(setattr, optimizer, "toolbox", optimizer.toolbox)
        optimizer.toolbox = view
        if isinstance(optimizer, SearchOptimizer):
            stack.enter_context(optimizer.named_in_faults())
        yield view
