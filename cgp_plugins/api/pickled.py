"""Send objects to a worker by value, since it has neither our files nor our script."""

import io
import pickle
import sys
from functools import cached_property, lru_cache
from types import FunctionType
from typing import Any, Generic, TypeVar

import cloudpickle

from ..kernels.kernel import Kernel, inline

T = TypeVar("T")


class Pickled(Generic[T]):
    """Packed at most once, and unpacked only in a run, so that a fault fails that run alone."""

    def __init__(self, contents: T) -> None:
        self.contents = contents

    @cached_property
    def contents(self) -> T:
        return _unpack(self.packed)

    @cached_property
    def packed(self) -> bytes:
        stream = io.BytesIO()
        _Packer(stream).dump(self.contents)
        return stream.getvalue()

    def __getstate__(self) -> dict[str, bytes]:
        return {"packed": self.packed}


# A worker keeps a script's kernels compiled from one run to the next.
_unpack = lru_cache(maxsize=2)(pickle.loads)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Kernel) and _is_from_a_script(value.function):
            return _call, (Kernel, value.function, value.options)
        is_helper = isinstance(value, FunctionType) and hasattr(value, "inline_options")
        if is_helper and _is_from_a_script(value):
            code, scope = value.__code__, value.__globals__
            plain = FunctionType(code, scope, None, value.__defaults__, value.__closure__)
            return _call, (inline, plain, value.inline_options)
        return super().reducer_override(value)


def _is_from_a_script(function: Any) -> bool:
    """Whether it cannot be found by name, as in a file that `runpy` has run."""
    is_in_a_module = function.__module__ != "__main__" and function.__module__ in sys.modules
    return not is_in_a_module or "<locals>" in function.__qualname__


def _call(decorator: Any, function: Any, options: dict[str, Any]) -> Any:
    return decorator(function, **options)
