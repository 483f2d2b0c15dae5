"""A truth table, whose fitness is the number of wrong output bits."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...contracts.code import Code, Primitives
from ...contracts.problem import Problem, Rows, Task
from ...errors import InputError
from ...functions.gates import GATES
from ...kernels.kernel import BoundKernel
from ...programs.column import Column
from ...programs.function import Gate
from ...programs.model import numbered
from ...programs.program import Program
from .interpreter import interpreter, pack

MAX_INPUTS, MAX_OUTPUTS, MAX_BITS = 20, 1_000, 2**27

Bits = NDArray[np.bool_]


class TruthTable(Problem, Task):
    """All its rows are for training. A case is an output bit of a row, where `care` is true."""

    metric = "wrong output bits"
    function_type = Gate
    default_functions = tuple(gate.name for gate in GATES)
    test = None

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

    def task(self, data_seed: int, test_size: float) -> Task:
        return self

    def minimising(self) -> Task:
        task = copy(self)
        task.minimises = True
        return task

    @cached_property
    def _packed(self) -> tuple[NDArray[np.uint64], ...]:
        return tuple(map(pack, (*self.train, self.care)))

    @property
    def cases(self) -> NDArray[np.uint64]:
        return self._packed[2].ravel()

    def interpreter(self, primitives: Primitives, code: Code) -> BoundKernel:
        x, y, care = self._packed
        return interpreter(x, y, care, primitives, len(code.function), self.minimises)

    def fitness(self, program: Program, rows: Rows) -> float:
        return float(np.count_nonzero((program(rows.x) != rows.y) & self.care))


def check_size(inputs: int, outputs: int = 1, where: str = "") -> None:
    for count, limit, noun in ((inputs, MAX_INPUTS, "inputs"), (outputs, MAX_OUTPUTS, "outputs")):
        if not 1 <= count <= limit:
            raise InputError(f"{where}A truth table has 1 to {limit:,} {noun}, not {count:,}.")
    if outputs << inputs > MAX_BITS:
        limit = MAX_BITS >> inputs
        raise InputError(f"{where}A table of {inputs} inputs has at most {limit} outputs.")


def bits_of(numbers: NDArray[np.int64], width: int) -> Bits:
    """Return a row of bits for each number, the least significant first."""
    return np.column_stack([(numbers >> place & 1).astype(bool) for place in range(width)])


def spell(row: Bits) -> str:
    return "".join("01"[bit] for bit in row.tolist())


def merge_repeats(
    x: Bits, y: Bits, care: Bits, locate: Callable[[int], str]
) -> tuple[Bits, Bits, Bits]:
    """Keep each row of inputs once. `locate` says where the user finds a row."""
    numbers = sum(column.astype(np.int64) << place for place, column in enumerate(x.T))
    _, first, group = np.unique(numbers, return_index=True, return_inverse=True)
    on, off = np.zeros((2, len(first), y.shape[1]), bool)
    for table, bits in ((on, y & care), (off, ~y & care)):
        rows, outputs = np.nonzero(bits)
        table[group[rows], outputs] = True
    for clash, output in np.argwhere(on & off)[:1]:
        says = (group == clash) & care[:, output]
        one, zero = (int(np.argmax(says & (y[:, output] == bit))) for bit in (True, False))
        raise contradiction(x[one], output, locate(one), locate(zero))
    return x[first], on, on | off


def contradiction(row: Bits, output: Any, says_one: str, says_zero: str) -> InputError:
    return InputError(
        f"The table contradicts itself: for the inputs {spell(row)}, output {output + 1} is 1 in "
        f"{says_one} and 0 in {says_zero}."
    )
