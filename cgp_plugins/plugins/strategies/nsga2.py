"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002)."""

from typing import Any

import numpy as np
from numba import types
from numba.core.types import float64, int64
from numpy.typing import NDArray

from cgp_plugins.api import Component, Setting, Toolbox
from cgp_plugins.compiled import (
    BoundKernel,
    CompiledKernel,
    Population,
    State,
    Stream,
    below,
    crossed,
    inline,
    keep,
    kernel,
    mutant,
    uniform,
)

from .mating import CROSSOVER_RATE, Mating


class NSGA2(Mating):
    def __init__(self, toolbox: Toolbox, population: int, crossover_rate: float | None) -> None:
        super().__init__(crossover_rate)
        self.size = self.batch = population

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        state = State(
            crossover_rate=self.crossover_rate,
            size=self.size,
            # Those of the members, as they were after so many births.
            rank=np.zeros(self.size, np.int64),
            crowding=np.zeros(self.size),
            births=-1,
            sort=CompiledKernel(_sort.bind(), _SORT),
        )
        return _ask.bind(state), _tell.bind(state)


@kernel(boundscheck=False)
def _ask(state: State, population: Population, rng: Stream) -> bool:
    members = min(population.members.count, state.size)
    if state.births != population.births and not population.candidates.count:
        rank, crowding = state.sort(_objectives(population)[:members])[:2]
        _keep_ranks(state, population, rank, crowding, np.arange(members))
    first = _crowded_tournament(state, members, rng)
    if uniform(rng) < state.crossover_rate:
        crossed(population, first, _crowded_tournament(state, members, rng), rng)
    else:
        mutant(population, first, rng)
    return population.candidates.count + 1 == state.size


@kernel(boundscheck=False)
def _tell(state: State, population: Population, rng: Stream) -> None:
    rank, crowding, order = state.sort(_objectives(population))
    keep(population, order[: state.size])
    _keep_ranks(state, population, rank, crowding, order[: state.size])


@inline
def _keep_ranks(
    state: State, population: Population, rank: Any, crowding: Any, chosen: Any
) -> None:
    state.births = population.births
    for member, place in enumerate(chosen):
        state.rank[member], state.crowding[member] = rank[place], crowding[place]


@inline
def _crowded_tournament(state: State, members: int, rng: Stream) -> Any:
    a, b = below(rng, members), below(rng, members)
    if state.rank[a] != state.rank[b]:
        return a if state.rank[a] < state.rank[b] else b
    return a if state.crowding[a] >= state.crowding[b] else b


@inline
def _objectives(population: Population) -> NDArray[np.float64]:
    """Return a row for each candidate and then each member. One that fails is last in all."""
    born, others = population.candidates.count, population.members.other_objectives.shape[1]
    points = np.empty((born + population.members.count, 1 + others))
    for place in range(len(points)):
        table = population.candidates if place < born else population.members
        row = place if place < born else place - born
        points[place, 0] = table.fitness[row]
        for other in range(others):
            points[place, 1 + other] = (
                table.other_objectives[row, other] if table.fitness[row] < np.inf else np.inf
            )
    return points


@inline
def _sorted_by(keys: NDArray[np.float64], order: NDArray[np.int64]) -> NDArray[np.int64]:
    return order[np.argsort(keys[order], kind="mergesort")]


_SORT = types.Tuple((int64[::1], float64[::1], int64[::1]))(float64[:, ::1])


@kernel(boundscheck=False)
def _sort(state: State, points: NDArray[np.float64]) -> tuple[NDArray[Any], ...]:
    """Return each point's front, from 0, its crowding distance there, and the points best first."""
    count, objectives = points.shape
    order, rank = np.arange(count), np.zeros(count, np.int64)
    for objective in range(objectives - 1, -1, -1):
        order = _sorted_by(points[:, objective].copy(), order)
    # In this order only an earlier point can dominate. Each front is a list from its latest.
    latest, earlier = np.full(count, -1), np.full(count, -1)
    for point in order:
        rival = latest[0]
        while rival >= 0:
            if _dominates(points, rival, point):
                rank[point] += 1
                rival = latest[rank[point]]
            else:
                rival = earlier[rival]
        earlier[point], latest[rank[point]] = latest[rank[point]], point
    crowding, order = np.zeros(count), np.arange(count)
    for objective in range(objectives):
        values = points[:, objective].copy()
        order = _sorted_by(rank.astype(np.float64), _sorted_by(values, order))
        first = 0
        for last in range(count):
            if last + 1 == count or rank[order[last + 1]] != rank[order[first]]:
                _add_distances(crowding, values, order[first : last + 1])
                first = last + 1
    # The candidates come first, and so win ties: that is neutral drift.
    order = _sorted_by(rank.astype(np.float64), _sorted_by(-crowding, np.arange(count)))
    return rank, crowding, order


@inline
def _dominates(points: NDArray[np.float64], first: Any, second: Any) -> bool:
    is_better = is_worse = False
    for objective in range(points.shape[1]):
        a, b = points[np.uint64(first), objective], points[np.uint64(second), objective]
        is_better, is_worse = is_better | (a < b), is_worse | (a > b)
    return is_better and not is_worse


@inline
def _add_distances(crowding: NDArray[Any], values: NDArray[Any], front: NDArray[Any]) -> None:
    crowding[front[0]] = crowding[front[-1]] = np.inf
    span = values[front[-1]] - values[front[0]]
    if not 0 < span < np.inf:
        return
    for place in range(1, len(front) - 1):
        crowding[front[place]] += (values[front[place + 1]] - values[front[place - 1]]) / span


NSGA_2 = Component(
    "nsga2",
    NSGA2,
    "several objectives, by non-dominated sorting and crowding",
    settings=[
        Setting("population", int, 100, "members", at_least=2, at_most=10_000),
        CROSSOVER_RATE,
    ],
    uses=["mutation", "crossover"],
    needs=["objectives", "fitness"],
)
