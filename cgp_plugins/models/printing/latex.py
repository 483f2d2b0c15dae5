"""An align block for amsmath, which is an export and also what a notebook shows."""

from collections.abc import Iterator
from itertools import count

from ...errors import InputError
from ..escaping import for_latex_maths
from .code import CodePrinter
from .formula import FormulaPrinter, is_plain_formula, undefined_notice
from .printer import ATOM, POWER, PRODUCT, Printable, Term, number_text

# A formula's delimiters grow with what they hold.
_GROWING = {"(": r"\left(", ")": r"\right)", r"\lvert ": r"\left|", r" \rvert": r"\right|"}


class _LaTeX(CodePrinter):
    language = "latex"

    def part_names(self) -> Iterator[str]:
        return (f"t_{{{number}}}" for number in count(1))

    def input(self, at: int) -> Term:
        return Term(for_latex_maths(self.model.inputs[at].name))

    def digits(self, magnitude: float) -> Term:
        return _with_power_of_ten(Term(number_text(magnitude)))

    def helper_name(self, name: str) -> str | None:
        return None if self.is_circuit else f"f_{{{for_latex_maths(name)}}}"


class _LaTeXFormula(FormulaPrinter):
    language = "latex"
    pi = r"\pi"

    def input(self, at: int, category: int | None = None) -> Term:
        column = self.model.inputs[at]
        name = for_latex_maths(column.name)
        if category is None or column.categories is None:
            return Term(name)
        return Term(f"[{name} = {for_latex_maths(column.categories[category])}]")

    def number(self, value: float) -> Term:
        return _with_power_of_ten(super().number(value))

    def spelling(self, operation: str) -> str:
        spelling = super().spelling(operation)
        for fixed, growing in _GROWING.items():
            spelling = spelling.replace(fixed, growing)
        return spelling

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"

    def operate(self, operation: str, *operands: Term) -> Term:
        term = super().operate(operation, *operands)
        # A fraction needs brackets only as the base of a power.
        return Term(term.text, POWER) if operation == "divide" else term

    def times(self, right: str) -> str:
        return r"\cdot" if right[0].isdigit() else r"\,"

    def power(self, a: Term, b: Term) -> Term:
        return Term(f"{self.within(a, ATOM)}^{{{b.text}}}", POWER)


def _with_power_of_ten(number: Term) -> Term:
    digits, _, power = number.text.partition("e")
    return Term(rf"{digits} \cdot 10^{{{int(power)}}}", PRODUCT) if power else number


def to_latex(model: Printable) -> Iterator[str]:
    if is_plain_formula(model):
        yield from undefined_notice(model.program, "%")
        rows = _target_rows(model, _LaTeXFormula(model).results)
    else:
        code = _LaTeX(model)
        rows = [f"{left} &= {right}" for left, right in (code.helpers | code.parts).items()]
        rows += _target_rows(model, code.results)
        rows += _input_rows(code)
    rows += [f"& {for_latex_maths(note)}" for note in model.time_notes]
    yield r"\begin{align*}"
    yield " \\\\\n".join(rows)
    yield r"\end{align*}"


def _target_rows(model: Printable, results: list[str]) -> list[str]:
    names = [for_latex_maths(target.name) for target in model.targets]
    if model.classes is None:
        return [f"{name} &= {text}" for name, text in zip(names, results, strict=True)]
    scores = zip(model.classes, results, strict=True)
    rows = [f"s({for_latex_maths(str(label))}) &= {text}" for label, text in scores]
    return [*rows, rf"{names[0]} &= \operatorname*{{arg\,max}}_k s(k)"]


def _input_rows(code: _LaTeX) -> Iterator[str]:
    for column in code.model.inputs:
        name = for_latex_maths(column.name)
        for index, category in enumerate(column.categories or ()):
            yield rf"{name} &= {index} \quad \text{{for }} {for_latex_maths(category)}"
        if column.fills_gaps and not code.is_circuit:
            yield rf"{name} &= {code.number(column.fill).text} \quad \text{{if missing}}"


def for_notebook(model: Printable) -> str | None:
    """Return None if a function cannot be exported. The notebook then shows plain text."""
    try:
        text = "\n".join(line for line in to_latex(model) if not line.startswith("%"))
    except InputError:
        return None
    return f"$${text.replace('{align*}', '{aligned}')}$$"
