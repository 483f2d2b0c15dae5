"""A digest of all that goes into a kernel's machine code.

numba's disk cache notices a change to a function's own file only. This follows the helpers and
constants that the function uses, wherever they are defined.
"""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, EnumType
from functools import cache
from hashlib import sha256
from inspect import getattr_static
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.types import Type

# These change only with their version, which is part of the digest or of numba's own key.
_LIBRARIES = ("builtins", "enum", "llvmlite", "math", "numba", "numpy")
# Their `repr` says all. Python 3.14 keeps the slice of `x[0:2]` among a function's constants.
_PLAIN_VALUES = (
    int | float | complex | str | bytes | slice | range | np.generic | np.dtype | Type | None
)


def fingerprint(*roots: Any) -> str:
    digest = sha256(_compiler_extensions())
    for part in _describe(roots, (), set()):
        digest.update(repr(part).encode())
    return digest.hexdigest()[:16]


@cache
def _compiler_extensions() -> bytes:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return sha256(b"".join(map(Path.read_bytes, files)) + np.__version__.encode()).digest()


def _describe(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    """Yield the facts about `value`. `names` are those that the code which uses it mentions."""
    # numba's decorators keep the function that they were given.
    if callable(value) and _in_library(type(value).__module__):
        value = getattr(value, "__wrapped__", value)
    if isinstance(value, FunctionType) and value.__module__ and _in_library(value.__module__):
        yield value.__qualname__
    elif isinstance(value, FunctionType):
        if value not in seen:
            seen.add(value)
            yield from _describe_function(value, seen)
    elif isinstance(value, Enum):
        yield from _describe(value.value, names, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_exceptiontable
        yield from _describe(value.co_consts, names, seen)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _describe(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, sha256(value.tobytes()).digest()
    elif isinstance(value, _PLAIN_VALUES):
        yield value
    else:
        yield from _describe_namespace(value, names, seen)


def _describe_namespace(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    """Follow the attributes that the code may read from a module, a class or an instance."""
    name = getattr(value, "__name__", type(value).__name__)
    home = name if isinstance(value, ModuleType) else getattr(value, "__module__", "builtins")
    yield name
    if (id(value), names) not in seen and not _in_library(home or "builtins"):
        seen.add((id(value), names))
        attributes = tuple(getattr_static(value, each, None) for each in names)
        members = tuple(value) if isinstance(value, EnumType) else ()
        yield from _describe(attributes + members, names, seen)


def _describe_function(function: FunctionType, seen: set[Any]) -> Iterator[Any]:
    names = tuple(_names_in(function.__code__))
    used = [function.__code__, function.__defaults__, *map(function.__globals__.get, names)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            used.append(cell.cell_contents)
    yield from _describe(tuple(used), names, seen)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _in_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES
