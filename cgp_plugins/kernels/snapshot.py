"""Copy the numbers and arrays of a `State`, and put them back."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np

from .kernel import CompiledKernel
from .state import Scratch, State


def snapshot(*states: State, without: Iterable[State] = ()) -> dict[str, Any]:
    """Copy all that kernels could change, under names such as "0.marks.count"."""
    seen = set(map(id, without))
    return dict(
        field for at, state in enumerate(states) for field in _fields_of(state, str(at), seen)
    )


def _fields_of(value: Any, path: str, seen: set[int]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, CompiledKernel):
        yield from _fields_of(value.state, f"{path}.state", seen)
    elif isinstance(value, State):
        if not isinstance(value, Scratch) and id(value) not in seen:
            seen.add(id(value))
            for name in value._numba_type_.fields:
                yield from _fields_of(getattr(value, name), f"{path}.{name}", seen)
    elif value.flags.writeable if isinstance(value, np.ndarray) else np.isscalar(value):
        yield path, np.array(value)


def restore(values: Mapping[str, Any], *states: State) -> None:
    for path, value in values.items():
        at, *outer, name = path.split(".")
        if isinstance(states[int(at)], Scratch):
            continue
        owner = reduce(getattr, outer, states[int(at)])
        if isinstance(present := getattr(owner, name), np.ndarray):
            present[...] = value
        else:
            setattr(owner, name, value.item())


class InitialState:
    """What a kernel was bound with, so that each run can start from it."""

    def __init__(self, state: State) -> None:
        self._state, self.is_used = state, False
        self._initial = self._after_run = snapshot(state)

    @contextmanager
    def restored(self) -> Iterator[None]:
        if not self.is_used:  # Then what has changed since the last run is its owner's edit.
            self._initial = self._initial | {
                path: value
                for path, value in snapshot(self._state).items()
                if value.tobytes() != self._after_run[path].tobytes()
            }
        restore(self._initial, self._state)
        try:
            yield
        finally:
            self._after_run, self.is_used = snapshot(self._state), False
