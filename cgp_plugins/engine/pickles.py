"""Models, individuals and results pickle as calls of `from_stored`, and so name no private module.

The classes lie below the registry, which names functions and representations by their package.
That is why they are entered in `copyreg` here, and have no `__reduce__` of their own.
"""

import copyreg
import dataclasses
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

from ..api.code import Primitives
from ..api.individual import Fitness, Individual
from ..api.pickled import Pickled
from ..api.representation import Representation
from ..errors import InputError
from ..models.affine import Affine
from ..models.column import Column
from ..models.definitions import Expression, PythonCall
from ..models.function import Function, Gate
from ..models.model import Model
from ..models.program import Constant, Program, Step
from ..models.real_functions import Unprotected, unprotected
from .registry import SCRIPT, registry
from .search.result import Member, Result

VERSION = 1

Fields = dict[str, Any]
# The function to call, its arguments, and the further attributes that pickle sets afterwards.
Reduced = tuple[Callable[..., Any], tuple[str, int, Fields], Any]

# These are stored as their fields, whose names are public.
_RECORDS: dict[str, type] = {
    "result": Result,
    "member": Member,
    "model": Model,
    "column": Column,
    "program": Program,
    "step": Step,
    "constant": Constant,
    "affine": Affine,
    "primitives": Primitives,
}


def from_stored(kind: str, version: int, fields: Fields) -> Any:
    """Make a model, an individual, a result or a part of one from its stored form.

    `pickle.load` calls this. Later releases keep reading every version of the form.
    """
    if version > VERSION:
        raise InputError(
            f"This pickle has format version {version}, and this release reads up to {VERSION}. "
            "Upgrade cgp-plugins."
        )
    return _BUILDERS[kind](**fields)


from_stored.__module__ = "cgp_plugins"


def _stored(kind: str, fields: Fields, attributes: Fields | None = None) -> Reduced:
    return from_stored, (kind, VERSION, fields), attributes or None


def installed(kind: str, package: str, name: str) -> Any:
    """Return what stored data names. Another package's of that name may mean something else."""
    claims = registry().claims(kind, f"{package}:{name}")
    if not claims:
        raise InputError(
            f"It uses the {kind} {name!r} of {package!r}, which is not loaded. Install that "
            f"package or, if the {kind} came from a script, register it first."
        )
    return claims[0].component


def _store_record(kind: str, record: Any) -> Reduced:
    if isinstance(record, tuple):
        return _stored(kind, record._asdict())  # type: ignore[attr-defined]
    attributes = dict(record.__getstate__())
    fields = {}
    for field in dataclasses.fields(record):
        fields[field.name] = getattr(record, field.name)
        attributes.pop(field.name, None)
    return _stored(kind, fields, attributes)


def _store_individual(individual: Individual) -> Reduced:
    fields = {
        "representation": individual.representation,
        "genes": individual.genes,
        "fitness": individual.fitness,
    }
    return _stored("individual", fields, vars(individual))


def _individual(representation: Representation, genes: Any, fitness: Any) -> Individual:
    individual = Individual(representation, genes)
    individual.fitness = fitness
    return individual


def _store_fitness(fitness: Fitness) -> Reduced:
    attributes = vars(fitness).copy()  # NSGA-II leaves a crowding distance there.
    attributes.pop("expected_weights", None)
    fields = {"wvalues": fitness.wvalues, "weights": fitness.expected_weights}
    return _stored("fitness", fields, attributes)


def _fitness(wvalues: tuple[float, ...], weights: tuple[float, ...]) -> Fitness:
    fitness = Fitness((), weights)
    fitness.wvalues = wvalues
    return fitness


def _store_function(function: Function) -> Reduced:
    """An installed one is stored by name. A script's has to bring its definition along."""
    package, is_protected = registry().package_of(function), not isinstance(function, Unprotected)
    if package != SCRIPT and _function(package, function.name, is_protected) == function:
        fields = {"package": package, "name": function.name, "protected": is_protected}
        return _stored("function", fields)
    return _stored("own function", {"is_gate": isinstance(function, Gate)}, vars(function))


def _function(package: str, name: str, protected: bool) -> Function:
    function = installed("function", package, name)
    return function if protected else unprotected(function)


def _own_function(is_gate: bool) -> Function:
    # Its definition may refer back to it, and so arrives afterwards, as attributes.
    return object.__new__(Gate if is_gate else Function)


def _store_expression(expression: Expression) -> Reduced:
    return _stored("expression", {"tree": expression.tree, "nin": expression.nin})


def _store_python_call(call: PythonCall) -> Reduced:
    """By value, since DEAP's primitives are often lambdas, or are defined in a script."""
    return _stored("python call", {"packed": Pickled(call.function).packed, "nin": call.nin})


def _python_call(packed: bytes, nin: int) -> PythonCall:
    return PythonCall(pickle.loads(packed), nin)


def pickle_by_name(representation: Representation) -> None:
    """From now on, store those of its class by their component, if they can be made again so."""
    if representation.arguments is not None and _package_of(representation):
        copyreg.pickle(type(representation), _store_representation)


def _package_of(representation: Representation) -> str | None:
    for component, package in registry().claims("representation", representation.name):
        if component.build is type(representation) and package != SCRIPT:
            return package
    return None


def _store_representation(representation: Any) -> Reduced:
    fields = {
        "package": _package_of(representation),
        "name": representation.name,
        "primitives": representation.primitives,
        "arguments": representation.arguments,
        "columns": representation.columns,
        "weights": representation.weights,
        "affines": representation.affines,
        "needs_rows": representation._needs_rows,
    }
    made_again = vars(_representation(**fields))
    further = {name: each for name, each in vars(representation).items() if name not in made_again}
    return _stored("representation", fields, further)


def _representation(
    package: str,
    name: str,
    primitives: Primitives,
    arguments: Fields,
    columns: tuple[Any, ...],
    weights: tuple[float, ...],
    affines: tuple[Affine, ...],
    needs_rows: bool,
) -> Representation:
    representation = installed("representation", package, name).build(primitives, **arguments)
    representation.columns = columns
    representation.weights = weights
    representation.affines = affines
    representation._needs_rows = needs_rows
    pickle_by_name(representation)
    return representation


_BUILDERS: dict[str, Callable[..., Any]] = {
    **_RECORDS,
    "individual": _individual,
    "fitness": _fitness,
    "function": _function,
    "own function": _own_function,
    "expression": Expression,
    "python call": _python_call,
    "representation": _representation,
}

for _kind, _class in _RECORDS.items():
    copyreg.pickle(_class, partial(_store_record, _kind))
for _class in (Function, Gate, Unprotected):
    copyreg.pickle(_class, _store_function)
copyreg.pickle(Expression, _store_expression)
copyreg.pickle(PythonCall, _store_python_call)
copyreg.pickle(Individual, _store_individual)
copyreg.pickle(Fitness, _store_fitness)
