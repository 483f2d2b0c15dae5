"""`circuit-search` on a wide netlist: in each round, some of its slices are shrunk."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from cgp_plugins.api import Individual, InputError, Toolbox, current_random, in_parallel
from cgp_plugins.compiled import streams

from ...wide import WideNetlist
from ..annealing import TIE_BREAK, URGENT, Genes
from ..search import CircuitSearch, Point
from .network import Network, from_genes, gate_count, to_genes
from .shrinking import MOST_LEAVES, Recipe, shrink
from .slices import cut_slice, depth_of, schedule, tidy, with_slice

# Splicing a window takes time in proportion to its slice.
_SLICE_GATES = 4000
_SLICES_A_ROUND, _MOVES_A_ROUND = 8, 100_000
# Until there have been so many moves for each gate, narrow windows and short anneals gain faster.
_QUICK_MOVES = 100
# The share of the rounds that flatten, and the gates that a soft level is worth in them.
_FLATTENING_RATE, _FLATTENING_WEIGHT = 0.125, 1.0
# The share in which the netlist may grow a little deeper. Free to drift, it ends with more gates.
_DEEPENING_RATE = 0.0625
# Scoring a circuit in Python takes as long as some moves for each gate, so it has to be rare.
_MOVES_PER_SCORED_GATE = 200


class WindowSearch(CircuitSearch):
    uses_workers = True
    _task: WideNetlist

    def __init__(self, toolbox: Toolbox, heat: float) -> None:
        super().__init__(toolbox, heat)
        self.max_evaluations = 5_000_000 + 100 * len(self._task.circuit.steps)

    def start(self) -> None:
        super().start()
        self._genes: Genes | None = None
        self._moves = self._first_depth = 0
        # The excess and the gates of the best that the run was told of, and the moves by then.
        self._reported: tuple[float, ...] = (math.inf, math.inf)
        self._reported_at = 0

    def start_from(self, starts: Sequence[Individual]) -> None:
        raise InputError(
            "This netlist is too wide to prove that a start equals it. To go on from a circuit, "
            "export it as blif, and give that file as the problem."
        )

    def _network(self, genes: Genes) -> Network:
        return from_genes(genes, len(self._task.inputs), self._task.outputs)

    def _tidy(self, network: Network) -> Network:
        return tidy(network, self._netlists.has_xor, streams.current_stream())

    def generate(self) -> list[Individual]:
        if self._genes is None:
            given = self._netlists.genes_for(self._task.circuit)
            network = self._tidy(self._network(given))
            self._genes, self._first_depth = to_genes(network), depth_of(network)
            return [Individual(self._netlists, self._genes)]
        network = self._round(self._network(self._genes))
        self._genes, self._moves = to_genes(network), self._moves + self.spent
        self._admit_unscored(self._genes, self._point(gate_count(network), depth_of(network)))
        best = self._points[0]
        is_due = self._moves - self._reported_at >= _MOVES_PER_SCORED_GATE * best.gates
        if is_news := is_due and best[:2] < self._reported:
            self._reported, self._reported_at = best[:2], self._moves
        return self._candidates(is_news)

    def _round(self, network: Network) -> Network:
        """Which slices there are does not depend on the workers, so neither does the result."""
        random, depth = current_random(), depth_of(network)
        recipe, deadline = self._recipe(network, depth)
        times = schedule(network, deadline)
        count = -(-gate_count(network) // _SLICE_GATES)
        bounds = np.linspace(network.first, len(network.gates), count + 1).astype(int).tolist()
        spans = random.sample(list(pairwise(bounds)), min(count, _SLICES_A_ROUND))
        cuts = [cut_slice(network, *span, times) for span in spans]
        moves = min(_MOVES_A_ROUND, self.allowance - 1)
        calls = [
            (given, recipe, (moves + place) // len(cuts), random.getrandbits(64))
            for place, (_, given) in enumerate(cuts)
        ]
        outcomes = in_parallel(self.workers, shrink, calls)
        for (part, _), (genes, made) in zip(cuts, outcomes, strict=True):
            network = with_slice(network, part, genes)
            self.spent += made
        return self._tidy(network)

    def _recipe(self, network: Network, depth: int) -> tuple[Recipe, int]:
        """Return it with the depth that the round keeps to."""
        limit = self._task.max_depth
        is_early = self._moves < _QUICK_MOVES * gate_count(network)
        recipe = Recipe(
            has_xor=self._netlists.has_xor,
            heat=self._heat,
            most_leaves=14 if is_early else MOST_LEAVES,
            moves_per_gate=10 if is_early else 25,
            weight=0.0,
            level_price=0.0,
            slack=0,
        )
        if depth > (limit or depth):
            return recipe._replace(weight=URGENT, level_price=URGENT), depth
        draw = current_random().random()
        if draw < _FLATTENING_RATE:
            return recipe._replace(weight=_FLATTENING_WEIGHT, level_price=TIE_BREAK), depth
        if limit is None and draw > 1 - _DEEPENING_RATE:
            recipe = recipe._replace(slack=1 + depth // 32)
        return recipe, limit or max(depth, self._first_depth)

    def _take_over(self, genes: Genes, point: Point) -> None:
        self._genes = to_genes(self._tidy(self._network(genes)))

    def saved_state(self) -> dict[str, Any]:
        return {
            "population": self.population,
            "genes": self._genes,
            "moves": self._moves,
            "first_depth": self._first_depth,
            "reported": self._reported,
            "reported_at": self._reported_at,
        }

    def restore_state(self, saved: dict[str, Any]) -> None:
        super().restore_state(saved)
        self._genes = saved["genes"]
        self._moves = saved["moves"]
        self._first_depth = saved["first_depth"]
        self._reported = saved["reported"]
        self._reported_at = saved["reported_at"]
