"""What regression and classification share: the split, the functions and the interpreter."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import (
    Column,
    Function,
    Goal,
    InputError,
    Loss,
    Model,
    Primitives,
    Program,
    Rows,
    Task,
)
from cgp_plugins.compiled import BoundKernel, Code, Guide, elementwise

from .. import accuracy
from ..recent_values import RecentValues
from .interpreter import in_lanes, interpreter
from .losses import LOSSES
from .units import FLOAT32_RANGE, check_range

# With more cases, or a smaller tolerance, D marks nearly every member.
DEFAULT_CASES = 16

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


def fitness_from(rows: Rows, losses: NDArray[np.float64]) -> float:
    with np.errstate(all="ignore"):
        mean = float(rows.mean(losses))
    return mean if math.isfinite(mean) else math.inf


class Scoring(NamedTuple):
    """Kernels in the roles METRIC and GRADE of `interpreter.py`."""

    metric: BoundKernel
    grade: BoundKernel


class RealTask(Task):
    """Its cases are the first training rows, which are in random order."""

    function_type = Function
    default_functions = (
        *("add", "sub", "mul", "div", "sin", "cos", "tan", "tanh"),
        *("relu", "sigmoid", "exp", "ln", "abs", "negate"),
    )
    kind: str
    loss: Loss | None = None
    max_cases = DEFAULT_CASES
    input_range = FLOAT32_RANGE
    """The sizes of an input that the search can work with."""

    def __init__(
        self, inputs: tuple[Column, ...], targets: tuple[Column, ...], rows: Rows, split: Split
    ) -> None:
        self.inputs, self.targets = inputs, targets
        self.outputs = len(targets[0].labels or targets)
        train, test = split
        self.train = rows.part(train)
        self.test = rows.part(test) if len(test) else None
        self._recent = RecentValues()

    @property
    def case_count(self) -> int:
        return min(self.max_cases, len(self.train.x))

    @property
    def cases(self) -> NDArray[np.uint64]:
        bits = np.arange(-(-self.case_count // 64) * 64) < self.case_count
        return np.packbits(bits, bitorder="little").view(np.uint64)

    @property
    def goal(self) -> Goal:
        # A plugin's loss may have any sign and any size.
        return Goal() if self.loss is None or self.loss in LOSSES else Goal(0.0)

    def with_loss(self, loss: Loss) -> "RealTask":
        if loss.task != self.kind:
            raise InputError(f"The loss {loss.name} is for {loss.task}, and not for {self.metric}.")
        return self.changed(loss=loss, metric=f"mean {loss.name} loss")

    def with_tolerance(self, tolerance: float) -> "RealTask":
        raise InputError("tolerance is for regression. A class is either right or wrong.")

    def scaled_linearly(self, terms: int) -> "RealTask":
        """Return the task whose answer is the least-squares blend of so many outputs."""
        raise InputError(f"Linear scaling is for regression, and not for {self.metric}.")

    def figures(self, model: Model) -> dict[str, float]:
        return accuracy.figures(model, self)

    def notes(self, model: Model) -> list[str]:
        return accuracy.notes(model, self)

    def pictures(
        self,
        model: Model,
        front: Sequence[Mapping[str, float]],
        choice: int,
        details: Mapping[str, Any],
    ) -> dict[str, bytes]:
        from ..picture import drawn  # matplotlib takes long to import.

        return {"front.png": drawn(model, self, front, choice, details)}

    def without_test_rows(self) -> Task:
        return self.changed(test=None, _recent=RecentValues(max_bytes=0))

    def blocks(self, program: Program, rows: Rows) -> Iterable[NDArray[Any]]:
        """Return the program's outputs in float64. A search asks for those of each new best."""
        return (
            self._recent.blocks(program, rows.x) if rows is self.train else program.blocks(rows.x)
        )

    @abstractmethod
    def scoring(self, y: NDArray[Any], weights: NDArray[np.float32]) -> Scoring:
        """`y` is in the interpreter's order, and `weights` are 0 in the lanes after its end."""

    @abstractmethod
    def derivatives(self, y: NDArray[Any], weights: NDArray[np.float32]) -> BoundKernel:
        """Return the guide's kernel for a sample with these targets."""

    def guide(self, primitives: Primitives) -> Guide:
        x, y = self.train
        weights = np.ones(len(y)) if self.train.weights is None else self.train.weights
        return Guide(
            x,
            lambda rows: self.derivatives(y[rows], weights[rows].astype(np.float32)),
            map(elementwise.blockwise, primitives.functions),
            has_intercept=self.complete is not None,
        )

    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        x, y = self.train
        check_range(self.inputs, x, self.input_range)
        check_range(self.targets, y.reshape(len(y), -1), FLOAT32_RANGE)
        # Outlying targets have the largest errors, so with them first a cutoff comes sooner.
        distance = np.abs(y - y.mean(axis=0)).reshape(len(y), -1).sum(axis=1)
        order = np.argsort(-distance, kind="stable")
        weights = in_lanes(
            np.ones(len(y)) if self.train.weights is None else self.train.weights[order]
        )
        weights[len(y) :] = 0
        places = np.flatnonzero(order < self.case_count)
        scoring = self.scoring(y[order], weights)
        return interpreter(x[order], *scoring, places, order[places], primitives, code)
