"""Turn a model into a program of a toolbox: its inputs, its scales and its functions."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...api.problem import Task
from ...api.representation import Representation
from ...errors import InputError
from ...models.affine import Affine, Builder
from ...models.cells.times import MIDNIGHT, since
from ...models.column import Column
from ...models.definitions import Expression
from ...models.function import Function
from ...models.model import Model
from ...models.parsing import unknown_input
from ...models.program import Constant, Program
from ..registry import OUR_PACKAGE, registry


def fitted(model: Model, task: Task, representation: Representation) -> Program:
    model = _with_categories_of(task, model)
    program = model.program.giving(model.program.outputs)
    _check_kind(model, task)
    built = Builder(len(task.inputs), program.value_type)

    def affine(slope: float, intercept: float, source: int) -> int:
        if (slope, intercept) == (1, 0):
            return source
        return built.apply(Affine(slope, intercept), source if slope else 0)

    def rescaled(source: int, old: Column, new: Column) -> int:
        return affine(old.scale / new.scale, (old.offset - new.offset) / new.scale, source)

    places: dict[int, int] = {}
    read = {*program.outputs, *(source for step in program.steps for source in step.arguments)}
    for source, column in enumerate(model.inputs):
        if source in read:
            index = _input_for(column, task)
            places[source] = rescaled(index, _counted_as(column, task.inputs[index]), column)
    # A run on DEAP's primitives keeps a start's steps, since its set may lack add and mul.
    is_literal = task.targets[0].deap_functions is not None
    evolving: dict[float, int] = {}
    fixed: dict[int, float] = {}
    missing: dict[str, None] = {}
    for value, (function, arguments) in enumerate(program.steps, program.inputs):
        if isinstance(function, Constant):
            number = function.value
            has_room = not is_literal and len(evolving) < representation.constants
            if number not in evolving and has_room and representation.can_evolve(number):
                evolving[number] = built.constant(number)
            if number not in evolving and not is_literal:
                fixed[value] = number
            places[value] = evolving[number] if number in evolving else affine(0, number, 0)
        elif line := _as_affine(function, arguments, fixed):
            places[value] = affine(line[0], line[1], places[line[2]])
        else:
            known = _own_function(function, representation, missing)
            places[value] = built.apply(known, *(places[source] for source in arguments))
    if missing:
        names = [*(each.name for each in representation.primitives.functions), *missing]
        cure = "Add it to the primitive set." if is_literal else f"Set functions={','.join(names)}."
        raise InputError(
            f"The start uses {', '.join(missing)}, which this run's functions lack. {cure}"
        )
    outputs = [places[source] for source in program.outputs]
    own, wanted = ([each.name for each in side] for side in (model.targets, task.targets))
    if len(own) > 1 and sorted(own) == sorted(wanted):
        outputs = [outputs[own.index(name)] for name in wanted]
        model = replace(model, targets=tuple(model.targets[own.index(name)] for name in wanted))
    if task.complete:  # Linear scaling finds the scale, and blends equal terms as one.
        outputs = [each for each in outputs for _ in range(task.outputs // len(outputs))]
    elif program.value_type is float and model.classes is None:
        outputs = list(map(rescaled, outputs, model.targets, task.targets))
    return built.program(outputs)


def _with_categories_of(task: Task, model: Model) -> Model:
    """Number the categories as the task does, in each column that is read only by indicators.

    A rare category may be in the training rows of one split, and not of another.
    """
    program = model.program
    own = {each.name: each.categories for each in task.inputs}
    codes = [program.category_tested(step) for step in program.steps]
    plain = (step for step, code in zip(program.steps, codes, strict=True) if code is None)
    as_numbers = {*program.outputs, *(source for step in plain for source in step.arguments)}
    inputs = tuple(
        replace(column, categories=own[column.name])
        if column.categories and own.get(column.name) and source not in as_numbers
        else column
        for source, column in enumerate(model.inputs)
    )
    if inputs == model.inputs or not model.is_formula:
        return model
    built, places = Builder(program.inputs), list(range(program.inputs))
    for (function, sources), code in zip(program.steps, codes, strict=True):
        arguments = [places[source] for source in sources]
        if code is not None and (new := inputs[sources[0]].categories):
            category = (model.inputs[sources[0]].categories or ())[code]
            if category not in new:
                places.append(built.constant(0.0))
                continue
            arguments[1] = built.constant(float(new.index(category)))
        places.append(built.apply(function, *arguments))
    return Model(built.program([places[each] for each in program.outputs]), inputs, model.targets)


def _check_kind(model: Model, task: Task) -> None:
    outputs = len(model.program.outputs)
    target = task.targets[0]
    if model.program.value_type is not task.function_type.value_type:
        raise InputError("Of the start and the problem, one is a circuit and the other is not.")
    if model.targets[0].categories != target.categories:
        start, problem = (
            "a number" if each is None else f"the classes {list(each)!r:.80}"
            for each in (model.targets[0].categories, target.categories)
        )
        raise InputError(f"The start predicts {start}, and the problem {problem}. Check `target`.")
    if outputs != task.outputs and not (task.complete and outputs == len(task.targets)):
        cure = f" Set terms={outputs}." if task.complete else ""
        raise InputError(f"The start has {outputs} outputs, and this run {task.outputs}.{cure}")


def _input_for(column: Column, task: Task) -> int:
    names = [each.name for each in task.inputs]
    if column.name not in names:
        raise unknown_input(column.name, names)
    index = names.index(column.name)
    if column.categories != task.inputs[index].categories:
        raise InputError(
            f"The start and the problem do not have the same categories in {column.name!r}. A "
            "formula reads only numbers, and a model needs the `categorical` and the split (seed) "
            "of its own run."
        )
    return index


def _counted_as(column: Column, own: Column) -> Column:
    """Describe the task's column of times as counted from the start's origin."""
    if not column.origin or (column.origin, column.unit) == (own.origin, own.unit):
        return own
    if column.unit != own.unit or not own.origin or MIDNIGHT in (column.origin, own.origin):
        raise InputError(
            f"The start has {column.name!r} in {column.unit} since {column.origin}, and the "
            "problem does not. Give the start as a formula."
        )
    (later,) = since(np.array([own.origin], "M8[us]"), column.origin, str(own.unit), own.name)
    return replace(own, offset=own.offset + float(later))


def _as_affine(
    function: Function, arguments: tuple[int, ...], fixed: dict[int, float]
) -> tuple[float, float, int] | None:
    """Return the slope, the intercept and the source, if the step is arithmetic with a number."""
    if not function.symbol or registry().package_of(function) != OUR_PACKAGE:
        return None
    left, right = arguments
    if right in fixed:
        number = fixed[right]
        lines = {"+": (1.0, number), "-": (1.0, -number), "*": (number, 0.0)}
        lines["/"] = (1 / number, 0.0) if number else (0.0, 1.0)
        return *lines[function.symbol], left
    if left in fixed and function.symbol != "/":
        number = fixed[left]
        lines = {"+": (1.0, number), "-": (-1.0, number), "*": (number, 0.0)}
        return *lines[function.symbol], right
    return None


def _own_function(function: Function, representation: Representation, missing: Any) -> Function:
    """By name and package, since a function that was pickled is a copy."""
    package = registry().package_of(function)
    for own in representation.primitives.functions:
        if isinstance(function.exact, Expression) and own.exact != function.exact:
            continue
        if own.name == function.name and registry().package_of(own) == package:
            return own
    # A netlist takes any gate apart, and a formula has indicators of categories.
    if representation.is_exact and (function.value_type is bool or function.name == "equals"):
        return function
    is_ambiguous = len(registry().claims("function", function.name)) > 1
    missing[f"{package}:{function.name}" if is_ambiguous else function.name] = None
    return function
