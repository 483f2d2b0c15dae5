"""A cell is one variant on one problem. A run is a cell and a seed."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any

from ..api.individual import fitness_of
from ..api.optimizer import Toolbox
from ..api.parallel import one_run_at_a_time
from ..api.pickled import Pickled
from ..api.problem import Task
from ..api.representation import active_nodes
from ..engine.choices import keys_in_use, settings_in_use
from ..engine.evolution import ENGINE, LOG_EVERY, evolve
from ..engine.registry import OUR_PACKAGE, SCRIPT, register, registry
from ..engine.search import limits
from ..engine.search.engine_choice import engine_of, python_slots
from ..engine.search.result import Progress, for_json
from ..engine.toolbox import Recipe
from .logged_stats import LoggedStats
from .study_problem import StudyProblem

EVOLVE = {setting.name: setting for setting in (*limits.SETTINGS, LOG_EVERY, ENGINE)}

Row = dict[str, Any]


@dataclass(frozen=True)
class Variant:
    name: str
    group: str
    """The name in the study file, which all the variants of a grid share."""
    grid: dict[str, Any]


@dataclass(frozen=True)
class Cell:
    problem: StudyProblem
    variant: Variant
    given: Mapping[str, Any]
    """The optimizer, its settings, and arguments of `evolve`."""
    definition: dict[str, Any]
    """The same with the defaults filled in, as JSON."""
    plugins: tuple[tuple[str, str], ...]
    """The kind and full name of each component in use that is not built in."""
    is_goal_set: bool
    """Whether the user or the optimizer has chosen `stop_below`."""
    shrinks: bool
    """Whether its runs go on after they are solved, to make the solution smaller."""
    stats: LoggedStats | None = None

    @classmethod
    def checked(
        cls, problem: StudyProblem, variant: Variant, given: Mapping[str, Any], seed: int
    ) -> "Cell":
        """Do all that a run would do before its search, so that a mistake shows now."""
        recipe, toolbox, options = _prepare(problem, given, seed)
        engine_of(python_slots(toolbox), options.get("engine"))
        stops = limits.Limits.of(toolbox, **options)
        definition = settings_in_use(recipe.choices) | asdict(stops)
        task = toolbox.task
        if stops.stop_below and options.get("stop_below") is None and task.goal.unit != 1:
            # The threshold itself differs from one seed's rows to another's.
            definition["stop_below"] = f"{task.goal.value:g}, relative to the target"
        goals = options.get("stop_below"), toolbox.optimizer.stop_below
        is_goal_set = task.goal.is_given or goals != (None, None)
        shrinks = task.in_search(0.0, size=1) < task.in_search(0.0, size=2)
        plugins = _plugins(recipe, toolbox)
        return cls(problem, variant, given, definition, plugins, is_goal_set, shrinks)

    def with_activity(self) -> "Cell":
        """Its runs record their active nodes, so they cannot be mixed with runs that do not."""
        return replace(self, definition=self.definition | {"activity": True})

    def with_stats(self, stats: LoggedStats) -> "Cell":
        return replace(self, stats=stats, definition=self.definition | {"stats": stats.fields})

    def key(self, seed: int) -> tuple[str, str, int]:
        return self.problem.name, self.variant.name, seed

    def names(self, seed: int) -> Row:
        return dict(zip(("problem", "variant", "seed"), self.key(seed), strict=True))


def _plugins(recipe: Recipe, toolbox: Toolbox) -> tuple[tuple[str, str], ...]:
    used: list[Any] = [
        choice.component for choice in recipe.choices.values() if not choice.is_spare
    ]
    used += toolbox.representation.primitives.functions
    for _, choice, setting in keys_in_use(recipe.choices):
        if setting.names and isinstance(name := choice.values[setting.keyword], str):
            used.append(registry().find(setting.names, name))
    return tuple(
        (kind, f"{entry.package}:{entry.component.name}")
        for kind, entries in registry().entries.items()
        for entry in entries
        if entry.package != OUR_PACKAGE and any(entry.component is each for each in used)
    )


def script_components() -> Pickled[list[tuple[str, Any]]]:
    """What `register` has offered, less the problems, which travel ready built."""
    kinds = registry().entries.items()
    return Pickled(
        [
            (kind, entry.component)
            for kind, entries in kinds
            for entry in entries
            if entry.package == SCRIPT and kind != "problem"
        ]
    )


def perform(cell: Cell, seed: int, components: Pickled[list[tuple[str, Any]]]) -> tuple[Row, Row]:
    """Make one run, as a worker does. Return its figures and its logbook."""
    with one_run_at_a_time:
        for offer in components.contents:
            register(*offer)
        _, toolbox, options = _prepare(cell.problem, cell.given, seed)
        first = _FirstSolution(toolbox.task) if cell.shrinks else None
        result = evolve(toolbox, seed=seed, callback=first, stats=cell.stats, **options)
    if result.stopped_by == "interrupt":
        raise KeyboardInterrupt
    names = cell.names(seed)
    fields = dict.fromkeys(field for entry in result.logbook for field in entry)
    log = {field: [_logged(entry.get(field)) for entry in result.logbook] for field in fields}
    run = names | {"optimizer": cell.definition["optimizer"]} | result.summary()
    if toolbox.task.function_type.value_type is float:
        # In the target's own units, so that variants with other losses or scales compare.
        run |= for_json(toolbox.task.figures(result.best.model))
    if first and result.solved:
        run["evaluations_to_solution"] = first.evaluations or result.evaluations
    if cell.definition.get("activity"):
        run["active_nodes"] = active_nodes(result.best).nonzero()[0].tolist()
    return run, names | {"log": log}


class _FirstSolution:
    """A callback for a run that goes on after it is solved. It is shown every new best."""

    def __init__(self, task: Task) -> None:
        self._task, self.evaluations = task, 0

    def __call__(self, progress: Progress) -> None:
        best = progress.best
        if not self.evaluations and fitness_of(best) <= self._task.in_search(0.0, best.size):
            self.evaluations = progress.evaluations


def _prepare(problem: StudyProblem, given: Mapping[str, Any], seed: int) -> tuple[Recipe, Any, Row]:
    settings = dict(given)
    options = {key: EVOLVE[key].parse(settings.pop(key)) for key in given if key in EVOLVE}
    optimizer = str(settings.pop("optimizer", f"{OUR_PACKAGE}:standard"))
    recipe = Recipe(problem.loaded.contents, optimizer, settings)
    data_seed = seed if problem.data_seed is None else problem.data_seed
    return recipe, recipe.toolbox(data_seed, problem.test_size), options


def _logged(value: Any) -> float | None:
    """Counts stay exact, and fitness keeps the digits that float32 has."""
    if isinstance(value, Integral):
        return int(value)
    return float(f"{value:.7g}") if isinstance(value, Real) and math.isfinite(value) else None
