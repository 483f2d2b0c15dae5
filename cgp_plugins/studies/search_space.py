"""Optuna's search space, from what the components declare."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..api.setting import Setting
from ..engine.choices import Choice, choose, keys_in_use
from ..engine.registry import registry
from ..errors import InputError, suggest
from .cell import EVOLVE, Cell, Variant
from .plan import spelt
from .study_problem import StudyProblem

# A range that spans so large a factor is searched on a logarithmic scale.
_WIDE = 20


class SearchSpace:
    """`fixed` has the optimizer and what is not tuned. `vary` overrides declared ranges."""

    def __init__(
        self, problem: StudyProblem, fixed: Mapping[str, Any], vary: Mapping[str, Any]
    ) -> None:
        self._problem, self._fixed, self._vary = problem, dict(fixed), dict(vary)
        self._start = self._find_start()
        self._options: dict[str, list[str]] = {}
        reachable = self._explore({})
        if stray := self._vary.keys() - reachable:
            key = min(stray)
            known = sorted(name for name in reachable if "." not in name)
            cause = "it is set" if key in fixed else "no component that is tuned has it"
            raise InputError(f"{key!r} cannot vary, since {cause}. {suggest(key, known)}")
        if not reachable:
            raise InputError("There is nothing to tune: every setting is set.")

    def suggest(self, trial: Any) -> dict[str, Any]:
        """Pick the components first, since they decide which settings there are."""
        picked: dict[str, Any] = {}
        while kinds := [kind for kind in self._open_kinds(picked) if self._options.get(kind)]:
            picked[kinds[0]] = trial.suggest_categorical(kinds[0], self._options[kinds[0]])
        for key, full_name, setting, values in list(self._open_settings(picked)):
            picked[key] = _draw(trial, full_name, setting, values)
        return picked

    def _find_start(self) -> dict[str, Any]:
        """What is set may rule out a default, as mu=30 does lambda's. Then move one setting."""
        moves = [{key: value} for key, _, _, values in self._open_settings({}) for value in values]
        errors = []
        for start in [{}, *moves]:
            try:
                self._check(start)
                return start
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def _check(self, picked: Mapping[str, Any]) -> None:
        Cell.checked(self._problem, Variant("", "", {}), {**self._fixed, **picked}, 0)

    def _choices(self, picked: Mapping[str, Any]) -> dict[str, Choice]:
        given = {
            key: value for key, value in (self._fixed | dict(picked)).items() if key not in EVOLVE
        }
        roots = {"optimizer": registry().find("optimizer", given.pop("optimizer"))}
        problem = self._problem.loaded.contents
        return choose(roots, given, problem.settings, problem.function_type.value_type)

    def _explore(self, picked: dict[str, Any]) -> set[str]:
        """Find the components that fit, and return the names of all that can vary."""
        names = {name for *both, _, _ in self._open_settings(picked) for name in both}
        for kind in self._open_kinds(picked):
            if kind not in self._options:
                self._options[kind] = options = list(self._fitting(kind, picked))
                if options:
                    names.add(kind)
                for option in options:
                    names |= self._explore(picked | {kind: option})
        return names

    def _fitting(self, kind: str, picked: dict[str, Any]) -> Iterator[str]:
        everything = [registry().spelt(kind, each) for each in registry().components(kind)]
        for name in _NAMES.parse(self._vary.get(kind, everything)):
            try:
                self._check(self._start | picked | {kind: name})
                yield name
            except InputError:
                if kind in self._vary:
                    raise

    def _open_kinds(self, picked: Mapping[str, Any]) -> Iterator[str]:
        choices = self._choices(picked)
        used = {kind: each.component for kind, each in choices.items() if not each.is_spare}
        for component in used.values():
            for kind in component.uses:
                # A kind that is off by default, as crossover is for CGP, stays off.
                is_tuned = (kind in used and kind not in component.keeps) or kind in self._vary
                if is_tuned and kind not in {"representation", *self._fixed, *picked}:
                    yield kind

    def _open_settings(self, picked: Mapping[str, Any]) -> Iterator[tuple[str, str, Setting, Any]]:
        for key, choice, setting in keys_in_use(self._choices(picked)):
            full_name = f"{choice.component.name}.{setting.name}"
            if {setting.name, setting.keyword, full_name} & self._fixed.keys():
                continue
            asked = self._vary.get(full_name, self._vary.get(setting.name))
            values = _declared(setting) if asked is None else _asked(setting, asked)
            if values and setting.name not in EVOLVE:
                yield key, full_name, setting, values


_NAMES = Setting("vary", list, None, "components")


def _declared(setting: Setting) -> Any:
    """Return a list of values, a tuple of two ends, or nothing."""
    if setting.tune is not True:
        return setting.tune
    if setting.choices or setting.type is bool:
        return list(setting.choices or (False, True))
    if setting.type not in (int, float) or setting.default is None:
        return None
    reach = sorted((setting.default / 10, setting.default * 10)) if setting.default else (0, 1)
    lows = [end for end in (setting.at_least, setting.above, reach[0]) if end is not None]
    highs = [end for end in (setting.at_most, setting.below, reach[1]) if end is not None]
    return setting.type(max(lows)), setting.type(min(highs))


def _asked(setting: Setting, asked: Any) -> Any:
    if not isinstance(asked, tuple):
        return [
            spelt(value) if setting.type is list else setting.parse(value)
            for value in _NAMES.parse(asked)
        ]
    ends = tuple(map(setting.parse, asked))
    if setting.type not in (int, float) or len(ends) != 2 or ends[0] > ends[1]:
        raise InputError(
            f"{setting.name} cannot range over {asked}. A range is two rising numbers."
        )
    return ends


def _draw(trial: Any, name: str, setting: Setting, values: Any) -> Any:
    if isinstance(values, list):
        return trial.suggest_categorical(name, values)
    low, high = values
    is_wide = low > 0 and high >= _WIDE * low
    if setting.type is int:
        return trial.suggest_int(name, low, high, log=is_wide)
    # Rounded before it is run, so that the variant that is printed is the one that was scored.
    return min(max(float(f"{trial.suggest_float(name, low, high, log=is_wide):.3g}"), low), high)
