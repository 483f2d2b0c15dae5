"""One of DEAP's primitives as a function or a gate. It is a built-in one, if that is the same."""

import logging
import math
import operator
from collections.abc import Callable
from functools import reduce
from types import FunctionType
from typing import Any

import numpy as np

from ...errors import ContractError, InputError
from ...models.definitions import Expression, PythonCall, Tree, number_tree
from ...models.function import PARAMETERS, Function, Gate
from ...models.gates import FURTHER_GATES, GATES
from ...models.printing.trace import Traced, trace
from ...models.real_functions import FURTHER_FUNCTIONS, REAL_FUNCTIONS
from .branches import expression_of

log = logging.getLogger("cgp_plugins.primitives")

_BUILT_IN = {each.name: each for each in (*REAL_FUNCTIONS, *FURTHER_FUNCTIONS)}
# These raise only for infinity, where ours give NaN.
_CIRCULAR = {"sin": math.sin, "cos": math.cos, "tan": math.tan}
_BY_TREE: dict[Tree, Function] = {
    ("where", ("equal", "b", 0.0), 1.0, ("divide", "a", "b")): _BUILT_IN["div"],
    ("where", ("greater", "a", 0.0), "b", "c"): _BUILT_IN["if"],
    ("multiply", "a", "a"): _BUILT_IN["square"],
    **{
        (each.exact.__name__, *PARAMETERS[: each.arity]): each
        for each in _BUILT_IN.values()
        if isinstance(each.exact, np.ufunc)
    },
}


def real_function(name: str, primitive: Callable[..., Any], arity: int) -> Function:
    for known, function in _CIRCULAR.items():
        if primitive is function and arity == 1:
            return _BUILT_IN[known]
    call = PythonCall(primitive, arity)
    try:
        call.at(*[0.5] * arity)
    except Exception as error:
        raise InputError(
            f"The primitive {name!r} fails on {arity} real numbers: {error}. This problem has "
            "real values, so each primitive must take numbers and return one."
        ) from error
    if expression := _written_for_arrays(name, primitive, arity) or expression_of(call):
        built_in = _BY_TREE.get(expression.tree)
        return built_in if built_in and built_in.arity == arity else Function(name, expression)
    if call.for_numbers is None:
        log.warning(
            "numba cannot compile the primitive %r, so it runs through Python, which is slower.",
            name,
        )
    return Function(name, call)


def _written_for_arrays(name: str, primitive: Any, arity: int) -> Expression | None:
    """`np.where` computes both sides, so on single numbers it would raise where it protects."""
    if not isinstance(primitive, FunctionType) or "where" not in primitive.__code__.co_names:
        return None
    try:
        function = Function(name, primitive)
        return Expression(_tree_of(trace(function)), arity) if function.arity == arity else None
    except (ContractError, InputError):
        return None


def _tree_of(traced: Traced | float) -> Tree:
    if not isinstance(traced, Traced):
        return number_tree(traced)
    if traced.name in PARAMETERS:
        return traced.name
    if not traced.operands:
        return float(traced.name == "True")
    return traced.name, *map(_tree_of, traced.operands)


def gate(name: str, primitive: Callable[..., Any], arity: int) -> Function:
    """Its truth table says all about it."""
    rows = [[row >> place & 1 for place in range(arity)] for row in range(2**arity)]
    table = [_bit(name, primitive, row) for row in rows]
    for built_in in (*GATES, *FURTHER_GATES):
        if built_in.arity == arity and built_in.truth_table()[: len(rows)].tolist() == table:
            return built_in
    products = [_product(row) for row, is_true in zip(rows, table, strict=True) if is_true]
    never = ("logical_and", "a", ("logical_not", "a"))
    return Gate(name, Expression(_joined("logical_or", products or [never]), arity))


def _bit(name: str, primitive: Callable[..., Any], row: list[int]) -> bool:
    cure = "This problem is a circuit, so each primitive must take 0s and 1s, and return one."
    try:
        result = primitive(*row)
    except Exception as error:
        raise InputError(f"The primitive {name!r} fails on {row}: {error}. {cure}") from error
    if result not in (0, 1):
        hint = " Use operator.not_." if primitive is operator.invert else ""
        raise InputError(f"The primitive {name!r} gives {result!r:.40} for {row}. {cure}{hint}")
    return bool(result)


def _product(row: list[int]) -> Tree:
    pairs = zip(PARAMETERS, row, strict=False)
    return _joined("logical_and", [name if bit else ("logical_not", name) for name, bit in pairs])


def _joined(operation: str, trees: list[Tree]) -> Tree:
    return reduce(lambda left, right: (operation, left, right), trees)
