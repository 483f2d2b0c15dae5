"""Print a program as a formula whose length is linear in its number of steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from .column import Column
from .function import Function
from .program import Constant, Program

_LONGEST_PART = 60
_SUM, _PRODUCT, _ATOM = range(3)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}


class Term(NamedTuple):
    text: str
    binding: int = _ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def formula(
    program: Program, inputs: Sequence[Column], targets: Sequence[Column]
) -> tuple[list[str], list[Term]]:
    """Return the lines that name the shared and the long parts, and a term for each output."""
    uses = Counter(program.outputs)
    uses.update(source for step in program.steps for source in step.arguments)
    names = _fresh_names({column.name for column in (*inputs, *targets)})
    lines: list[str] = []

    def named(term: Term) -> Term:
        name = next(names)
        lines.append(f"{name} = {term.text}")
        return Term(name)

    terms = {}
    for source in sorted(source for source in uses if source < program.inputs):
        term = _scaled(inputs[source])
        terms[source] = term if term.text == quote(inputs[source].name) else named(term)
    for source, (function, arguments) in enumerate(program.steps, program.inputs):
        term = _applied(function, [terms[argument] for argument in arguments])
        is_long = len(term.text) > _LONGEST_PART and source not in program.outputs
        terms[source] = named(term) if arguments and (uses[source] > 1 or is_long) else term
    return lines, [terms[source] for source in program.outputs]


def unscaled(term: Term, column: Column) -> str:
    if column.scale != 1:
        term = Term(f"{_number(column.scale)} * {term.within(_ATOM)}", _PRODUCT)
    return f"{_number(column.offset)} + {term.within(_PRODUCT)}" if column.offset else term.text


def quote(name: str) -> str:
    """Keep any name from reading as part of the formula, or as a command to the terminal."""
    return name if name.isidentifier() else repr(name)


def _fresh_names(taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"t{number}") not in taken)


def _scaled(column: Column) -> Term:
    term = Term(quote(column.name))
    if column.categories is not None:
        term = Term(f"index({term.text}, {list(column.categories)})")
    if column.offset:
        sign = "-" if column.offset > 0 else "+"
        term = Term(f"{term.text} {sign} {_number(abs(column.offset))}", _SUM)
    if column.scale != 1:
        term = Term(f"{term.within(_PRODUCT)} / {_number(column.scale)}", _PRODUCT)
    return term


def _applied(function: Function | Constant, arguments: list[Term]) -> Term:
    if isinstance(function, Constant):
        return Term(_number(function.value), _ATOM if function.value >= 0 else _SUM)
    if function.symbol is None:
        return Term(f"{function.name}({', '.join(term.text for term in arguments)})")
    # Rounding makes even a sum depend on its order, so brackets on the right are kept.
    binding = _BINDING.get(function.symbol, _SUM)
    left, right = arguments
    return Term(f"{left.within(binding)} {function.symbol} {right.within(binding + 1)}", binding)


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
