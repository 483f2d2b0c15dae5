"""The toolbox as a run has it: a copy, so that the run leaves the user's own as it was."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial

from ...api.optimizer import Toolbox
from ..bridge.case_selection import TableSelect
from ..bridge.deap_operators import Adapter, Select
from ..bridge.replacement import Replace
from ..bridge.search_optimizer import SearchOptimizer
from ..bridge.slots import OPERATORS, Populate, adapter_in, unwrap
from ..registry import registry


@contextmanager
def running(toolbox: Toolbox) -> Iterator[Toolbox]:
    """Give the copy, with each kernel's state as it was bound, and let the optimizer use that."""
    view, optimizer = _with_twins(toolbox), toolbox.optimizer
    # A function in a slot may be a wrapper of the operator that was built for it.
    adapters = [*toolbox.built.values(), *(adapter_in(view, each.slot) for each in OPERATORS)]
    with ExitStack() as stack:
        for adapter in {id(each): each for each in adapters if isinstance(each, Adapter)}.values():
            stack.enter_context(adapter.initial.restored())
            if isinstance(adapter, Replace | TableSelect):
                adapter.start()
            if isinstance(adapter, Select):  # A wrapper of it has to select as its kernel does.
                stand_in, adapter.for_whole_population = adapter.for_whole_population, None
                stack.callback(setattr, adapter, "for_whole_population", stand_in)
        if isinstance(unwrap(toolbox, "population"), Populate):
            view.register("population", Populate(view))  # `toolbox` may itself be a copy.
            # With that cycle undone, the copy is freed at once.
            stack.callback(setattr, view, "population", toolbox.population)
        stack.callback(setattr, optimizer, "toolbox", optimizer.toolbox)
        optimizer.toolbox = view
        if isinstance(optimizer, SearchOptimizer):
            stack.enter_context(optimizer.named_in_faults())
        yield view


def _with_twins(toolbox: Toolbox) -> Toolbox:
    """Return a copy in which each DEAP operator that has a compiled twin is replaced by that."""
    view = copy(toolbox)
    for operator in OPERATORS:
        registered = getattr(toolbox, operator.slot, None)
        if not isinstance(registered, partial) or registered.args:
            continue
        if isinstance(registered.func, Adapter):
            continue
        for twin in registry().components(operator.kind):
            # DEAP's selections compare all the objectives, and most twins only the first.
            if toolbox.task.objectives.total > 1 and "objectives" not in (twin.needs or ()):
                continue
            settings = {setting.keyword: setting for setting in twin.settings}
            if twin.twin_of is registered.func and settings.keys() == registered.keywords.keys():
                values = {key: settings[key].parse(registered.keywords[key]) for key in settings}
                built = twin.build(toolbox, **values)
                view.register(operator.slot, operator.adapter.around(built, toolbox, twin.needs))
    return view
