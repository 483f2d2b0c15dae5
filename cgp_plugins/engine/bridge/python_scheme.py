"""A replacement scheme in plain Python, as the kernels that call it."""

from typing import Any

import numpy as np

from ...api.members import Members
from ...api.scheme import Scheme
from ...errors import ContractError
from ...kernels.callback import Callback, call_python
from ...kernels.kernel import BoundKernel, kernel
from ...kernels.state import Scratch, State
from ...kernels.stream import Stream
from .shared_population import SharedPopulation


def as_scheme(built: Any, shared: SharedPopulation) -> Scheme | BoundKernel:
    return built if isinstance(built, Scheme | BoundKernel) else PythonScheme(built, shared)


class PythonScheme(Scheme):
    """Gives each member `passed` and `birth`, and calls the function's listeners, if it has any."""

    def __init__(self, function: Any, shared: SharedPopulation) -> None:
        self._function, self._shared = function, shared
        self._listener = getattr(function, "func", function)

    def start(self, members: Members) -> tuple[BoundKernel, BoundKernel]:
        self._members = members
        self._on_enter = getattr(self._listener, "enter", None)
        bits = np.unpackbits(members.cases.view(np.uint8), bitorder="little")
        self._cases = np.flatnonzero(bits)
        self._passed = np.zeros(bits.sum(), bool)
        if hasattr(self._listener, "start"):
            self._listener.start(len(members.fitness))
        enter = _enter.bind(
            Scratch(function=Callback(self._enter), cases=self._cases, passed=self._passed)
        )
        return _choose.bind(function=Callback(self._choose)), enter

    def observe(self, state: State) -> dict[str, float]:
        return self._listener.observe() if hasattr(self._listener, "observe") else {}

    def _enter(self, row: int) -> None:
        population = self._shared.individuals.entered(row)
        entrant: Any = population[row]
        entrant.passed, entrant.birth = self._passed.copy(), self._members.birth.item(row)
        if self._members.case_errors.size:
            entrant.case_errors = self._members.case_errors[row].copy()
        if self._on_enter:
            self._on_enter(population, row)

    def _choose(self, count: int) -> Any:
        victim = self._function(self._shared.individuals.listed)
        if not isinstance(victim, int | np.integer) or not 0 <= victim < count:
            raise ContractError(
                f"replace must return the victim's index, from 0 to {count - 1}, not {victim!r:.60}"
            )
        return victim


@kernel
def _choose(state: State, members: Members, rng: Stream) -> Any:
    return np.int64(call_python(state.function, members.count))


@kernel(boundscheck=False)
def _enter(state: State, members: Members, row: int) -> None:
    words = members.passed[row]
    for place, bit in enumerate(state.cases):
        state.passed[place] = words[bit >> 6] >> np.uint64(bit & 63) & np.uint64(1)
    call_python(state.function, row)
