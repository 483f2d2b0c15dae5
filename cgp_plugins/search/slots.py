"""Look at what is in a toolbox now, and decide whether its search can run compiled."""

from copy import copy
from functools import partial
from typing import Any

from ..contracts.faces import Evaluate, Face
from ..contracts.individual import clone
from ..contracts.optimizer import Optimizer
from ..errors import InputError
from ..registry import registry
from ..toolbox import OPERATORS, Populate


def with_twins(toolbox: Any) -> Any:
    """Return a copy in which each DEAP operator that has a compiled twin has given way to it."""
    view = copy(toolbox)
    if isinstance(unwrap(toolbox, "population"), Populate):
        view.register("population", Populate(view))  # `toolbox` may itself be a copy.
    for kind, (slot, face) in OPERATORS.items():
        registered = getattr(toolbox, slot, None)
        if not isinstance(registered, partial) or registered.args:
            continue
        for twin in registry().components(kind):
            settings = {setting.keyword: setting for setting in twin.settings}
            if twin.twin_of is registered.func and settings.keys() == registered.keywords.keys():
                values = {key: settings[key].parse(registered.keywords[key]) for key in settings}
                view.register(slot, face.around(twin.build(toolbox, **values), toolbox))
    return view


def unwrap(toolbox: Any, slot: str) -> Any:
    """Return what was registered in a slot, unless arguments were registered with it."""
    function = getattr(toolbox, slot, None)
    while isinstance(function, partial) and not function.args and not function.keywords:
        function = function.func
    return function


def has_own_evaluate(toolbox: Any) -> bool:
    evaluate = unwrap(toolbox, "evaluate")
    return type(evaluate) is Evaluate and evaluate.representation is toolbox.representation


def _has_kernel(toolbox: Any, function: Any) -> bool:
    is_ours = isinstance(function, Face) and function.representation is toolbox.representation
    return is_ours and function.has_kernel


def python_slots(toolbox: Any) -> tuple[str, ...]:
    """Name the slots in use that a compiled loop could not honour."""
    optimizer = toolbox.optimizer
    has_loop = type(optimizer).loop is not Optimizer.loop
    is_compiled = {
        "generate": has_loop and unwrap(toolbox, "generate") == optimizer.generate,
        "update": has_loop and unwrap(toolbox, "update") == optimizer.update,
        "individual": unwrap(toolbox, "individual") == toolbox.representation.individual,
        "population": isinstance(unwrap(toolbox, "population"), Populate),
        "clone": unwrap(toolbox, "clone") is clone,
        "map": unwrap(toolbox, "map") is map,
        "evaluate": has_own_evaluate(toolbox) and toolbox.representation.has_kernels,
    }
    for slot in optimizer.slots:
        is_compiled[slot] = _has_kernel(toolbox, unwrap(toolbox, slot))
    return tuple(slot for slot in is_compiled if not is_compiled[slot])


def runs_compiled(toolbox: Any, wanted: str | None) -> bool:
    slots = python_slots(toolbox)
    if slots and wanted == "compiled":
        raise InputError(
            f"The compiled engine cannot run this toolbox: there is no kernel for "
            f"{', '.join(slots)}. Leave out `engine`, and it runs in Python."
        )
    return not slots and wanted != "python"
