"""Problems, and the tasks that they become once their rows are drawn, split and scaled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.kernel import BoundKernel
from ..models.column import Column
from ..models.forms import Form, parse_form
from ..models.function import Function
from ..models.model import Model
from ..models.program import Program
from .code import Code, Primitives
from .guide import Guide
from .members import NO_CASES, Members
from .objectives import Objectives
from .rows import Rows as Rows
from .setting import Setting

DEFAULT_GOAL = 1e-4


class Goal(NamedTuple):
    """A task's default for `stop_below`, which is `value` times `unit`. A value of 0 is none."""

    value: float = DEFAULT_GOAL
    unit: float = 1.0
    """The size of the fitness, if that follows the units of the rows."""
    is_given: bool = False
    """Whether the user has set it, so that it holds for any `evaluate`."""


class Task(ABC):
    """What a search minimises: a problem with one split of its rows.

    A subclass sets the attributes that have no default, and writes `interpreter` and `fitness`.
    """

    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    outputs: int
    """How many a program has. Classes and terms make that more than the targets."""
    train: Rows
    test: Rows | None
    metric: str
    """What the fitness is, in words."""
    function_type: type[Function]
    default_functions: Sequence[str]
    """Names, which mean those of the task's own package, or else the built-in ones."""
    objectives = Objectives()
    needs: Sequence[str] = ()
    """What its fitness depends on, as a component's `needs`."""
    resolution: float | None = None
    """The fitness that the search's rounding cannot tell from 0. None if it does not round."""
    is_noisy = False
    """Whether one program may get several scores."""
    ranks_by_cases = False
    """Whether its own fitness is the number of cases that a program fails."""
    has_own_test = False
    """Whether the user has given the test rows, so that not even a last fit may use them."""

    @property
    def held_out(self) -> Rows | None:
        """The test rows, if they were split off from the user's rows."""
        return None if self.has_own_test else self.test

    @property
    def cases(self) -> NDArray[np.uint64] | None:
        """A bit for each case that a program passes or fails, if there are such."""
        return None

    @property
    def goal(self) -> Goal:
        return Goal()

    @property
    def identity(self) -> bytes:
        """What makes it this task, besides its rows."""
        return b"" if self.train.weights is None else self.train.weights.tobytes()

    def changed(self, **attributes: Any) -> Self:
        """Return a copy with these attributes."""
        task = copy(self)
        vars(task).update(attributes)
        return task

    # Scoring

    @abstractmethod
    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        """Return a kernel in the role SCORE."""

    @abstractmethod
    def fitness(self, program: Program, rows: Rows) -> float:
        """Return the exact fitness, which is what gets reported."""

    def in_search(self, fitness: float, size: int) -> float:
        """Return what the interpreter gives to a program with that exact fitness."""
        return fitness

    def case_errors(self, program: Program) -> NDArray[np.float64]:
        """Return the error on each training row, or on each output bit."""
        raise InputError(f"This problem has no rows. It is scored by {self.metric}.")

    def guide(self, primitives: Primitives) -> Guide | None:
        """Return how the fitness depends on each output and row, if the task can tell."""
        return None

    def members(self, rows: int, capacity: int, with_cases: bool) -> Members:
        """Return a table with room for this task's scores."""
        cases = self.cases if with_cases else None
        others = self.objectives.total - 1
        return Members(rows, capacity, NO_CASES if cases is None else cases, 0, others)

    def observe(self, best: Callable[[], Program]) -> dict[str, float]:
        """Return further figures for the logbook. `best` builds the best program, at some cost."""
        return {}

    # From a program to a model

    @property
    def complete(self) -> Callable[[Program], Program] | None:
        """If the task fits steps of its own to a program, the function that adds them."""
        return None

    def model(self, program: Program, has_task_fitness: bool = True) -> Model:
        """`has_task_fitness` is false if the program was scored without the task's metric."""
        completed = self.complete(program) if self.complete else program
        return Model(completed, self.inputs, self.targets)

    def for_models(self) -> "Task | None":
        """Return what `model` needs of the task, if that is more than the columns."""
        return None

    def parse_form(self, text: str) -> Form:
        """Read a formula for the first target, in which any unknown name is a constant."""
        return parse_form(text, self.inputs, self.targets[0].name)

    # What the commands show of a model

    def figures(self, model: Model) -> dict[str, float]:
        """Return how well a model of this task does, in the terms that its user knows."""
        return {}

    def notes(self, model: Model) -> list[str]:
        """Return lines to print about it."""
        return []

    def pictures(
        self,
        model: Model,
        front: Sequence[Mapping[str, float]],
        choice: int,
        details: Mapping[str, Any],
    ) -> dict[str, bytes]:
        """Return files by name. `front` has each member's figures and size, `model` is that
        of the member `choice`, and `details` are the result's.
        """
        return {}


class Problem(ABC):
    """What a user wants solved. It makes a `Task` for each split of its rows."""

    settings: Sequence[Setting] = ()
    """What a run may choose about its tasks, such as the loss, however the problem was made."""
    unscaled: Mapping[str, Any] = MappingProxyType({})
    """The settings under which programs see raw numbers, as DEAP's primitives do by default."""
    function_type: type[Function] = Function
    """That of its tasks. Some defaults depend on it."""
    has_own_test = False
    """Whether the user has given it test rows, so that `test_size` means nothing to it."""

    @abstractmethod
    def task(self, data_seed: int, test_size: float, **settings: Any) -> Task:
        """Fix the points, the split and the scales. A setting that is left out has its default."""

    def rows_for(self, model: Model) -> Any:
        """Return the inputs that it was made of, in their order, as `model.predict` takes them."""
        raise InputError("This problem has no rows of its own to predict. Give a table.")

    def solution(self) -> Model | None:
        """Return the model that it was read from, if any, which a run can start from."""
        return None
