"""The state of a toolbox's optimizer and operators, wherever in their objects it lies.

Before the search, this finds the objects that they are made of. Their other attributes are values,
which are saved, and later put back into objects that the same call has made again.
"""

import dis
import random
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from inspect import getclosurevars
from logging import Logger
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from deap import base

from ..bridge.gene_mutation import GeneMutation
from ..bridge.replacement import Replace
from ..bridge.slots import Populate
from ..contracts.problem import Rows, Task
from ..contracts.representation import Representation
from ..programs.function import Function
from .encoding import Decoder, Encoder, UnsavableError

_UNCHANGING = (
    base.Toolbox | Task | Rows | Representation | Function | Populate | Logger
    | Executor | type | ModuleType | BuiltinFunctionType | np.ufunc
)  # fmt: skip


class ComponentState:
    """`doubts` names whatever may hold state that is not saved."""

    def __init__(self, toolbox: Any) -> None:
        self.doubts: list[str] = []
        # Each object by its path, with the attributes that are objects too.
        self._objects: dict[str, tuple[Any, set[str]]] = {}
        self._seen: set[int] = set()
        self._rows = [*toolbox.task.train, *(toolbox.task.test or ())]
        # Restoring the optimizer starts a scheme afresh, so it comes first.
        self._explore(toolbox.optimizer, "optimizer")
        if (fitness := toolbox.task.stateful) is not None:
            self._explore(fitness, "the fitness")
        for slot, built in toolbox.built.items():
            self._explore(built, slot)
        for slot, registered in vars(toolbox).items():
            if isinstance(registered, partial) and slot != "map":
                self._explore(registered, f"toolbox.{slot}")

    def _explore(self, value: Any, path: str) -> None:
        if isinstance(value, _UNCHANGING) or id(value) in self._seen:
            return
        self._seen.add(id(value))
        if isinstance(value, FunctionType):
            if _may_keep_state(value):
                self.doubts.append(f"the variables that {path} ({value.__qualname__}) shares")
        elif isinstance(value, partial):
            self._explore(value.func, path)
            for name, argument in (*enumerate(value.args), *value.keywords.items()):
                self._explore_part(argument, f"{path}({name})")
        elif isinstance(value, MethodType | GeneMutation):
            self._explore(getattr(value, "__self__", None) or value.function, path)  # type: ignore[union-attr]
        elif isinstance(value, list | tuple | dict):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self._explore_part(item, f"{path}[{key!r}]")
        elif hasattr(value, "saved_state"):
            self._objects[path] = value, set()
            if isinstance(value, Replace) and not value.has_kernel:
                self._explore(value.built, f"{path}.function")
        elif hasattr(value, "__dict__") and not _is_from_a_library(value):
            parts = {name for name, each in vars(value).items() if not self._is_value(each)}
            self._objects[path] = value, parts
            for name in sorted(parts):
                self._explore(vars(value)[name], f"{path}.{name}")
        elif not any(value is part for part in self._rows):
            self.doubts.append(f"{path}, which is a {type(value).__qualname__}")

    def _explore_part(self, part: Any, path: str) -> None:
        """An argument or an item cannot be assigned to, so a value there is changed in place."""
        if not self._is_value(part):
            self._explore(part, path)
        elif isinstance(part, list | dict | set | np.ndarray):
            self._objects[path] = _InPlace(part), set()

    def _is_value(self, value: Any) -> bool:
        if any(value is part for part in self._rows):
            return False
        try:
            Encoder()(value)
        except UnsavableError:
            return False
        return True

    def saved(self, encode: Encoder) -> dict[str, Any]:
        saved = {}
        for path, (owner, parts) in self._objects.items():
            if hasattr(owner, "saved_state"):
                values = {"": owner.saved_state()}
            else:
                values = {name: each for name, each in vars(owner).items() if name not in parts}
            saved[path] = {name: _named(encode, values[name], f"{path}.{name}") for name in values}
        return saved

    def restore(self, saved: dict[str, Any], decode: Decoder) -> None:
        for path, (owner, parts) in self._objects.items():
            values = {name: decode(data) for name, data in saved.get(path, {}).items()}
            if hasattr(owner, "restore_state"):
                for value in values.values():
                    owner.restore_state(value)
                continue
            for name in vars(owner).keys() - parts - values.keys():
                del vars(owner)[name]
            vars(owner).update(values)


class _InPlace:
    def __init__(self, value: Any) -> None:
        self._value = value

    def saved_state(self) -> Any:
        return self._value

    def restore_state(self, saved: Any) -> None:
        if isinstance(self._value, dict | set):
            self._value.clear()
            self._value.update(saved)
        elif isinstance(self._value, list):
            self._value[:] = saved
        elif self._value.flags.writeable:
            self._value[...] = saved


def _named(encode: Encoder, value: Any, path: str) -> Any:
    try:
        return encode(value)
    except UnsavableError as error:
        raise UnsavableError(f"{path.rstrip('.')} holds {error}") from None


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
