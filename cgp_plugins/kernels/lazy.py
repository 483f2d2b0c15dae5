"""Objects that compile on first use, and leave the result out of their pickles and copies."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class _Scratch(dict[str, Any]):
    """It empties itself in a pickle, even that of a toolbox slot, into which DEAP copies it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Scratch, ()


class Lazy:
    """The base of an object whose `lazy` properties are left out of its pickles and copies."""

    _scratch: _Scratch

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        instance = super().__new__(cls)
        instance._scratch = _Scratch()
        return instance


class lazy(Generic[T]):  # noqa: N801 (a decorator, like `property`)
    """A cached property of a `Lazy`."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make, self._name, self.__doc__ = make, make.__name__, make.__doc__

    def __get__(self, instance: Lazy, owner: type | None = None) -> T:
        if instance is None:
            return self
        scratch = instance._scratch
        if self._name not in scratch:
            scratch[self._name] = self._make(instance)
        return scratch[self._name]
