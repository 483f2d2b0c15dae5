"""From what a user gives as `start` to individuals of the toolbox, the best known first."""

import os
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, cast

from deap import gp

from ...api.individual import Individual, clone, fitness_of
from ...api.optimizer import Toolbox
from ...api.problem import Task
from ...api.representation import Representation, as_genes
from ...errors import InputError
from ...models.function import Function
from ...models.model import Model
from ...models.parsing import parse_formula
from ..custom.problem import CustomTask
from ..model_files import FORMAT, load_model
from ..problems import ANY_FILE, find_reader
from ..registry import OUR_PACKAGE, registry
from ..search.result import Member, Result
from .model_fitting import fitted
from .ports import wired

# How far into a file the name of its format is looked for.
_HEAD_BYTES = 2**16


def starting_individuals(start: Any, toolbox: Toolbox) -> list[Individual]:
    if start is None:
        return []
    is_one = isinstance(start, str | bytes | Individual | gp.PrimitiveTree)
    is_many = isinstance(start, Iterable) and not is_one
    groups = [_from(one, toolbox) for one in (start if is_many else [start])]
    if not (starts := [each for group in groups for each in group]):
        raise InputError("start is empty. Leave it out to start from random programs.")
    # Even the smallest budget has to reach the best. A model or a formula has no fitness yet.
    task = toolbox.task
    known = list(map(fitness_of, starts))
    are_scored = all(each.fitness.valid for each in starts)
    if len(groups) > 1 and not are_scored and not isinstance(task, CustomTask):
        programs = (toolbox.representation.program(each.genes) for each in starts)
        known = [task.fitness(program, task.train) for program in programs]
    best = known.index(min(known))
    starts.insert(0, starts.pop(best))
    for each in starts:
        toolbox.representation.read(each.genes)
        each.fitness.wvalues = ()
    return starts


def _from(start: Any, toolbox: Toolbox) -> list[Individual]:
    if isinstance(start, Result):
        return _from_result(start, toolbox)
    start = start.individual if isinstance(start, Member) else start
    if isinstance(start, Individual) and _has_other_scales(start, toolbox.task):
        start = start.model
    if isinstance(start, Individual):
        return [_from_individual(start, toolbox)]
    if isinstance(start, os.PathLike):
        start = _stored(Path(start).expanduser(), toolbox.task)
    elif isinstance(start, str):
        start = _file_or_formula(start, toolbox)
    elif isinstance(start, gp.PrimitiveTree):
        start = _from_tree(start, toolbox)
    if not isinstance(start, Model):
        raise InputError(
            "start takes a result, individuals, a model, the path of one, a PrimitiveTree, or a "
            f"formula as text, and not {start!r:.60}."
        )
    representation, task = toolbox.representation, toolbox.task
    if start.program.value_type is task.function_type.value_type is bool:
        start = replace(start, targets=wired(start.targets, task.targets, "outputs"))
    genes = representation.genes_for(fitted(start, task, representation))
    return [Individual(representation, genes)]


def _from_tree(tree: gp.PrimitiveTree, toolbox: Toolbox) -> Model:
    if toolbox.primitive_set is None:
        raise InputError(
            "A PrimitiveTree holds only the names of its primitives. Give its primitive set to "
            "make_toolbox, as functions=pset."
        )
    return toolbox.primitive_set.model(tree, toolbox.task)


def _has_other_scales(individual: Individual, task: Task) -> bool:
    """Columns that differ only in their names are taken by position."""
    if not (theirs := individual.representation.columns):
        return False
    sides = [(*theirs[0], *theirs[1]), (*task.inputs, *task.targets)]
    names, own_names = ([each.name for each in side] for side in sides)
    scales, own = (
        [(each.offset, each.scale, each.categories, each.origin) for each in side] for side in sides
    )
    return scales != own or (names != own_names and sorted(names) == sorted(own_names))


def _file_or_formula(text: str, toolbox: Toolbox) -> Model:
    # Unlike pathlib's, these take a text that is too long for a path, and ~a for "not a".
    path = os.path.expanduser(text)  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110
        try:
            return _parsed(text, toolbox)
        except InputError:
            if not _ends_like_a_file(text):
                raise
    return _stored(Path(path), toolbox.task)


def _ends_like_a_file(text: str) -> bool:
    patterns = [each.name for each in registry().components("problem") if "*." in each.name]
    return any(fnmatch(text.lower(), pattern) for pattern in ("*.json", *patterns))


def _stored(path: Path, task: Task) -> Model:
    """A netlist is read as the problem that it would be."""
    if _says_it_is_a_model(path):
        return load_model(path)
    reader, path = find_reader(path)
    if reader.name == ANY_FILE:
        return load_model(path)  # It says what is wrong with the file.
    defaults = {setting.keyword: setting.default for setting in reader.settings}
    model = reader.build(path, **defaults).solution()
    if model is None:
        raise InputError(f"{path} is a table, and has no gates to start from. Give a netlist.")
    return replace(model, inputs=wired(model.inputs, task.inputs, "inputs"))


def _says_it_is_a_model(path: Path) -> bool:
    """Its name cannot tell, since a plugin may read *.json too."""
    try:
        with path.open("rb") as file:
            return f'"{FORMAT}"'.encode() in file.read(_HEAD_BYTES)
    except OSError:
        return path.is_dir() or path.suffix.lower() == ".json"


def _parsed(text: str, toolbox: Toolbox) -> Model:
    task = toolbox.task
    own = {each.name: each for each in toolbox.representation.primitives.functions}
    if toolbox.primitive_set is not None:
        own |= toolbox.primitive_set.functions
    if task.targets[0].categories:
        raise InputError(
            "A formula gives a number, and this problem has classes. Start from a model."
        )

    def find_function(name: str) -> Function:
        if name == "not_a" and name not in own and "not" in own:
            name = "not"
        if name == "ln" and name not in own and "log" in own:
            name = "log"
        try:
            return own.get(name) or registry().find("function", name, OUR_PACKAGE)
        except InputError as error:
            cure = "A plugin can bring a function, which the setting `functions` then names."
            raise InputError(f"The start uses {name}. {error} {cure}") from None

    targets = [column.name for column in task.targets]
    return parse_formula(text, task.inputs, targets, task.function_type.value_type, find_function)


def _from_result(result: Result, toolbox: Toolbox) -> list[Individual]:
    """Genes say nothing of scales, so the population goes on only if they mean the same here."""
    task, program = toolbox.task, result.best.representation.program(result.best.genes)
    has_shape = (program.inputs, len(program.outputs)) == (len(task.inputs), task.outputs)
    if not has_shape or str(task.model(program)) != str(result.model):
        return _from(result.model, toolbox)
    members = list(result.population)
    if result.best in members:
        members.remove(result.best)
    return [_from_individual(each, toolbox) for each in (result.best, *members)]


def _from_individual(given: Individual, toolbox: Toolbox) -> Individual:
    """It is for the same inputs and scales, and perhaps of another representation."""
    task = toolbox.task
    representation = toolbox.representation
    individual = clone(given)
    if not representation.reads_as(cast(Representation, given.representation)):
        program = given.representation.program(given.genes)
        if program.inputs != len(task.inputs):
            raise InputError(
                f"The start has {program.inputs} inputs, and the problem {len(task.inputs)}. "
                "Start from its model, whose inputs have names."
            )
        model = Model(program, task.inputs, task.targets)
        individual.genes = as_genes(representation.genes_for(fitted(model, task, representation)))
    individual.representation = representation
    return individual
