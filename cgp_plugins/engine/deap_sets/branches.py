"""Find the expression that a function of single numbers computes, by running it on symbols.

It is run once for each way through its branches. An operation that could raise is a branch too, so
that `try` and `except` do what they do on numbers. numba could not compile those.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, partialmethod
from numbers import Real
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from ...models.definitions import Expression, PythonCall, Tree, number_tree
from ...models.function import PARAMETERS
from ...models.printing.spellings import COMPARISONS, LOGIC, OPERATIONS

_MOST_RUNS, _MOST_DECISIONS, _MOST_OPERATIONS = 32, 16, 100


class _Run:
    """One way through the function. It answers as in `answers`, and from then on with yes."""

    def __init__(self, answers: dict[Tree, bool]) -> None:
        self.answers = dict(answers)
        self.has_failed = False

    def decide(self, condition: Tree) -> bool:
        if len(self.answers) > _MOST_DECISIONS:
            raise self.failure()
        return self.answers.setdefault(condition, True)

    def failure(self) -> TypeError:
        """It is also noted here, since the function may catch whatever is raised."""
        self.has_failed = True
        return TypeError("this needs a number")


class _Symbol:
    """It behaves as a float does."""

    def __init__(self, run: _Run, tree: Tree, size: int = 1) -> None:
        self.run, self.tree, self.size = run, tree, size

    def apply(self, name: str, *operands: Any) -> Any:
        size = 1 + sum(getattr(each, "size", 1) for each in operands)
        if size > _MOST_OPERATIONS or name not in OPERATIONS or name in LOGIC:
            raise self.run.failure()
        tree = (name, *map(_tree_of, operands))
        return self.run.decide(tree) if name in COMPARISONS else _Symbol(self.run, tree, size)

    def _forward(self, name: str, other: Any) -> Any:
        return self._arithmetic(name, self, other)

    def _reflected(self, name: str, other: Any) -> Any:
        return self._arithmetic(name, other, self)

    def _arithmetic(self, name: str, a: Any, b: Any) -> Any:
        if name == "divide" and b == 0:
            raise ZeroDivisionError
        if name == "power":
            if b < 0 and a == 0:
                raise ZeroDivisionError
            return _unless_overflowing(self.apply(name, a, b), a, b)
        return self.apply(name, a, b)

    __add__, __radd__ = partialmethod(_forward, "add"), partialmethod(_reflected, "add")
    __sub__, __rsub__ = partialmethod(_forward, "subtract"), partialmethod(_reflected, "subtract")
    __mul__, __rmul__ = partialmethod(_forward, "multiply"), partialmethod(_reflected, "multiply")
    __pow__, __rpow__ = partialmethod(_forward, "power"), partialmethod(_reflected, "power")
    __truediv__ = partialmethod(_forward, "divide")
    __rtruediv__ = partialmethod(_reflected, "divide")
    __lt__, __le__ = partialmethod(_forward, "less"), partialmethod(_forward, "less_equal")
    __gt__, __ge__ = partialmethod(_forward, "greater"), partialmethod(_forward, "greater_equal")

    def __eq__(self, other: object) -> Any:
        return self.apply("equal", self, other)

    def __hash__(self) -> int:
        raise self.run.failure()

    def __bool__(self) -> bool:
        return not self.apply("equal", self, 0)

    def __float__(self) -> float:
        raise self.run.failure()

    def __neg__(self) -> Any:
        return self.apply("negative", self)

    def __abs__(self) -> Any:
        return self.apply("absolute", self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> Any:
        return self.apply(ufunc.__name__, *operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        raise self.run.failure()


def _tree_of(value: Any) -> Tree:
    if isinstance(value, _Symbol):
        return value.tree
    if not isinstance(value, Real | np.bool_):
        raise TypeError("this is no number")
    return number_tree(float(value))


def _unless_overflowing(result: _Symbol, *arguments: Any) -> _Symbol:
    if np.isinf(result) and all(np.isfinite(each) for each in arguments):
        raise OverflowError
    return result


def _never(x: Any) -> bool:
    return False


# Functions of `math`: the operation, and where they raise ValueError.
_MATHS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    **{name: (name, np.isinf) for name in ("sin", "cos", "tan")},
    **{name: (name, lambda x: x <= 0) for name in ("log", "log2", "log10")},
    **{name: (name, _never) for name in ("exp", "sinh", "cosh", "tanh")},
    **{name: (name, _never) for name in ("isnan", "isinf", "isfinite")},
    "log1p": ("log1p", lambda x: x <= -1),
    "sqrt": ("sqrt", lambda x: x < 0),
    "asin": ("arcsin", lambda x: abs(x) > 1),
    "acos": ("arccos", lambda x: abs(x) > 1),
    "atan": ("arctan", _never),
    "fabs": ("absolute", _never),
}


def _maths(name: str, x: Any) -> Any:
    if not isinstance(x, _Symbol):
        return getattr(math, name)(x)
    operation, is_outside = _MATHS[name]
    if is_outside(x):
        raise ValueError
    result = x.apply(operation, x)
    return _unless_overflowing(result, x) if name in ("exp", "sinh", "cosh") else result


def _pow(a: Any, b: Any) -> Any:
    if (a == 0 and b < 0) or (a < 0 and b != np.floor(b)):
        raise ValueError
    return operator.pow(a, b)


def _float(x: Any) -> Any:
    return x if isinstance(x, _Symbol) else float(x)


_FOR_MATH = {"pow": _pow, **{name: partial(_maths, name) for name in _MATHS}}
# By identity, since a global may be anything.
_STAND_INS = {
    id(math): SimpleNamespace(**vars(math) | _FOR_MATH),
    **{id(getattr(math, name)): stand_in for name, stand_in in _FOR_MATH.items()},
}


def _for_symbols(function: Any) -> Any:
    """Return a copy in which `math` takes symbols, as it does in the helpers of its module."""
    if not isinstance(function, FunctionType):
        return _STAND_INS.get(id(function), function)
    names: dict[str, Any] = {"float": _float}

    def converted(value: Any) -> Any:
        if not isinstance(value, FunctionType) or value.__globals__ is not function.__globals__:
            return _STAND_INS.get(id(value), value)
        return FunctionType(value.__code__, names, None, value.__defaults__, value.__closure__)

    names.update({name: converted(value) for name, value in function.__globals__.items()})
    return converted(function)


def expression_of(call: PythonCall) -> Expression | None:
    """Return None unless there is one, which gives the function's own values when it is tried."""
    function, runs = _for_symbols(call.function), iter(range(_MOST_RUNS))

    def explore(answers: dict[Tree, bool]) -> Tree:
        next(runs)
        run = _Run(answers)
        try:
            tree = _tree_of(function(*(_Symbol(run, name) for name in PARAMETERS[: call.nin])))
        except (ArithmeticError, ValueError):
            tree = "nan"
        if run.has_failed:
            raise run.failure()
        taken = list(run.answers.items())
        for at in reversed(range(len(answers), len(taken))):
            condition = taken[at][0]
            otherwise = explore({**dict(taken[:at]), condition: False})
            tree = tree if tree == otherwise else ("where", condition, tree, otherwise)
        return tree

    try:
        expression = Expression(explore({}), call.nin)
        return expression if call.is_computed_by(expression) else None
    except Exception:  # The user's code may refuse a symbol in any way.
        return None
