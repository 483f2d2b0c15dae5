"""`make_toolbox`: fill an ordinary DEAP toolbox with components that are chosen by name."""

from collections.abc import Callable, Mapping
from typing import Any

from deap import base

from .choices import choose, find_problem
from .contracts import faces
from .contracts.code import Primitives
from .contracts.construct import Construct
from .contracts.individual import Individual, clone
from .contracts.optimizer import Optimizer
from .contracts.problem import Problem, Task
from .contracts.replace import Replace
from .contracts.representation import Representation
from .contracts.setting import Setting
from .errors import InputError
from .registry import registry

DATA_SEED = Setting("data_seed", int, 0, "fixes the points and the split", at_least=0)
TEST_SIZE = Setting("test_size", float, 0.2, "the share of rows held out", at_least=0, below=1)

# For each kind of operator: its slot, and its face.
OPERATORS: dict[str, tuple[str, type[faces.Face]]] = {
    "mutation": ("mutate", faces.Mutate),
    "crossover": ("mate", faces.Mate),
    "selection": ("select", faces.Select),
    "replacement": ("replace", Replace),
    "constructor": ("construct", Construct),
}


def make_toolbox(
    problem: Any,
    optimizer: str = "standard",
    *,
    data_seed: int = DATA_SEED.default,
    test_size: float = TEST_SIZE.default,
    **settings: Any,
) -> base.Toolbox:
    """Return a toolbox for a problem: a name, a path, a DataFrame or a `Problem`.

    Besides DEAP's slots it has the attributes `task`, `representation` and `optimizer`.
    """
    return Recipe(problem, optimizer, settings).toolbox(data_seed, test_size)


class Recipe:
    """Checked choices and a loaded problem, from which to make a toolbox for each data seed."""

    def __init__(self, problem: Any, optimizer: str, settings: Mapping[str, Any]) -> None:
        component, arguments = find_problem(problem)
        roots = {"problem": component, "optimizer": registry().find("optimizer", optimizer)}
        self.choices = choose(roots, settings)
        self.problem = self.choices["problem"].build(*arguments, expected=Problem)

    def toolbox(self, data_seed: int, test_size: float | None) -> base.Toolbox:
        run = self.choices["run"].values
        toolbox = base.Toolbox()
        toolbox.components = {kind: each.component.name for kind, each in self.choices.items()}
        task = self.problem.task(DATA_SEED.parse(data_seed), TEST_SIZE.parse(test_size))
        if run["linear_scaling"] or run["terms"]:
            task = task.scaled_linearly(run["terms"] or 1)
        toolbox.task = task = task.minimising() if run["minimise"] else task
        primitives = _primitives(task, run["functions"])
        representation = self.choices["representation"].build(primitives, expected=Representation)
        toolbox.representation = representation
        toolbox.register("individual", representation.individual)
        toolbox.register("population", Populate(toolbox))
        toolbox.register("clone", clone)
        toolbox.register("evaluate", faces.Evaluate(representation, task))
        for kind, (slot, face) in OPERATORS.items():
            if kind in self.choices:
                face.check_fit(task)
                built = self.choices[kind].build(toolbox, expected=(Callable, *face.accepts))
                toolbox.register(slot, face.around(built, toolbox))
        toolbox.optimizer = optimizer = self.choices["optimizer"].build(toolbox, expected=Optimizer)
        if run["stagnation"] is not None:
            optimizer.stagnation = run["stagnation"]
        optimizer.start()
        toolbox.register("generate", optimizer.generate)
        toolbox.register("update", optimizer.update)
        return toolbox


class Populate:
    """Return `n` new individuals, made by whatever is in the `individual` slot."""

    def __init__(self, toolbox: base.Toolbox) -> None:
        self._toolbox = toolbox

    def __call__(self, n: int) -> list[Individual]:
        return [self._toolbox.individual() for _ in range(n)]


def _primitives(task: Task, names: list[str] | None) -> Primitives:
    names = list(task.default_functions) if names is None else names
    functions = tuple(dict.fromkeys(registry().find("function", str(name)) for name in names))
    usable = ", ".join(task.default_functions)
    if not functions:
        raise InputError(f"The setting 'functions' is empty. Choose from: {usable}.")
    for function in functions:
        if type(function) is not task.function_type:
            raise InputError(
                f"The function {function.name!r} does not fit this problem. Choose from: {usable}."
            )
    return Primitives(len(task.inputs), task.outputs, functions)
