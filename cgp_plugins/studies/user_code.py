"""Digests of the user's own code and of the values that it reads, each under a dotted name.

Installed packages are left out, since a study records their versions.
"""

import dis
import hashlib
import site
import sys
import sysconfig
from argparse import Namespace
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from numbers import Number
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from ..api.problem import Problem
from ..kernels.kernel import BoundKernel
from ..kernels.snapshot import snapshot

_PLAIN = Number | str | bytes | range | slice | PurePath | Enum | np.generic | None
# What Python itself puts in a class.
_BOOKKEEPING = ("__module__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl")

Parts = Iterator[tuple[str, Any]]


def digests_of(name: str, holder: Any) -> dict[str, str]:
    """`holder` is a problem, a component, a function or a loss."""
    digests: dict[str, Any] = defaultdict(hashlib.sha256)
    waiting, seen = deque(_code_in(name, holder)), {}
    while waiting:
        path, value = waiting.popleft()
        digests[path].update(_own_bytes(value) + b"\0")
        if not isinstance(value, _PLAIN) and id(value) not in seen:
            seen[id(value)] = value
            waiting.extend(_parts(path, value))
    return {path: digest.hexdigest()[:16] for path, digest in digests.items()}


def _code_in(path: str, holder: Any) -> Parts:
    if _is_users(type(holder)):
        yield path, holder
        return
    for name, value in vars(holder).items():
        if isinstance(value, Problem):
            yield from _code_in(path, value)
        elif isinstance(value, BoundKernel) or (callable(value) and not _is_ours(value)):
            yield f"{path}.{name.lstrip('_')}", value


def _own_bytes(value: Any) -> bytes:
    """No `repr` of an object, since that may hold an address."""
    if isinstance(value, _PLAIN):
        return repr(value).encode()
    if isinstance(value, CodeType):
        return value.co_code + repr(value.co_names).encode()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return repr(value.shape).encode() + value.tobytes()
    if isinstance(value, FunctionType | type | ModuleType) and _is_users(value):
        return b""
    is_named = isinstance(value, ModuleType) or callable(value)
    return str(getattr(value, "__name__", "") if is_named else type(value).__name__).encode()


def _parts(path: str, value: Any) -> Parts:
    if isinstance(value, FunctionType) and _is_users(value):
        yield path, (value.__code__, value.__defaults__, value.__kwdefaults__)
        yield from _variables(path, value)
    elif isinstance(value, type) and _is_users(value):
        yield path, value.__bases__
        yield from _attributes(path, vars(value))
    elif isinstance(value, BoundKernel):
        yield path, value.kernel
        yield from _attributes(path, snapshot(value.state))
    elif _is_users(type(value)) or isinstance(value, SimpleNamespace | Namespace):
        yield path, type(value)
        yield from _attributes(path, getattr(value, "__dict__", {}))
        yield from ((path, item) for item in _items(value))
    else:
        yield from ((path, item) for item in _items(value))


def _items(value: Any) -> list[Any]:
    match value:
        case CodeType():
            return list(value.co_consts)
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case property():
            return [value.fget]
        case list() | tuple():
            return list(value)
        case dict():
            return list(value.items())
        case set() | frozenset():
            return sorted(repr(item) for item in value if isinstance(item, _PLAIN))
        case pd.DataFrame():
            return list(value.items())
        case pd.Series():
            return [value.to_numpy()]
        case np.ndarray() if value.dtype.hasobject:
            return list(value.flat)
    # A kernel, a function of numba's or a cached one.
    return [value.__wrapped__] if callable(value) and hasattr(value, "__wrapped__") else []


def _attributes(path: str, values: Mapping[str, Any]) -> Parts:
    return ((f"{path}.{name}", values[name]) for name in values if name not in _BOOKKEEPING)


def _variables(path: str, function: FunctionType) -> Parts:
    """Yield the global and enclosing variables, and what it reads from the user's modules."""
    steps = list(_instructions(function.__code__))
    names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    values = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            values[name] = cell.cell_contents
    yield from _attributes(path, values)
    read = [step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")]
    for name, module in values.items():
        if isinstance(module, ModuleType) and _is_users(module):
            used = {each: vars(module)[each] for each in read if each in vars(module)}
            yield from _attributes(f"{path}.{name}", used)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _is_ours(value: Any) -> bool:
    return str(getattr(value, "__module__", "")).startswith("cgp_plugins.")


def _is_users(value: FunctionType | type | ModuleType) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
    if name.partition(".")[0] in ("cgp_plugins", *sys.builtin_module_names):
        return False
    return not _is_installed(getattr(sys.modules.get(name), "__file__", None) or "")


@cache
def _is_installed(file: str) -> bool:
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    return any(Path(file).is_relative_to(folder) for folder in folders)
