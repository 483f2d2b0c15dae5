"""`circuit-search` on a whole table: build a correct circuit, and then shrink and flatten it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cgp_plugins.api import Individual, InputError, Program, Toolbox, current_random, lazy
from cgp_plugins.compiled import streams

from ..table import TruthTable, spell
from .annealing import LEVEL_COST, TIE_BREAK, Annealed, Annealer, Genes
from .arithmetic import adder_arrays
from .decomposition import Decomposition
from .search import CircuitSearch, Point
from .specification import Specification

# The calls of the annealer that may pass without a gain, besides twice those up to the last one.
_PATIENCE = 20
# For so many moves that shrink, one flattens.
_SHRINKING_MOVES = 8
# The calls for which flattening goes on with one circuit, and its heat beside that of shrinking.
_FLATTENING_CALLS, _FLATTENING_HEAT = 10, 1.2
# The gates that a soft level may be worth.
_WEIGHTS = (2.0, 4.0, 8.0)


class TableSearch(CircuitSearch):
    _task: TruthTable

    def __init__(self, toolbox: Toolbox, heat: float) -> None:
        super().__init__(toolbox, heat)
        # A move takes longer on a larger table.
        self.max_evaluations = 3_400_000 if len(self._task.train.x) <= 2**10 else 1_150_000

    def start(self) -> None:
        super().start()
        self._start: Genes | None = None
        self._genes: Genes | None = None
        # The least cost since the latest restart.
        self._own_cost = 2**62
        # Both count calls of the annealer since the latest restart.
        self._age = self._last_gain = 0
        self._restarts = 0
        # The circuit that is being flattened, the weight of its levels, and the calls left.
        self._flattening: tuple[Genes, float, int] | None = None

    @lazy
    def _annealer(self) -> Annealer:
        task = self._task
        shape = len(task.inputs), task.outputs
        return Annealer(Specification.of(task), shape, self._netlists.has_xor, task.max_depth)

    @lazy
    def _decomposition(self) -> Decomposition:
        return Decomposition(self._task, self._netlists.has_xor)

    def start_from(self, starts: Sequence[Individual]) -> None:
        for start in starts:
            self._check(self._netlists.program(start.genes))
        self._start = min((start.genes for start in starts), key=self._point_of)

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

    def _begin_with(self, genes: Genes) -> None:
        self._genes = self._netlists.netlist(genes).genes()
        self._own_cost = _cost(self._point_of(genes))
        self._age = self._last_gain = 0

    def _first_circuit(self) -> Genes:
        if self._start is not None:
            return self._start
        built = self._decomposition.genes(is_first=True)
        given = [each.genes() for each in adder_arrays(self._task, self._netlists.has_xor)]
        # An array that is no smaller would only take turns from the others.
        given = [each for each in given if built is None or len(each) < len(built)]
        if self._task.circuit:
            given.append(self._netlists.genes_for(self._task.circuit))
        self._start = min(given, key=self._point_of, default=None)
        if not (circuits := [each for each in (self._start, built) if each is not None]):
            raise InputError(
                f"No circuit of up to {self._decomposition.most_gates:,} gates was found for this "
                "table. Give a netlist of it, as the problem or as the start."
            )
        return min(circuits, key=self._point_of)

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
        least = self._points[0]
        left = self.allowance - 1
        moves = left - left // (_SHRINKING_MOVES + 1)
        rng = streams.current_stream()
        shrunk = self._annealer.advance(self._genes, self._heat, moves, rng, tie_gates=least.gates)
        self._genes, self._age = shrunk.last, self._age + 1
        if (cost := _cost(self._point(shrunk.gates, shrunk.depth))) < self._own_cost:
            self._own_cost, self._last_gain = cost, self._age
        self._take(shrunk)
        moves = min(shrunk.moves // _SHRINKING_MOVES, left - shrunk.moves)
        if self._points[0].gates < least.gates:  # A smaller one may soon replace it.
            self._flattening, moves = None, moves // 4 if self._age > 1 else moves
        self._flatten(moves)
        return self._candidates(_cost(self._points[0]) < _cost(least))

    def _flatten(self, moves: int) -> None:
        """Anneal a member of the front, mostly the smallest, with a weight on its depth."""
        if self._flattening is None:
            random = current_random()
            member = random.choice([self.population[0], random.choice(self.population)])
            self._flattening = member.genes, random.choice(_WEIGHTS), _FLATTENING_CALLS
        genes, weight, calls = self._flattening
        # The calls take turns to keep the best for the front, and the one of the fewest gates.
        price = 2 * weight if calls % 2 else TIE_BREAK
        heat, rng = _FLATTENING_HEAT * self._heat, streams.current_stream()
        flattened = self._annealer.advance(genes, heat, moves, rng, weight, price)
        self._flattening = (flattened.last, weight, calls - 1) if calls > 1 else None
        self._take(flattened)

    def _take(self, annealed: Annealed) -> None:
        self.spent += annealed.moves
        if self._is_wanted(self._point(annealed.gates, annealed.depth)):
            genes = self._netlists.netlist(annealed.best).genes()
            self._admit_unscored(genes, self._point_of(genes))

    def _take_over(self, genes: Genes, point: Point) -> None:
        if _cost(point) < self._own_cost - 2:
            self._begin_with(genes)

    def observe(self) -> dict[str, float]:
        return {"restarts": self._restarts}

    def saved_state(self) -> dict[str, Any]:
        return {
            "population": self.population,
            "start": self._start,
            "genes": self._genes,
            "own_cost": self._own_cost,
            "age": self._age,
            "last_gain": self._last_gain,
            "restarts": self._restarts,
            "flattening": self._flattening,
            "sample": self._annealer.sample,
        }

    def restore_state(self, saved: dict[str, Any]) -> None:
        super().restore_state(saved)
        self._start = saved["start"]
        self._genes = saved["genes"]
        self._own_cost = saved["own_cost"]
        self._age = saved["age"]
        self._last_gain = saved["last_gain"]
        self._restarts = saved["restarts"]
        self._flattening = saved["flattening"]
        self._annealer.sample[:] = saved["sample"]


def _cost(point: Point) -> int:
    return point.gates + LEVEL_COST * point.excess
