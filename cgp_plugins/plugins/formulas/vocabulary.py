"""What formulas may be made of, and how they turn into programs and back."""

from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from cgp_plugins import find_component
from cgp_plugins.api import (
    Affine,
    Builder,
    Column,
    Constant,
    Function,
    InputError,
    Program,
    unprotected,
)

from . import algebra
from .algebra import BRACKET, COLUMN, INDICATOR, POSITIVE_COLUMN, Base, Number, Sum, Term

# The normal form has these as its structure.
_ARITHMETIC = ("add", "sub", "mul", "div", "negate", "sqrt", "square", "pow")
_LONGEST_PRODUCT = 6


@cache
def built_in(name: str) -> Function:
    return find_component("function", f"cgp-plugins:{name}")


@cache
def _name_of(function: Function) -> str:
    """The algebra knows the built-in functions by name, so a plugin's must not pass for one."""
    try:
        ours = built_in(function.name)
    except InputError:  # No built-in has its name.
        return function.name
    if function in (ours, unprotected(ours)):
        return function.name
    return f"{function.name} of a plugin"


class Vocabulary:
    """`leaves` are the columns, with an indicator for each category of a column of text."""

    def __init__(
        self,
        functions: Sequence[Function],
        inputs: Sequence[Column],
        is_positive: Sequence[bool],
        varies: Sequence[bool],
    ) -> None:
        self.functions = tuple(functions)
        names = {_name_of(each): each for each in functions}
        self.arithmetic = {name for name in names if name in _ARITHMETIC}
        # A formula has to hold as it is printed, so it does without the protection.
        self.calls = {name: unprotected(names[name]) for name in names if name not in _ARITHMETIC}
        self.columns = [
            Base(POSITIVE_COLUMN if each else COLUMN, column=at)
            for at, each in enumerate(is_positive)
        ]
        self.leaves: list[Base] = []
        self._indicators: dict[int, list[Base]] = {}
        for at, column in enumerate(inputs):
            if column.categories is None or column.offset or column.scale != 1:
                if varies[at]:
                    self.leaves.append(self.columns[at])
            else:  # Of two categories, either says all.
                count = len(column.categories)
                codes = range(1 if count <= 2 else 0, count)
                indicators = [Base(INDICATOR, column=at, category=code) for code in codes]
                self.leaves += indicators
                self._indicators[at] = indicators

    def allows(self, exponent: Number) -> bool:
        if "pow" in self.arithmetic:
            return True
        if exponent.is_free or abs(exponent.value) > _LONGEST_PRODUCT:
            return False
        needed = {"div"} if exponent.value < 0 else set()
        return needed | ({"sqrt"} if exponent.value % 1 else set()) <= self.arithmetic

    def formulas_of(self, program: Program, inputs: Sequence[Sum], largest: int) -> list[Sum]:
        """Raise ArithmeticError or ValueError if one is undefined, or grows too large."""
        values = list(inputs)
        for function, sources in program.steps:
            values.append(self.formula_of(function, *(values[source] for source in sources)))
            if algebra.size(values[-1]) > largest:
                raise OverflowError
        return [values[source] for source in program.outputs]

    def formula_of(self, function: Any, *arguments: Sum) -> Sum:
        if isinstance(function, Constant):
            return algebra.constant(function.value)
        a, b = arguments[0], arguments[-1]
        if isinstance(function, Affine):
            slope, intercept = (algebra.constant(each, is_free=False) for each in function)
            return algebra.add(algebra.multiply(slope, a), intercept)
        numbers = [sum(term.coefficient.value for term in each) for each in arguments]
        is_number = [not any(term.factors for term in each) for each in arguments]
        if all(is_number):
            with np.errstate(all="ignore"):
                return algebra.constant(float(function(*np.array(numbers))), is_free=False)
        match name := _name_of(function):
            case "add" | "sub":
                return algebra.add(a, b if name == "add" else algebra.negative(b))
            case "mul" | "div":
                return algebra.multiply(a, b if name == "mul" else algebra.power(b, Number(-1.0)))
            case "negate":
                return algebra.negative(a)
            case "sqrt" | "square":
                return algebra.power(a, Number(0.5 if name == "sqrt" else 2.0))
            case "pow" if is_number[1]:
                return algebra.power(a, algebra.number(numbers[1]))
            case "pow" if {"exp", "ln"} <= self.calls.keys():
                return algebra.applied("exp", algebra.multiply(b, algebra.applied("ln", a)))
            case "equals" if is_number[1]:
                for leaf in self.leaves:
                    if (a, numbers[1]) == (algebra.alone(self.columns[leaf.column]), leaf.category):
                        return algebra.alone(leaf._replace(name=INDICATOR))
                for at, others in self._indicators.items():  # The first of two has none of its own.
                    if (a, numbers[1]) == (algebra.alone(self.columns[at]), 0):
                        rest = (algebra.negative(algebra.alone(leaf)) for leaf in others)
                        return algebra.add(algebra.constant(1, is_free=False), *rest)
        if name not in self.calls:
            raise ValueError
        return algebra.applied(name, *arguments)

    def program(self, formulas: Sequence[Sum]) -> Program:
        built = Builder(len(self.columns))
        return built.program([_Writer(self, built).sum(formula) for formula in formulas])


class _Writer:
    """Writes steps in the order in which people write a formula, so that it prints as one."""

    def __init__(self, vocabulary: Vocabulary, built: Builder) -> None:
        self._vocabulary, self._built, self._has = vocabulary, built, vocabulary.arithmetic

    def _apply(self, name: str, *sources: int) -> int:
        return self._built.apply(unprotected(built_in(name)), *sources)

    def sum(self, terms: Sum) -> int:
        if not terms:
            return self._built.constant(0.0)
        first, *others = sorted(terms, key=lambda term: term.coefficient.value < 0)
        total = self._term(first)
        for factors, (value, _) in others:
            is_taken = value < 0 and "sub" in self._has
            term = self._term(Term(factors, Number(-value if is_taken else value)))
            total = self._apply("sub" if is_taken else "add", total, term)
        return total

    def _term(self, term: Term) -> int:
        factors, value = algebra.under_one_root(term.factors), term.coefficient.value
        above, below = [], []
        for base, exponent in factors:
            if exponent.value < 0 and "div" in self._has:
                below.append(self._power(base, -exponent.value))
            else:
                above.append(self._power(base, exponent.value))
        if value != 1 or not above:
            above.insert(0, self._built.constant(value))
        parts = [reduce(partial(self._apply, "mul"), side) for side in (above, below) if side]
        return self._apply("div", *parts) if below else parts[0]

    def _power(self, base: Base, exponent: float) -> int:
        source = self._base(base)
        if exponent == 1:
            return source
        if exponent == 0.5 and "sqrt" in self._has:
            return self._apply("sqrt", source)
        if exponent == 2 and "square" in self._has:
            return self._apply("square", source)
        if "pow" in self._has or not self._vocabulary.allows(algebra.number(exponent)):
            return self._apply("pow", source, self._built.constant(exponent))
        roots = [self._apply("sqrt", source)] if exponent % 1 else []
        return reduce(partial(self._apply, "mul"), [source] * int(exponent) + roots)

    def _base(self, base: Base) -> int:
        if base.name == INDICATOR:
            return self._apply("equals", base.column, self._built.constant(float(base.category)))
        sources = list(map(self.sum, base.arguments))
        if base.name == BRACKET or not sources:
            return sources[0] if sources else base.column
        return self._built.apply(self._vocabulary.calls[base.name], *sources)
