"""Problems, and the tasks that they become once their rows are drawn, split and scaled."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.kernel import BoundKernel
from ..programs.column import Column
from ..programs.function import Function
from ..programs.model import Model
from ..programs.program import Program
from .code import Code, Primitives
from .individual import Individual


class Rows(NamedTuple):
    """Scaled inputs, of shape (rows, inputs), and what a program should answer."""

    x: NDArray[Any]
    y: NDArray[Any]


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
    minimises = False
    """Whether the search's fitness depends on the size."""

    @property
    def cases(self) -> NDArray[np.uint64] | None:
        """A bit for each case that a program passes or fails, if there are such.

        The interpreter then leaves those that it passed in its state's `passed`.
        """
        return None

    @abstractmethod
    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        """Return a kernel of (code, cutoff) that gives the fitness on the training rows."""

    @abstractmethod
    def fitness(self, program: Program, rows: Rows) -> float:
        """Return the exact fitness, which is what gets reported."""

    def scaled_linearly(self, terms: int) -> "Task":
        """Return the task whose answer is the least-squares blend of so many outputs."""
        raise InputError(f"Linear scaling is for regression, and not for {self.metric}.")

    def minimising(self) -> "Task":
        """Return the task in which a smaller solution is a better one."""
        raise InputError("The setting 'minimise' is for truth tables.")

    def observe(self, best: Individual) -> dict[str, float]:
        """Return further figures on the best individual, for the logbook."""
        return {}

    def model(self, program: Program) -> Model:
        return Model(program, self.inputs, self.targets)


class Problem(ABC):
    @abstractmethod
    def task(self, data_seed: int, test_size: float) -> Task:
        """Fix the points, the split and the scales."""
