"""What the optimizers that cross parents share."""

from cgp_plugins.api import InputError, Setting
from cgp_plugins.compiled import Search

_USUAL_RATE = 0.9
CROSSOVER_RATE = Setting(
    "crossover_rate",
    float,
    None,
    f"the share of children made by crossover; {_USUAL_RATE} if there is a crossover",
    at_least=0,
    at_most=1,
)


class Mating(Search):
    def __init__(self, crossover_rate: float | None) -> None:
        self._crossover_rate = crossover_rate

    @property
    def crossover_rate(self) -> float:
        can_mate = hasattr(self.toolbox, "mate")
        if self._crossover_rate is None:
            return _USUAL_RATE if can_mate else 0.0
        if self._crossover_rate and not can_mate:
            raise InputError(
                f"crossover_rate is {self._crossover_rate}, but this run has no crossover. Set "
                "one, such as crossover=subgraph, or leave the rate out."
            )
        return self._crossover_rate

    def idle_slots(self) -> list[str]:
        return [] if self.crossover_rate else ["mate"]
