"""The registry: every component that the installed plugins offer, by kind and name."""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points, version
from typing import Any, NamedTuple

import pluggy
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..api import hooks as hookspecs
from ..api.component import NEEDS, PROJECT, Component
from ..api.loss import Loss
from ..errors import ContractError, InputError, PluginWarning, suggest
from ..models.definitions import Expression, PythonCall
from ..models.function import Function
from ..models.real_functions import Unprotected

HOOKS = {
    re.sub(r"^cgp_|(?<=ss)es$|s$", "", name): name
    for name in vars(hookspecs)
    if name.startswith("cgp_")
}
# Any other kind is a `Component`.
PLAIN_KINDS: dict[str, Any] = {"function": Function, "loss": Loss}
OUR_PACKAGE, SCRIPT = "cgp-plugins", "script"


class Entry(NamedTuple):
    component: Any
    package: str

    @property
    def names(self) -> set[str]:
        name = self.component.name
        return {name, f"{self.package}:{name}", getattr(self.component, "symbol", None) or name}


class Registry:
    def __init__(self) -> None:
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        self.faults: dict[str, BaseException] = {}
        self._packages: dict[str, str] = {}
        """The package of each plugin's top-level module."""

    def load_installed(self) -> None:
        """Load each plugin apart, since pluggy's own loader stops at the first broken one."""
        for point in entry_points(group=PROJECT):
            package = point.dist.name if point.dist else point.module
            try:
                _check_version(point)
                offers = _offers(point.load())
            except (Exception, SystemExit) as error:
                self.faults[f"{point.name} [{package}]"] = error
                message = f"The plugin {point.name!r} of the package {package} is not loaded. "
                warnings.warn(f"{message}{type(error).__name__}: {error}", PluginWarning, 1)
                continue
            self._packages[point.module.partition(".")[0]] = package
            for kind, component in offers:
                self.entries[kind].append(Entry(component, package))

    def components(self, kind: str) -> list[Any]:
        return [entry.component for entry in self.entries[kind]]

    def claims(self, kind: str, name: str) -> list[Entry]:
        return [entry for entry in self.entries[kind] if name in entry.names]

    def find(self, kind: str, name: str, package: str | None = None) -> Any:
        """`package` is whose word the name is. A user's is ambiguous if two packages offer it."""
        claims: Sequence[Entry] = self.claims(kind, name)
        if package:
            claims = meant_by(package, claims)
        if not claims:
            raise self.unknown(kind, name, [each.name for each in self.components(kind)])
        if len(claims) > 1:
            choices = " or ".join(f"{each.package}:{each.component.name}" for each in claims)
            raise InputError(
                f"More than one package offers the {kind} {name!r}. Write {choices}, or "
                "uninstall one."
            )
        return claims[0].component

    def spelt(self, kind: str, component: Any, package: str | None = None) -> str:
        """Return the shortest name by which `find` gives the component."""
        claims: Sequence[Entry] = self.claims(kind, component.name)
        if package:
            claims = meant_by(package, claims)
        if all(each.component is component for each in claims):
            return component.name
        return f"{self.package_offering(component)}:{component.name}"

    def package_offering(self, component: Any) -> str:
        """What nobody has offered is the engine's own."""
        everything = (entry for entries in self.entries.values() for entry in entries)
        return next(
            (each.package for each in everything if each.component is component), OUR_PACKAGE
        )

    def package_defining(self, cls: type) -> str:
        return self._packages.get(cls.__module__.partition(".")[0], SCRIPT)

    def package_of(self, function: Function) -> str:
        if isinstance(function, Unprotected):
            return OUR_PACKAGE
        if isinstance(function.exact, Expression | PythonCall):
            return SCRIPT
        # By name where need be, since a function that was pickled is a copy.
        claims = self.claims("function", function.name)
        own = [entry for entry in claims if entry.component == function] or claims
        return own[0].package if own else SCRIPT

    def unknown(self, what: str, name: str, known: list[str]) -> InputError:
        message = f"There is no {what} {name!r}. {suggest(name, known)}"
        if self.faults:
            message += f" These plugins failed to load: {', '.join(self.faults)}."
        return InputError(message)


def meant_by(package: str, claims: Sequence[Entry]) -> Sequence[Entry]:
    """Of those that have a name, a package means its own, then ours, and only then a stranger's."""
    for preferred in (package, OUR_PACKAGE):
        if own := [each for each in claims if each.package == preferred]:
            return own
    return claims


@cache
def registry() -> Registry:
    loaded = Registry()
    loaded.load_installed()
    return loaded


def find_component(kind: str, name: str) -> Any:
    """Return the component, function or loss of a name.

    A name that two packages offer is refused, so a plugin should write `package:name`, such as
    `cgp-plugins:add`. It cannot call this while it is being imported.
    """
    return registry().find(kind, name)


def register(kind: str, component: Component | Function | Loss) -> None:
    """Offer a component without packaging it. It replaces one of its name that was so offered."""
    if kind not in HOOKS:
        raise InputError(f"There is no kind of component {kind!r}. {suggest(kind, HOOKS)}")
    _check_type(kind, component)
    entries = registry().entries[kind]
    entries[:] = [each for each in entries if f"{SCRIPT}:{component.name}" not in each.names]
    entries.append(Entry(component, SCRIPT))


def _check_version(point: EntryPoint) -> None:
    """pip only warns when one package's upgrade breaks what another requires."""
    if point.dist is None or point.dist.name == OUR_PACKAGE:
        return
    for needed in map(Requirement, point.dist.requires or ()):
        is_us = canonicalize_name(needed.name) == OUR_PACKAGE and needed.marker is None
        if is_us and not needed.specifier.contains(version(OUR_PACKAGE), prereleases=True):
            raise ContractError(f"it needs {needed}, and this is {version(OUR_PACKAGE)}")


def _offers(plugin: object) -> list[tuple[str, Any]]:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    implemented = {
        caller.name
        for caller in manager.get_hookcallers(plugin) or ()
        # A plugin may mark a hook of later versions as optional.
        if caller.has_spec() or not all(each.optionalhook for each in caller.get_hookimpls())
    }
    for name in implemented - {*HOOKS.values()}:
        raise ContractError(f"This version has no hook {name!r}. {suggest(name, HOOKS.values())}")
    for name in {*HOOKS.values()} & {*dir(plugin)} - implemented:
        raise ContractError(f"{name} lacks the decorator @cgp_plugins.hookimpl")
    if not manager.get_hookcallers(plugin):
        raise ContractError("it has no function with the decorator @cgp_plugins.hookimpl")
    offers = [
        (kind, component)
        for kind, hook in HOOKS.items()
        for components in getattr(manager.hook, hook)()
        for component in components
    ]
    for offer in offers:
        _check_type(*offer)
    return offers


def _check_type(kind: str, component: Any) -> None:
    expected = PLAIN_KINDS.get(kind, Component)
    if not isinstance(component, expected):
        raise ContractError(f"a {kind} must be a {expected.__name__}, not {component!r:.80}")
    for used in {*getattr(component, "uses", ())} - HOOKS.keys():
        raise ContractError(f"{component.name} uses {used!r}. {suggest(used, HOOKS)}")
    for need in {*(getattr(component, "needs", None) or ())} - NEEDS.keys():
        raise ContractError(f"{component.name} needs {need!r}. {suggest(need, NEEDS)}")
