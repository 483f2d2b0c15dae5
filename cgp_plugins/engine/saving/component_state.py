"""The state of a toolbox's optimizer and operators, wherever in their objects it lies.

Before the search, this finds the objects that they are made of. What the run changes in those is
saved, and later changed in the objects that the same call has made again.
"""

import dis
import hashlib
import random
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import cached_property, partial
from inspect import getclosurevars
from logging import Logger
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from deap import base

from ...api.individual import Fitness, Individual
from ...api.optimizer import Optimizer, Toolbox
from ...api.problem import Rows, Task
from ...api.representation import Representation
from ...models.function import Function
from ..bridge.case_selection import TableSelect
from ..bridge.construction import Construct
from ..bridge.deap_operators import Adapter
from ..bridge.gene_mutation import GeneMutation
from ..bridge.replacement import Replace
from ..bridge.search_optimizer import SearchOptimizer
from ..bridge.slots import Populate
from ..custom.fitness_state import KernelState
from ..custom.problem import CustomTask
from .changes import GENERATORS, SCALARS, Declared, Items, Kernels, Tracked, Whole
from .encoding import Decoder, Encoder, UnsavableError, is_savable

_UNCHANGING = (
    base.Toolbox | Task | Rows | Representation | Function | Populate | Logger | Executor
    | type | ModuleType | BuiltinFunctionType | np.ufunc | frozenset | random.SystemRandom
    | SCALARS
)  # fmt: skip
_OF_THE_FITNESS = ("the fitness", "toolbox.evaluate")

# The containers that lead to a value, each with the key that it was found under.
Route = tuple[tuple[Items, Any], ...]


class ComponentState:
    """`doubts` names whatever may hold state that is not saved."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.doubts: list[str] = []
        self._tracked: dict[str, Tracked] = {}
        self._fitness_arrays: dict[str, tuple[Whole, Route]] = {}
        self._seen = set(map(id, [*toolbox.task.train, *(toolbox.task.test or ())]))
        # Restoring the optimizer starts a scheme afresh, so it comes first.
        self._explore(toolbox.optimizer, "optimizer")
        if isinstance(toolbox.task, CustomTask):
            self._explore(toolbox.task.stateful, "the fitness")
        for slot, built in toolbox.built.items():
            self._explore(built, slot)
        for slot, registered in vars(toolbox).items():
            if isinstance(registered, partial) and slot != "map":
                self._explore(registered, f"toolbox.{slot}")

    def _explore(self, value: Any, path: str, route: Route = ()) -> None:
        if isinstance(value, _UNCHANGING) or id(value) in self._seen:
            return
        self._seen.add(id(value))
        if isinstance(value, FunctionType):
            if _may_keep_state(value):
                self.doubts.append(f"the variables that {path} ({value.__qualname__}) shares")
        elif isinstance(value, partial):
            self._explore(value.func, path, route)
            for name, argument in (*enumerate(value.args), *value.keywords.items()):
                self._explore(argument, f"{path}({name})", route)
        elif isinstance(value, MethodType):
            self._explore(value.__self__, path, route)
        elif isinstance(value, GeneMutation):
            self._explore(value.function, path, route)
        elif isinstance(value, tuple):
            for index, item in enumerate(value):
                self._explore(item, f"{path}[{index}]", route)
        elif isinstance(value, list | dict):
            self._tracked[path] = items = Items(value)
            for key, item in items.first.items():
                if not isinstance(item, SCALARS):
                    self._explore(item, f"{path}[{key!r}]", (*route, (items, key)))
        elif _is_whole(value):
            self._tracked[path] = whole = Whole(value)
            if isinstance(value, np.ndarray) and path.startswith(_OF_THE_FITNESS):
                self._fitness_arrays[path] = whole, route
        elif hasattr(value, "saved_state"):
            self._tracked[path] = _declared(value)
            if isinstance(value, Replace | TableSelect | Construct) and not value.has_kernel:
                self._explore(value.built, f"{path}.function", route)
        elif hasattr(value, "__dict__") and not _is_from_a_library(value):
            self._tracked[path] = items = Items(vars(value))
            for name in sorted(items.first):
                self._explore(items.first[name], f"{path}.{name}", (*route, (items, name)))
        else:
            self.doubts.append(f"{path}, which is a {type(value).__qualname__}")

    @property
    def found(self) -> dict[str, tuple[str, Any]]:
        """The kind and the contents of each object that may hold state, by its path."""
        return {path: (each.kind, each.contents) for path, each in self._tracked.items()}

    def saved(self, encode: Encoder) -> dict[str, Any]:
        changes = {}
        for path, tracked in self._tracked.items():
            if (change := tracked.changes()) is not None:
                changes[path] = [tracked.kind, _named(encode, change, path)]
        data = {path: digest for path, digest in self._digests.items() if self._is_data(path)}
        return {"changes": changes, "fitness data": data}

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {
            path: hashlib.sha256(array.value.tobytes()).hexdigest()
            for path, (array, _) in self._fitness_arrays.items()
        }

    def _is_data(self, path: str) -> bool:
        array, route = self._fitness_arrays[path]
        return not array.has_changed and not any(key in items.changed_keys for items, key in route)

    def other_data(self, saved: dict[str, Any]) -> list[str]:
        """Name the fitness's arrays that the saved run left alone, and that now differ."""
        digests = saved["fitness data"]
        return [path for path in digests if self._digests.get(path, digests[path]) != digests[path]]

    def restore(self, saved: dict[str, Any], decode: Decoder) -> None:
        """`saved` is the saved run, which has what the method `saved` returned."""
        for path, tracked in self._tracked.items():
            kind, change = saved["changes"].get(path, (None, None))
            if kind == tracked.kind:
                tracked.apply(decode(change))

    def undo(self) -> None:
        """Take back what has changed since the objects were found."""
        for tracked in self._tracked.values():
            tracked.undo()


def _is_whole(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biufc"
    if isinstance(value, set | deque | Individual | Fitness):
        return is_savable(value)
    return isinstance(value, GENERATORS)


def _declared(owner: Any) -> Tracked:
    if isinstance(owner, Optimizer) and not isinstance(owner, SearchOptimizer):
        return Declared(owner, starts_afresh=True)
    if isinstance(owner, Adapter | SearchOptimizer | KernelState):
        return Kernels(owner)
    return Declared(owner, starts_afresh=False)


def _named(encode: Encoder, change: Any, path: str) -> Any:
    try:
        return encode(change)
    except UnsavableError as error:
        raise UnsavableError(f"{path} holds {error}") from None


def _is_from_a_library(value: Any) -> bool:
    package = type(value).__module__.partition(".")[0]
    return package in {*sys.stdlib_module_names, "numpy", "pandas", "numba"} - {"types", "__main__"}


def _may_keep_state(function: FunctionType) -> bool:
    """Whether it assigns to an outer variable, or has closed over something that can change."""
    code = function.__code__
    for each in dis.get_instructions(code):
        is_outer = each.opname == "STORE_DEREF" and each.argval in code.co_freevars
        if is_outer or each.opname == "STORE_GLOBAL":
            return True
    changeable = list, dict, set, Iterator, random.Random, np.random.Generator
    return any(isinstance(each, changeable) for each in getclosurevars(function).nonlocals.values())
