"""What both forms of `circuit-search` share: the front of gates against depth."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, cast

from cgp_plugins.api import Individual, Lazy, Optimizer, Toolbox, clone, non_dominated, require

from ..task import CircuitTask
from .annealing import Genes
from .representation import Netlists

MAX_FRONT = 10


class Point(NamedTuple):
    """Of two circuits, the lesser point is the better result."""

    excess: int
    """The levels beyond `max_depth`."""
    gates: int
    depth: int

    def covers(self, other: "Point") -> bool:
        if self.excess != other.excess:
            return self.excess < other.excess
        return self.gates <= other.gates and self.depth <= other.depth


class CircuitSearch(Optimizer, Lazy):
    """Its population is the front, the fewest gates first. An evaluation is one annealing move."""

    skip = keeps_front = True

    def __init__(self, toolbox: Toolbox, heat: float) -> None:
        super().__init__(toolbox)
        self._netlists = require(toolbox, Netlists, "circuit-search")
        self._heat = heat
        self._task = cast(CircuitTask, toolbox.task)  # The representation refuses any other.

    def start(self) -> None:
        super().start()
        self._points: list[Point] = []

    def _point(self, gates: int, depth: int) -> Point:
        return Point(max(depth - (self._task.max_depth or depth), 0), gates, depth)

    def _point_of(self, genes: Genes) -> Point:
        return self._point(*self._netlists.gates_and_depth(genes))

    def _is_wanted(self, point: Point) -> bool:
        return not any(each.covers(point) for each in self._points)

    def _admit(self, individual: Individual, point: Point) -> None:
        if self._is_wanted(point):
            points, members = [*self._points, point], [*self.population, individual]
            places = _front_of(points)
            self._points = [points[at] for at in places]
            self.population = [members[at] for at in places]

    def _admit_unscored(self, genes: Genes, point: Point) -> None:
        """A move keeps a circuit correct, so its fitness is known. The run's end checks it."""
        individual = Individual(self._netlists, genes)
        individual.fitness.values = (self._task.in_search(point.excess, point.gates),)
        self._admit(individual, point)

    def _candidates(self, is_news: bool) -> list[Individual]:
        """Offer the best. With its fitness it is skipped, unless the budget needs using up."""
        if is_news or not self.spent:
            return [Individual(self._netlists, self.population[0].genes)]
        return [clone(self.population[0])]

    def update(self, candidates: list[Individual]) -> None:
        for candidate in candidates:
            if self.population and candidate == self.population[0]:
                continue
            point = self._point_of(candidate.genes)
            if self._points and point < self._points[0]:
                self._take_over(candidate.genes, point)
            self._admit(candidate, point)

    @abstractmethod
    def _take_over(self, genes: Genes, point: Point) -> None:
        """Go on from a migrant that is better than all so far."""

    @property
    def is_solved(self) -> bool:  # type: ignore[override]
        return bool(self._points) and not self._points[0].gates

    def front(self, candidates: Sequence[Individual]) -> list[int]:
        return _front_of([self._point_of(each.genes) for each in candidates])

    def choose(self, front: Sequence[Individual]) -> int:
        return 0

    def details(self, result: Individual) -> dict[str, float]:
        return self._task.figures(self._task.model(self._netlists.program(result.genes)))

    def restore_state(self, saved: dict[str, Any]) -> None:
        self.population = saved["population"]
        self._points = [self._point_of(each.genes) for each in self.population]


def _front_of(points: list[Point]) -> list[int]:
    """Return the places of its members. When it is full, the least step in depth goes."""
    least = min(points).excess
    within = [at for at, point in enumerate(points) if point.excess == least]
    places = non_dominated(within, key=points.__getitem__)
    while len(places) > MAX_FRONT:
        steps = pairwise(places[:-1])
        places.remove(min(steps, key=lambda pair: points[pair[0]].depth / points[pair[1]].depth)[1])
    return places
