"""Read a form: a formula whose constants have names, and are still to be fitted.

Python's parser gives its structure, and nothing is evaluated. Each sign becomes one step, so that
the fitted model prints as it was written.
"""

import ast
import difflib
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError, suggest
from .affine import Builder
from .column import Column
from .definitions import Expression
from .function import Function
from .parsing import Placeholders, signed_names, tokens
from .printing.names import identifiers
from .program import Program
from .real_functions import FURTHER_FUNCTIONS, REAL_FUNCTIONS, unprotected

MAX_CHARACTERS, MAX_CONSTANTS = 2_000, 40
_EXAMPLE = '"b1 * exp(-b2 * x)"'
# How alike a constant's name may be to that of a column which the form does not read.
_LIKENESS = 0.75

_BUILT_IN = {each.name: unprotected(each) for each in (*REAL_FUNCTIONS, *FURTHER_FUNCTIONS)}
_SIGNS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_FUNCTIONS = {
    name: _BUILT_IN[name]
    for name in ("exp", "ln", "sqrt", "sin", "cos", "tan", "tanh", "arcsin", "abs", "min", "max")
} | {
    # A model file holds the definitions of these, so they need not be installed.
    name: Function(name, Expression((name, "a"), 1))
    for name in ("log10", "log2", "arccos", "arctan", "sinh", "cosh", "erf")
}
_OTHER_NAMES = {"log": "ln", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}


class Form(NamedTuple):
    """`right` reads the table's inputs, and after them a value for each of the `constants`."""

    right: Program
    constants: tuple[str, ...]
    left: Program
    """What `right` is fitted to, as a program of the target alone."""
    solved: Program
    """`right` with `left` undone, which gives the target."""


def parse_form(text: str, inputs: Sequence[Column], target: str) -> Form:
    """`text` is an expression, or an equation whose left side is the target or its logarithm."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A form has at most {MAX_CHARACTERS:,} characters.")
    try:
        return _Reader(text, inputs, target).form()
    except (SyntaxError, RecursionError, MemoryError, OverflowError):
        raise InputError(
            f"Cannot read the form {text!r:.80}. Write it as in {_EXAMPLE}, with a * in every "
            "product."
        ) from None


class _Reader:
    def __init__(self, text: str, inputs: Sequence[Column], target: str) -> None:
        self._inputs, self._target = inputs, target
        self._columns = {name: key for key, name in identifiers(inputs).items()}
        self._columns |= {each.name: (at, None) for at, each in enumerate(inputs)}
        self._placeholders = Placeholders()
        self._constants: list[str] = []
        self._built = Builder(len(inputs) + MAX_CONSTANTS)
        whole = signed_names(text, [*(each.name for each in inputs), target])
        self._text = tokens(whole).sub(self._placeholder, text)

    def _placeholder(self, token: re.Match[str]) -> str:
        name = token["quoted"]
        if token["quote"] and name != self._target and name not in self._columns:
            raise InputError(f"The form reads {name!r}, which is no input. {self._nearest(name)}")
        return self._placeholders.of(token)

    def _nearest(self, name: str) -> str:
        return suggest(name, [each.name for each in self._inputs])

    def form(self) -> Form:
        text = " ".join(self._text.replace("\N{MINUS SIGN}", "-").replace("^", "**").split())
        if "#" in text:  # Python would drop the rest as a comment.
            raise SyntaxError
        left, equals, right = text.rpartition("=")
        value = self._value(_parsed(right))
        function = self._function_of_target(_parsed(left)) if equals else None
        of_target, solved = Builder(1), value
        seen = 0
        if function is not None:
            seen, solved = of_target.apply(function, 0), self._undone(function, _parsed(right))
        form = Form(
            self._program(value),
            tuple(self._constants),
            of_target.program([seen]),
            self._program(solved),
        )
        self._check_names(form.right)
        return form

    def _program(self, output: int) -> Program:
        """Give up the places that were kept for further constants."""
        program = self._built.program([output])
        inputs = len(self._inputs) + len(self._constants)

        def moved(sources: Sequence[int]) -> tuple[int, ...]:
            return tuple(at if at < inputs else at - program.inputs + inputs for at in sources)

        steps = tuple(step._replace(arguments=moved(step.arguments)) for step in program.steps)
        return Program(inputs, steps, moved(program.outputs))

    def _function_of_target(self, left: ast.expr) -> Function | None:
        match left:
            case ast.Name(name) if self._is_target(self._placeholders.name(name)):
                return None
            case ast.Call(ast.Name(called), [ast.Name(name)], []):
                function = self._function(self._placeholders.name(called))
                if self._is_target(self._placeholders.name(name)) and function.name in (
                    "ln",
                    "log10",
                    "log2",
                ):
                    return function
        raise InputError(
            f"The form's left side must be the target {self._target!r}, or its logarithm. Choose "
            "another target with --target (target), or give the right side alone."
        )

    def _is_target(self, name: str) -> bool:
        return name in (self._target, *identifiers([Column(self._target)]).values())

    def _undone(self, logarithm: Function, right: ast.expr) -> int:
        match right:
            case ast.Call(ast.Name(name), [inner]) if (
                self._function(self._placeholders.name(name)) == logarithm
            ):
                return self._value(inner)
        value = self._value(right)
        if logarithm.name == "ln":
            return self._built.apply(_BUILT_IN["exp"], value)
        base = self._built.constant(float(logarithm.name.removeprefix("log")))
        return self._built.apply(_BUILT_IN["pow"], base, value)

    def _value(self, node: ast.expr) -> int:
        built = self._built
        match node:
            case ast.Constant(int() | float() as number) if math.isfinite(number):
                return built.constant(float(number))
            case ast.Name(name):
                return self._look_up(self._placeholders.name(name))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._value(operand)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return self._value(ast.Constant(-number))
            case ast.UnaryOp(ast.USub(), operand):
                return built.apply(_BUILT_IN["mul"], built.constant(-1.0), self._value(operand))
            case ast.BinOp(ast.Name(name), ast.Pow(), exponent) if self._is_euler(name):
                return built.apply(_BUILT_IN["exp"], self._value(exponent))
            case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
                function = _BUILT_IN[_SIGNS[type(sign)]]
                return built.apply(function, self._value(left), self._value(right))
            case ast.Call(ast.Name(name), arguments, []):
                function = self._function(self._placeholders.name(name))
                if len(arguments) != function.arity:
                    raise InputError(
                        f"In the form, {self._placeholders.name(name)} has {len(arguments)} "
                        f"arguments, and it takes {function.arity}."
                    )
                return built.apply(function, *map(self._value, arguments))
        raise SyntaxError

    def _is_euler(self, placeholder: str) -> bool:
        return self._placeholders.name(placeholder) == "e" and "e" not in self._columns

    def _function(self, name: str) -> Function:
        function = _FUNCTIONS.get(_OTHER_NAMES.get(name.lower(), name.lower()))
        if function is None:
            raise InputError(
                f"The form calls {name!r}, which is no function. If it is a factor, put a * after "
                f"it. The functions are {', '.join(sorted([*_FUNCTIONS, *_OTHER_NAMES]))}."
            )
        return function

    def _look_up(self, name: str) -> int:
        if name in self._columns:
            return self._column(*self._columns[name])
        if self._is_target(name):
            raise InputError(
                f"The form reads {name!r}, which is the target. Choose another target with "
                "--target (target), or if it is a constant, give it another name."
            )
        if name == "pi":
            return self._built.constant(math.pi)
        if name not in self._constants:
            if len(self._constants) == MAX_CONSTANTS:
                raise InputError(f"A form has at most {MAX_CONSTANTS} constants.")
            self._constants.append(name)
        return len(self._inputs) + self._constants.index(name)

    def _column(self, at: int, category: int | None) -> int:
        if category is not None:
            return self._built.apply(_BUILT_IN["equals"], at, self._built.constant(float(category)))
        if self._inputs[at].categories is not None:
            indicators = [name for name, key in self._columns.items() if key[0] == at]
            raise InputError(
                f"The column {self._inputs[at].name!r} holds labels. In a form, write a name such "
                f"as {indicators[-1]}, which is 1 for that label and otherwise 0."
            )
        return at

    def _check_names(self, right: Program) -> None:
        """A mistyped column would silently be fitted as a constant."""
        read = [at for at in right.inputs_read if at < len(self._inputs)]
        unread = {
            name.lower(): name
            for name, (at, _) in self._columns.items()
            if at not in read or self._inputs[at].categories is not None
        }
        for name in self._constants:
            alike = difflib.get_close_matches(name.lower(), unread, 1, _LIKENESS)
            if alike and (len(name) > 1 or not read):
                raise InputError(
                    f"The form has {name!r}, which is no column. Did you mean "
                    f"{unread[alike[0]]!r}? If it is a constant, give it another name."
                )
        if not read and len(self._constants) > 1:
            columns = ", ".join(each.name for each in self._inputs)
            raise InputError(
                f"The form reads no column, since {', '.join(self._constants)} would all be "
                f"constants. The inputs are: {columns:.200}."
            )


def _parsed(text: str) -> ast.expr:
    return ast.parse(text.strip(), mode="eval").body
