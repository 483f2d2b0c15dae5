"""What a checkpoint and a study need to know of a user's fitness."""

import hashlib
import inspect
from contextlib import suppress
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

from ...kernels.kernel import BoundKernel
from ...kernels.snapshot import restore, snapshot
from ...kernels.state import State


def digest_of(fitness: Any) -> str:
    """Hash a function's source, and the numbers and arrays that are bound to it."""
    function, data = fitness, []
    if isinstance(fitness, BoundKernel):
        function, data = fitness.kernel.function, list(snapshot(fitness.state).values())
    elif isinstance(fitness, partial):
        function, data = fitness.func, [*fitness.args, *fitness.keywords.values()]
    with suppress(TypeError, ValueError):
        data += inspect.getclosurevars(function).nonlocals.values()
    digest = hashlib.sha256(getattr(function, "__qualname__", type(function).__qualname__).encode())
    with suppress(OSError, TypeError):
        digest.update(inspect.getsource(function).encode())
    for each in data:
        if isinstance(each, Number | str):
            digest.update(repr(each).encode())
        elif isinstance(each, np.ndarray) and each.dtype != object:
            digest.update(each.tobytes())
    return digest.hexdigest()


class KernelState:
    def __init__(self, state: State) -> None:
        self._state = state

    def saved_state(self) -> Any:
        return snapshot(self._state)

    def restore_state(self, saved: Any) -> None:
        restore(saved, self._state)
