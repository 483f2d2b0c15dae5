"""A component's declaration of one setting, which validation, the listing and tuning all read."""

import keyword
import math
import operator
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..errors import InputError, suggest

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BOUNDS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}


@dataclass(frozen=True)
class Setting:
    """One setting of a component or a problem, whose `build` or `task` gets it as a keyword.

    `type` is int, float, bool, str, or list for names, and text is converted to it. A value
    outside the bounds or the `choices` is refused.
    """

    name: str
    type: Any
    default: Any
    help: str
    _: KW_ONLY
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    below: float | None = None
    choices: Sequence[str] = ()
    tune: tuple[float, float] | bool = True
    """The range to tune in, or False. True is any choice, or within 10 times the default."""
    names: str | None = None
    """The kind of component that its value names. A default then means its own package's."""

    def __post_init__(self) -> None:
        for value in (self.default, *(() if isinstance(self.tune, bool) else self.tune)):
            self.parse(value)

    @property
    def keyword(self) -> str:
        """The name as a Python argument."""
        return f"{self.name}_" if keyword.iskeyword(self.name) else self.name

    @property
    def allowed(self) -> str:
        """What values it takes, in words."""
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        kinds = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
        kinds[object] = "a file, or in Python a DataFrame"
        kind = kinds.get(self.type, "names with commas between")
        bounds = [f"{name.replace('_', ' ')} {limit:,}" for name, limit in self._bounds().items()]
        return f"{kind}, {' and '.join(bounds)}" if bounds else kind

    def parse(self, given: Any) -> Any:
        if given is None:
            return self.default
        try:
            value = _CONVERTERS[self.type](given)
            is_allowed = all(_BOUNDS[name](value, limit) for name, limit in self._bounds().items())
        except (KeyError, TypeError, ValueError, OverflowError):
            is_allowed = False
        if not is_allowed:
            raise InputError(f"{self.name} must be {self.allowed}, but is {given!r}.")
        if self.choices and value not in self.choices:
            raise InputError(f"{self.name} cannot be {given!r}. {suggest(value, self.choices)}")
        return value

    def _bounds(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in _BOUNDS if getattr(self, name) is not None}


def _to_float(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, str | Real) or math.isnan(float(value)):
        raise ValueError
    return float(value)


def _to_int(value: Any) -> int:
    if not _to_float(value).is_integer():
        raise ValueError
    is_exact = isinstance(value, Integral) or str(value).isdecimal()
    return int(value if is_exact else float(value))


def _to_bool(value: Any) -> bool:
    return bool(value) if isinstance(value, bool | np.bool_) else TRUTH[str(value).lower()]


def _to_list(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return [value] if isinstance(value, Integral) else list(value)


def _to_names(value: Any) -> str | list[str]:
    """Only its reader knows whether a comma is part of a name."""
    return list(map(str, value)) if isinstance(value, list | tuple) else str(value)


_CONVERTERS: dict[Any, Any] = {
    int: _to_int,
    float: _to_float,
    bool: _to_bool,
    str: str,
    list: _to_list,
    str | list: _to_names,
    object: lambda value: value,
}
