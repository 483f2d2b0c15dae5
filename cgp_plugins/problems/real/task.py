"""What regression and classification share: the split, the functions and the interpreter."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...contracts.code import Code, Primitives
from ...contracts.problem import Rows, Task
from ...errors import InputError
from ...functions.real import REAL_FUNCTIONS
from ...kernels.kernel import BoundKernel
from ...programs.column import Column
from ...programs.function import Function
from .interpreter import interpreter

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


def split_rows(rows: int, test_size: float, rng: np.random.Generator) -> Split:
    """Return the training rows and the test rows, in random order."""
    held_out = max(1, round(rows * test_size)) if test_size else 0
    if rows - held_out < 2:
        raise InputError(
            f"A test size of {test_size} leaves {rows - held_out} of the {rows} rows for training, "
            "and it takes 2. Give more rows, or a smaller --test-size (test_size)."
        )
    order = rng.permutation(rows)
    return order[held_out:], order[:held_out]


class RealTask(Task):
    function_type = Function
    default_functions = tuple(function.name for function in REAL_FUNCTIONS)

    def __init__(
        self,
        inputs: tuple[Column, ...],
        target: Column,
        x: NDArray[Any],
        y: NDArray[Any],
        split: Split,
    ) -> None:
        self.inputs, self.targets = inputs, (target,)
        self.outputs = len(target.labels) if target.labels else 1
        train, test = split
        self.train = Rows(x[train], y[train])
        self.test = Rows(x[test], y[test]) if len(test) else None

    @abstractmethod
    def metric_kernel(self, y: NDArray[Any]) -> BoundKernel:
        """Return a kernel in the role of `interpreter.METRIC`."""

    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        # Outlying targets have the largest errors, so with them first a cutoff comes sooner.
        x, y = self.train
        order = np.argsort(-np.abs(y - y.mean()), kind="stable")
        return interpreter(x[order], self.metric_kernel(y[order]), primitives, code)
