"""A model as a JSON file."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from .. import migrations
from ..errors import ContractError, InputError
from ..files import write_whole
from ..models.cells.times import DATE_ORDERS, MIDNIGHT, UNITS
from ..models.column import MAX_COLUMNS, Column
from ..models.definitions import Expression, PythonCall, checked_tree
from ..models.function import Function, Gate
from ..models.model import Model, model_of
from ..models.program import Constant, Program, Step
from ..models.real_functions import Unprotected, unprotected
from .pickles import installed
from .registry import registry

FORMAT, VERSION = "cgp-plugins model", 3
MAX_FILE_BYTES = 256 * 2**20

_VALUE_TYPES = {"real": float, "boolean": bool}


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model as JSON. An earlier file stays whole until the new one is."""
    model = model_of(model, "save_model(model, path)")
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"save_model(model, path) takes a path such as 'model.json', not {path!r:.40}."
        )
    program, package_of = model.program, cache(registry().package_of)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "values": "boolean" if program.value_type is bool else "real",
        "inputs": [asdict(column) for column in model.inputs],
        "targets": [asdict(column) for column in model.targets],
        "steps": [_step_to_json(step, package_of) for step in program.steps],
        "outputs": program.outputs,
        "notation": "formula" if program.is_formula else "steps",
    }
    write_whole(Path(path), json.dumps(document, indent=1) + "\n")


def _step_to_json(step: Step, package_of: Callable[[Function], str]) -> dict[str, Any]:
    if isinstance(step.function, Constant):
        return {"constant": step.function.value}
    name, definition = step.function.name, step.function.exact
    if isinstance(definition, PythonCall):
        raise InputError(
            f"The primitive {name!r} is Python code that cannot be read as a formula, and a model "
            "file holds no code. Pickle the model, or export it as deap."
        )
    if isinstance(definition, Expression):
        return {"function": name, "definition": definition.tree, "arguments": step.arguments}
    return {
        "function": step.function.name,
        "package": package_of(step.function),
        "arguments": step.arguments,
        "protected": not isinstance(step.function, Unprotected),
    }


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `save_model` or `cgp-plugins run --out` has written."""
    path = Path(path)
    path = path / "model.json" if path.is_dir() else path
    try:
        _require(path.stat().st_size <= MAX_FILE_BYTES, "it is too large")
        document = json.loads(path.read_bytes())
        _require(document["format"] == FORMAT, "its format is unknown")
        _require(_is_count(document["version"]), "its version is not a whole number from 1 up")
        if document["version"] > VERSION:
            raise InputError(
                f"It has format version {document['version']}, and this release reads up to "
                f"{VERSION}. Upgrade cgp-plugins."
            )
        return _model(migrations.model_document(document))
    except InputError as error:
        raise InputError(f"Cannot load {path}. {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged, or is not a model: {cause}. Save it again.") from None


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 1


def _model(document: dict[str, Any]) -> Model:
    inputs, targets = (tuple(map(_column, document[side])) for side in ("inputs", "targets"))
    value_type = _VALUE_TYPES[document["values"]]
    steps = tuple(
        _step(fields, number, value_type)
        for number, fields in enumerate(document["steps"], len(inputs))
    )
    outputs = _sources(document["outputs"], len(inputs) + len(steps))
    _require(inputs and targets, "it has no inputs or no target")
    labels = targets[0].labels
    wanted = len(targets if labels is None else labels)
    _require(outputs and len(outputs) == wanted, "its outputs do not fit its target")
    is_formula = document["notation"] == "formula"
    return Model(Program(len(inputs), steps, outputs, value_type, is_formula), inputs, targets)


def _column(fields: dict[str, Any]) -> Column:
    column = Column(
        name=fields["name"],
        offset=_number(fields["offset"]),
        scale=_number(fields["scale"]),
        categories=_items(fields["categories"], str),
        fill=_number(fields["fill"]),
        labels=_items(fields["labels"], str | int | float),
        headerless_width=fields["headerless_width"],
        decimal=fields["decimal"],
        is_strict=fields["is_strict"],
        had_gaps=fields["had_gaps"],
        origin=fields["origin"],
        unit=fields["unit"],
        date_order=fields["date_order"],
        missing=_items(fields["missing"], str),
        deap_name=fields.get("deap_name"),
        deap_functions=_pairs(fields.get("deap_functions")),
        module=fields.get("module"),
        significance=fields.get("significance"),
    )
    _require(isinstance(column.module, str | None), "a module has no name")
    _require(isinstance(column.significance, int | None), "a bit has no place in its bus")
    # DEAP evaluates what it is given to read.
    _require(column.deap_name is None or _is_name(column.deap_name), "an argument has no name")
    _require(isinstance(column.name, str) and column.scale, "a column has no name or no scale")
    if (width := column.headerless_width) is not None:
        _require(_is_count(width) and width <= MAX_COLUMNS, "a width is impossible")
    _require(column.decimal in (None, ".", ","), "a decimal mark is impossible")
    for flag in (column.is_strict, column.had_gaps):
        _require(isinstance(flag, bool), "a flag is neither true nor false")
    if column.origin is not None or column.unit is not None:
        has_origin = column.origin == MIDNIGHT or datetime.fromisoformat(column.origin or "")
        _require(has_origin and column.unit in UNITS, "a time has no origin or no unit")
    _require(column.date_order in (None, *DATE_ORDERS), "an order of dates is impossible")
    return column


def _items(values: Any, kind: Any) -> Any:
    if values is None:
        return None
    is_list = isinstance(values, list) and all(isinstance(value, kind) for value in values)
    _require(is_list, f"{values!r:.40} is not a list of labels")
    return tuple(values)


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and value.isidentifier()


def _pairs(values: Any) -> Any:
    if values is None:
        return None
    pairs = tuple((theirs, ours) for theirs, ours in values)
    _require(all(_is_name(name) for pair in pairs for name in pair), "a primitive has no name")
    return pairs


def _number(value: Any) -> float:
    _require(type(value) in (int, float) and math.isfinite(value), f"{value!r:.40} is no number")
    return float(value)


def _sources(sources: Any, limit: int) -> tuple[int, ...]:
    are_earlier = all(type(source) is int and 0 <= source < limit for source in sources)
    _require(are_earlier, f"{sources!r:.40} names a value that is not there")
    return tuple(sources)


def _defined(name: Any, tree: Any, arity: int, value_type: type) -> Function:
    kind = Gate if value_type is bool else Function
    _require(_is_name(name), "a function has no name")
    try:
        return kind(name, Expression(checked_tree(tree, arity), arity))
    except ContractError as error:
        raise ValueError(error) from None


def _step(fields: dict[str, Any], number: int, value_type: type) -> Step:
    if "constant" in fields and value_type is float:
        return Step(Constant(_number(fields["constant"])), ())
    name = fields["function"]
    arguments = _sources(fields["arguments"], number)
    if "definition" in fields:
        return Step(_defined(name, fields["definition"], len(arguments), value_type), arguments)
    function = installed("function", fields["package"], name)
    does_fit = len(arguments) == function.arity and function.value_type is value_type
    _require(does_fit, f"{name} has the wrong arguments")
    return Step(function if fields["protected"] else unprotected(function), arguments)
