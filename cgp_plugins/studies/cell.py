"""A cell is one variant on one problem. A run is a cell and a seed."""

import math
import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any

from ..choices import settings_in_use
from ..registry import SCRIPT, register, registry
from ..search import limits
from ..search.driver import ENGINE, LOG_EVERY, evolve
from ..search.slots import runs_compiled
from ..toolbox import Recipe
from .cargo import Cargo
from .subject import Subject

EVOLVE = {setting.name: setting for setting in (*limits.SETTINGS, LOG_EVERY, ENGINE)}

Row = dict[str, Any]

# Plugins in Python draw from the global `random`, which a worker's threads would share.
_one_run_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Variant:
    name: str
    group: str
    """The name in the study file, which all the variants of a grid share."""
    grid: dict[str, Any]


@dataclass(frozen=True)
class Cell:
    subject: Subject
    variant: Variant
    given: Mapping[str, Any]
    """The optimizer, its settings, and arguments of `evolve`."""
    definition: dict[str, Any]
    """The same with the defaults filled in, as JSON."""

    @classmethod
    def checked(
        cls, subject: Subject, variant: Variant, given: Mapping[str, Any], seed: int
    ) -> "Cell":
        """Do all that a run would do before its search, so that a mistake shows now."""
        recipe, toolbox, options = _prepare(subject, given, seed)
        runs_compiled(toolbox, options.get("engine"))
        stops = limits.Limits.parse(**{"stagnation": toolbox.optimizer.stagnation} | options)
        definition = settings_in_use(recipe.choices) | asdict(stops)
        return cls(subject, variant, given, definition)

    def key(self, seed: int) -> tuple[str, str, int]:
        return self.subject.name, self.variant.name, seed

    def names(self, seed: int) -> Row:
        return dict(zip(("problem", "variant", "seed"), self.key(seed), strict=True))


def script_components() -> Cargo[list[tuple[str, Any]]]:
    """What `register` has offered, less the problems, which travel ready built."""
    kinds = registry().entries.items()
    return Cargo(
        [
            (kind, entry.component)
            for kind, entries in kinds
            for entry in entries
            if entry.package == SCRIPT and kind != "problem"
        ]
    )


def perform(cell: Cell, seed: int, components: Cargo[list[tuple[str, Any]]]) -> tuple[Row, Row]:
    """Make one run, as a worker does. Return its figures and its logbook."""
    with _one_run_at_a_time:
        for offer in components.contents:
            register(*offer)
        _, toolbox, options = _prepare(cell.subject, cell.given, seed)
        result = evolve(toolbox, seed=seed, **options)
    if result.stopped_by == "interrupt":
        raise KeyboardInterrupt
    names = cell.names(seed)
    fields = dict.fromkeys(field for entry in result.logbook for field in entry)
    log = {field: [_logged(entry.get(field)) for entry in result.logbook] for field in fields}
    run = names | {"optimizer": cell.definition["optimizer"]} | result.summary()
    return run, names | {"log": log}


def _prepare(subject: Subject, given: Mapping[str, Any], seed: int) -> tuple[Recipe, Any, Row]:
    settings = dict(given)
    options = {key: EVOLVE[key].parse(settings.pop(key)) for key in given if key in EVOLVE}
    optimizer = str(settings.pop("optimizer", "standard"))
    recipe = Recipe(subject.problem.contents, optimizer, settings)
    data_seed = seed if subject.data_seed is None else subject.data_seed
    return recipe, recipe.toolbox(data_seed, subject.test_size), options


def _logged(value: Any) -> float | None:
    """Counts stay exact, and fitness keeps the digits that float32 has."""
    if isinstance(value, Integral):
        return int(value)
    return float(f"{value:.7g}") if isinstance(value, Real) and math.isfinite(value) else None
