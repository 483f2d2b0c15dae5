"""`make_replacement`: a registered replacement scheme as an operator for any DEAP toolbox."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...api.optimizer import Toolbox
from ...api.scheme import Scheme
from ...errors import ContractError, InputError, suggest
from ...kernels.kernel import BoundKernel
from ..choices import Choice
from ..custom.cases import case_bits
from ..registry import registry
from .running import RunningScheme, check_size, started
from .scores import errors_of


def make_replacement(name: str, **settings: Any) -> "Replacement":
    """Return the replacement scheme of a name, such as "DP", for any DEAP individuals.

    Register it as `replace` for `ea_steady_state`, or call it in a loop of your own.
    """
    _choice(name, settings)
    return Replacement(name, settings)


class Replacement:
    """Return the index of the member that a child should replace, or None to discard the child.

    Each individual has a `fitness`, and `case_errors` if the scheme reads cases. A scheme that
    reads the child also needs `child.parents`, the indices of the members that it was bred from.
    """

    def __init__(self, name: str, settings: Mapping[str, Any]) -> None:
        self._name, self._settings = name, settings
        self._scheme: RunningScheme | None = None
        self._members: list[Any] = []
        vars(self)["observe"] = self.observe  # DEAP copies attributes into the slot.

    def __reduce__(self) -> tuple[Any, ...]:
        return Replacement, (self._name, self._settings)

    def __call__(self, population: Sequence[Any], child: Any = None) -> int | None:
        scheme = self._follow(population)
        if not scheme.sees_child:
            return scheme.victim(population, child, ())
        parents, places = getattr(child, "parents", None), range(len(population))
        if not isinstance(parents, Sequence | np.ndarray) or any(p not in places for p in parents):
            raise ContractError(
                f"The scheme {self._name} reads the child. Set child.parents to a list of its "
                "parents' indices in the population, and call replace(population, child)."
            )
        return scheme.victim(population, child, list(parents))

    def observe(self, population: Sequence[Any]) -> dict[str, float]:
        """Return the scheme's figures, such as the number of members that are `marked`."""
        return self._follow(population).observe()

    def build(self, member: Any, has_cases: bool) -> tuple[Any, int]:
        """Build the scheme afresh, and return it with the number of cases that a member has."""
        choice = _choice(self._name, self._settings)
        needs = choice.component.needs
        if not has_cases and (needs is None or "cases" in needs):
            raise InputError(
                f"The scheme {self._name} needs each individual's error on each case. For "
                "ea_steady_state, register case_errors in the toolbox. In a loop of your own, set "
                "individual.case_errors whenever you set its fitness."
            )
        cases = len(errors_of(member, None)) if has_cases else 0
        return _build(choice, cases), cases

    def _follow(self, population: Sequence[Any]) -> RunningScheme:
        """Tell the scheme of the one member that may be new. If there are several, start afresh."""
        pairs = enumerate(zip(population, self._members, strict=False))
        new = [index for index, (member, known) in pairs if member is not known]
        if self._scheme is None or len(new) > 1 or len(population) != len(self._members):
            check_size(population)
            built, cases = self.build(population[0], hasattr(population[0], "case_errors"))
            self._scheme = started(built, population, partial(errors_of, cases=cases))
            self._members = list(population)
        elif new:
            (index,) = new
            self._scheme.enter(population, index)
            self._members[index] = population[index]
        return self._scheme


class _Task(NamedTuple):
    """All that a scheme can know of the problem."""

    cases: NDArray[np.uint64] | None
    ranks_by_cases: bool = False


def _choice(name: str, settings: Mapping[str, Any]) -> Choice:
    component = registry().find("replacement", name)
    for need in component.needs or ():
        if need in ("genes", "objectives"):
            raise _needs_our_toolbox(name, need)
    declared = {setting.keyword: setting for setting in component.settings}
    for key in settings:
        if key not in declared:
            cure = suggest(key, declared) if declared else "It has none."
            raise InputError(f"The scheme {name} has no setting {key!r}. {cure}")
    return Choice(component, {key: each.parse(settings.get(key)) for key, each in declared.items()})


def _build(choice: Choice, cases: int) -> Any:
    toolbox: Any = Toolbox()
    toolbox.task = _Task(case_bits(cases) if cases else None)
    try:
        return choice.build(toolbox, expected=(Callable, Scheme, BoundKernel))
    except AttributeError as error:
        if error.obj is toolbox or error.obj is toolbox.task:
            raise _needs_our_toolbox(choice.component.name, str(error.name)) from error
        raise


def _needs_our_toolbox(name: str, need: str) -> InputError:
    return InputError(
        f"The scheme {name} reads `{need}`, which only a toolbox from make_toolbox supplies. "
        "Choose a scheme that reads only fitness, size and cases."
    )
