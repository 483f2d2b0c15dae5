"""A replacement scheme in plain Python, as the kernels that call it."""

from collections.abc import Callable
from inspect import Parameter
from typing import Any

import numpy as np

from ...api.child import DISCARD, Child
from ...api.genome import NOBODY
from ...api.members import Members
from ...api.scheme import Scheme
from ...errors import ContractError
from ...kernels.callback import Callback, call_python
from ...kernels.kernel import BoundKernel, kernel
from ...kernels.state import Scratch, State
from ...kernels.stream import Stream
from .cases import bits_of, give_cases
from .parameters import parameters_of
from .shared_population import SharedPopulation


def as_scheme(
    built: Any, shared: SharedPopulation, forwards_child: bool = False
) -> Scheme | BoundKernel:
    """`forwards_child` says that it is a wrapper of a scheme which takes the child."""
    if isinstance(built, Scheme | BoundKernel):
        return built
    return PythonScheme(built, shared, forwards_child)


class PythonScheme(Scheme):
    """Gives each member `passed` and `birth`, and calls the function's listeners, if it has any."""

    def __init__(self, function: Any, shared: SharedPopulation, forwards_child: bool) -> None:
        self._function, self._shared = function, shared
        parameter = parameters_of(function).get("child")
        self._takes_child = forwards_child or parameter is not None
        self._is_by_name = parameter is not None and parameter.kind != Parameter.POSITIONAL_ONLY
        self._listener = getattr(function, "func", function)

    def start(self, members: Members) -> tuple[BoundKernel, BoundKernel]:
        self._members = members
        self._on_enter = getattr(self._listener, "enter", None)
        bits = bits_of(members.cases)
        self._cases = np.flatnonzero(bits)
        self._passed = np.zeros(bits.sum(), bool)
        if hasattr(self._listener, "start"):
            self._listener.start(len(members.fitness))
        enter = _enter.bind(
            Scratch(function=Callback(self._enter), cases=self._cases, passed=self._passed)
        )
        if self._takes_child:
            return _choose_for_child.bind(function=Callback(self._choose_for_child)), enter
        return _choose.bind(function=Callback(self._choose)), enter

    def observe(self, state: State) -> dict[str, float]:
        observe: Callable[..., dict[str, float]] | None = getattr(self._listener, "observe", None)
        if observe is None:
            return {}
        if "population" in parameters_of(observe):  # `functools.wraps` has copied the slot's own.
            return observe(self._shared.individuals.listed)
        return observe()

    def _enter(self, row: int) -> None:
        population = self._shared.individuals.entered(row)
        entrant: Any = population[row]
        entrant.passed, entrant.birth = self._passed.copy(), self._members.birth.item(row)
        if self._members.case_errors.size:
            entrant.case_errors = self._members.case_errors[row].copy()
        if self._on_enter:
            self._on_enter(population, row)
            self._check_list()

    def _choose(self, count: int) -> Any:
        victim = self._function(self._shared.individuals.listed)
        self._check_list()
        return _checked(victim, count)

    def _choose_for_child(self, birth: int) -> Any:
        individuals, population = self._shared.individuals, self._shared.population
        row = birth - population.candidates.birth.item(0)  # A batch is born in its order.
        child: Any = individuals.at(population.candidates, row)
        give_cases([child], population.candidates, row)
        child.birth = birth
        child.parents = [each for each in population.lineage[row].tolist() if each != NOBODY]
        if self._is_by_name:
            victim = self._function(individuals.listed, child=child)
        else:
            victim = self._function(individuals.listed, child)
        self._check_list()
        return DISCARD if victim is None else _checked(victim, self._members.count)

    def _check_list(self) -> None:
        """An index means a place in the core's own order."""
        if not self._shared.individuals.is_list_intact:
            raise ContractError(
                "replace has sorted or changed the population's list. Leave that as it is, and "
                "sort its indices instead: sorted(range(len(population)), key=...)"
            )


def _checked(victim: Any, count: int) -> Any:
    if not isinstance(victim, int | np.integer) or not 0 <= victim < count:
        cure = (
            ". To discard the child, it needs a parameter named `child`" if victim is None else ""
        )
        raise ContractError(
            f"replace must return the victim's index, from 0 to {count - 1}, "
            f"not {victim!r:.60}{cure}"
        )
    return victim


@kernel
def _choose_for_child(state: State, members: Members, child: Child, rng: Stream) -> Any:
    return np.int64(call_python(state.function, child.birth))


@kernel
def _choose(state: State, members: Members, rng: Stream) -> Any:
    return np.int64(call_python(state.function, members.count))


@kernel(boundscheck=False)
def _enter(state: State, members: Members, row: int) -> None:
    words = members.passed[row]
    for place, bit in enumerate(state.cases):
        state.passed[place] = words[bit >> 6] >> np.uint64(bit & 63) & np.uint64(1)
    call_python(state.function, row)
