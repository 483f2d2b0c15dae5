"""Print a program as a formula whose length is linear in its number of steps."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from .column import Column
from .function import Function
from .program import Constant, Program

_LONGEST_PART = 60
SUM, PRODUCT, ATOM = range(3)
_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}


class Term(NamedTuple):
    text: str
    binding: float = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def formula(
    program: Program, inputs: Sequence[Column], targets: Sequence[Column]
) -> tuple[list[str], list[Term]]:
    """Return the lines that name the shared and the long parts, and a term for each output."""
    parts, terms = name_parts(
        program,
        raw=[Term(quote(column.name)) for column in inputs],
        seen=[scaled(column) for column in inputs],
        applied=_applied,
        names=fresh_names((*inputs, *targets)),
    )
    return [f"{name} = {text}" for name, text in parts.items()], terms


def name_parts(
    program: Program,
    *,
    raw: Sequence[Term],
    seen: Sequence[Term],
    applied: Callable[[Function | Constant, list[Term]], Term],
    names: Iterator[str],
    every_step: bool = False,
) -> tuple[dict[str, str], list[Term]]:
    """Return the text of each named part, in order, and a term for each output.

    `raw` are the inputs as the user gives them, and `seen` as the program sees them.
    """
    uses = Counter(program.outputs)
    uses.update(source for step in program.steps for source in step.arguments)
    parts: dict[str, str] = {}

    def named(term: Term) -> Term:
        name = next(names)
        parts[name] = term.text
        return Term(name)

    terms = {}
    for source in sorted(source for source in uses if source < program.inputs):
        terms[source] = raw[source] if seen[source] == raw[source] else named(seen[source])
    for source, (function, arguments) in enumerate(program.steps, program.inputs):
        term = applied(function, [terms[argument] for argument in arguments])
        is_long = len(term.text) > _LONGEST_PART and source not in program.outputs
        needs_name = every_step or (arguments and (uses[source] > 1 or is_long))
        terms[source] = named(term) if needs_name else term
    return parts, [terms[source] for source in program.outputs]


def infix(left: Term, symbol: str, right: Term, binding: int) -> Term:
    # Rounding makes even a sum depend on its order, so brackets on the right are kept.
    return Term(f"{left.within(binding)} {symbol} {right.within(binding + 1)}", binding)


def unscaled(term: Term, column: Column) -> str:
    if column.scale != 1:
        term = Term(f"{number_text(column.scale)} * {term.within(ATOM)}", PRODUCT)
    return f"{number_text(column.offset)} + {term.within(PRODUCT)}" if column.offset else term.text


def quote(name: str) -> str:
    """Keep any name from reading as part of the formula, or as a command to the terminal."""
    return name if name.isidentifier() else repr(name)


def fresh_names(columns: Iterable[Column]) -> Iterator[str]:
    taken = {column.name for column in columns}
    return (name for number in count(1) if (name := f"t{number}") not in taken)


def scaled(column: Column) -> Term:
    term = Term(quote(column.name))
    if column.categories is not None:
        term = Term(f"index({term.text}, {list(column.categories)})")
    if column.offset:
        sign = "-" if column.offset > 0 else "+"
        term = Term(f"{term.text} {sign} {number_text(abs(column.offset))}", SUM)
    if column.scale != 1:
        term = Term(f"{term.within(PRODUCT)} / {number_text(column.scale)}", PRODUCT)
    return term


def _applied(function: Function | Constant, arguments: list[Term]) -> Term:
    if isinstance(function, Constant):
        return Term(number_text(function.value), ATOM if function.value >= 0 else SUM)
    if function.symbol is None:
        return Term(f"{function.name}({', '.join(term.text for term in arguments)})")
    left, right = arguments
    return infix(left, function.symbol, right, _BINDING.get(function.symbol, SUM))


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
