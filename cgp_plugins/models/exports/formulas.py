"""A formula as it is printed, without the cases for where it is undefined, in SymPy and LaTeX."""

import re
from collections.abc import Iterator

from ..escaping import for_latex_maths
from ..formula import ATOM, PRODUCT, Term
from ..model import Model
from ..notation import standard_name
from ..one_line import Notation, where_undefined
from ..program import Constant

_CALLS = {
    **{
        name: (f"sp.{name}(#0)", rf"\{name}\left(#0\right)")
        for name in ("sin", "cos", "tan", "tanh", "exp")
    },
    "ln": ("sp.log(#0)", r"\ln\left(#0\right)"),
    "arcsin": ("sp.asin(#0)", r"\arcsin\left(#0\right)"),
    "sqrt": ("sp.sqrt(#0)", r"\sqrt{#0}"),
    "abs": ("sp.Abs(#0)", r"\left|#0\right|"),
    "relu": ("sp.Max(#0, 0)", r"\max\left(#0, 0\right)"),
}
_TAKEN = {"np", "sp", "inputs", "outputs", "fills", "categories", "targets", "labels", "dtype"}
_TAKEN |= {
    "definitions",
    "expression",
    "evaluate",
    "dict",
    "zip",
    "float",
    "enumerate",
    "list",
    "len",
    "map",
}


def is_plain_formula(model: Model) -> bool:
    """A plugin's function has to be traced, as in any other model."""
    if not model.is_formula:
        return False
    for step in model.program.steps:
        if isinstance(step.function, Constant) or model.program.category_tested(step) is not None:
            continue
        if standard_name(step.function) in (None, "equals"):
            return False
    return True


def undefined_notice(model: Model, comment: str) -> Iterator[str]:
    if rules := where_undefined(model.program):
        yield f"{comment} Where this is undefined, the model has: {'; '.join(rules)}."


class SymPyNotation(Notation):
    def __init__(self, model: Model) -> None:
        super().__init__(model.inputs)
        self.assignments: dict[str, str] = {}

    def column(self, at: int, category: int | None) -> Term:
        name = self.names[at, category]
        if not name.isascii() or name in _TAKEN or name.startswith("_"):
            name = f"_x{at}" if category is None else f"_x{at}_is_{category}"
        is_category = f"sp.Piecewise((1, sp.Eq(inputs[{at}], {category})), (0, True))"
        self.assignments[name] = f"inputs[{at}]" if category is None else is_category
        return Term(name)

    def call(self, name: str, arguments: list[Term]) -> Term:
        return Term(_CALLS[name][0].replace("#0", arguments[0].text))


class LaTeXNotation(Notation):
    def within(self, term: Term, binding: float) -> str:
        return term.text if term.binding >= binding else rf"\left({term.text}\right)"

    def column(self, at: int, category: int | None) -> Term:
        column = self.columns[at]
        name = for_latex_maths(column.name)
        if category is None or column.categories is None:
            return Term(name)
        return Term(f"[{name} = {for_latex_maths(column.categories[category])}]")

    def number(self, value: float) -> Term:
        digits, _, power = (plain := super().number(value)).text.partition("e")
        return Term(rf"{digits} \cdot 10^{{{int(power)}}}", PRODUCT) if power else plain

    def product(self, a: Term, b: Term) -> Term:
        right = self.within(b, PRODUCT + 0.1)
        space = r" \cdot " if re.match(r"\d", right) else r" \, "
        return Term(("-" if a.text == "-1" else self.within(a, PRODUCT) + space) + right, PRODUCT)

    def quotient(self, a: Term, b: Term) -> Term:
        return Term(rf"\frac{{{a.text}}}{{{b.text}}}", PRODUCT + 0.1)

    def power(self, a: Term, b: Term) -> Term:
        return Term(f"{self.within(a, ATOM)}^{{{b.text}}}", PRODUCT + 0.1)

    def call(self, name: str, arguments: list[Term]) -> Term:
        return Term(_CALLS[name][1].replace("#0", arguments[0].text))
