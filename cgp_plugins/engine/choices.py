"""From the names and settings that a user gives to a checked choice of components."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..api.component import Component
from ..api.problem import Problem
from ..api.setting import TRUTH, Setting
from ..errors import ContractError, InputError, suggest
from ..kernels.kernel import Kernel
from .registry import HOOKS, OUR_PACKAGE, PLAIN_KINDS, Entry, meant_by, registry

_BUILT_KINDS = [kind for kind in HOOKS if kind not in PLAIN_KINDS]

MAX_SIZE = Setting(
    "max_size", int, None, "the most active nodes of the result", at_least=1, at_most=2**62
)
RUN = Component(
    "run",
    dict,
    "Settings of every run.",
    settings=[
        Setting(
            "functions",
            list,
            None,
            "what nodes may compute; by default the problem's set",
            names="function",
        ),
        Setting(
            "objectives", list, None, "error, and then size or depth; with several, a front is kept"
        ),
        Setting(
            "stagnation",
            int,
            None,
            "stop after this many generations without improvement; 0 is never",
            at_least=0,
        ),
        MAX_SIZE,
    ],
    uses=["representation", "reorder"],
    defaults={"representation": "cgp", "selection": "neutral", "reorder": None},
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


def choose(
    roots: dict[str, Component],
    given: Mapping[str, Any],
    of_problem: Sequence[Setting] = (),
    value_type: type = float,
) -> dict[str, Choice]:
    """Add what `roots` use to them, and hand each setting to the one component that declares it.

    The settings `of_problem` count among those of the run. One that the representation has too is
    the representation's, and the problem gets its default.
    """
    chooser = _Chooser(roots, given, of_problem, value_type)
    choices = {kind: chooser.settle(component) for kind, component in chooser.chosen.items()}
    for setting in of_problem:
        choices["run"].values.setdefault(setting.keyword, setting.default)
    chooser.refuse_unused()
    return choices | chooser.spares()


def choose_problem(roots: dict[str, Component], given: Mapping[str, Any]) -> Choice:
    """Settle the problem's component alone, since only the problem knows its further settings."""
    return _Chooser(roots, given, ()).settle(roots["problem"])


class _Chooser:
    def __init__(
        self,
        roots: dict[str, Component],
        given: Mapping[str, Any],
        of_problem: Sequence[Setting],
        value_type: type = float,
    ) -> None:
        self._value_type = value_type
        self._given = {key.removesuffix("_"): value for key, value in given.items()}
        self._unused = dict(self._given)
        self.chosen = {**roots, "run": RUN}
        # The representation comes first, since it names the defaults of other kinds.
        pending = [(kind, user) for user in (RUN, *roots.values()) for kind in user.uses]
        self._decided = set(self.chosen)
        """The kinds that have a component, or that the user has turned off."""
        for kind, user in pending:
            if kind in self._decided:
                continue
            if component := self._component(kind, user):
                self.chosen[kind] = component
                pending += [(used, component) for used in component.uses]
            if component or self._given.get(kind) is not None:
                self._decided.add(kind)
        taken = set(_keys(self.chosen["representation"]))
        left = [setting for setting in of_problem if setting.name not in taken]
        self.chosen["run"] = replace(RUN, settings=[*RUN.settings, *left])
        if "mutation" in dict(pending) and "mutation" not in self.chosen:
            raise InputError(
                f"The representation {self.chosen['representation'].name} needs a mutation, and "
                "names none. Set one, or use an optimizer that does not mutate."
            )
        self._cede_max_size()

    def _cede_max_size(self) -> None:
        """A component with a `max_size` of its own gets the bare name, and the run has none."""
        run = self.chosen["run"]
        others = [each for each in run.settings if each is not MAX_SIZE]
        without = replace(run, settings=others)
        is_claimed = _owners(MAX_SIZE.name, (self.chosen | {"run": without}).values())
        if is_claimed and f"{run.name}.{MAX_SIZE.name}" not in self._given:
            self.chosen["run"] = without

    def _component(self, kind: str, user: Component) -> Component | None:
        """A kind that is off by default also takes true, for the usual one, and false."""
        defaults = self._defaults(kind)
        name, package = self._take(user, kind), None
        if name in (None, "") and defaults:
            name, source = defaults[0]
            package = registry().package_offering(source)
        is_optional = any(default is None for default, _ in defaults)
        if is_optional and str(name).lower() in TRUTH:
            return self._usual(kind) if TRUTH[str(name).lower()] else None
        return registry().find(kind, str(name), package) if name else None

    def _defaults(self, kind: str) -> list[tuple[Any, Component]]:
        sources = [each for each in self.chosen.values() if kind in each.defaults]
        return [(self._resolved(each.defaults[kind]), each) for each in sources]

    def _resolved(self, default: Any) -> Any:
        return default(self.chosen["optimizer"], self._value_type) if callable(default) else default

    def _named_default(self, kind: str) -> Component | None:
        for name, source in self._defaults(kind):
            if isinstance(name, str):
                return registry().find(kind, name, registry().package_offering(source))
        return None

    def _usual(self, kind: str) -> Component:
        first_built_in = meant_by(OUR_PACKAGE, registry().entries[kind])[0].component
        return self._named_default(kind) or first_built_in

    def _take(self, owner: Component, name: str) -> Any:
        """Return what is given as `owner.name`, or else as the bare name."""
        key = f"{owner.name}.{name}"
        return self._unused.pop(key if key in self._unused else name, None)

    def settle(self, component: Component) -> Choice:
        values = {}
        for setting in component.settings:
            owners = _owners(setting.name, self.chosen.values())
            if setting.name in self._given and len(owners) > 1:
                names = " or ".join(f"{each.name}.{setting.name}" for each in owners)
                raise InputError(f"The setting {setting.name!r} is ambiguous. Write {names}.")
            given = self._take(component, setting.name)
            if given is None:
                values[setting.keyword] = self._default(component, setting)
            else:
                values[setting.keyword] = setting.parse(given)
        return Choice(component, values)

    def _default(self, component: Component, setting: Setting) -> Any:
        """Return what the first component to name the setting says, or else its own default."""
        if setting.name not in _BUILT_KINDS:
            for value, source in self._defaults(setting.name):
                package = registry().package_offering(source)
                owners = _owners(setting.name, [*self.chosen.values(), component])
                claims = [Entry(each, registry().package_offering(each)) for each in owners]
                if any(each.component is component for each in meant_by(package, claims)):
                    return _as_meant(setting, setting.parse(value), package)
        if setting.names is None:
            return setting.default
        return _as_meant(setting, setting.default, registry().package_offering(component))

    def refuse_unused(self) -> None:
        if self._unused:
            raise InputError(_why_unused(next(iter(self._unused)), self.chosen))

    def spares(self) -> dict[str, Choice]:
        """Return the defaults of the kinds that the optimizer has no use for."""
        spares = {}
        for kind in _BUILT_KINDS:
            if kind in self._decided:
                continue
            if component := self._named_default(kind):
                values = {
                    each.keyword: self._default(component, each) for each in component.settings
                }
                spares[kind] = Choice(component, values, is_spare=True)
        return spares


def _as_meant(setting: Setting, value: Any, package: str) -> Any:
    """Spell a package's names of components so that they mean the same to everybody."""
    if setting.names is None:
        return value
    if isinstance(value, list | tuple):
        return [_as_meant(setting, each, package) for each in value]
    if isinstance(value, str) and len(registry().claims(setting.names, value)) > 1:
        return registry().spelt(setting.names, registry().find(setting.names, value, package))
    return value


def declared_settings(problem: Problem, optimizer: str, representation: str | None) -> set[str]:
    """Return the names of the settings that a run with these would take."""
    roots = {"optimizer": registry().find("optimizer", optimizer)}
    choices = choose(roots, {"representation": representation}, problem.settings)
    return {key for choice in choices.values() for key in _keys(choice.component)}


def keys_in_use(choices: Mapping[str, Choice]) -> Iterator[tuple[str, Choice, Setting]]:
    """Yield each setting that the search reads, under the shortest key that names it."""
    used = [choice for choice in choices.values() if not choice.is_spare]
    components = [choice.component for choice in used]
    for choice in used:
        for setting in choice.component.settings:
            if len(_owners(setting.name, components)) == 1:
                yield setting.name, choice, setting
            else:
                yield f"{choice.component.name}.{setting.name}", choice, setting


def settings_in_use(choices: Mapping[str, Choice]) -> dict[str, Any]:
    """Spell out a run's components and settings, with their defaults.

    They are stored, so a built-in's name stays bare whatever else is installed, and a run
    without a size limit says nothing of one.
    """
    names = {
        kind: registry().spelt(kind, choice.component, OUR_PACKAGE)
        for kind, choice in choices.items()
        if kind not in ("run", "problem") and not choice.is_spare
    }
    values = {
        key: choice.values[setting.keyword]
        for key, choice, setting in keys_in_use(choices)
        if setting is not MAX_SIZE or choice.values[setting.keyword] is not None
    }
    return names | values


def _owners(key: str, components: Iterable[Component]) -> list[Component]:
    return [each for each in components if key in _keys(each)]


def _keys(component: Component) -> Iterator[str]:
    yield from component.uses
    yield from (setting.name for setting in component.settings)


def _why_unused(key: str, chosen: dict[str, Component]) -> str:
    users = [
        _described(kind, component)
        for kind in _BUILT_KINDS
        for component in _owners(key, registry().components(kind))
    ]
    if not users:
        known = [name for component in chosen.values() for name in _keys(component)]
        return f"There is no setting {key!r}. {suggest(key, known)}"
    reason = ""
    if key.startswith("crossover"):
        reason = ": its optimizer does not breed from two parents"
    return f"Nothing in this run uses the setting {key!r}{reason}. It is for {' or '.join(users)}."


def _described(kind: str, component: Component) -> str:
    if kind == "problem_type":
        return component.help
    if component.name == "*":
        return "table files"
    return f"the {kind} {component.name}"
