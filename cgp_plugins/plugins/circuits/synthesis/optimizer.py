"""The optimizer `circuit-search`: build a correct circuit, and then shrink it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import (
    Component,
    Individual,
    InputError,
    Lazy,
    Optimizer,
    Program,
    Setting,
    Toolbox,
    clone,
    lazy,
    require,
)
from cgp_plugins.compiled import current_stream

from ..netlist import Netlist
from ..table import TruthTable, spell
from .annealing import LEVEL_COST, Annealer
from .decomposition import Decomposition
from .representation import Netlists
from .specification import Specification

Genes = NDArray[np.int32]
# The calls of the annealer that may pass without a gain, besides twice those up to the last one.
_PATIENCE = 20


class CircuitSearch(Optimizer, Lazy):
    """Its population is the best circuit so far. An evaluation is one move of the annealer."""

    skip = True

    def __init__(self, toolbox: Toolbox, heat: float) -> None:
        super().__init__(toolbox)
        self._netlists, self._heat = require(toolbox, Netlists, "circuit-search"), heat
        self._task: TruthTable = toolbox.task
        # A move takes longer on a larger table.
        self.max_evaluations = 3_000_000 if len(self._task.train.x) <= 2**10 else 1_000_000

    def start(self) -> None:
        super().start()
        self._scratch.pop("_annealer", None)
        self._start: Genes | None = None
        self._genes: Genes | None = None
        self._cost = self._own_cost = 2**62
        self._age = self._last_gain = self._restarts = 0

    @lazy
    def _annealer(self) -> Annealer:
        task = self._task
        return Annealer(
            self._specification,
            (len(task.inputs), task.outputs),
            self._netlists.has_xor,
            task.max_depth,
        )

    @lazy
    def _specification(self) -> Specification:
        return Specification(self._task)

    @lazy
    def _decomposition(self) -> Decomposition:
        return Decomposition(self._task, self._netlists.has_xor)

    def start_from(self, starts: Sequence[Individual]) -> None:
        for start in starts:
            self._check(self._netlists.program(start.genes))
        self._start = min((start.genes for start in starts), key=self._cost_of)

    def _check(self, program: Program) -> None:
        task = self._task
        for row, output in np.argwhere(task.faults(program))[:1]:
            names = " ".join(column.name for column in task.inputs)
            fault = f"its output {task.targets[output].name!r} is wrong"
            if task.max_error is not None:
                fault = f"it is off by {task.errors(program)[row]}, which is over max_error"
            raise InputError(
                f"The start does not equal the table: in the row where {names} are "
                f"{spell(task.train.x[row])}, {fault}. Ports are matched by name, or else by order."
            )

    def _cost_of(self, genes: Genes) -> int:
        netlist = self._netlists.netlist(genes)
        excess = max(netlist.depth - (self._task.max_depth or netlist.depth), 0)
        return len(netlist.gates) + LEVEL_COST * excess

    def _begin_with(self, genes: Genes) -> None:
        self._genes, self._own_cost = self._netlists.netlist(genes).genes(), self._cost_of(genes)
        self._age = self._last_gain = 0

    def _first_circuit(self) -> Genes:
        if self._start is not None:
            return self._start
        built = [self._decomposition.genes(is_first=True)]
        if self._task.circuit:
            self._start = self._netlists.genes_for(self._task.circuit)
        if not (circuits := [each for each in (self._start, *built) if each is not None]):
            raise InputError(
                f"No circuit of up to {self._decomposition.most_gates:,} gates was found for this "
                "table. Give a netlist of it, as the problem or as the start."
            )
        return min(circuits, key=self._cost_of)

    def _begin_again(self) -> None:
        """Take turns between a new circuit and the best one."""
        self._restarts += 1
        genes = None
        if self._restarts % 3:
            is_given = self._start is not None and (
                self._restarts % 3 == 1 or len(self._task.train.x) > 2**14
            )
            genes = self._start if is_given else self._decomposition.genes(is_first=False)
        self._begin_with(self.population[0].genes if genes is None else genes)

    def generate(self) -> list[Individual]:
        if self._genes is None:
            self._begin_with(self._first_circuit())
            return [Individual(self._netlists, self._genes)]  # type: ignore[arg-type]
        if self._age - self._last_gain > _PATIENCE * (1 + self._restarts / 3) + 2 * self._last_gain:
            self._begin_again()
        arguments = self._genes, self._heat, self.allowance - 1, current_stream()
        self._genes, best, cost, moves = self._annealer.advance(*arguments)
        self.spent, self._age = self.spent + moves, self._age + 1
        if cost < self._own_cost:
            self._own_cost, self._last_gain = cost, self._age
        if cost < self._cost or not moves:
            return [Individual(self._netlists, self._netlists.netlist(best).genes())]
        return [clone(self.population[0])]

    def update(self, candidates: list[Individual]) -> None:
        """A migrant that is better than all so far takes over."""
        for candidate in candidates:
            if self.population and candidate == self.population[0]:
                continue
            if (cost := self._cost_of(candidate.genes)) < self._cost:
                self.population, self._cost = [candidate], cost
                if cost < self._own_cost - 2:
                    self._begin_with(candidate.genes)

    @property
    def is_solved(self) -> bool:  # type: ignore[override]
        return self._cost == 0

    def observe(self) -> dict[str, float]:
        return {"restarts": self._restarts}

    def details(self, result: Individual) -> dict[str, float]:
        return figures_of(self._netlists.program(result.genes), self._task)

    _SAVED = (
        "population",
        "_start",
        "_genes",
        "_cost",
        "_own_cost",
        "_age",
        "_last_gain",
        "_restarts",
    )

    def saved_state(self) -> Any:
        return [getattr(self, name) for name in self._SAVED], self._annealer.sample

    def restore_state(self, saved: Any) -> None:
        vars(self).update(zip(self._SAVED, saved[0], strict=True))
        self._annealer.sample[:] = saved[1]


def figures_of(program: Program, task: TruthTable) -> dict[str, float]:
    netlist = Netlist.of(program)
    figures: dict[str, float] = {"gates": len(netlist.gates), "depth": netlist.depth}
    if task.max_error is not None:
        errors = task.errors(program)
        figures["worst_case_error"], figures["mean_error"] = int(errors.max()), float(errors.mean())
        figures["error_rate"] = float((errors > 0).mean())
    return figures


CIRCUIT_SEARCH = Component(
    "circuit-search",
    CircuitSearch,
    "build a correct circuit, and shrink it by annealed resubstitution",
    settings=[
        Setting("heat", float, 1.0, "scales the temperature", above=0, at_most=10, tune=(0.5, 2))
    ],
    defaults={"representation": Netlists.name, "minimise": True},
)
