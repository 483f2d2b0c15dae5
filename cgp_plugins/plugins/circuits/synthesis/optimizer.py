"""The optimizer `circuit-search`: build a correct circuit, and then shrink it."""

from collections.abc import Sequence
from typing import Any, cast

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
from cgp_plugins.compiled import streams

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
        self._netlists = require(toolbox, Netlists, "circuit-search")
        self._heat = heat
        self._task = cast(TruthTable, toolbox.task)  # The representation refuses any other.
        # A move takes longer on a larger table.
        self.max_evaluations = 3_000_000 if len(self._task.train.x) <= 2**10 else 1_000_000

    def start(self) -> None:
        super().start()
        self._start: Genes | None = None
        self._genes: Genes | None = None
        # The least cost of the whole run, and the least since the latest restart.
        self._cost = self._own_cost = 2**62
        # Both count calls of the annealer since the latest restart.
        self._age = self._last_gain = 0
        self._restarts = 0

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
        faults = np.argwhere(task.faults(program))
        if len(faults):
            row, output = faults[0]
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
        self._genes = self._netlists.netlist(genes).genes()
        self._own_cost = self._cost_of(genes)
        self._age = self._last_gain = 0

    def _first_circuit(self) -> Genes:
        if self._start is not None:
            return self._start
        built = self._decomposition.genes(is_first=True)
        if self._task.circuit:
            self._start = self._netlists.genes_for(self._task.circuit)
        if not (circuits := [each for each in (self._start, built) if each is not None]):
            raise InputError(
                f"No circuit of up to {self._decomposition.most_gates:,} gates was found for this "
                "table. Give a netlist of it, as the problem or as the start."
            )
        return min(circuits, key=self._cost_of)

    def _restart(self) -> None:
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
            self._annealer.reset_sample()
            return [Individual(self._netlists, self._genes)]  # type: ignore[arg-type]
        if self._age - self._last_gain > _PATIENCE * (1 + self._restarts / 3) + 2 * self._last_gain:
            self._restart()
        arguments = self._genes, self._heat, self.allowance - 1, streams.current_stream()
        self._genes, best, cost, moves = self._annealer.advance(*arguments)
        self.spent += moves
        self._age += 1
        if cost < self._own_cost:
            self._own_cost = cost
            self._last_gain = self._age
        if cost < self._cost or not moves:
            return [Individual(self._netlists, self._netlists.netlist(best).genes())]
        return [clone(self.population[0])]

    def update(self, candidates: list[Individual]) -> None:
        """A migrant that is better than all so far takes over."""
        for candidate in candidates:
            if self.population and candidate == self.population[0]:
                continue
            if (cost := self._cost_of(candidate.genes)) < self._cost:
                self.population = [candidate]
                self._cost = cost
                if cost < self._own_cost - 2:
                    self._begin_with(candidate.genes)

    @property
    def is_solved(self) -> bool:  # type: ignore[override]
        return self._cost == 0

    def observe(self) -> dict[str, float]:
        return {"restarts": self._restarts}

    def details(self, result: Individual) -> dict[str, float]:
        return self._task.figures(self._task.model(self._netlists.program(result.genes)))

    def saved_state(self) -> dict[str, Any]:
        return {
            "population": self.population,
            "start": self._start,
            "genes": self._genes,
            "cost": self._cost,
            "own_cost": self._own_cost,
            "age": self._age,
            "last_gain": self._last_gain,
            "restarts": self._restarts,
            "sample": self._annealer.sample,
        }

    def restore_state(self, saved: dict[str, Any]) -> None:
        self.population = saved["population"]
        self._start = saved["start"]
        self._genes = saved["genes"]
        self._cost = saved["cost"]
        self._own_cost = saved["own_cost"]
        self._age = saved["age"]
        self._last_gain = saved["last_gain"]
        self._restarts = saved["restarts"]
        self._annealer.sample[:] = saved["sample"]


CIRCUIT_SEARCH = Component(
    "circuit-search",
    CircuitSearch,
    "build a correct circuit, and shrink it by annealed resubstitution",
    settings=[
        Setting("heat", float, 1.0, "scales the temperature", above=0, at_most=10, tune=(0.5, 2))
    ],
    defaults={"representation": Netlists.name, "minimise": True},
)
