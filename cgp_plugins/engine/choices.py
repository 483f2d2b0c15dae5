"""From the names and settings that a user gives to a checked choice of components."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..api.component import Component
from ..api.problem import Problem
from ..api.setting import TRUTH, Setting
from ..errors import ContractError, InputError, suggest
from ..kernels.kernel import Kernel
from .registry import HOOKS, OUR_PACKAGE, PLAIN_KINDS, registry

# Plugins that are older than these settings may have their own of the same names.
_giving_way = partial(Setting, gives_way=True)

RUN = Component(
    "run",
    dict,
    "Settings of every run.",
    settings=[
        Setting("functions", list, None, "what nodes may compute; by default the problem's set"),
        _giving_way("loss", str, None, "what a row's answer costs; by default mse, or 1 - MCC"),
        _giving_way(
            "objectives", list, None, "error, and then size or depth; with several, a front is kept"
        ),
        _giving_way(
            "scaling",
            str,
            None,
            "of the inputs; by default minmax for a table. With none, the target is raw too",
            choices=("minmax", "standard", "none"),
            tune=False,
        ),
        _giving_way(
            "max_cases", int, None, "the rows that a replacement scheme looks at", at_least=1
        ),
        _giving_way(
            "tolerance",
            float,
            None,
            "the error that a scheme overlooks, in standard deviations of the target",
            at_least=0,
        ),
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
        _giving_way(
            "max_error",
            int,
            None,
            "how far a circuit's outputs may be off, as a number",
            at_least=0,
        ),
        _giving_way(
            "max_depth",
            int,
            None,
            "the most gates on a path of a circuit",
            at_least=1,
            at_most=10**9,
        ),
        Setting(
            "stagnation",
            int,
            None,
            "stop after this many generations without improvement; 0 is never",
            at_least=0,
        ),
    ],
    uses=["representation", "reorder"],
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
        name = kind != "reorder" and (unused.pop(kind, None) or _default(kind, chosen))
        if name and kind not in chosen:
            chosen[kind] = registry().find(kind, str(name))
            pending += chosen[kind].uses
    chosen |= _reorder(chosen, unused)
    if "mutation" in pending and "mutation" not in chosen:
        raise InputError(
            f"The representation {chosen['representation'].name} needs a mutation, and names "
            "none. Set one, or use an optimizer that does not mutate."
        )
    choices = {kind: _settle(component, chosen, unused) for kind, component in chosen.items()}
    for key in unused:
        raise InputError(_why_unused(key, chosen))
    for kind in HOOKS.keys() - chosen.keys() - PLAIN_KINDS.keys():
        if name := next(filter(None, (each.defaults.get(kind) for each in chosen.values())), None):
            choices[kind] = _settle(registry().find(kind, name), chosen, {})._replace(is_spare=True)
    return choices


def _reorder(chosen: dict[str, Component], unused: dict[str, Any]) -> dict[str, Component]:
    """It is a name, or true for the usual one. It gives way to a plugin's setting of this name."""
    if any(setting.name == "reorder" for each in chosen.values() for setting in each.settings):
        return {}
    given = unused.pop("reorder", None)
    if given is None:
        given = _default("reorder", chosen) or False
    name = str(given)
    if name.lower() in TRUTH:
        name = f"{OUR_PACKAGE}:shuffle" if TRUTH[name.lower()] else ""
    return {"reorder": registry().find("reorder", name)} if name else {}


def declared_settings(optimizer: str, representation: str | None) -> set[str]:
    """Return the names of the settings that a run with these would take."""
    roots = {"optimizer": registry().find("optimizer", optimizer)}
    choices = choose(roots, {"representation": representation})
    return {key for choice in choices.values() for key in _keys(choice.component)}


def keys_in_use(choices: Mapping[str, Choice]) -> Iterator[tuple[str, Choice, Setting]]:
    """Yield each setting that the search reads, under the shortest key that names it."""
    used = [choice for choice in choices.values() if not choice.is_spare]
    components = [choice.component for choice in used]
    for choice in used:
        for setting in choice.component.settings:
            prefix = (
                ""
                if _owners(setting.name, components) == [choice.component]
                else f"{choice.component.name}."
            )
            yield prefix + setting.name, choice, setting


def settings_in_use(choices: Mapping[str, Choice]) -> dict[str, Any]:
    """Spell out a run's components and settings, with their defaults."""
    kinds = [
        kind for kind in choices if kind not in ("run", "problem") and not choices[kind].is_spare
    ]
    values = {key: choice.values[setting.keyword] for key, choice, setting in keys_in_use(choices)}
    return {kind: choices[kind].component.name for kind in kinds} | values


def _default(kind: str, chosen: dict[str, Component]) -> Any:
    return next((each.defaults[kind] for each in chosen.values() if kind in each.defaults), None)


def _settle(component: Component, chosen: dict[str, Component], unused: dict[str, Any]) -> Choice:
    values = {}
    for setting in component.settings:
        key = f"{component.name}.{setting.name}"
        is_bare = key not in unused and setting.name in unused
        if is_bare and component in (owners := _owners(setting.name, [*chosen.values()])):
            key = setting.name
            if len(owners) > 1:
                names = " or ".join(f"{each.name}.{key}" for each in owners)
                raise InputError(f"The setting {key!r} is ambiguous. Say {names}.")
        given = unused.pop(key, None)
        is_default = given is None and setting.name not in HOOKS.keys() - PLAIN_KINDS.keys()
        values[setting.keyword] = setting.parse(
            _default(setting.name, chosen) if is_default else given
        )
    return Choice(component, values)


def _owners(key: str, components: list[Component]) -> list[Component]:
    owners = [each for each in components if key in _keys(each)]
    firm = [each for each in owners if any(not s.gives_way for s in each.settings if s.name == key)]
    return firm or owners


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
        reason = ": its optimizer does not breed from two parents" * key.startswith("crossover")
        users = " or ".join(owners)
        return f"Nothing in this run uses the setting {key!r}{reason}. It is for {users}."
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
