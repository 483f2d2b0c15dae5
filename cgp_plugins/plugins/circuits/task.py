"""What a truth table and a wide netlist share, as a problem and as its task."""

from abc import abstractmethod

from cgp_plugins.api import Gate, Model, Problem, Program, Rows, Setting, Task

from .interpreter import solution_score
from .netlist import GATE_NAMES, Netlist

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


class CircuitTask(Problem, Task):
    settings = SETTINGS
    metric = "wrong output bits"
    function_type = Gate
    default_functions = GATE_NAMES
    test = None
    max_depth: int | None = None
    circuit: Program | None = None
    """The netlist that it was read from."""

    def task(  # type: ignore[override]
        self,
        data_seed: int,
        test_size: float,
        *,
        minimise: bool = False,
        max_error: int | None = None,
        max_depth: int | None = None,
    ) -> Task:
        task = self if max_error is None else self._with_max_error(max_error)
        if max_depth is not None:
            metric = f"{task.metric}, plus levels beyond {max_depth}"
            task = task.changed(max_depth=max_depth, metric=metric)
        return task.changed(needs=("size",)) if minimise else task

    @abstractmethod
    def _with_max_error(self, max_error: int) -> "CircuitTask": ...

    @abstractmethod
    def fault_count(self, program: Program) -> int: ...

    @property
    @abstractmethod
    def _checked_on(self) -> str:
        """What a circuit without faults is known to equal."""

    def solution(self) -> Model | None:
        return None if self.circuit is None else self.model(self.circuit)

    def fitness(self, program: Program, rows: Rows) -> float:
        excess = 0 if self.max_depth is None else Netlist.of(program).depth - self.max_depth
        return float(self.fault_count(program) + max(excess, 0))

    def in_search(self, fitness: float, size: int) -> float:
        return solution_score(size) if "size" in self.needs and not fitness else fitness

    def figures(self, model: Model) -> dict[str, float]:
        netlist = Netlist.of(model.program)
        return {"gates": len(netlist.gates), "depth": netlist.depth}

    def notes(self, model: Model) -> list[str]:
        figures = self.figures(model)
        gates = "gate" if figures["gates"] == 1 else "gates"
        lines = [f"{figures['gates']:,} {gates}, depth {figures['depth']:,}"]
        errors = self._error_notes(figures)
        lines += errors
        if faults := self.fault_count(model.program):
            lines.append(f"NOT SOLVED: {faults:,} output bits are wrong.")
        elif not errors:
            lines[0] += f", equal to {self._checked_on}"
        if self.max_depth is not None and figures["depth"] > self.max_depth:
            lines.append(f"TOO DEEP: none was found within max_depth={self.max_depth}.")
        return lines

    def _error_notes(self, figures: dict[str, float]) -> list[str]:
        return []
