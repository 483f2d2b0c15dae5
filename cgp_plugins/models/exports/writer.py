"""What the languages share: from a model to named parts, helper functions and results."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from ...errors import InputError
from ..cells.text import column_names
from ..column import Column
from ..formula import ATOM, PRODUCT, SUM, Term, fresh_names, infix, name_parts
from ..function import Function
from ..model import Model
from ..program import Constant
from .operations import OPERATIONS
from .trace import PARAMETERS, Traced, trace

_BINDING = {"add": SUM, "subtract": SUM, "multiply": PRODUCT, "divide": PRODUCT}
# Languages rank comparisons and logic differently, so those are always bracketed.
_LOOSEST = SUM - 1


class Writer:
    """Spells a model, given a text for each raw input. A language overrides what differs.

    `helpers` maps the head of each function to its body, and `parts` each name to its value.
    `results` has one text for each target, in the user's units, or one score for each class.
    """

    language: ClassVar[str]
    names_every_step: ClassVar[bool] = False

    def __init__(self, model: Model, inputs: Sequence[str]) -> None:
        self.is_circuit = model.program.value_type is bool
        self.helpers: dict[str, str] = {}
        functions = dict.fromkeys(step.function for step in model.program.steps)
        self._bodies = {each: trace(each) for each in functions if isinstance(each, Function)}
        # Two packages may each have a function of one name.
        distinct = column_names(function.name for function in self._bodies)
        self._names = {
            function: name.replace(".", "_")
            for function, name in zip(self._bodies, distinct, strict=True)
        }
        raw = [Term(text) for text in inputs]
        self.parts, terms = name_parts(
            model.program,
            raw=raw,
            seen=[self.seen(*pair) for pair in zip(raw, model.inputs, strict=True)],
            applied=self._applied,
            names=self.names(model),
            every_step=self.names_every_step,
        )
        if model.classes is None:
            terms = [self._unscaled(*pair) for pair in zip(terms, model.targets, strict=True)]
        self.results = [term.text for term in terms]

    def names(self, model: Model) -> Iterator[str]:
        return fresh_names((*model.inputs, *model.targets))

    def digits(self, magnitude: float) -> Term:
        return Term(repr(magnitude))

    def constant(self, value: float) -> Term:
        return self.number(value)

    def helper_name(self, name: str) -> str | None:
        """Return None to have the function's body written out wherever it is used."""
        return f"f_{name}"

    def parameter(self, name: str) -> str:
        return name

    def seen(self, raw: Term, column: Column) -> Term:
        """Return an input as the program sees it."""
        if column.offset:
            shift = "subtract" if column.offset > 0 else "add"
            raw = self.operate(shift, raw, self.number(abs(column.offset)))
        return raw if column.scale == 1 else self.operate("divide", raw, self.number(column.scale))

    def number(self, value: float) -> Term:
        magnitude = abs(float(value))
        term = self.digits(magnitude) if math.isfinite(value) else self.operate(repr(magnitude))
        return self.operate("negative", term) if math.copysign(1, value) < 0 else term

    def operate(self, name: str, *operands: Term) -> Term:
        spelling = getattr(OPERATIONS[name], self.language)
        if spelling is None:
            raise InputError(f"{self.language} has no {name}. Define gates with &, |, ^ and ~.")
        if "#" in spelling or not operands:
            return Term(re.sub(r"#(\d)", lambda slot: operands[int(slot[1])].text, spelling))
        if name in _BINDING:
            return infix(operands[0], spelling, operands[1], _BINDING[name])
        texts = [operand.within(ATOM) for operand in operands]
        if len(texts) == 1:
            return Term(spelling + texts[0], SUM)
        return Term(f" {spelling} ".join(texts), _LOOSEST)

    def _applied(self, function: Function | Constant, arguments: list[Term]) -> Term:
        if isinstance(function, Constant):
            return self.constant(function.value)
        body, name = self._bodies[function], self.helper_name(self._names[function])
        parameters = PARAMETERS[: function.arity]
        if name is None or _is_one_operation(body, parameters):
            return self._spelled(body, arguments)
        head = f"{name}({', '.join(map(self.parameter, parameters))})"
        if head not in self.helpers:
            self.helpers[head] = self._spelled(body, list(map(Term, parameters))).text
        return Term(f"{name}({', '.join(term.text for term in arguments)})")

    def _spelled(self, body: Traced | float, arguments: list[Term]) -> Term:
        if not isinstance(body, Traced):
            return self.number(body)
        if body.name in PARAMETERS:
            return arguments[PARAMETERS.index(body.name)]
        return self.operate(body.name, *(self._spelled(each, arguments) for each in body.operands))

    def _unscaled(self, term: Term, column: Column) -> Term:
        if column.scale != 1:
            term = self.operate("multiply", self.number(column.scale), term)
        return self.operate("add", self.number(column.offset), term) if column.offset else term


def _is_one_operation(body: Traced | float, parameters: Sequence[str]) -> bool:
    operands = body.operands if isinstance(body, Traced) else ()
    return [getattr(each, "name", None) for each in operands] == list(parameters)
