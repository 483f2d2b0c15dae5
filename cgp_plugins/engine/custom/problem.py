"""A problem with no table: the user's own fitness of a program, in Python or as a kernel."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numba.core.types import float64, int64, void
from numpy.typing import NDArray

from ...api.code import Code, Primitives
from ...api.hashing import hash_program, value_keys
from ...api.members import Members
from ...api.objectives import MAX_OBJECTIVES, Objectives, checked_values
from ...api.problem import Goal, Problem, Task
from ...api.rows import Rows
from ...api.setting import Setting
from ...errors import ContractError, InputError
from ...kernels.callback import Callback, call_python
from ...kernels.kernel import BoundKernel, CompiledKernel, Kernel, inline, kernel
from ...kernels.state import State
from ...kernels.stream import STREAM, scramble
from ...models.column import MAX_COLUMNS, Column
from ...models.gates import GATES
from ...models.model import numbered
from ...models.program import Program
from ...models.real_functions import REAL_FUNCTIONS
from .cases import MAX_CASES, case_bits, checked_errors, set_cases, total_error, writing_errors
from .fitness_state import KernelState, digest_of
from .kernel_program import kernel_program

_FUNCTIONS = {"real": REAL_FUNCTIONS, "boolean": GATES}
_VALUES = Setting("values", str, "real", "", choices=tuple(_FUNCTIONS))
_OBJECTIVES = Setting("objectives", int, 1, "", at_least=1, at_most=MAX_OBJECTIVES)
_CASES = Setting("cases", int, None, "", at_least=1, at_most=MAX_CASES)
_CACHED_VALUES, _CACHED_ERRORS = 2**16, 2**20


def custom_problem(
    fitness: Any,
    inputs: int | Sequence[str],
    outputs: int | Sequence[str] = 1,
    *,
    values: str = "real",
    objectives: int = 1,
    cases: int | None = None,
    noisy: bool = False,
    stop_below: float | None = None,
) -> Problem:
    """Return the problem of minimising `fitness(program)`, a number or a tuple of `objectives`.

    `fitness` may also be a kernel of (state, program, rng). `inputs` and `outputs` are counts or
    names, and `values` is "real" or "boolean". Unless it is `noisy`, a program that has been
    scored may not be scored again. A run is solved under `stop_below`, if that is given.

    With `cases`, it returns the error on each of so many cases, and their sum is minimised. An
    error of 0 is a pass, and by default a program that passes all solves a problem without noise.
    """
    fitness = fitness.bind() if isinstance(fitness, Kernel) else fitness
    if not (callable(fitness) or isinstance(fitness, BoundKernel)):
        raise InputError(f"fitness must be a function or a kernel, not {fitness!r:.60}.")
    task = CustomTask(fitness, _columns(inputs, "inputs", "x"), _columns(outputs, "outputs", "y"))
    functions = _FUNCTIONS[_VALUES.parse(values)]
    count = _OBJECTIVES.parse(objectives)
    if cases is not None and count > 1:
        raise InputError(
            "With cases, the fitness is one number, the sum of their errors. Leave out objectives, "
            'or give make_toolbox objectives="error,size".'
        )
    return task.changed(
        case_count=_CASES.parse(cases) or 0,
        function_type=type(functions[0]),
        default_functions=tuple(function.name for function in functions),
        objectives=Objectives(count, own=count),
        is_noisy=Setting("noisy", bool, False, "").parse(noisy),
        stop_below=Setting("stop_below", float, None, "").parse(stop_below),
    )


def _columns(given: Any, role: str, letter: str) -> tuple[Column, ...]:
    count = Setting(role, int, 1, "", at_least=1, at_most=MAX_COLUMNS).parse
    if not np.iterable(given):
        return numbered(letter, count(given))
    names = list(map(str, Setting(role, list, None, "").parse(given)))
    if count(len(names)) != len(set(names)):
        raise InputError(f"The {role} need different names, but are {names!r:.80}.")
    return tuple(map(Column, names))


class CustomTask(Problem, Task):
    """It has no rows, so a program's score cannot be found anew in float64."""

    test = None
    needs = ("size",)
    stop_below: float | None = None
    case_count = 0
    _data_seed = 0

    def __init__(
        self, fitness: Any, inputs: tuple[Column, ...], targets: tuple[Column, ...]
    ) -> None:
        self._fitness = fitness
        self.calls_python = not isinstance(fitness, BoundKernel)
        self.inputs, self.targets, self.outputs = inputs, targets, len(targets)
        self.train = Rows(np.empty((0, len(inputs))), np.empty(0))
        self.metric = "the problem's own fitness"
        # A kernel may write to its state, so that counts as it was first seen.
        known = {} if self.calls_python else vars(fitness)
        self._digest = known.setdefault("_digest", digest_of(fitness))

    def task(self, data_seed: int, test_size: float, **settings: Any) -> Task:
        return self.changed(_data_seed=data_seed)

    @property
    def cases(self) -> NDArray[np.uint64] | None:
        return case_bits(self.case_count) if self.case_count else None

    def members(self, rows: int, capacity: int, with_cases: bool) -> Members:
        """Each case has an error of some size, besides being passed or failed."""
        if not (with_cases and self.case_count):
            return super().members(rows, capacity, with_cases)
        cases = case_bits(self.case_count)
        return Members(rows, capacity, cases, self.case_count, self.objectives.total - 1)

    @property
    def goal(self) -> Goal:
        if self.case_count and self.stop_below is None and not self.is_noisy:
            return Goal(math.ulp(0))  # Only 0 is under it.
        return Goal(self.stop_below or 0.0, is_given=self.stop_below is not None)

    @property
    def identity(self) -> bytes:
        shape = len(self.inputs), self.outputs, self.objectives.own, self.is_noisy
        of_cases = f"{self.case_count} cases" if self.case_count else ""
        return f"{(shape, self._digest)!r}{of_cases}".encode()

    @property
    def stateful(self) -> Any:
        """The user's code, if that may change from one call to the next."""
        if not self.is_noisy:
            return None
        return self._fitness if self.calls_python else KernelState(self._fitness.state)

    def fitness(self, program: Program, rows: Rows) -> float:
        raise InputError("A custom problem has no rows. Score an individual with toolbox.evaluate.")

    def case_errors(self, program: Program) -> NDArray[np.float64]:
        if self.case_count:
            raise InputError("A custom problem has no rows. Ask toolbox.case_errors(individual).")
        raise InputError("This problem has no cases. Give custom_problem their number as `cases`.")

    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        """The kernel's `results` are the last program's objectives, or its error on each case."""
        results = np.zeros(self.case_count or self.objectives.own)
        slots = max(1, (_CACHED_ERRORS if self.case_count else _CACHED_VALUES) // len(results))
        key = value_keys(primitives.inputs, code.inputs + len(code.function))
        if self.calls_python:
            call = self._call_python(primitives, code, results)
        else:
            program = kernel_program(primitives, code, key, self.function_type.value_type)
            call = self._call_kernel(program, code, results)
        return (_score_cases if self.case_count else _score).bind(
            call=CompiledKernel(call, void(int64)),
            results=results,
            is_noisy=self.is_noisy,
            data_seed=np.uint64(self._data_seed % 2**64),
            key=key,
            known=np.zeros(slots, np.uint64),
            known_results=np.zeros((slots, len(results))),
        )

    def _call_python(self, primitives: Primitives, code: Code, results: Any) -> BoundKernel:
        checked = checked_errors if self.case_count else checked_values

        def score(unused: int) -> None:
            returned = self._fitness(code.program(primitives.functions))
            results[:] = checked(returned, len(results), "fitness")

        return _python_fitness.bind(function=Callback(score))

    def _call_kernel(self, program: State, code: Code, results: Any) -> BoundKernel:
        bound, arguments, count = self._fitness, (program._numba_type_, STREAM), len(results)
        if self.case_count:
            bound = writing_errors(bound.kernel).bind(bound.state)
            caller, signature = _kernel_errors, void(*arguments, float64[::1])
            wanted = f"an array of {count} numbers"
        elif count == 1:
            caller, signature, wanted = _kernel_fitness, float64(*arguments), "a number"
        else:
            caller, signature = _kernel_objectives, types.UniTuple(float64, count)(*arguments)
            wanted = f"a tuple of {count} numbers"
        try:
            fitness = CompiledKernel(bound, signature)
        except (NumbaError, TypeError) as error:
            raise ContractError(
                f"numba cannot compile the fitness. It takes (state, program, rng), gives program "
                f"an array of {np.dtype(self.function_type.value_type)}, and must return "
                f"{wanted}.\n{error}"
            ) from error
        return caller.bind(fitness=fitness, program=program, code=code, results=results)


def calls_python(task: Task) -> bool:
    return isinstance(task, CustomTask) and task.calls_python


@inline
def _find_results(state: State, code: Code) -> None:
    """Fill in `results`, from the user's fitness unless they are remembered."""
    for index, bits in enumerate(code.constants.view(np.uint64)):
        state.key[code.inputs - len(code.constants) + index] = scramble(~bits)
    key = hash_program(state.key, code)
    at = key % np.uint64(len(state.known))
    if state.is_noisy or state.known[at] != key:
        if not state.is_noisy:  # Then every program meets the same draws.
            code.noise.word = state.data_seed
        state.call(0)
        state.known[at] = key
        for value, result in enumerate(state.results):
            state.known_results[at, value] = result if np.isfinite(result) else np.inf
    for value in range(len(state.results)):
        state.results[value] = state.known_results[at, value]


@kernel(boundscheck=False)
def _score(state: State, code: Code, cutoff: float, members: Members, row: int) -> float:
    _find_results(state, code)
    for value in range(1, min(len(state.results), 1 + members.other_objectives.shape[1])):
        members.other_objectives[row, value - 1] = state.results[value]
    return state.results[0]


@kernel(boundscheck=False)
def _score_cases(state: State, code: Code, cutoff: float, members: Members, row: int) -> float:
    _find_results(state, code)
    total = total_error(state.results)
    set_cases(members, row, state.results)
    return total


@kernel
def _python_fitness(state: State, unused: int) -> None:
    call_python(state.function, unused)


@kernel(boundscheck=False)
def _kernel_fitness(state: State, unused: int) -> None:
    state.results[0] = state.fitness(state.program, state.code.noise)


@kernel(boundscheck=False)
def _kernel_objectives(state: State, unused: int) -> None:
    for value, result in enumerate(state.fitness(state.program, state.code.noise)):
        state.results[value] = result


@kernel(boundscheck=False)
def _kernel_errors(state: State, unused: int) -> None:
    state.fitness(state.program, state.code.noise, state.results)
