"""Objects that compile on first use."""

from functools import cached_property
from typing import Any


class Lazy:
    """Leaves its cached properties, which hold compiled code and scratch space, out of a pickle."""

    def prepare(self) -> None:
        """Compile now."""
        for name in filter(self._is_cached, dir(type(self))):
            getattr(self, name)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not self._is_cached(name)}

    def _is_cached(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)
