"""Problems, and the tasks that they become once their rows are drawn, split and scaled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from copy import copy
from typing import Any, Self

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
from .rows import Rows

DEFAULT_GOAL = 1e-4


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
