"""DEAP's statistics as a study logs them: each figure is a number under a name of its own."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from deap import tools

from ..api.individual import Individual
from ..api.pickled import Pickled
from ..errors import InputError
from .journal import KEY

_TAKEN = (*KEY, "gen", "evaluations", "best_so_far")


@dataclass(frozen=True)
class LoggedStats:
    """A chapter's figure is named as in `size.mean`, and an array's entries as in `mean.0`."""

    stats: Pickled[Any]
    fields: list[str]

    @classmethod
    def of(cls, stats: Any) -> Self:
        if not isinstance(stats, tools.Statistics | tools.MultiStatistics):
            raise InputError(
                f"stats must be DEAP's Statistics or MultiStatistics, not {stats!r:.60}."
            )
        if isinstance(stats, tools.MultiStatistics):
            fields = [f"{name}.{field}" for name in stats for field in stats[name].fields]
        else:
            fields = list(map(str, stats.fields))
        if taken := [field for field in fields if field in _TAKEN]:
            raise InputError(f"A study's log has its own {taken[0]!r}. Rename that statistic.")
        return cls(Pickled(stats), fields)

    def compile(self, population: list[Individual]) -> dict[str, Any]:
        return _flat(self.stats.contents.compile(population))


def _flat(figures: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in figures.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict):
            flat |= _flat(value, f"{name}.")
            continue
        numbers = np.ravel(np.nan if value is None else value)
        if numbers.dtype.kind not in "biuf":
            raise InputError(f"A study logs numbers, and the statistic {name!r} is {value!r:.60}.")
        if len(numbers) == 1:
            flat[name] = numbers.item()
        else:
            flat |= {f"{name}.{at}": each for at, each in enumerate(numbers.tolist())}
    return flat
