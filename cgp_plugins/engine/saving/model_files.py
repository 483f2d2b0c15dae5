"""A model as a JSON file."""

import json
import math
import os
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import write_whole
from ...models.cells.times import DATE_ORDERS, MIDNIGHT, UNITS
from ...models.column import MAX_COLUMNS, Column
from ...models.model import Model, model_of
from ...models.program import Constant, Program, Step
from ...models.protection import Unprotected, unprotected
from ..registry import registry

FORMAT, VERSION = "cgp-plugins model", 3
MAX_FILE_BYTES = 64 * 2**20

_VALUE_TYPES = {"real": float, "boolean": bool}


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model as JSON. An earlier file stays whole until the new one is."""
    model = model_of(model, "save_model(model, path)")
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"save_model(model, path) takes a path such as 'model.json', not {path!r:.40}."
        )
    program = model.program
    document = {
        "format": FORMAT,
        "version": VERSION,
        "values": "boolean" if program.value_type is bool else "real",
        "inputs": [asdict(column) for column in model.inputs],
        "targets": [asdict(column) for column in model.targets],
        "steps": [_step_to_json(step) for step in program.steps],
        "outputs": program.outputs,
        **({"notation": "formula"} if program.is_formula else {}),
    }
    write_whole(Path(path), json.dumps(document, indent=1) + "\n")


def _step_to_json(step: Step) -> dict[str, Any]:
    if isinstance(step.function, Constant):
        return {"constant": step.function.value}
    package = registry().package_of(step.function)
    fields = {"function": step.function.name, "package": package, "arguments": step.arguments}
    return fields | {"protected": False} if isinstance(step.function, Unprotected) else fields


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
        return _model(document)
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
    program = Program(
        len(inputs), steps, outputs, value_type, document.get("notation") == "formula"
    )
    return Model(program, inputs, targets)


def _column(fields: dict[str, Any]) -> Column:
    name, offset, scale, fill = fields["name"], *map(_number, (fields[key] for key in _NUMBERS))
    _require(isinstance(name, str) and scale, "a column has no name or no scale")
    categories, labels = (
        _items(fields["categories"], str),
        _items(fields["labels"], str | int | float),
    )
    width = fields["headerless_width"]
    _require(width is None or (_is_count(width) and width <= MAX_COLUMNS), "a width is impossible")
    decimal = fields.get("decimal")  # Version 1 has none.
    _require(decimal in (None, ".", ","), "a decimal mark is impossible")
    # The rest is from version 3 on.
    flags = fields.get("is_strict", False), fields.get("had_gaps", False)
    _require(all(isinstance(flag, bool) for flag in flags), "a flag is neither true nor false")
    origin, unit, order = map(fields.get, ("origin", "unit", "date_order"))
    is_time = unit in UNITS and (origin == MIDNIGHT or datetime.fromisoformat(origin or ""))
    _require(is_time or origin is unit is None, "a time has no origin or no unit")
    _require(order in (None, *DATE_ORDERS), "an order of dates is impossible")
    times, missing = (origin, unit, order), _items(fields.get("missing"), str)
    return Column(
        name, offset, scale, categories, fill, labels, width, decimal, *flags, *times, missing
    )


_NUMBERS = ("offset", "scale", "fill")


def _items(values: Any, kind: Any) -> Any:
    if values is None:
        return None
    is_list = isinstance(values, list) and all(isinstance(value, kind) for value in values)
    _require(is_list, f"{values!r:.40} is not a list of labels")
    return tuple(values)


def _number(value: Any) -> float:
    _require(type(value) in (int, float) and math.isfinite(value), f"{value!r:.40} is no number")
    return float(value)


def _sources(sources: Any, limit: int) -> tuple[int, ...]:
    are_earlier = all(type(source) is int and 0 <= source < limit for source in sources)
    _require(are_earlier, f"{sources!r:.40} names a value that is not there")
    return tuple(sources)


def _step(fields: dict[str, Any], number: int, value_type: type) -> Step:
    if "constant" in fields and value_type is float:
        return Step(Constant(_number(fields["constant"])), ())
    name, package = fields["function"], fields["package"]
    # A function of the same name from another package may compute something else.
    claims = registry().claims("function", f"{package}:{name}")
    if not claims:
        raise InputError(
            f"It uses the function {name!r} of {package!r}, which is not loaded. Install that "
            "package or, if the function came from a script, register it first."
        )
    function, arguments = claims[0].component, _sources(fields["arguments"], number)
    does_fit = len(arguments) == function.arity and function.value_type is value_type
    _require(does_fit, f"{name} has the wrong arguments")
    return Step(function if fields.get("protected", True) else unprotected(function), arguments)
