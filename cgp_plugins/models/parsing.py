"""Read a formula as a model. Python's parser gives its structure, and nothing is evaluated."""

import ast
import math
import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from ..errors import InputError, suggest
from .affine import Builder
from .column import Column
from .function import Function
from .model import Model
from .printing.names import identifiers
from .real_functions import MULTIPLY

MAX_CHARACTERS = 100_000
_MAX_POWER = 64

# Names are taken out before parsing, since a column or a gate may be called `lambda` or `and`.
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_NAME = r"[^\W\d]\w*(?:\.\w+)*"
_TOKEN = rf"(?P<number>{_NUMBER})|(?P<name>{_NAME})|(?P<quote>['\"`])(?P<quoted>.*?)(?P=quote)"
_OPERATORS: dict[type, dict[type, str]] = {
    float: {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div"},
    bool: {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.Invert: "not_a"},
}
_OTHER_NAMES = {
    "log": "ln",
    "asin": "arcsin",
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "not": "not_a",
}

Value = int | float
"""A value's number in the program, or as a float, a constant that has no step yet."""


def parse_formula(
    text: str,
    inputs: Sequence[Column],
    targets: Sequence[str],
    value_type: type,
    find_function: Callable[[str], Function],
) -> Model:
    """`text` is one expression, or lines `name = expression` that end with each target's."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A formula has at most {MAX_CHARACTERS:,} characters.")

    def read(whole: Collection[str], split: str = "") -> Model:
        return _Reader(inputs, value_type, find_function, split).model(text, targets, whole)

    def attempt(whole: Collection[str], split: str = "") -> Model | None:
        try:
            return read(whole, split)
        except InputError:
            return None

    signed = signed_names(text, [*(each.name for each in inputs), *targets])
    if (model := attempt(signed)) is None:
        return attempt(()) or read(signed)
    for name in sorted(signed):
        if attempt(signed - {name}, split=name):
            raise InputError(
                f"In the start, {name} could be the column of that name, or arithmetic. Put the "
                "column in quotes, or else the names that the arithmetic reads."
            )
    return model


def signed_names(text: str, names: Sequence[str]) -> set[str]:
    """Return the columns with signs or spaces, such as `mass (kg)`, that stand unquoted."""
    signed = [
        name
        for name in names
        if name in text
        and any(map(str.isalpha, name))
        and not re.fullmatch(f"{_NAME}|{_NUMBER}", name)
    ]
    return {token["whole"] for token in tokens(signed).finditer(text) if token["whole"]}


def tokens(whole: Collection[str]) -> re.Pattern[str]:
    """The names in `whole` are one token each, and the longest wins."""
    names = "|".join(map(re.escape, sorted(whole, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?P<whole>{names})(?![\w.])|{_TOKEN}")


class Placeholders:
    """Stand-ins for a formula's names, which Python's parser can read."""

    def __init__(self) -> None:
        self._names: list[str] = []

    def of(self, token: re.Match[str]) -> str:
        if token["number"]:
            return token["number"]
        self._names.append(token["whole"] or token["name"] or token["quoted"])
        return f" _{len(self._names) - 1} "  # Without the spaces, 2x would be the number 2_0.

    def name(self, placeholder: str) -> str:
        if not re.fullmatch(r"_\d+", placeholder) or int(placeholder[1:]) >= len(self._names):
            raise SyntaxError
        return self._names[int(placeholder[1:])]


def unknown_input(name: str, known: list[str]) -> InputError:
    return InputError(
        f"The start reads {name!r}, which is none of the problem's inputs. "
        f"{suggest(name, known)} A column is left out by `drop` and by `target`."
    )


class _Reader:
    def __init__(
        self,
        inputs: Sequence[Column],
        value_type: type,
        find_function: Callable[[str], Function],
        split: str,
    ) -> None:
        """The column `split` loses its printed name, lest `Na+` be read as `Na` and a plus."""
        self.built = Builder(len(inputs), value_type)
        self._value_type = value_type
        self._inputs = inputs
        self._find_function = find_function
        printed = identifiers(inputs).items()
        self._known: dict[str, Value] = {
            name: at for (at, code), name in printed if code is None and inputs[at].name != split
        }
        self._known |= {each.deap_name: at for at, each in enumerate(inputs) if each.deap_name}
        self._known |= {each.name: place for place, each in enumerate(inputs)}
        self._indicators = {name: (at, code) for (at, code), name in printed if code is not None}
        self.indicated: set[int] = set()
        self._placeholders = Placeholders()

    def model(self, text: str, targets: Sequence[str], whole: Collection[str]) -> Model:
        try:
            outputs = self._read(text, targets, whole)
        except (SyntaxError, RecursionError, MemoryError, OverflowError):
            raise InputError(
                f"Cannot read the start {text!r:.80} as a formula, and it names no file. Write it "
                "as in \"2 * sin(x) + 'column name'^2\"."
            ) from None
        columns = [
            Column(each.name, categories=each.categories if place in self.indicated else None)
            for place, each in enumerate(self._inputs)
        ]
        return Model(self.built.program(outputs), tuple(columns), tuple(map(Column, targets)))

    def _read(self, text: str, targets: Sequence[str], whole: Collection[str]) -> list[int]:
        text = tokens(whole).sub(self._placeholders.of, text).replace("\N{MINUS SIGN}", "-")
        text = text.replace("^", "**") if self._value_type is float else text
        lines = ast.parse("\n".join(map(str.strip, text.splitlines()))).body
        for line in lines:
            match line:
                case ast.Assign([ast.Name(name)], value):
                    self._known[self._placeholders.name(name)] = self._value(value)
                case ast.Expr(value) if line is lines[-1] and len(targets) == 1:
                    self._known[targets[0]] = self._value(value)
                case _:
                    raise SyntaxError
        for target in targets:
            if target not in self._known:
                raise InputError(f"The start has no line that gives the target: {target} = ...")
        return [self._place(self._known[target]) for target in targets]

    def _value(self, node: ast.expr) -> Value:
        operators = _OPERATORS[self._value_type]
        is_real = self._value_type is float
        match node:
            case ast.Constant(int() | float() as number) if is_real:
                return float(number)
            case ast.Constant(0 | 1 as bit):
                return self._apply("true" if bit else "false", 0, 0)
            case ast.Name(name):
                return self._look_up(self._placeholders.name(name))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._value(operand)
            case ast.UnaryOp(ast.USub(), operand) if is_real:
                return self._call(MULTIPLY, -1.0, self._value(operand))
            case ast.UnaryOp(sign, operand) if type(sign) in operators:
                return self._apply(operators[type(sign)], self._value(operand))
            case ast.BinOp(base, ast.Pow(), exponent) if is_real:
                return self._power(self._value(base), self._value(exponent))
            case ast.BinOp(left, sign, right) if type(sign) in operators:
                return self._apply(operators[type(sign)], self._value(left), self._value(right))
            case ast.Call(ast.Name(name), [ast.Name(column), ast.List(listed)], []) if (
                self._placeholders.name(name) == "index"
            ):
                return self._index(
                    self._placeholders.name(column),
                    [self._placeholders.name(ast.unparse(each)) for each in listed],
                )
            case ast.Call(ast.Name(name), arguments, []):
                return self._apply(self._placeholders.name(name), *map(self._value, arguments))
        raise SyntaxError

    def _index(self, name: str, categories: list[str]) -> Value:
        """The place of a column's category in the list, which is how a program sees text."""
        for place, column in enumerate(self._inputs):
            if (column.name, column.categories) == (name, tuple(categories)):
                self.indicated.add(place)
                return place
        raise InputError(
            f"The start reads {name!r} with the categories {categories!r:.80}, but no input has "
            "just those in that order. Check `categorical`, and the seed of the start's own run."
        )

    def _look_up(self, name: str) -> Value:
        if name in self._known:
            return self._known[name]
        if name in self._indicators:
            place, category = self._indicators[name]
            self.indicated.add(place)
            return self._apply("equals", place, float(category))
        if name == "pi" and self._value_type is float:
            return math.pi
        raise unknown_input(name, [*self._known, *self._indicators])

    def _power(self, base: Value, exponent: Value) -> Value:
        """Whole and half powers need no function `pow`."""
        if isinstance(base, float) and isinstance(exponent, float):
            with np.errstate(all="ignore"):
                return float(np.power(base, exponent))
        if isinstance(exponent, int) or abs(exponent) > _MAX_POWER or 2 * exponent % 1:
            return self._apply("pow", base, exponent)
        if exponent < 0:
            return self._apply("div", 1.0, self._power(base, -exponent))
        if exponent == 0:
            return 1.0
        if exponent == 0.5:
            return self._apply("sqrt", base)
        if exponent == 1:
            return base
        if exponent % 2:
            rest = exponent % 1 or 1.0
            return self._apply("mul", self._power(base, exponent - rest), self._power(base, rest))
        root = self._power(base, exponent / 2)
        return self._apply("mul", root, root)

    def _apply(self, name: str, *arguments: Value) -> Value:
        function = self._find_function(_OTHER_NAMES.get(name, name))
        if function.name == "not_a" and len(arguments) == 1:
            arguments = (arguments[0], arguments[0])
        if len(arguments) != function.arity or function.value_type is not self._value_type:
            raise InputError(f"In the start, {name} has the wrong number or kind of arguments.")
        return self._call(function, *arguments)

    def _call(self, function: Function, *arguments: Value) -> Value:
        if all(isinstance(argument, float) for argument in arguments):
            with np.errstate(all="ignore"):
                return float(function(*map(np.float64, arguments)))
        return self.built.apply(function, *map(self._place, arguments))

    def _place(self, value: Value) -> int:
        if isinstance(value, int):
            return value
        if not math.isfinite(value):
            raise InputError("The start has a number that is infinite or undefined.")
        return self.built.constant(value)
