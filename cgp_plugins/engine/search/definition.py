"""What makes a run the one it is, apart from its limits, so that a checkpoint can be matched."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ...api.individual import Individual
from ...api.optimizer import Toolbox
from ...api.problem import Task
from ...models.model import plain_model
from ..bridge.slots import OPERATORS, replaced_slots
from .engine_choice import driver_for, python_slots
from .loop import Loop


def problem_of(task: Task) -> str:
    parts = [*task.train, *(task.test or ())]
    if task.ranks_by_cases:
        parts.append(task.cases)
    names = [column.name for column in (*task.inputs, *task.targets)]
    arrays = (np.ascontiguousarray(part).data for part in parts if part.size)
    data = _digest(repr(names).encode(), *arrays, task.identity)
    return f"{task.metric} on {len(task.train.x):,} training rows of data {data}"


def definition_of(toolbox: Toolbox, engine: str, starts: Sequence[Individual]) -> dict[str, Any]:
    own = replaced_slots(toolbox)
    passed_over = ["map", *(operator.slot for operator in OPERATORS)]
    in_python = python_slots(toolbox)
    is_in_loop = driver_for(in_python, engine) is Loop
    own += [slot for slot in in_python if slot not in passed_over]
    functions = toolbox.representation.primitives.functions
    # A start's inactive genes are drawn at random.
    programs = (
        str(plain_model(each.representation.program(each.genes))).encode() for each in starts
    )
    definition = {
        "the problem": problem_of(toolbox.task),
        **{key: _plain(value) for key, value in toolbox.settings.items() if key != "stagnation"},
        "functions": ",".join(function.name for function in functions),
        **{f"toolbox.{slot}": _described(getattr(toolbox, slot, None)) for slot in own},
        "the engine": "the loop" if is_in_loop else "generate and update",
        "start": _digest(*programs) if starts else None,
    }
    if toolbox.primitive_set is not None:
        definition["the primitive set"] = _digest(toolbox.primitive_set.identity)
    return definition


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:12]


def _plain(value: Any) -> Any:
    """Any other value's `repr` may hold an address."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else type(value).__name__


def _described(function: Any) -> str:
    if not isinstance(function, partial):
        return getattr(function, "__qualname__", type(function).__qualname__)
    keywords = (f"{name}={_plain(value)}" for name, value in function.keywords.items())
    return (
        f"{_described(function.func)}({', '.join([*map(str, _plain(function.args)), *keywords])})"
    )
