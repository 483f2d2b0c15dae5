"""Print a program as one line of mathematics for each output, which SymPy can parse."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from .column import Column
from .formula import ATOM, PRODUCT, SUM, Term, number_text
from .function import Function
from .notation import standard_name
from .program import Constant, Program
from .protection import RULES, power

_POWER = ATOM - 0.5
_CALLS = {"ln": "log(#0)", "arcsin": "asin(#0)", "relu": "Max(#0, 0)"}
_PRINTED_NAMES = {"sqrt", "exp", "log", "sin", "cos", "tan", "tanh", "asin", "abs", "Max"}


def identifiers(columns: Sequence[Column]) -> dict[tuple[int, int | None], str]:
    """Name each column, and with the number of a category, that category's indicator."""
    wanted: dict[tuple[int, int | None], str] = {
        (at, None): each.name for at, each in enumerate(columns)
    }
    for at, column in enumerate(columns):
        wanted |= {
            (at, code): f"{column.name}_{text}" for code, text in enumerate(column.categories or ())
        }
    names = {key: text for key, text in wanted.items() if key[1] is None and _is_free(text)}
    taken = set(names.values())
    for key in [key for key in wanted if key not in names]:
        plain = unicodedata.normalize("NFKC", wanted[key])
        name = "".join(each if f"a{each}".isidentifier() else " " for each in plain)
        name = "_".join(name.split())
        name = name if name.isidentifier() else f"x_{name}"
        while name in taken or not _is_free(name):
            name += "_"
        taken.add(names.setdefault(key, name))
    return names


def _is_free(name: str) -> bool:
    is_as_python_reads_it = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    return is_as_python_reads_it and not keyword.iskeyword(name) and name not in _PRINTED_NAMES


def meanings(columns: Sequence[Column], formulas: str) -> list[str]:
    """Explain each name in printed formulas that does not explain itself."""
    used, found = set(re.findall(r"[^\s()*/,+-]+", formulas)), []
    for (at, code), name in identifiers(columns).items():
        if name not in used:
            continue
        own, categories = columns[at].name, columns[at].categories
        if categories is None:
            if name != own.replace(" ", "_"):
                found.append(f"{name} is {own!r}")
        elif code is None:
            found.append(f"{name} is the place of {own!r} in {list(categories)}, from 0")
        elif name != f"{own}_{categories[code]}".replace(" ", "_"):
            found.append(f"{name} is 1 where {own!r} is {categories[code]!r}")
    return found


class Notation:
    """Plain text. Another notation overrides what differs."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns, self.names = columns, identifiers(columns)

    def terms(self, program: Program) -> list[Term]:
        terms = [self.column(at, None) for at in range(program.inputs)]
        for step in program.steps:
            (function, sources), code = step, program.category_tested(step)
            if isinstance(function, Constant):
                terms.append(self.number(function.value))
            elif code is not None and (sources[0], code) in self.names:
                terms.append(self.column(sources[0], code))
            else:
                terms.append(self._applied(function, *(terms[each] for each in sources)))
        return [terms[source] for source in program.outputs]

    def _applied(self, function: Function, *arguments: Term) -> Term:
        name = standard_name(function)
        if name is None:
            return Term(f"{function.name}({', '.join(term.text for term in arguments)})")
        if name == "square":
            return self.power(arguments[0], Term("2"))
        operators: dict[str, Callable[[Term, Term], Term]] = {
            "add": lambda a, b: Term(f"{a.text} + {b.text}".replace("+ -", "- "), SUM),
            "sub": lambda a, b: Term(f"{a.text} - {self.within(b, PRODUCT)}", SUM),
            "mul": self.product,
            "div": self.quotient,
            "pow": self.power,
        }
        if name in operators:
            return operators[name](*arguments)
        return self.call(name, list(arguments))

    def within(self, term: Term, binding: float) -> str:
        return term.text if term.binding >= binding else f"({term.text})"

    def column(self, at: int, category: int | None) -> Term:
        return Term(self.names[at, category])

    def number(self, value: float) -> Term:
        text = number_text(value)
        short = np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")
        is_shorter = len(short) < len(text) - 1 or "e" in text
        return Term(short if is_shorter else text, ATOM if value >= 0 else PRODUCT)

    def product(self, a: Term, b: Term) -> Term:
        left = "-" if a.text == "-1" else f"{self.within(a, PRODUCT)} * "
        return Term(left + self.within(b, _POWER), PRODUCT)

    def quotient(self, a: Term, b: Term) -> Term:
        return Term(f"{self.within(a, PRODUCT)} / {self.within(b, _POWER)}", PRODUCT)

    def power(self, a: Term, b: Term) -> Term:
        return Term(f"{self.within(a, ATOM)}**{self.within(b, ATOM)}", _POWER)

    def call(self, name: str, arguments: list[Term]) -> Term:
        listed = ", ".join(term.text for term in arguments)
        return Term(_CALLS.get(name, f"{name}(#0)").replace("#0", listed))


def where_undefined(program: Program) -> list[str]:
    """Say what a program of protected functions gives where its formula has no value."""
    used = set()
    for function, sources in program.steps:
        if isinstance(function, Constant):
            continue
        if function.exact is not power or not _is_whole_number(program, sources[1]):
            used.add(function.exact)
    return [rule for definition, rule in RULES.items() if definition in used]


def _is_whole_number(program: Program, value: int) -> bool:
    if value < program.inputs:
        return False
    function = program.steps[value - program.inputs].function
    return isinstance(function, Constant) and function.value % 1 == 0
