"""A model as plain text, which is what `str` gives."""

from ..column import Column
from ..function import Function
from .formula import FormulaPrinter
from .names import quote
from .printer import ATOM, BINDINGS, SUM, Printable, Printer, Term, number_text


class TextPrinter(Printer):
    """Each function goes by its own name or symbol."""

    language = "python"  # Only its + - * / are used, for the scaling.

    def input(self, at: int) -> Term:
        return Term(quote(self.model.inputs[at].name))

    def seen(self, raw: Term, column: Column) -> Term:
        if column.categories is not None:
            raw = Term(f"index({raw.text}, {list(column.categories)})")
        return super().seen(raw, column)

    def applied(self, function: Function, arguments: list[Term]) -> Term:
        if function.symbol is None or function.arity != 2:
            return super().applied(function, arguments)
        left, right = arguments
        return self.infix(left, function.symbol, right, BINDINGS.get(function.symbol, SUM))

    def constant(self, value: float) -> Term:
        return Term(number_text(value), ATOM if value >= 0 else SUM)

    def number(self, value: float) -> Term:
        return Term(number_text(value))


def to_text(model: Printable) -> str:
    printed = FormulaPrinter(model) if model.is_formula else TextPrinter(model)
    lines = [f"{name} = {text}" for name, text in printed.parts.items()]
    if model.classes is None:
        for target, text in zip(model.targets, printed.results, strict=True):
            lines.append(f"{quote(target.name)} = {text}")
    else:
        for label, text in zip(model.classes, printed.results, strict=True):
            lines.append(f"score[{label!r}] = {text}")
        lines.append(f"{quote(model.targets[0].name)} = argmax(score)")
    lines += [f"# {note}" for note in model.time_notes]
    return "\n".join(lines)
