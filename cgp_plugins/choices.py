"""From the names and settings that a user gives to a checked choice of components."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from .contracts.component import Component
from .contracts.problem import Problem
from .contracts.setting import Setting
from .errors import ContractError, InputError, suggest
from .kernels.kernel import Kernel
from .registry import HOOKS, registry

RUN = Component(
    "run",
    dict,
    "Settings of every run.",
    settings=[
        Setting("functions", list, None, "what nodes may compute; by default the problem's set"),
        Setting("linear_scaling", bool, False, "fit the output's slope and intercept", tune=False),
        Setting(
            "terms",
            int,
            None,
            "scale linearly, and add up, so many outputs",
            at_least=1,
            at_most=32,
        ),
        Setting(
            "minimise",
            bool,
            False,
            "go on after a circuit is solved, to make it smaller",
            tune=False,
        ),
        Setting(
            "stagnation",
            int,
            None,
            "stop after this many generations without improvement; 0 is never",
            at_least=0,
        ),
    ],
    uses=["representation"],
    defaults={"representation": "cgp", "selection": "neutral"},
)


class Choice(NamedTuple):
    component: Component
    values: dict[str, Any]
    is_spare: bool = False
    """The optimizer has no use for it, but it serves DEAP's own algorithms."""

    def build(self, *arguments: Any, expected: Any) -> Any:
        built = self.component.build(*arguments, **self.values)
        if not isinstance(built, expected):
            cure = "Call its `bind`." if isinstance(built, Kernel) else "See the hook reference."
            raise ContractError(f"{self.component.name}'s build returned {built!r:.60}. {cure}")
        return built


def choose(roots: dict[str, Component], given: Mapping[str, Any]) -> dict[str, Choice]:
    """Add what `roots` use to them, and hand each setting to the one component that declares it."""
    unused = {key.removesuffix("_"): value for key, value in given.items()}
    chosen = {**roots, "run": RUN}
    # The representation comes first, since it names the defaults of other kinds.
    pending = [kind for component in (RUN, *roots.values()) for kind in component.uses]
    for kind in pending:
        name = unused.pop(kind, None) or _default(kind, chosen)
        if name and kind not in chosen:
            chosen[kind] = registry().find(kind, str(name))
            pending += chosen[kind].uses
    if "mutation" in pending and "mutation" not in chosen:
        raise InputError(
            f"The representation {chosen['representation'].name} needs a mutation, and names "
            "none. Set one, or use an optimizer that does not mutate."
        )
    choices = {kind: _settle(component, chosen, unused) for kind, component in chosen.items()}
    for key in unused:
        raise InputError(_why_unused(key, chosen))
    for kind in HOOKS.keys() - chosen.keys():
        if name := _default(kind, chosen):
            choices[kind] = _settle(registry().find(kind, name), chosen, {})._replace(is_spare=True)
    return choices


def declared_settings(optimizer: str, representation: str | None) -> set[str]:
    """Return the names of the settings that a run with these would take."""
    roots = {"optimizer": registry().find("optimizer", optimizer)}
    choices = choose(roots, {"representation": representation})
    return {key for choice in choices.values() for key in _keys(choice.component)}


def keys_in_use(choices: Mapping[str, Choice]) -> Iterator[tuple[str, Choice, Setting]]:
    """Yield each setting that the search reads, under the shortest key that names it."""
    used = [choice for choice in choices.values() if not choice.is_spare]
    owners = Counter(key for choice in used for key in _keys(choice.component))
    for choice in used:
        for setting in choice.component.settings:
            prefix = f"{choice.component.name}." if owners[setting.name] > 1 else ""
            yield prefix + setting.name, choice, setting


def settings_in_use(choices: Mapping[str, Choice]) -> dict[str, Any]:
    """Spell out a run's components and settings, with their defaults."""
    kinds = [
        kind for kind in choices if kind not in ("run", "problem") and not choices[kind].is_spare
    ]
    values = {key: choice.values[setting.keyword] for key, choice, setting in keys_in_use(choices)}
    return {kind: choices[kind].component.name for kind in kinds} | values


def _default(kind: str, chosen: dict[str, Component]) -> str | None:
    return next((each.defaults[kind] for each in chosen.values() if kind in each.defaults), None)


def _settle(component: Component, chosen: dict[str, Component], unused: dict[str, Any]) -> Choice:
    values = {}
    for setting in component.settings:
        key = f"{component.name}.{setting.name}"
        if key not in unused and setting.name in unused:
            key = setting.name
            owners = [f"{each.name}.{key}" for each in chosen.values() if key in _keys(each)]
            if len(owners) > 1:
                raise InputError(f"The setting {key!r} is ambiguous. Say {' or '.join(owners)}.")
        values[setting.keyword] = setting.parse(unused.pop(key, None))
    return Choice(component, values)


def _keys(component: Component) -> Iterator[str]:
    yield from component.uses
    yield from (setting.name for setting in component.settings)


def _why_unused(key: str, chosen: dict[str, Component]) -> str:
    owners = [
        f"the {kind} {component.name}" if "*" not in component.name else "table files"
        for kind in HOOKS
        for component in registry().components(kind)
        if isinstance(component, Component) and key in _keys(component)
    ]
    if owners:
        return f"Nothing in this run uses the setting {key!r}. It is for {' or '.join(owners)}."
    known = [name for component in chosen.values() for name in _keys(component)]
    return f"There is no setting {key!r}. {suggest(key, known)}"


def find_problem(source: Any) -> tuple[Component, tuple[Any, ...]]:
    """Return the component that makes a problem of `source`, and what its `build` gets first."""
    if isinstance(source, Problem):
        return Component(type(source).__name__.lower(), lambda: source), ()
    if not isinstance(source, str | os.PathLike):
        return registry().find("problem", "*"), (source,)
    names = [component.name for component in registry().components("problem")]
    named = [name for name in names if "*" not in name]
    if isinstance(source, str):
        family = re.fullmatch(r"(.+)-(\d{1,9})", source)
        if registry().claims("problem", source) and not re.search(r"\*|-N$", source):
            return registry().find("problem", source), ()
        if family and f"{family[1]}-N" in named:
            return registry().find("problem", f"{family[1]}-N"), (int(family[2]),)
        if re.fullmatch(r"[\w-]*", source) and not Path(source).is_file():
            raise registry().unknown("problem or file", source, named)
    path = Path(source).expanduser()
    patterns = [name for name in names if "*" in name and fnmatch(path.name.lower(), name)]
    return registry().find("problem", max(patterns, key=len)), (path,)
