"""The walk over a program that all languages share, with its rules for brackets and for names."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import ClassVar, NamedTuple, Protocol

from ..column import Column
from ..function import Function
from ..program import Constant, Program, Step
from .spellings import OPERATIONS

_LONGEST_PART = 60
# How tightly a term binds. Languages rank comparisons and logic differently, so those are loosest.
LOOSEST, SUM, PRODUCT, POWER, ATOM = range(5)
BINDINGS = {"+": SUM, "-": SUM, "*": PRODUCT, r"\cdot": PRODUCT, "/": PRODUCT}


class Term(NamedTuple):
    text: str
    binding: int = ATOM


class Printable(Protocol):
    """What is printed of a `Model`, which imports the printers in order to print itself."""

    @property
    def program(self) -> Program: ...
    @property
    def inputs(self) -> tuple[Column, ...]: ...
    @property
    def targets(self) -> tuple[Column, ...]: ...
    @property
    def classes(self) -> tuple[str | float, ...] | None: ...
    @property
    def is_formula(self) -> bool: ...
    @property
    def time_notes(self) -> list[str]: ...


class Printer:
    """Spells a model, in a length that is linear in its steps. A language overrides what differs.

    `parts` maps the name of each scaled input, shared step and long step to its text, in order.
    `results` has one text for each target, in the user's units, or one score for each class.
    """

    language: ClassVar[str]
    """The field of `Spellings` to use."""

    def __init__(self, model: Printable) -> None:
        self.model = model
        self.parts: dict[str, str] = {}
        self._part_names = self.part_names()
        terms = self._walk(model.program)
        if model.classes is None:
            terms = [self.unscaled(*pair) for pair in zip(terms, model.targets, strict=True)]
        self.results = [term.text for term in terms]

    def _walk(self, program: Program) -> list[Term]:
        uses = Counter(program.outputs)
        uses.update(source for step in program.steps for source in step.arguments)
        terms = []
        for at, column in enumerate(self.model.inputs):
            raw = self.input(at)
            seen = self.seen(raw, column)
            terms.append(self._named(seen) if uses[at] and seen != raw else raw)
        for value, step in enumerate(program.steps, program.inputs):
            term = self.step(step, [terms[source] for source in step.arguments])
            is_long = len(term.text) > _LONGEST_PART and value not in program.outputs
            if self.needs_name(step, is_shared_or_long=uses[value] > 1 or is_long):
                term = self._named(term)
            terms.append(term)
        return [terms[source] for source in program.outputs]

    def _named(self, term: Term) -> Term:
        name = next(self._part_names)
        self.parts[name] = term.text
        return Term(name)

    def needs_name(self, step: Step, is_shared_or_long: bool) -> bool:
        return is_shared_or_long and not isinstance(step.function, Constant)

    def part_names(self) -> Iterator[str]:
        taken = {column.name for column in (*self.model.inputs, *self.model.targets)}
        return (name for number in count(1) if (name := f"t{number}") not in taken)

    def input(self, at: int) -> Term:
        """Return an input as the user gives it."""
        raise NotImplementedError

    def seen(self, raw: Term, column: Column) -> Term:
        """Return an input as the program sees it."""
        if column.offset:
            shift = "subtract" if column.offset > 0 else "add"
            raw = self.operate(shift, raw, self.number(abs(column.offset)))
        return raw if column.scale == 1 else self.operate("divide", raw, self.number(column.scale))

    def unscaled(self, term: Term, column: Column) -> Term:
        """Return an output in its target's units."""
        if column.scale != 1:
            term = self.operate("multiply", self.number(column.scale), term)
        return self.operate("add", self.number(column.offset), term) if column.offset else term

    def step(self, step: Step, arguments: list[Term]) -> Term:
        if isinstance(step.function, Constant):
            return self.constant(step.function.value)
        return self.applied(step.function, arguments)

    def applied(self, function: Function, arguments: list[Term]) -> Term:
        return call(function.name, arguments)

    def constant(self, value: float) -> Term:
        return self.number(value)

    def number(self, value: float) -> Term:
        magnitude = abs(float(value))
        term = self.digits(magnitude) if math.isfinite(value) else self.operate(repr(magnitude))
        return self.operate("negative", term) if math.copysign(1, value) < 0 else term

    def digits(self, magnitude: float) -> Term:
        return Term(repr(magnitude))

    def spelling(self, operation: str) -> str:
        return getattr(OPERATIONS[operation], self.language)

    def operate(self, operation: str, *operands: Term) -> Term:
        """Apply one of `OPERATIONS`."""
        spelling = self.spelling(operation)
        if "#" in spelling or not operands:
            return Term(re.sub(r"#(\d)", lambda slot: operands[int(slot[1])].text, spelling))
        if len(operands) == 1:
            return Term(spelling + self.within(operands[0], ATOM), SUM)
        if spelling in BINDINGS:
            return self.infix(operands[0], spelling, operands[1], BINDINGS[spelling])
        return Term(f" {spelling} ".join(self.within(each, ATOM) for each in operands), LOOSEST)

    def infix(self, left: Term, sign: str, right: Term, binding: int) -> Term:
        # Rounding makes even a sum depend on its order, so brackets on the right are kept.
        text = f"{self.within(left, binding)} {sign} {self.within(right, binding + 1)}"
        return Term(text, binding)

    def within(self, term: Term, binding: int) -> str:
        """Return a term's text for a place that needs that binding."""
        return term.text if term.binding >= binding else self.bracketed(term.text)

    def bracketed(self, text: str) -> str:
        return f"({text})"


def call(name: str, arguments: Sequence[Term]) -> Term:
    return Term(f"{name}({', '.join(term.text for term in arguments)})")


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
