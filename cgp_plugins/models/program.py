"""A program: the steps that a genome's outputs depend on, in the order in which they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .function import Function
from .real_functions import standard_name
from .row_interpreter import row_runner

_BYTES_AT_ONCE = 2**25


class Constant(NamedTuple):
    """What a step with no arguments computes."""

    value: float

    def __call__(self) -> np.float64:
        return np.float64(self.value)


class Step(NamedTuple):
    """A function, and the numbers of the earlier values that it is applied to."""

    function: Function | Constant
    arguments: tuple[int, ...]


@dataclass(frozen=True)
class Program:
    """What a genome computes. Call it on rows to get its outputs.

    Values are numbered: first the inputs, then the result of each step. `outputs` holds such
    numbers. `value_type` is float, or bool for a circuit.
    """

    inputs: int
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]
    value_type: type = float
    is_formula: bool = False
    """Whether it is a closed form, which is printed as one line for each output."""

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

    def category_tested(self, step: Step) -> int | None:
        """Return the whole number that a step compares an input with, as an indicator does."""
        function, sources = step
        if isinstance(function, Constant) or standard_name(function) != "equals":
            return None
        if not sources[0] < self.inputs <= sources[1]:
            return None
        other = self.steps[sources[1] - self.inputs].function
        return int(other.value) if isinstance(other, Constant) and other.value % 1 == 0 else None

    @property
    def inputs_read(self) -> list[int]:
        """The inputs that a step or an output reads."""
        read = set(self.outputs).union(*(step.arguments for step in self.steps))
        return sorted(source for source in read if source < self.inputs)

    @property
    def expanded_size(self) -> int:
        """The nodes of its largest value, once each shared step is written out for every use."""
        sizes = [1] * self.inputs
        for _, sources in self.steps:
            sizes.append(1 + sum(sizes[source] for source in sources))
        return max(sizes)

    @property
    def depth(self) -> int:
        """The steps on the longest path from an input or a constant to an output."""
        depths = [0] * self.inputs
        for _, sources in self.steps:
            depths.append(max((1 + depths[source] for source in sources), default=0))
        return max(depths[source] for source in self.outputs)

    def __call__(self, rows: ArrayLike) -> NDArray[Any]:
        """Map an array of (rows, inputs) to one of (rows, outputs), or one row to its outputs.

        The values are float64, or Booleans.
        """
        x: NDArray[Any] = np.asarray(rows, self.value_type)
        if x.ndim != 1 or len(x) != self.inputs:
            return np.concatenate(list(self.blocks(x)))
        if self._run_row is None:
            return self(x[np.newaxis])[0]
        results: NDArray[Any] = np.empty(len(self.outputs), x.dtype)
        self._run_row(x, results)
        return results

    @cached_property
    def _run_row(self) -> Any:
        return row_runner(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_run_row"}

    def blocks(self, rows: ArrayLike) -> Iterator[NDArray[Any]]:
        """Yield the outputs for some rows at a time, so that the memory in use is bounded."""
        x: NDArray[Any] = np.asarray(rows, self.value_type)
        if x.ndim != 2 or x.shape[1] != self.inputs:
            raise ValueError(f"expected an array of shape (rows, {self.inputs}), got {x.shape}")
        width = self.inputs + len(self.steps) + len(self.outputs)
        block = max(1024, _BYTES_AT_ONCE // x.itemsize // width)
        for start in range(0, max(len(x), 1), block):
            values = list(np.ascontiguousarray(x[start : start + block].T))
            with np.errstate(all="ignore"):
                for function, arguments in self.steps:
                    values.append(function(*[values[source] for source in arguments]))
            yield self.gather(values, len(values[0]))

    def gather(self, values: Sequence[Any], rows: int) -> NDArray[Any]:
        """Put the outputs side by side. A value that reads no input may be a single number."""
        result: NDArray[Any] = np.empty((rows, len(self.outputs)), self.value_type)
        for column, source in enumerate(self.outputs):
            result[:, column] = values[source]
        return result
