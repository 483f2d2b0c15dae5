"""Print a formula as it is read: on one line, with signs in place of protected functions."""

import math
from collections.abc import Iterator

import numpy as np

from ..column import Column
from ..function import Function
from ..program import Constant, Program, Step
from ..real_functions import PROTECTIONS, power, standard_name, unprotected
from .names import identifiers
from .printer import ATOM, POWER, PRODUCT, SUM, Printable, Printer, Term, number_text

_WITHOUT_NOTATION = {"negate", "sigmoid", "equals", "if"}


class FormulaPrinter(Printer):
    """Plain text that SymPy can parse. Its subclasses override what differs."""

    language = "sympy"
    pi = "pi"

    def __init__(self, model: Printable) -> None:
        self.identifiers = identifiers(model.inputs)
        super().__init__(model)

    def needs_name(self, step: Step, is_shared_or_long: bool) -> bool:
        return False

    def input(self, at: int, category: int | None = None) -> Term:
        """With a category, return what is 1 for that category and otherwise 0."""
        return Term(self.identifiers[at, category])

    def seen(self, raw: Term, column: Column) -> Term:
        return raw

    def step(self, step: Step, arguments: list[Term]) -> Term:
        category = _category_indicated(self.model, step)
        if category is None:
            return super().step(step, arguments)
        return self.input(step.arguments[0], category)

    def applied(self, function: Function, arguments: list[Term]) -> Term:
        match _operation(function):
            case None:
                return super().applied(function, arguments)
            case "add":
                return self.sum(*arguments)
            case "subtract" if arguments[1].text[0] == "-" and arguments[1].binding > SUM:
                return self.sum(arguments[0], Term(arguments[1].text[1:], PRODUCT))
            case "multiply":
                return self.product(*arguments)
            case "power":
                return self.power(*arguments)
            case "square":
                return self.power(arguments[0], Term("2"))
            case "relu":
                return self.operate("maximum", arguments[0], Term("0"))
            case operation:
                return self.operate(operation, *arguments)

    def spelling(self, operation: str) -> str:
        if operation in ("log10", "log2") and self.language == "sympy":
            return f"log(#0, {operation.removeprefix('log')})"
        return super().spelling(operation).removeprefix("sp.").replace("Abs", "abs")

    def constant(self, value: float) -> Term:
        if value == math.pi and "pi" not in self.identifiers.values():
            return Term(self.pi)
        return super().constant(value)

    def number(self, value: float) -> Term:
        return Term(formula_number(value), ATOM if value >= 0 else PRODUCT)

    def sum(self, a: Term, b: Term) -> Term:
        if b.text.startswith("-"):
            return Term(f"{a.text} - {b.text[1:]}", SUM)
        return Term(f"{a.text} + {b.text}", SUM)

    def product(self, a: Term, b: Term) -> Term:
        right = self.within(b, POWER)
        if a.text == "-1":
            return Term(f"-{right}", PRODUCT)
        return Term(f"{self.within(a, PRODUCT)} {self.times(right)} {right}", PRODUCT)

    def times(self, right: str) -> str:
        """Return the sign of a product, which may depend on what follows it."""
        return "*"

    def power(self, a: Term, b: Term) -> Term:
        return Term(f"{self.within(a, ATOM)}**{self.within(b, ATOM)}", POWER)


def formula_number(value: float) -> str:
    text = number_text(value)
    short = np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")
    return short if len(short) < len(text) - 1 or "e" in text else text


def _operation(function: Function) -> str | None:
    """Return the name of a function's plain definition, if mathematics has a notation for it."""
    if getattr(function.exact, "tree", None) == (function.name, "a"):
        return function.name  # Its stored definition is just the operation of its name.
    name = standard_name(function)
    if name is None or name in _WITHOUT_NOTATION:
        return None
    return unprotected(function).exact.__name__


def _category_indicated(model: Printable, step: Step) -> int | None:
    code = model.program.category_tested(step)
    if code is None:
        return None
    categories = model.inputs[step.arguments[0]].categories or ()
    return code if 0 <= code < len(categories) else None


def is_plain_formula(model: Printable) -> bool:
    """Whether it is a formula with a notation for every step. Any other has to be traced."""
    return model.is_formula and all(
        isinstance(step.function, Constant)
        or _operation(step.function) is not None
        or _category_indicated(model, step) is not None
        for step in model.program.steps
    )


def undefined_notice(program: Program, comment: str) -> Iterator[str]:
    """Say what a program of protected functions gives where its formula has no value."""
    used = set()
    for function, sources in program.steps:
        if isinstance(function, Constant):
            continue
        if function.exact is not power or not _is_whole_number(program, sources[1]):
            used.add(function.exact)
    if rules := [rule for definition, rule in PROTECTIONS.items() if definition in used]:
        yield f"{comment} Where this is undefined, the model has: {'; '.join(rules)}."


def _is_whole_number(program: Program, value: int) -> bool:
    if value < program.inputs:
        return False
    function = program.steps[value - program.inputs].function
    return isinstance(function, Constant) and function.value % 1 == 0
