"""Problems, and the tasks that they become once their rows are drawn, split and scaled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.kernel import BoundKernel
from ..models.column import Column
from ..models.function import Function
from ..models.model import Model
from ..models.program import Program
from .code import Code, Primitives
from .component import NEEDS
from .loss import Loss
from .members import NO_CASES, Members
from .objectives import Objectives

DEFAULT_GOAL = 1e-4


class _Pair(NamedTuple):
    x: NDArray[Any]
    y: NDArray[Any]


class Rows(_Pair):
    """Scaled inputs `x`, of shape (rows, inputs), and `y`, which a program should answer."""

    weights: NDArray[np.float64] | None = None
    """Positive, with a mean of 1."""
    gaps: NDArray[np.bool_] | None = None
    """Where `x` holds a column's fill in place of a value, if it does anywhere."""

    def weighted(self, weights: NDArray[np.float64] | None) -> "Rows":
        rows = Rows(*self).with_gaps(self.gaps)
        if weights is not None and len(weights):
            relative = weights / weights.max()
            rows.weights = relative / relative.mean()
        return rows

    def with_gaps(self, gaps: NDArray[np.bool_] | None) -> "Rows":
        rows = Rows(*self)
        rows.weights, rows.gaps = self.weights, gaps
        return rows

    def part(self, chosen: Any) -> "Rows":
        weights = None if self.weights is None else self.weights[chosen]
        gaps = None if self.gaps is None else self.gaps[chosen]
        return Rows(self.x[chosen], self.y[chosen]).weighted(weights).with_gaps(gaps)

    def judging(self, program: Program, output: int | None = None) -> "Rows":
        """Return the rows that a program, or one of its outputs, is judged on.

        A formula is judged on those that have the inputs which it reads, if there are any. An
        evolved program has learnt from the fills too.
        """
        if self.gaps is None or not program.is_formula:
            return self
        judged = program if output is None else program.giving([output])
        is_complete = ~self.gaps[:, judged.inputs_read].any(axis=1)
        return self.part(is_complete) if 0 < is_complete.sum() < len(self.x) else self

    def mean(self, values: NDArray[Any]) -> Any:
        """Return the weighted mean of a value, or a row of values, for each row."""
        total = values.sum(axis=0) if self.weights is None else self.weights @ values
        return total / len(values)


class Task(ABC):
    """What a search minimises."""

    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    outputs: int
    train: Rows
    test: Rows | None
    metric: str
    """What the fitness is, in words."""
    function_type: type[Function]
    default_functions: Sequence[str]
    resolution: float | None = None
    """The fitness that the search's rounding cannot tell from 0. None if it does not round."""
    needs: Sequence[str] = ()
    """What its fitness depends on, as a component's `needs`."""
    objectives = Objectives()
    values = 1
    """How many numbers its own fitness has."""
    goal = DEFAULT_GOAL
    """The default of `stop_below` for its own fitness, in `goal_unit`s. 0 is none."""
    is_goal_given = False
    """Whether the user has set the goal, which then holds for any `evaluate`."""
    can_score_again = True
    """Whether a program's reported fitness is found anew, and is not the search's."""
    is_noisy = False
    calls_python = False
    graded_cases = 0
    """The number of cases, if each has an error of some size besides being passed or failed."""
    circuit: Program | None = None
    """The netlist that it was read from."""
    ranks_by_cases = False
    """Whether its own fitness is the number of cases that a program fails."""

    @property
    def cases(self) -> NDArray[np.uint64] | None:
        """A bit for each case that a program passes or fails, if there are such."""
        return None

    @property
    def goal_unit(self) -> float:
        """The size of its fitness, if that follows the units of the rows."""
        return 1.0

    @property
    def identity(self) -> bytes:
        """What makes it this task, besides its rows."""
        return b"" if self.train.weights is None else self.train.weights.tobytes()

    @property
    def stateful(self) -> Any:
        """The user's code that it calls, if that may change from one call to the next."""
        return None

    def check_supplies(self, needs: Collection[str], user: str) -> None:
        if "cases" in needs and self.cases is None:
            raise InputError(
                f"{user} needs {NEEDS['cases']}, and this problem is scored by {self.metric}. "
                "Use an evolution strategy."
            )

    def members(self, rows: int, capacity: int, with_cases: bool) -> Members:
        """Return a table with room for this task's scores."""
        cases = self.cases if with_cases else None
        graded, others = self.graded_cases * with_cases, self.objectives.total - 1
        return Members(rows, capacity, NO_CASES if cases is None else cases, graded, others)

    def changed(self, **attributes: Any) -> Self:
        task = copy(self)
        vars(task).update(attributes)
        return task

    @abstractmethod
    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        """Return a kernel in the role SCORE."""

    @abstractmethod
    def fitness(self, program: Program, rows: Rows) -> float:
        """Return the exact fitness, which is what gets reported."""

    def case_errors(self, program: Program) -> NDArray[np.float64]:
        """Return the error on each training row, or on each output bit."""
        raise InputError(f"This problem has no rows. It is scored by {self.metric}.")

    def with_loss(self, loss: Loss) -> "Task":
        raise InputError(f"The loss {loss.name} is for {loss.task}, and not for {self.metric}.")

    def with_cases(self, max_cases: int | None, tolerance: float | None) -> "Task":
        raise InputError("max_cases and tolerance are for regression and classification.")

    def scaled_linearly(self, terms: int) -> "Task":
        """Return the task whose answer is the least-squares blend of so many outputs."""
        raise InputError(f"Linear scaling is for regression, and not for {self.metric}.")

    def minimising(self) -> "Task":
        """Return the task in which a smaller solution is a better one."""
        raise InputError(
            "synthesize and the setting 'minimise' are for truth tables. For numbers, use fit."
        )

    def bounded(self, max_error: int | None, max_depth: int | None) -> "Task":
        raise InputError("The settings max_error and max_depth are for truth tables.")

    def in_search(self, fitness: float, size: int) -> float:
        """Return what the interpreter gives to a program with that exact fitness."""
        return fitness

    def observe(self, best: Callable[[], Program]) -> dict[str, float]:
        """Return further figures for the logbook. `best` builds the best program, at some cost."""
        return {}

    def completed(self, program: Program) -> Program:
        """Return the program with any steps that the task fits to it, as its model has them."""
        return program

    @property
    def adds_steps(self) -> bool:
        return type(self).completed is not Task.completed

    def model(self, program: Program, has_task_fitness: bool = True) -> Model:
        """`has_task_fitness` is false if the program was scored without the task's metric."""
        return Model(self.completed(program), self.inputs, self.targets)

    def for_models(self) -> "Task | None":
        """Return what `model` needs of the task, if that is more than the columns."""
        return None


class Problem(ABC):
    @abstractmethod
    def task(self, data_seed: int, test_size: float) -> Task:
        """Fix the points, the split and the scales."""

    def scaled(self, scaling: str) -> "Problem":
        """Return the problem with another `scaling` of its columns."""
        if scaling != "none":
            raise InputError("The setting 'scaling' is for regression and classification.")
        return self
