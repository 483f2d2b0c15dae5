"""The base of the core's states, which declare their fields."""

from inspect import get_annotations
from typing import Any

from ..kernels.state import State


class TypedState(State):
    """A state in which mypy accepts only the fields that its class annotates."""

    # mypy lets any name through these two if they are methods, but not if they are assigned.
    __getattr__ = State.__getattr__
    __setattr__ = State.__setattr__

    def __init_subclass__(cls) -> None:
        # Python comes to `__getattr__` only after a failed search, which is most of the cost.
        for name, declared in get_annotations(cls).items():
            if declared in (int, float, bool):
                setattr(cls, name, _Number(name))


class _Number:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, state: State | None, owner: type | None = None) -> Any:
        if state is None:
            return self
        code, at = state._numbers[self._name]
        return state._views[code][at]
