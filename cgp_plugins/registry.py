"""The registry: every component that the installed plugins offer, by kind and name."""

import warnings
from collections import defaultdict
from functools import cache
from importlib.metadata import entry_points
from typing import Any, NamedTuple

import pluggy

from . import hookspecs
from .contracts.component import PROJECT, Component
from .errors import InputError, PluginWarning, suggest
from .programs.function import Function

HOOKS = {name[len("cgp_") : -1]: name for name in vars(hookspecs) if name.startswith("cgp_")}


class Entry(NamedTuple):
    component: Any
    package: str


class Registry:
    def __init__(self) -> None:
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        self.faults: list[str] = []

    def load_installed(self) -> None:
        """Load each plugin apart, since pluggy's own loader stops at the first broken one."""
        for point in entry_points(group=PROJECT):
            package = point.dist.name if point.dist else point.module
            try:
                self.add_plugin(point.load(), package)
            except Exception as error:
                fault = f"The plugin {point.name!r} of the package {package} is not loaded: "
                self.faults.append(f"{fault}{type(error).__name__}: {error}")
                warnings.warn(self.faults[-1], PluginWarning, stacklevel=1)

    def add_plugin(self, plugin: object, package: str) -> None:
        manager = pluggy.PluginManager(PROJECT)
        manager.add_hookspecs(hookspecs)
        manager.register(plugin)
        manager.check_pending()
        offers = [
            (kind, component)
            for kind, hook in HOOKS.items()
            for components in getattr(manager.hook, hook)()
            for component in components
        ]
        for kind, component in offers:
            expected = Function if kind == "function" else Component
            if not isinstance(component, expected):
                raise TypeError(f"{HOOKS[kind]} gave {component!r}, not a {expected.__name__}")
        for kind, component in offers:
            self.entries[kind].append(Entry(component, package))

    def components(self, kind: str) -> list[Any]:
        return [entry.component for entry in self.entries[kind]]

    def find(self, kind: str, name: str) -> Any:
        claims = [entry for entry in self.entries[kind] if name in _names(entry.component)]
        if not claims:
            known = [component.name for component in self.components(kind)]
            raise InputError(f"There is no {kind} {name!r}. {suggest(name, known)}")
        if len(claims) > 1:
            packages = " and ".join(entry.package for entry in claims)
            raise InputError(f"The {kind} {name!r} is offered by {packages}. Uninstall one.")
        return claims[0].component


def _names(component: Any) -> tuple[str | None, ...]:
    return component.name, getattr(component, "symbol", None)


@cache
def registry() -> Registry:
    loaded = Registry()
    loaded.load_installed()
    return loaded
