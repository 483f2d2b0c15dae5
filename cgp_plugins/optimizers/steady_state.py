"""The steady-state algorithm of Fieldsend and Moraglio (Algorithm 1)."""

from typing import Any

from ..contracts.component import Component
from ..contracts.genome import check_room
from ..contracts.individual import Individual, individuals_from
from ..contracts.optimizer import Loop, Optimizer
from ..contracts.replace import SMALLEST_POPULATION, Replace
from ..contracts.scheme import check_case_room
from ..contracts.setting import Setting
from ..errors import InputError
from ..kernels.state import State
from ..kernels.stream import current_stream
from .steady_state_loop import steady_state_loop

CROSSOVER_RATE = 0.9


class SteadyState(Optimizer):
    def __init__(self, toolbox: Any, population: int, crossover_rate: float | None) -> None:
        super().__init__(toolbox)
        check_room(population, toolbox.representation.capacity)
        check_case_room(population, toolbox.task.cases)
        self.size = self.batches_per_generation = population
        self._crossover_rate, self._registered = crossover_rate, None

    @property
    def crossover_rate(self) -> float:
        can_mate = hasattr(self.toolbox, "mate")
        if self._crossover_rate is None:
            return CROSSOVER_RATE if can_mate else 0.0
        if self._crossover_rate and not can_mate:
            raise InputError(
                f"crossover_rate is {self._crossover_rate}, but the representation "
                f"{self.toolbox.representation.name} has no crossover. Leave the setting out, "
                "or set representation=tree."
            )
        return self._crossover_rate

    @property
    def slots(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("select", "mutate", "replace") + ("mate",) * bool(self.crossover_rate)

    def generate(self) -> list[Individual]:
        toolbox, population = self.toolbox, self.population
        if not population:
            return individuals_from("population", toolbox.population(n=self.size), self.size)
        (first,) = individuals_from("select", toolbox.select(population, 1), 1)
        if current_stream().uniform() < self.crossover_rate:
            (second,) = toolbox.select(_without(first, population), 1)
            children = toolbox.mate(toolbox.clone(first), toolbox.clone(second))
            return individuals_from("mate", children)[:1]
        return individuals_from("mutate", toolbox.mutate(toolbox.clone(first)), 1)

    def update(self, candidates: list[Individual]) -> None:
        if not self.population:
            self.population = list(candidates)
            return
        for child in candidates:
            self._replace.put_in(self.population, child)

    @property
    def _replace(self) -> Replace:
        if self._registered is not self.toolbox.replace:
            self._registered = self.toolbox.replace
            self._face = Replace.around(self._registered, self.toolbox)
        return self._face

    def observe(self) -> dict[str, float]:
        return self._replace.observe(self.population) if len(self.population) >= self.size else {}

    def loop(self, judge: State, faces: dict[str, Any]) -> Loop:
        return steady_state_loop(self.size, self.crossover_rate, judge, faces)


def _without(member: Individual, population: list[Individual]) -> list[Individual]:
    """Leave a member out as the compiled loop does: the last one takes its place."""
    others = population[:-1]
    for index, other in enumerate(others):
        if other is member:
            others[index] = population[-1]
            break
    return others


STEADY_STATE = Component(
    "steady-state",
    SteadyState,
    "one child at a time, in place of the victim that a replacement scheme picks",
    settings=[
        Setting("population", int, 100, "members", at_least=SMALLEST_POPULATION, at_most=100_000),
        Setting(
            "crossover_rate",
            float,
            None,
            f"the share of children made by crossover; {CROSSOVER_RATE} if there is a crossover",
            at_least=0,
            at_most=1,
        ),
    ],
    uses=["mutation", "crossover", "selection", "replacement"],
    defaults={"selection": "binary", "replacement": "DP"},
    keeps=["selection"],
)
