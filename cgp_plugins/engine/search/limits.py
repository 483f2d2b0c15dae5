"""When a run ends."""

from dataclasses import dataclass
from typing import Any

from ...api.optimizer import Toolbox
from ...api.problem import DEFAULT_GOAL
from ...api.setting import Setting
from ..bridge.slots import has_built_in_evaluate
from .counts import NEVER, Counts, Totals

DEFAULT_EVALUATIONS = 400_000

# With `skip`, a mutation that almost never changes the program would not use up any budget.
_FREE_SKIPS, _SKIPS_PER_EVALUATION = 100_000, 1_000

SETTINGS = (
    Setting("max_evaluations", int, None, "stop after so many", at_least=1, at_most=NEVER),
    Setting("max_generations", int, None, "stop after so many", at_least=0, at_most=NEVER),
    Setting("max_seconds", float, None, "stop after so long", above=0),
    Setting("stagnation", int, 0, "stop when so many bring nothing", at_least=0),
    Setting("stop_below", float, DEFAULT_GOAL, "the fitness under which a run is solved"),
)


def _default_goal(toolbox: Toolbox) -> float:
    """A user's `evaluate` may have any sign and any size, so no default can say what solves it."""
    goal, of_optimizer = toolbox.task.goal, toolbox.optimizer.stop_below
    if not (has_built_in_evaluate(toolbox) or goal.is_given):
        return 0.0
    return goal.value * goal.unit if of_optimizer is None else of_optimizer


@dataclass(frozen=True)
class Limits:
    max_evaluations: int | None
    max_generations: int | None
    max_seconds: float | None
    stagnation: int
    stop_below: float

    @classmethod
    def parse(cls, **given: Any) -> "Limits":
        values = {setting.name: setting.parse(given.get(setting.name)) for setting in SETTINGS}
        if all(values[name] is None for name in values if name.startswith("max_")):
            values["max_evaluations"] = DEFAULT_EVALUATIONS
        return cls(**values)

    @classmethod
    def of(cls, toolbox: Toolbox, **given: Any) -> "Limits":
        """Take what is not given from the optimizer and the problem."""
        optimizer = toolbox.optimizer
        usual: dict[str, Any] = {
            "stagnation": optimizer.stagnation,
            "stop_below": _default_goal(toolbox),
        }
        if all(given.get(each.name) is None for each in SETTINGS if each.name.startswith("max_")):
            usual["max_evaluations"] = optimizer.max_evaluations
        return cls.parse(
            **usual | {name: value for name, value in given.items() if value is not None}
        )

    def is_solved_by(self, fitness: float) -> bool:
        return self.stop_below != 0 and fitness < self.stop_below

    def last_generation(self, counts: Counts) -> int:
        """The generation with which the run ends, unless it improves first."""
        stagnant = counts.generation_of_best + self.stagnation if self.stagnation else NEVER
        return min(stagnant, NEVER if self.max_generations is None else self.max_generations)

    def candidates_left(self, counts: Counts) -> int:
        return _FREE_SKIPS + _SKIPS_PER_EVALUATION * counts.evaluations - counts.offspring

    def reached(self, counts: Counts, seconds: float) -> str | None:
        if counts.evaluations >= counts.max_evaluations:
            return "evaluations"
        if counts.generation >= self.last_generation(counts):
            return "generations" if counts.generation == self.max_generations else "stagnation"
        if self.candidates_left(counts) <= 0:
            return "stagnation"
        if self.max_seconds is not None and seconds >= self.max_seconds:
            return "seconds"
        return None

    def share_used(self, counts: Counts | Totals, seconds: float) -> float:
        spent = (
            (counts.evaluations, self.max_evaluations),
            (counts.generation, self.max_generations),
            (seconds, self.max_seconds),
        )
        return min(1.0, max([0.0, *(used / limit for used, limit in spent if limit)]))
