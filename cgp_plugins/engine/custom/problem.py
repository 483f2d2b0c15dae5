"""A problem with no table: the user's own fitness of a program, in Python or as a kernel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core.errors import NumbaError
from numba.core.types import float64, int64, void
from numpy.typing import NDArray

from ...api.code import Code, Primitives, last_source
from ...api.hashing import hash_program, value_keys
from ...api.members import Members
from ...api.objectives import MAX_OBJECTIVES, Objectives, checked_values
from ...api.problem import Goal, Problem, Task
from ...api.rows import Rows
from ...api.setting import Setting
from ...errors import ContractError, InputError
from ...kernels.callback import Callback, call_python
from ...kernels.kernel import BoundKernel, CompiledKernel, Kernel, kernel
from ...kernels.state import State
from ...kernels.stream import STREAM, scramble
from ...models.column import MAX_COLUMNS, Column
from ...models.gates import GATES
from ...models.model import numbered
from ...models.program import Program
from ...models.real_functions import REAL_FUNCTIONS
from ...models.row_interpreter import ROWS, compiled_functions, load_row
from .fitness_state import KernelState, digest_of

_FUNCTIONS = {"real": REAL_FUNCTIONS, "boolean": GATES}
_VALUES = Setting("values", str, "real", "", choices=tuple(_FUNCTIONS))
_OBJECTIVES = Setting("objectives", int, 1, "", at_least=1, at_most=MAX_OBJECTIVES)
_CACHED_VALUES = 2**16
_ARITHMETIC: dict[Any, int] = {np.add: 0, np.subtract: 1, np.multiply: 2}


def custom_problem(
    fitness: Any,
    inputs: int | Sequence[str],
    outputs: int | Sequence[str] = 1,
    *,
    values: str = "real",
    objectives: int = 1,
    noisy: bool = False,
    stop_below: float | None = None,
) -> Problem:
    """Return the problem of minimising `fitness(program)`, a number or a tuple of `objectives`.

    `fitness` may also be a kernel of (state, program, rng). `inputs` and `outputs` are counts or
    names, and `values` is "real" or "boolean". Unless it is `noisy`, a program that has been
    scored may not be scored again. A run is solved only under `stop_below`, if that is given.
    """
    fitness = fitness.bind() if isinstance(fitness, Kernel) else fitness
    if not (callable(fitness) or isinstance(fitness, BoundKernel)):
        raise InputError(f"fitness must be a function or a kernel, not {fitness!r:.60}.")
    task = CustomTask(fitness, _columns(inputs, "inputs", "x"), _columns(outputs, "outputs", "y"))
    functions = _FUNCTIONS[_VALUES.parse(values)]
    count = _OBJECTIVES.parse(objectives)
    return task.changed(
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
    def goal(self) -> Goal:
        return Goal(self.stop_below or 0.0, is_given=self.stop_below is not None)

    @property
    def identity(self) -> bytes:
        shape = len(self.inputs), self.outputs, self.objectives.own, self.is_noisy
        return repr((shape, self._digest)).encode()

    @property
    def stateful(self) -> Any:
        """The user's code, if that may change from one call to the next."""
        if not self.is_noisy:
            return None
        return self._fitness if self.calls_python else KernelState(self._fitness.state)

    def fitness(self, program: Program, rows: Rows) -> float:
        raise InputError("A custom problem has no rows. Score an individual with toolbox.evaluate.")

    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        results = np.zeros(self.objectives.own)
        slots = max(1, _CACHED_VALUES // self.objectives.own)
        call = self._call_python if self.calls_python else self._call_kernel
        return _score.bind(
            call=CompiledKernel(call(primitives, code, results), void(int64)),
            results=results,
            is_noisy=self.is_noisy,
            data_seed=np.uint64(self._data_seed % 2**64),
            key=value_keys(primitives.inputs, code.inputs + len(code.function)),
            known=np.zeros(slots, np.uint64),
            known_results=np.zeros((slots, self.objectives.own)),
        )

    def _call_python(self, primitives: Primitives, code: Code, results: Any) -> BoundKernel:
        def score(unused: int) -> None:
            returned = self._fitness(code.program(primitives.functions))
            results[:] = checked_values(returned, len(results), "fitness")

        return _python_fitness.bind(function=Callback(score))

    def _call_kernel(self, primitives: Primitives, code: Code, results: Any) -> BoundKernel:
        value_type = self.function_type.value_type
        run = _run_row.bind(
            apply=compiled_functions(primitives.functions),
            arithmetic=np.array([_ARITHMETIC.get(each.exact, -1) for each in primitives.functions]),
            code=code,
            values=np.zeros(code.inputs + len(code.function)),
            outputs=np.zeros(self.outputs, value_type),
        )
        program = CompiledKernel(run, from_dtype(np.dtype(value_type))[::1](ROWS[value_type]))
        count = self.objectives.own
        returns = float64 if count == 1 else types.UniTuple(float64, count)
        try:
            fitness = CompiledKernel(self._fitness, returns(program._numba_type_, STREAM))
        except (NumbaError, TypeError) as error:
            wanted = "a number" if count == 1 else f"a tuple of {count} numbers"
            raise ContractError(
                f"numba cannot compile the fitness. It takes (state, program, rng), gives program "
                f"an array of {np.dtype(value_type)}, and must return {wanted}.\n{error}"
            ) from error
        caller = _kernel_fitness if count == 1 else _kernel_objectives
        return caller.bind(fitness=fitness, program=program, code=code, results=results)


def calls_python(task: Task) -> bool:
    return isinstance(task, CustomTask) and task.calls_python


@kernel(boundscheck=False)
def _score(state: State, code: Code, cutoff: float, members: Members, row: int) -> float:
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
    for value in range(1, min(len(state.results), 1 + members.other_objectives.shape[1])):
        members.other_objectives[row, value - 1] = state.known_results[at, value]
    return state.known_results[at, 0]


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
def _run_row(state: State, row: NDArray[Any]) -> NDArray[Any]:
    code, values = state.code, state.values
    inputs = code.inputs - len(code.constants)
    load_row(values, row, inputs)
    for index in range(len(code.constants)):
        values[np.uint64(inputs + index)] = code.constants[index]
    for step in range(code.steps):
        function, a = code.function[step], values[code.left[step]]
        if function < code.functions:
            b, kind = values[code.right[step]], state.arithmetic[function]
            if kind < 0:
                result = state.apply[function](a, b, values[last_source(code, step)])
            else:  # A call would cost more than these do.
                result = a + b if kind == 0 else a - b if kind == 1 else a * b
        else:
            affine = function - code.functions
            result = code.affines.slope[affine] * a if code.affines.slope[affine] else 0.0
            result += code.affines.intercept[affine]
        values[np.uint64(code.inputs + step)] = result
    for output in range(len(state.outputs)):
        state.outputs[output] = values[code.outputs[output]]
    return state.outputs
