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
    Gate,
    InputError,
    Model,
    Primitives,
    Problem,
    Program,
    Rows,
    Setting,
    Task,
    numbered,
)
from cgp_plugins.compiled import BoundKernel, Code, Guide

from .guidance import guide
from .interpreter import interpreter, pack, solution_score
from .netlist import GATE_NAMES, Netlist

MAX_INPUTS, MAX_OUTPUTS, MAX_BITS = 20, 1_000, 2**27
MAX_NUMBER_BITS = 61

Bits = NDArray[np.bool_]

SETTINGS = (
    Setting(
        "minimise", bool, False, "go on after a circuit is solved, to make it smaller", tune=False
    ),
    Setting(
        "max_error", int, None, "how far a circuit's outputs may be off, as a number", at_least=0
    ),
    Setting(
        "max_depth", int, None, "the most gates on a path of a circuit", at_least=1, at_most=10**9
    ),
)


class TruthTable(Problem, Task):
    """All its rows are for training. A case is an output bit of a row, where `care` is true."""

    settings = SETTINGS
    metric = "wrong output bits"
    function_type = Gate
    default_functions = GATE_NAMES
    test = None
    ranks_by_cases = True
    max_error: int | None = None
    max_depth: int | None = None
    circuit: Program | None = None
    """The netlist that it was read from."""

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

    def task(  # type: ignore[override]
        self,
        data_seed: int,
        test_size: float,
        *,
        minimise: bool = False,
        max_error: int | None = None,
        max_depth: int | None = None,
    ) -> Task:
        task = self
        if max_error is not None or max_depth is not None:
            task = task._bounded(max_error, max_depth)
        return task.changed(needs=("size",)) if minimise else task

    def rows_for(self, model: Model) -> Any:
        import pandas as pd  # Circuits are otherwise spared its import.

        return pd.DataFrame(self.train.x, columns=[column.name for column in self.inputs])

    def solution(self) -> Model | None:
        return None if self.circuit is None else self.model(self.circuit)

    def _bounded(self, max_error: int | None, max_depth: int | None) -> Self:
        if max_error is not None and (self.outputs > MAX_NUMBER_BITS or not self.care.all()):
            raise InputError(
                f"max_error reads the outputs as one number. That takes at most {MAX_NUMBER_BITS} "
                "outputs, and no row with only some of them specified."
            )
        metric = self.metric if max_error is None else f"rows with an error over {max_error}"
        metric += "" if max_depth is None else f", plus levels beyond {max_depth}"
        return self.changed(max_error=max_error, max_depth=max_depth, metric=metric)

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

    def fitness(self, program: Program, rows: Rows) -> float:
        excess = 0 if self.max_depth is None else Netlist.of(program).depth - self.max_depth
        return float(np.count_nonzero(self.faults(program)) + max(excess, 0))

    def in_search(self, fitness: float, size: int) -> float:
        return solution_score(size) if "size" in self.needs and not fitness else fitness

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
        netlist = Netlist.of(model.program)
        figures: dict[str, float] = {"gates": len(netlist.gates), "depth": netlist.depth}
        if self.max_error is not None:
            errors = self.errors(model.program)
            figures["worst_case_error"] = int(errors.max())
            figures["mean_error"] = float(errors.mean())
            figures["error_rate"] = float((errors > 0).mean())
        return figures

    def notes(self, model: Model) -> list[str]:
        figures, count = self.figures(model), len(self.train.x)
        rows = "rows" if count == 2 ** len(self.inputs) else "specified rows"
        gates = "gate" if figures["gates"] == 1 else "gates"
        lines = [f"{figures['gates']:,} {gates}, depth {figures['depth']}"]
        if self.max_error is not None:
            lines.append(
                f"on all {count:,} {rows}: worst-case error {figures['worst_case_error']:,}, "
                f"mean error {figures['mean_error']:.4g}, error rate {figures['error_rate']:.2%}"
            )
        if faults := int(self.faults(model.program).sum()):
            lines.append(f"NOT SOLVED: {faults:,} output bits are wrong.")
        elif self.max_error is None:
            lines[0] += f", equal to the table on all {count:,} {rows}"
        if self.max_depth is not None and figures["depth"] > self.max_depth:
            lines.append(f"TOO DEEP: none was found within max_depth={self.max_depth}.")
        return lines


TRUTH_TABLES = Component("truth-table", TruthTable, "truth tables", settings=SETTINGS)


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
