"""`State`: named values that Python and kernels share, passed to a kernel as one pointer.

Every state looks the same to a caller, so a loop that was compiled and cached once can call any
plugin's kernel. In memory a state is a row of 64-bit words: one for a number or a nested state,
and for an array its address followed by its shape.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numba import from_dtype, types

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

    def _share(self, numba_type: Any, words: Iterable[int]) -> None:
        memory = np.array(list(words), np.int64)
        address = memory.ctypes.data
        vars(self).update(_numba_type_=numba_type, _memory=memory, _address=address)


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

    _numbers: ClassVar[dict[str, tuple[memoryview, int]]] = {}

    def __init__(self, /, **fields: Any) -> None:
        words: list[int] = []
        layout, numbers = [], {}
        for name, value in fields.items():
            offset = len(words)
            if isinstance(value, Shared):
                field_type = value._numba_type_
                words.append(value._address)
            elif isinstance(value, np.ndarray) and value.flags.c_contiguous:
                field_type = _array_type(value.dtype, value.ndim)
                words += [value.ctypes.data, *value.shape]
            else:
                field_type, code = _number_type(name, value)
                numbers[name] = code, offset
                words.append(0)
            layout.append((name, field_type, offset))
        self._share(_state_type(tuple(layout)), words)
        raw = vars(self)["_memory"].data.cast("B") if words else None
        views = {name: (raw.cast(code), at) for name, (code, at) in numbers.items() if raw}
        vars(self).update({k: v for k, v in fields.items() if k not in numbers}, _numbers=views)
        for name in numbers:
            value = fields[name]
            setattr(self, name, value.item() if isinstance(value, np.generic) else value)

    def __getattr__(self, name: str) -> Any:
        try:
            view, at = self._numbers[name]
        except KeyError:
            raise AttributeError(f"this state has no field {name!r}") from None
        return view[at]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._numbers:
            raise AttributeError(f"only a state's numbers can be assigned to, and not {name!r}")
        view, at = self._numbers[name]
        view[at] = value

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


_state_type = cache(StateType)


@cache
def _array_type(dtype: np.dtype[Any], dimensions: int) -> Any:
    return types.Array(from_dtype(dtype), dimensions, "C")
