"""A program: the steps that a genome's outputs depend on, in the order in which they run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .function import Function

_BYTES_AT_ONCE = 2**25


class Constant(NamedTuple):
    """What a step with no arguments computes."""

    value: float

    def exact(self) -> np.float64:
        return np.float64(self.value)


class Step(NamedTuple):
    function: Function | Constant
    arguments: tuple[int, ...]


@dataclass(frozen=True)
class Program:
    """Values are numbered: first the inputs, then the result of each step."""

    inputs: int
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]
    value_type: type = float

    def giving(self, outputs: Sequence[int]) -> "Program":
        """Return a program with those outputs, and only the steps that they depend on."""
        needed = set(outputs)
        for value in reversed(range(self.inputs, self.inputs + len(self.steps))):
            if value in needed:
                needed.update(self.steps[value - self.inputs].arguments)
        kept = sorted(needed.union(range(self.inputs)))
        number = {value: place for place, value in enumerate(kept)}.__getitem__
        steps = (self.steps[value - self.inputs] for value in kept[self.inputs :])
        renumbered = tuple(Step(function, tuple(map(number, read))) for function, read in steps)
        return Program(self.inputs, renumbered, tuple(map(number, outputs)), self.value_type)

    def __call__(self, rows: ArrayLike) -> NDArray[Any]:
        """Map an array of (rows, inputs) to one of (rows, outputs), in float64 or as Booleans."""
        x: NDArray[Any] = np.asarray(rows, self.value_type)
        if x.ndim != 2 or x.shape[1] != self.inputs:
            raise ValueError(f"expected an array of shape (rows, {self.inputs}), got {x.shape}")
        result = np.empty((len(x), len(self.outputs)), x.dtype)
        block = max(1024, _BYTES_AT_ONCE // x.itemsize // (self.inputs + len(self.steps)))
        with np.errstate(all="ignore"):
            for start in range(0, len(x), block):
                values = list(np.ascontiguousarray(x[start : start + block].T))
                for function, arguments in self.steps:
                    values.append(function.exact(*[values[source] for source in arguments]))
                for column, source in enumerate(self.outputs):
                    result[start : start + block, column] = values[source]
        return result
