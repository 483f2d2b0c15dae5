"""`State`: named values that Python and kernels share, passed to a kernel as one pointer.

Every state looks the same to a caller, so a loop that was compiled and cached once can call any
plugin's kernel. In memory a state is a row of 64-bit words: one for a number or a nested state,
and for an array its address followed by its shape.
"""

from array import array
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from numba import from_dtype, types

from .arrays import address_of
from .state_types import ListType, StateType

_NUMBERS = (
    ((bool, np.bool_), types.boolean, "q"),
    ((np.uint64,), types.uint64, "Q"),
    ((int, np.integer), types.int64, "q"),
    ((float, np.floating), types.float64, "d"),
)


class Shared:
    """A row of words that compiled code knows by its address."""

    _numba_type_: Any
    _address: int

    def _share(self, numba_type: Any, words: Iterable[int]) -> "array[int]":
        memory = array("q", words)
        vars(self).update(_numba_type_=numba_type, _memory=memory, _address=memory.buffer_info()[0])
        return memory


class SharedList(Shared):
    """States or compiled kernels of one type, which a kernel can index."""

    def __init__(self, items: Iterable[Shared]) -> None:
        self.items = tuple(items)
        (item_type,) = {item._numba_type_ for item in self.items}
        self._share(ListType(item_type), (item._address for item in self.items))


class State(Shared):
    """Numbers, C-ordered arrays and other states, read as attributes by kernels and by Python.

    Numbers can be assigned to, and arrays edited in place. No field changes its type.
    """

    # Each number's format and offset, and the words as they read in each format.
    _numbers: ClassVar[dict[str, tuple[str, int]]] = {}
    _views: dict[str, Any]

    def __init__(self, /, **fields: Any) -> None:
        # A short run makes dozens of states, so what their fields' kinds settle is found once.
        words: list[int] = []
        kinds: list[Any] = []
        for value in fields.values():
            if isinstance(value, np.ndarray) and value.flags.c_contiguous:
                kinds.append((value.dtype, value.ndim))
                words += (address_of(value), *value.shape)
            elif isinstance(value, Shared):
                kinds.append(value._numba_type_.name)
                words.append(value._address)
            else:
                kinds.append(type(value))
                words.append(0)
        if (key := (*fields, *kinds)) not in _layouts:
            _layouts[key] = _layout_of(fields)
        numba_type, numbers = _layouts[key]
        memory = self._share(numba_type, words)
        raw = memoryview(memory).cast("B")
        views: dict[str, Any] = {"q": memory, "Q": raw.cast("Q"), "d": raw.cast("d")}
        for name, (code, at) in numbers.items():
            value = fields.pop(name)
            views[code][at] = value.item() if isinstance(value, np.generic) else value
        vars(self).update(fields, _numbers=numbers, _views=views)

    def __getattr__(self, name: str) -> Any:
        try:
            code, at = self._numbers[name]
        except KeyError:
            raise AttributeError(f"this state has no field {name!r}") from None
        return self._views[code][at]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._numbers:
            raise AttributeError(f"only a state's numbers can be assigned to, and not {name!r}")
        code, at = self._numbers[name]
        self._views[code][at] = value

    def __reduce__(self) -> tuple[Any, ...]:
        # Addresses mean nothing in another process, so the words are laid out again there.
        fields = self._numba_type_.fields
        values = {name: getattr(self, name) for name in fields}
        for name in self._numbers:
            values[name] = np.dtype(fields[name][0].name).type(values[name])
        return _rebuild, (type(self), values)


class Scratch(State):
    """A state on which no later step of a run depends, so that it is never saved or put back."""


def _rebuild(cls: type[State], fields: dict[str, Any]) -> State:
    state = cls.__new__(cls)
    State.__init__(state, **fields)
    return state


def _number_type(name: str, value: Any) -> tuple[Any, str]:
    for python_types, numba_type, code in _NUMBERS:
        if isinstance(value, python_types):
            return numba_type, code
    raise TypeError(
        f"a state holds numbers, C-ordered arrays and states, but {name!r} is {value!r:.60}"
    )


_layouts: dict[tuple[Any, ...], tuple[StateType, dict[str, tuple[str, int]]]] = {}


def _layout_of(fields: dict[str, Any]) -> tuple[StateType, dict[str, tuple[str, int]]]:
    """Return the type of a state with such fields, and the format and offset of each number."""
    layout, numbers, offset = [], {}, 0
    for name, value in fields.items():
        words = 1
        if isinstance(value, Shared):
            field_type = value._numba_type_
        elif isinstance(value, np.ndarray) and value.flags.c_contiguous:
            field_type = types.Array(from_dtype(value.dtype), value.ndim, "C")
            words += value.ndim
        else:
            field_type, code = _number_type(name, value)
            numbers[name] = code, offset
        layout.append((name, field_type, offset))
        offset += words
    return StateType(tuple(layout)), numbers
