"""`make_toolbox`: fill an ordinary DEAP toolbox with components that are chosen by name."""

import gc
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from deap import gp, tools

from ..api.code import Primitives
from ..api.component import NEEDS, Component
from ..api.individual import clone
from ..api.optimizer import Optimizer, Search, Toolbox
from ..api.problem import Problem, Task
from ..api.representation import Representation
from ..api.setting import Setting
from ..errors import InputError
from ..models.function import Function
from .bridge.deap_operators import Select
from .bridge.evaluation import Evaluate
from .bridge.search_optimizer import SearchOptimizer
from .bridge.slots import OPERATORS, Populate
from .choices import Choice, choose, choose_problem, settings_in_use
from .deap_sets import primitive_set
from .pickles import pickle_by_name
from .problems import find_problem
from .registry import OUR_PACKAGE, registry

DATA_SEED = Setting("data_seed", int, 0, "fixes the points and the split", at_least=0)
TEST_SIZE = Setting("test_size", float, 0.2, "the share of rows held out", at_least=0, below=1)
_ROWS_A_COLLECTION = 30_000
_TOURNSIZE = 3


def make_toolbox(
    problem: Any,
    optimizer: str = "cgp-plugins:standard",
    *,
    data_seed: int = DATA_SEED.default,
    test_size: float | None = None,
    **settings: Any,
) -> Toolbox:
    """Return a toolbox for a problem: a name, a path, a DataFrame or a `Problem`.

    Besides DEAP's slots it has the attributes `task`, `representation` and `optimizer`.
    By default a fifth of the rows is held out, unless the optimizer has a rule of its own.
    """
    return Recipe(problem, optimizer, settings).toolbox(data_seed, test_size)


class Recipe:
    """Checked choices and a loaded problem, from which to make a toolbox for each data seed."""

    def __init__(self, problem: Any, optimizer: str, settings: Mapping[str, Any]) -> None:
        self._pset = None
        if isinstance(pset := settings.get("functions"), gp.PrimitiveSetTyped):
            primitive_set.check_untyped(pset)
            self._pset = pset
            settings = {**settings, "functions": [each.name for each in pset.primitives[pset.ret]]}
        component, arguments = find_problem(problem)
        roots = {"problem": component, "optimizer": registry().find("optimizer", optimizer)}
        self.problem = choose_problem(roots, settings).build(*arguments, expected=Problem)
        if self._pset is not None:  # DEAP's terminals and protections are meant for raw numbers.
            raw = self.problem.unscaled.items()
            settings = {**settings, **{key: each for key, each in raw if settings.get(key) is None}}
        value_type = self.problem.function_type.value_type
        self.choices = choose(roots, settings, self.problem.settings, value_type)
        self._has_default_selection = not settings.get("selection")

    def toolbox(self, data_seed: int, test_size: float | None) -> Toolbox:
        run = self.choices["run"].values
        toolbox = Toolbox()
        toolbox.components = {kind: each.component.name for kind, each in self.choices.items()}
        toolbox.settings = settings_in_use(self.choices)
        toolbox.max_size = run.get("max_size")
        _leftovers.free()
        task, toolbox.usual_task = self._split_task(DATA_SEED.parse(data_seed), test_size)
        _leftovers.rows += len(task.train.x)
        if self._pset is None:
            primitives = _primitives(task, run["functions"], self.choices["optimizer"].component)
        else:
            toolbox.primitive_set = read = primitive_set.read(self._pset, task)
            task, primitives = read.named(task), read.primitives(task)
        toolbox.task = task
        representation = self.choices["representation"].build(primitives, expected=Representation)
        _check_arity(primitives, representation)
        toolbox.representation = representation
        representation.serve(task)
        pickle_by_name(representation)
        toolbox.register("individual", representation.individual)
        toolbox.register("population", Populate(toolbox))
        toolbox.register("clone", clone)
        toolbox.built = built = {"evaluate": Evaluate(toolbox)}
        toolbox.register("evaluate", built["evaluate"])
        toolbox.register("case_errors", built["evaluate"].case_errors)
        for operator in OPERATORS:
            kind, slot, adapter = operator.kind, operator.slot, operator.adapter
            if choice := self.choices.get(kind):
                name, needs = choice.component.name, choice.component.needs
                _check_supplies(
                    task, adapter.needs if needs is None else needs, f"The {kind} {name}"
                )
                made = choice.build(toolbox, expected=(Callable, *adapter.accepts))
                built[slot] = adapter.around(made, toolbox, needs)
                toolbox.register(slot, built[slot])
        toolbox.optimizer = optimizer = _optimizer(self.choices["optimizer"], toolbox)
        if self._has_default_selection:
            _add_tournament(toolbox, self.choices["selection"])
        if run["stagnation"] is not None:
            optimizer.stagnation = run["stagnation"]
        optimizer.start()
        toolbox.register("generate", optimizer.generate)
        toolbox.register("update", optimizer.update)
        return toolbox

    def _split_task(self, data_seed: int, test_size: float | None) -> tuple[Task, Task | None]:
        """Return the task, and the usual one if the optimizer has chosen to hold out no rows."""
        optimizer = self.choices["optimizer"]
        if self.problem.has_own_test:
            check_has_no_split(test_size)
            return self._task(data_seed, 0), None
        if test_size is None and (rule := optimizer.component.test_size):
            whole = self._task(data_seed, 0)
            if (test_size := rule(len(whole.train.x), optimizer.values)) == 0:
                with suppress(InputError):  # The table may be too small to split.
                    return whole, self._task(data_seed, TEST_SIZE.default)
                return whole, None
        return self._task(data_seed, TEST_SIZE.parse(test_size)), None

    def _task(self, data_seed: int, test_size: float) -> Task:
        run = self.choices["run"].values
        settings = {each.keyword: run[each.keyword] for each in self.problem.settings}
        task = self.problem.task(data_seed, test_size, **settings)
        names = run["objectives"]
        if (
            "objectives" in (self.choices["optimizer"].component.needs or ())
            and task.objectives.own == 1
        ):
            names = names or ["error", "size"]
        if names is not None:
            task = task.changed(objectives=task.objectives.named(names))
        return task


def check_has_no_split(test_size: Any) -> None:
    if test_size is not None and TEST_SIZE.parse(test_size):
        raise InputError(
            "With test rows of your own, no share is held out. Give either --test or --test-size "
            "(test or test_size)."
        )


class _Leftovers:
    """A toolbox and its optimizer refer to each other, so only a collection frees their arrays.

    Python times its collections by the number of objects, however large they are.
    """

    rows = 0

    def free(self) -> None:
        if self.rows >= _ROWS_A_COLLECTION:
            self.rows = 0
            gc.collect()


_leftovers = _Leftovers()


def _check_supplies(task: Task, needs: Collection[str], user: str) -> None:
    if "cases" in needs and task.cases is None:
        raise InputError(
            f"{user} needs {NEEDS['cases']}, and this problem is scored by {task.metric}. "
            "Give custom_problem `cases`, or choose what needs none, such as replacement=BP or an "
            "evolution strategy. A scheme of your own that reads no cases says so with "
            "needs=['fitness']."
        )


def _optimizer(choice: Choice, toolbox: Toolbox) -> Optimizer:
    component = choice.component
    _check_supplies(toolbox.task, component.needs or (), f"The optimizer {component.name}")
    built = choice.build(toolbox, expected=(Optimizer, Search))
    slots = [operator.slot for operator in OPERATORS if operator.kind in component.uses]
    if "reorder" in toolbox.components and "reorder" not in slots:
        if not isinstance(built, Search) or "mutate" not in slots:
            raise InputError(
                f"Reorder changes what a parent's next mutation can reach, and the optimizer "
                f"{component.name} has no parents for it to rewrite. Leave out `reorder`, or "
                "choose an optimizer such as standard."
            )
        slots.append("reorder")
    return SearchOptimizer(toolbox, built, component, slots) if isinstance(built, Search) else built


def _add_tournament(toolbox: Toolbox, selection: Choice) -> None:
    """`eaSimple` selects n of n, and the best n are everybody, which is no selection at all."""
    calls_it = not (selection.is_spare or isinstance(toolbox.optimizer, SearchOptimizer))
    if selection.component.twin_of is tools.selBest and not calls_it:
        tournament = registry().find("selection", f"{OUR_PACKAGE}:tournament")
        built = tournament.build(toolbox, tournsize=_TOURNSIZE)
        toolbox.built["select"].for_whole_population = Select(toolbox, built)


def _check_arity(primitives: Primitives, representation: Representation) -> None:
    for function in primitives.functions:
        if function.arity > representation.max_arity:
            raise InputError(
                f"The function {function.name!r} has three arguments, and the representation "
                f"{representation.name} gives at most two. Leave it out of `functions`, or use an "
                "optimizer on cgp or tree."
            )


def _primitives(task: Task, names: list[str] | None, optimizer: Component) -> Primitives:
    are_its_defaults = names is not None and names == optimizer.defaults.get("functions")
    package = None
    if names is None:
        names, package = list(task.default_functions), registry().package_defining(type(task))
    found = (
        name if isinstance(name, Function) else registry().find("function", str(name), package)
        for name in names
    )
    functions = tuple(dict.fromkeys(found))
    usable = ", ".join(task.default_functions)
    if not functions:
        raise InputError(f"The setting 'functions' is empty. Choose from: {usable}.")
    for function in functions:
        if type(function) is not task.function_type and are_its_defaults:
            raise InputError(
                f"The optimizer {optimizer.name} does not fit this problem. Use fit for a table of "
                "numbers, and synthesize for a circuit."
            )
        if type(function) is not task.function_type:
            raise InputError(
                f"The function {function.name!r} does not fit this problem. Choose from: {usable}."
            )
    return Primitives(len(task.inputs), task.outputs, functions)
