"""What a run has changed in one object, and how to make that change again or take it back.

Only what has changed is state. The rest is its owner's data, and is neither saved nor written to.
"""

import random
import re
from abc import ABC, abstractmethod
from collections import deque
from copy import deepcopy
from typing import Any

import numpy as np

from ...api.individual import Fitness, Individual
from .encoding import Encoder, is_savable

GENERATORS = random.Random | np.random.Generator | np.random.RandomState
SCALARS = bool | int | float | str | bytes | np.number | np.bool_ | None
# How `kernels.snapshot` names a field.
_FIELD = re.compile(r"\d+\.\w")


class Tracked(ABC):
    """What has once changed stays state, even if the next process finds it at its latest value."""

    kind: str
    """Its name in a checkpoint."""
    contents: Any = None
    """The value itself, or the items that it was found with, unless its owner gives its state."""

    @abstractmethod
    def changes(self) -> Any:
        """Return values that can be saved, or None if there is no change."""

    @abstractmethod
    def apply(self, changes: Any) -> None: ...

    @abstractmethod
    def undo(self) -> None:
        """Make the object as it was first seen."""


class Items(Tracked):
    """Which values a list or a dict holds, or an object's `vars`. Each value has its own record."""

    kind = "items"

    def __init__(self, container: list[Any] | dict[Any, Any]) -> None:
        self._container = container
        self.contents = self.first = self._items()
        self.changed_keys: set[Any] = set()
        self._has_new_keys = False

    def _items(self) -> dict[Any, Any]:
        container = self._container
        return dict(enumerate(container) if isinstance(container, list) else container.items())

    def _fill(self, items: dict[Any, Any]) -> None:
        if isinstance(self._container, list):
            self._container[:] = items.values()
            return
        self._container.clear()
        for key, value in items.items():
            self._container[key] = value

    def _replaced(self, items: dict[Any, Any]) -> list[Any]:
        first = self.first
        return [key for key in items if key not in first or not _is_same(first[key], items[key])]

    def changes(self) -> Any:
        items = self._items()
        self._has_new_keys |= list(items) != list(self.first)
        if self._has_new_keys and isinstance(self._container, list):
            self.changed_keys.update(items)
        # A function or an object in another's place is a part of the component, and no value.
        replaced = (key for key in self._replaced(items) if key not in self.changed_keys)
        self.changed_keys.update([key for key in replaced if is_savable(self.first.get(key))])
        values = {key: value for key, value in items.items() if key in self.changed_keys}
        if self._has_new_keys:
            return values, list(items)
        return (values, None) if values else None

    def apply(self, changes: Any) -> None:
        values, keys = changes
        items = self._items() | values
        self.changed_keys.update(values)
        self._has_new_keys |= keys is not None
        self._fill(items if keys is None else {key: items[key] for key in keys if key in items})

    def undo(self) -> None:
        items = self._items()
        if self._replaced(items) or list(items) != list(self.first):
            self._fill(self.first)


def _is_same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    return type(one) is type(other) and isinstance(one, SCALARS) and bool(one == other)


class Whole(Tracked):
    """An array, a set, a deque, an individual, a fitness or a random generator."""

    kind = "whole"

    def __init__(self, value: Any) -> None:
        self.contents = self.value = value
        self.has_changed = False
        self._first = deepcopy(contents_of(value))
        self._first_form = self._form()

    def _form(self) -> Any:
        if isinstance(self.value, np.ndarray):
            return hash(self.value.tobytes())
        encode = Encoder(may_pickle=True)
        return encode(contents_of(self.value)), encode.individuals

    def changes(self) -> Any:
        self.has_changed = self.has_changed or self._form() != self._first_form
        return contents_of(self.value) if self.has_changed else None

    def apply(self, changes: Any) -> None:
        if isinstance(self.value, np.ndarray) and np.shape(changes) != self.value.shape:
            return  # Another array has taken the place of the one that was changed.
        self.has_changed = True
        fill(self.value, changes)

    def undo(self) -> None:
        if self._form() != self._first_form:
            fill(self.value, deepcopy(self._first))


def contents_of(value: Any) -> Any:
    match value:
        case set() | deque():
            return list(value)
        case Individual():
            return value.genes, value.fitness.wvalues, vars(value)
        case Fitness():
            return value.wvalues
        case random.Random():
            return value.getstate()
        case np.random.Generator():
            return value.bit_generator.state
        case np.random.RandomState():
            return value.get_state(legacy=False)
    return np.asarray(value)


def fill(value: Any, contents: Any) -> None:
    match value:
        case set():
            value.clear()
            value.update(contents)
        case deque():
            value.clear()
            value.extend(contents)
        case Individual():
            value.genes, value.fitness.wvalues, value.__dict__ = contents
        case Fitness():
            value.wvalues = contents
        case random.Random():
            value.setstate(contents)
        case np.random.Generator():
            value.bit_generator.state = contents
        case np.random.RandomState():
            value.set_state(contents)
        case _:
            value[...] = contents


class Declared(Tracked):
    """An object that says what its state is, with `saved_state` and `restore_state`."""

    kind = "declared"

    def __init__(self, owner: Any, starts_afresh: bool) -> None:
        self._owner, self._starts_afresh = owner, starts_afresh
        self._first = None if starts_afresh else deepcopy(owner.saved_state())

    def changes(self) -> Any:
        return [self._owner.saved_state()]

    def apply(self, changes: Any) -> None:
        self._owner.restore_state(*changes)

    def undo(self) -> None:
        if not self._starts_afresh:
            self._owner.restore_state(deepcopy(self._first))


class Kernels(Tracked):
    """An adapter, whose state has snapshots of kernels, which may be bound to any array."""

    kind = "kernels"

    def __init__(self, owner: Any) -> None:
        self._owner, self._first = owner, owner.saved_state()
        self._unchanged = _arrays_in(self._first)

    def changes(self) -> Any:
        state = self._owner.saved_state()
        arrays = _arrays_in(state)
        self._unchanged = {
            place: first
            for place, first in self._unchanged.items()
            if place in arrays and arrays[place].tobytes() == first.tobytes()
        }
        for *route, field in self._unchanged:
            snapshot = state
            for key in route:
                snapshot = snapshot[key]
            del snapshot[field]
        return [state]

    def apply(self, changes: Any) -> None:
        for place in _arrays_in(*changes):
            self._unchanged.pop(place, None)
        self._owner.restore_state(*changes)

    def undo(self) -> None:
        # The others are searches, schemes and constructors, which each run starts afresh.
        if isinstance(self._first, dict) and all(map(_FIELD.match, self._first)):
            now = self._owner.saved_state()
            changed = (key for key in now if now[key].tobytes() != self._first[key].tobytes())
            self._owner.restore_state({key: self._first[key] for key in changed})


def _arrays_in(state: Any, route: tuple[Any, ...] = ()) -> dict[tuple[Any, ...], Any]:
    if isinstance(state, np.ndarray) and state.ndim and _FIELD.match(str(route[-1])):
        return {route: state}
    arrays: dict[tuple[Any, ...], Any] = {}
    if isinstance(state, tuple | dict):
        for key, item in state.items() if isinstance(state, dict) else enumerate(state):
            # Restoring the members works on a scheme's arrays, so all of those are put back.
            if key != "scheme":
                arrays |= _arrays_in(item, (*route, key))
    return arrays
