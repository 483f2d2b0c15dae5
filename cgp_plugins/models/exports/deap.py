"""One expression in prefix notation, which DEAP's `PrimitiveTree.from_string` reads."""

import keyword
import math

from ...errors import InputError
from ..column import Column
from ..function import Function
from ..gates import FURTHER_GATES, GATES
from ..model import Model
from ..printing.printer import Printer, Term, call
from ..program import Step
from ..real_functions import Unprotected, standard_name

_MOST_NODES = 100_000
# For a model that was made without a primitive set: the names that are usual among DEAP's users.
_USUAL_NAMES = {
    "negate": "neg",
    "mux": "if_then_else",
    "div": "protectedDiv",
    "ln": "protectedLog",
    "sqrt": "protectedSqrt",
    "pow": "protectedPow",
    "arcsin": "protectedAsin",
}
_UNPROTECTED_NAMES = {"div": "truediv", "ln": "log", "arcsin": "asin"}


class _Deap(Printer):
    def __init__(self, model: Model) -> None:
        pairs = model.targets[0].deap_functions
        self._names = None if pairs is None else {ours: theirs for theirs, ours in pairs}
        super().__init__(model)

    def needs_name(self, step: Step, is_shared_or_long: bool) -> bool:
        return False

    def input(self, at: int) -> Term:
        return Term(self.model.inputs[at].deap_name or f"ARG{at}")

    def step(self, step: Step, arguments: list[Term]) -> Term:
        inputs = self.model.inputs
        scaled = [
            self._scaled(term, inputs[source]) if source < len(inputs) else term
            for source, term in zip(step.arguments, arguments, strict=True)
        ]
        return super().step(step, scaled)

    def seen(self, raw: Term, column: Column) -> Term:
        """The walk would give a scaled input a name, so it is scaled at each use instead."""
        return raw

    def _scaled(self, term: Term, column: Column) -> Term:
        if column.offset:
            term = self._arithmetic(term, ("sub", column.offset), ("add", -column.offset))
        if column.scale != 1:
            term = self._arithmetic(term, ("div", column.scale), ("mul", 1 / column.scale))
        return term

    def unscaled(self, term: Term, column: Column) -> Term:
        (source,) = self.model.program.outputs
        if source < len(self.model.inputs):
            term = self._scaled(term, self.model.inputs[source])
        if column.scale != 1:
            term = self._arithmetic(term, ("mul", column.scale), ("div", 1 / column.scale))
        if column.offset:
            term = self._arithmetic(term, ("add", column.offset), ("sub", -column.offset))
        return term

    def _arithmetic(self, term: Term, usual: tuple[str, float], other: tuple[str, float]) -> Term:
        is_lacking = self._names is not None and usual[0] not in self._names
        name, number = other if is_lacking else usual
        return call(self._name(name), [term, self.number(number)])

    def applied(self, function: Function, arguments: list[Term]) -> Term:
        if not standard_name(function) and function not in (*GATES, *FURTHER_GATES):
            return call(function.name, arguments)
        if function.name in ("true", "false"):
            return Term("1" if function.name == "true" else "0")
        if isinstance(function, Unprotected) and self._names is None:
            return call(_UNPROTECTED_NAMES.get(function.name, function.name), arguments)
        return call(self._name(function.name), arguments)

    def _name(self, ours: str) -> str:
        if self._names is None:
            return f"{ours}_" if keyword.iskeyword(ours) else _USUAL_NAMES.get(ours, ours)
        if ours not in self._names:
            raise InputError(
                f"The model needs the function {ours}, for its scaling or its fitted constants, "
                "and its primitive set has no such primitive. Add one, and run again."
            )
        return self._names[ours]

    def number(self, value: float) -> Term:
        if not math.isfinite(value):
            raise InputError(f"The model has the constant {value}, which DEAP cannot read.")
        return Term(repr(float(value)))


def to_deap(model: Model) -> str:
    if len(model.program.outputs) > 1 or model.classes is not None:
        raise InputError(
            f"A DEAP tree has one output, and this model has {len(model.program.outputs)}. "
            "Export it as python."
        )
    if (size := model.program.expanded_size) > _MOST_NODES:
        raise InputError(
            f"A DEAP tree cannot share its parts, so this model would have {size:,} nodes. "
            "Export it as python."
        )
    return _Deap(model).results[0]
