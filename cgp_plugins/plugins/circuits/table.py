"""A truth table, whose fitness is the number of wrong output bits."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import (
    Column,
    Component,
    InputError,
    Model,
    Primitives,
    Program,
    Rows,
    numbered,
)
from cgp_plugins.compiled import BoundKernel, Code, Guide

from .guidance import guide
from .interpreter import interpreter, pack
from .task import SETTINGS, CircuitTask

MAX_INPUTS, MAX_OUTPUTS, MAX_BITS = 20, 1_000, 2**27
MAX_NUMBER_BITS = 61

Bits = NDArray[np.bool_]


class TruthTable(CircuitTask):
    """All its rows are for training. A case is an output bit of a row, where `care` is true."""

    ranks_by_cases = True
    max_error: int | None = None

    def __init__(
        self,
        x: Bits,
        y: Bits,
        care: Bits | None = None,
        input_names: Sequence[str] = (),
        output_names: Sequence[str] = (),
    ) -> None:
        care = np.ones_like(y) if care is None else care
        if not care.any():
            raise InputError("The truth table specifies no output bit, so any circuit would do.")
        matters = care.any(axis=1)
        self.train, self.care = Rows(x[matters], (y & care)[matters]), care[matters]
        self.inputs = tuple(map(Column, input_names)) or numbered("x", x.shape[1])
        self.targets = tuple(map(Column, output_names)) or numbered("y", y.shape[1])
        self.outputs = y.shape[1]

    def rows_for(self, model: Model) -> Any:
        import pandas as pd  # Circuits are otherwise spared its import.

        return pd.DataFrame(self.train.x, columns=[column.name for column in self.inputs])

    def _with_max_error(self, max_error: int) -> Self:
        if self.outputs > MAX_NUMBER_BITS or not self.care.all():
            raise InputError(
                f"max_error reads the outputs as one number. That takes at most {MAX_NUMBER_BITS} "
                "outputs, and no row with only some of them specified."
            )
        return self.changed(max_error=max_error, metric=f"rows with an error over {max_error}")

    @cached_property
    def _packed(self) -> tuple[NDArray[np.uint64], ...]:
        return tuple(map(pack, (*self.train, self.care)))

    @property
    def cases(self) -> NDArray[np.uint64]:
        return self._packed[2].ravel()

    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        if self.max_error is not None or self.max_depth is not None:
            raise InputError("max_error and max_depth are for synthesize, and its circuit-search.")
        x, y, care = self._packed
        return interpreter(x, y, care, primitives, len(code.function), "size" in self.needs)

    def guide(self, primitives: Primitives) -> Guide:
        return guide(*self.train, self.care, primitives)

    def fault_count(self, program: Program) -> int:
        return int(np.count_nonzero(self.faults(program)))

    def faults(self, program: Program) -> Bits:
        """Say which output bits of each row are wrong, or else whether its number is."""
        if self.max_error is None:
            return (program(self.train.x) != self.train.y) & self.care
        return (self.errors(program) > self.max_error)[:, np.newaxis]

    def errors(self, program: Program) -> NDArray[np.int64]:
        """Return how far each row's outputs are from the table's, as numbers."""
        order = by_significance(self.targets)
        found, wanted = program(self.train.x)[:, order], self.train.y[:, order]
        return np.abs(numbers_of(found) - numbers_of(wanted))

    def case_errors(self, program: Program) -> NDArray[np.float64]:
        return (program(self.train.x) != self.train.y)[self.care].astype(float)

    def figures(self, model: Model) -> dict[str, float]:
        figures = super().figures(model)
        if self.max_error is not None:
            errors = self.errors(model.program)
            figures["worst_case_error"] = int(errors.max())
            figures["mean_error"] = float(errors.mean())
            figures["error_rate"] = float((errors > 0).mean())
        return figures

    @property
    def _all_rows(self) -> str:
        count = len(self.train.x)
        return f"all {count:,} {'rows' if count == 2 ** len(self.inputs) else 'specified rows'}"

    @property
    def _checked_on(self) -> str:
        return f"the table on {self._all_rows}"

    def _error_notes(self, figures: dict[str, float]) -> list[str]:
        if self.max_error is None:
            return []
        return [
            f"on {self._all_rows}: worst-case error {figures['worst_case_error']:,}, "
            f"mean error {figures['mean_error']:.4g}, error rate {figures['error_rate']:.2%}"
        ]


TRUTH_TABLES = Component("truth-table", TruthTable, "truth tables", settings=SETTINGS)


def fits_a_table(inputs: int, outputs: int) -> bool:
    return inputs <= MAX_INPUTS and outputs <= min(MAX_OUTPUTS, MAX_BITS >> inputs)


def check_size(inputs: int, outputs: int = 1, where: str = "") -> None:
    for count, limit, noun in ((inputs, MAX_INPUTS, "inputs"), (outputs, MAX_OUTPUTS, "outputs")):
        if not 1 <= count <= limit:
            raise InputError(f"{where}A truth table has 1 to {limit:,} {noun}, not {count:,}.")
    if outputs << inputs > MAX_BITS:
        limit = MAX_BITS >> inputs
        raise InputError(f"{where}A table of {inputs} inputs has at most {limit} outputs.")


def by_significance(outputs: Sequence[Column]) -> list[int]:
    """Return the places of a number's bits, the least significant first.

    The bits of a bus, such as p1 p0 or s[0] s[1], go by their numbers. Any other output, such as
    a carry, is above them.
    """
    buses: dict[str, list[tuple[int, int]]] = {}
    for place, output in enumerate(outputs):
        if bit := re.fullmatch(r"(.*?)(\d{1,9})[\]>)_]?", output.name):
            buses.setdefault(bit[1], []).append((int(bit[2]), place))
    order = [place for bus in buses.values() if len(bus) > 1 for _, place in sorted(bus)]
    return order + [place for place in range(len(outputs)) if place not in order]


def bits_of(numbers: NDArray[np.int64], width: int) -> Bits:
    """Return a row of bits for each number, the least significant first."""
    return np.column_stack([(numbers >> place & 1).astype(bool) for place in range(width)])


def numbers_of(bits: Bits) -> NDArray[np.int64]:
    return sum(column.astype(np.int64) << place for place, column in enumerate(bits.T))  # type: ignore[return-value]


def spell(row: Bits) -> str:
    return "".join("01"[bit] for bit in row.tolist())


def merge_repeats(
    x: Bits, y: Bits, care: Bits, locate: Callable[[int], str]
) -> tuple[Bits, Bits, Bits]:
    """Keep each row of inputs once. `locate` says where the user finds a row."""
    _, first, group = np.unique(numbers_of(x), return_index=True, return_inverse=True)
    on, off = np.zeros((2, len(first), y.shape[1]), bool)
    for table, bits in ((on, y & care), (off, ~y & care)):
        rows, outputs = np.nonzero(bits)
        table[group[rows], outputs] = True
    if (on & off).any():
        clash, output = np.argwhere(on & off)[0]
        says = (group == clash) & care[:, output]
        one, zero = (int(np.argmax(says & (y[:, output] == bit))) for bit in (True, False))
        raise contradiction(x[one], output, locate(one), locate(zero))
    return x[first], on, on | off


def contradiction(row: Bits, output: Any, says_one: str, says_zero: str) -> InputError:
    return InputError(
        f"The table contradicts itself: for the inputs {spell(row)}, output {output + 1} is 1 in "
        f"{says_one} and 0 in {says_zero}."
    )
