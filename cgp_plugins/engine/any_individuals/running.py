"""A replacement scheme at work on a list of DEAP individuals, as kernels or in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any

import numpy as np
from numba.core.types import float64, int64, void
from numpy.typing import NDArray

from ...api import signatures
from ...api.child import DISCARD, child_in
from ...api.members import Members
from ...api.scheme import Scheme
from ...errors import ContractError, InputError
from ...kernels.arrays import copy
from ...kernels.kernel import BoundKernel, CompiledKernel, inline, kernel
from ...kernels.state import State
from ...kernels.stream import STREAM, Stream, current_stream
from ..bridge.parameters import forwards_arguments, parameters_of
from ..custom.cases import case_bits, set_cases
from .scores import Errors, aggregate_of, size_of

# A row's fitness, size, birth and error on each case.
_SCORES = float64, int64, int64, float64[::1]


def check_size(population: Sequence[Any]) -> None:
    fewest = Scheme.smallest_population
    if len(population) < fewest:
        raise InputError(f"A replacement scheme needs {fewest} or more members.")


def started(
    built: Any, population: Sequence[Any], errors_of: Callable[[Any], Errors]
) -> "RunningScheme":
    """Start what a component has built, and tell it of the members in their order.

    `errors_of` gives an individual's checked errors, always as many.
    """
    kind = _InKernels if isinstance(built, Scheme | BoundKernel) else _InPython
    scheme = kind(built, population, errors_of)
    for index in range(len(population)):
        scheme.enter(population[: index + 1], index)
    return scheme


class RunningScheme(ABC):
    """It has to be told of each member that enters."""

    sees_child: bool
    births = 0

    @abstractmethod
    def enter(self, population: Sequence[Any], index: int) -> None: ...

    @abstractmethod
    def observe(self) -> dict[str, float]: ...

    @abstractmethod
    def _choose(self, population: Sequence[Any], child: Any, parents: Sequence[int]) -> Any: ...

    def victim(self, population: Sequence[Any], child: Any, parents: Sequence[int]) -> int | None:
        """Return the index of the member that the child replaces, or None to discard it."""
        index = self._choose(population, child, parents)
        if index is None and self.sees_child:
            return None
        if not isinstance(index, int | np.integer) or not 0 <= index < len(population):
            raise ContractError(
                f"replace must return the victim's index, from 0 to {len(population) - 1}, not "
                f"{index!r:.60}. To discard the child, it needs a parameter named `child`."
            )
        return int(index)


class _InKernels(RunningScheme):
    """The members' scores are kept in a table with no genes."""

    def __init__(
        self, built: Any, population: Sequence[Any], errors_of: Callable[[Any], Errors]
    ) -> None:
        self._built, self._errors_of = built, errors_of
        size, cases = len(population), len(errors_of(population[0]))
        members = Members(size, 0, case_bits(cases), cases)
        choose, enter = (
            built.start(members) if isinstance(built, Scheme) else (built, _ignore.bind())
        )
        self._state, self.sees_child = choose.state, "child" in parameters_of(choose)
        bound = _enter.bind(members=members, enter=CompiledKernel(enter, signatures.ENTER))
        self._enter = CompiledKernel(bound, void(int64, *_SCORES)).call
        self._members = members
        if self.sees_child:
            compiled = CompiledKernel(choose, signatures.CHOOSE_FOR_CHILD)
            bound = _show_child.bind(members=members, child=members.alike(1), choose=compiled)
            self._call = CompiledKernel(bound, int64(*_SCORES, int64[::1], STREAM)).call
        else:
            self._call = CompiledKernel(choose, signatures.CHOOSE).call

    def _scores(self, individual: Any) -> tuple[float, int, int, Errors]:
        errors = self._errors_of(individual)
        return aggregate_of(individual, errors), size_of(individual), self.births, errors

    def enter(self, population: Sequence[Any], index: int) -> None:
        self._enter(index, *self._scores(population[index]))
        self.births += 1

    def observe(self) -> dict[str, float]:
        return self._built.observe(self._state) if isinstance(self._built, Scheme) else {}

    def _choose(self, population: Sequence[Any], child: Any, parents: Sequence[int]) -> Any:
        if not self.sees_child:
            return self._call(self._members, current_stream())
        index = self._call(*self._scores(child), np.array(parents, np.int64), current_stream())
        return None if index == DISCARD else index


class _InPython(RunningScheme):
    """The members get the attributes that `evolve` would give them."""

    def __init__(
        self, function: Any, population: Sequence[Any], errors_of: Callable[[Any], Errors]
    ) -> None:
        self._function, self._errors_of = function, errors_of
        self._listener = getattr(function, "func", function)
        parameter = parameters_of(function).get("child")
        self.sees_child = parameter is not None or forwards_arguments(function)
        self._is_by_name = parameter is not None and parameter.kind != Parameter.POSITIONAL_ONLY
        if hasattr(self._listener, "start"):
            self._listener.start(len(population))

    def _describe(self, individual: Any) -> None:
        individual.birth, individual.passed = self.births, self._errors_of(individual) == 0
        if not hasattr(type(individual), "size"):  # An array has its own.
            individual.size = size_of(individual)

    def enter(self, population: Sequence[Any], index: int) -> None:
        self._describe(population[index])
        self.births += 1
        if hasattr(self._listener, "enter"):
            self._listener.enter(population, index)

    def observe(self) -> dict[str, float]:
        return self._listener.observe() if hasattr(self._listener, "observe") else {}

    def _choose(self, population: Sequence[Any], child: Any, parents: Sequence[int]) -> Any:
        if not self.sees_child:
            return self._function(population)
        self._describe(child)
        child.parents = list(parents)
        if self._is_by_name:
            return self._function(population, child=child)
        return self._function(population, child)


@inline
def _write(table: Members, row: int, fitness: float, size: int, birth: int, errors: Errors) -> None:
    table.fitness[row], table.size[row], table.birth[row] = fitness, size, birth
    table.errors[row] = np.count_nonzero(errors)
    set_cases(table, row, errors)


@kernel(boundscheck=False)
def _enter(state: State, row: int, fitness: float, size: int, birth: int, errors: Errors) -> None:
    members = state.members
    copy(members.passed[row], members.departed, len(members.cases))
    _write(members, row, fitness, size, birth, errors)
    members.count = max(members.count, row + 1)
    state.enter(members, row)


@kernel(boundscheck=False)
def _show_child(
    state: State,
    fitness: float,
    size: int,
    birth: int,
    errors: Errors,
    parents: NDArray[np.int64],
    rng: Stream,
) -> Any:
    _write(state.child, 0, fitness, size, birth, errors)
    return state.choose(state.members, child_in(state.child, 0, parents), rng)


@kernel
def _ignore(state: State, members: Members, row: int) -> None:
    pass
