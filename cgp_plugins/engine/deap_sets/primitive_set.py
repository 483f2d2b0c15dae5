"""Read DEAP's `PrimitiveSet` for a task, and its `PrimitiveTree` as a model."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from deap import gp

from ...api.code import Primitives
from ...api.problem import Task
from ...errors import InputError
from ...models.affine import Builder
from ...models.column import Column
from ...models.definitions import Expression
from ...models.function import Function
from ...models.model import Model
from ..registry import OUR_PACKAGE, registry
from .functions import gate, real_function

# Kernels cannot call an ephemeral constant's generator, so they choose among so many of its draws.
_DRAWS = 4096


@dataclass(frozen=True)
class PrimitiveSet:
    """What DEAP's names mean. `arguments` are in the order of the task's inputs."""

    arguments: tuple[str, ...]
    functions: dict[str, Function]
    terminals: dict[str, tuple[float, ...]]
    """The values that each may take, as in `Primitives.constants`."""

    @property
    def identity(self) -> bytes:
        """What a checkpoint has to agree on, besides the names of the functions."""
        exact = (each.exact for each in self.functions.values())
        trees = [each.tree for each in exact if isinstance(each, Expression)]
        return repr((self.arguments, trees, self.terminals)).encode()

    def primitives(self, task: Task) -> Primitives:
        functions, constants = list(self.functions.values()), tuple(self.terminals.values())
        if task.function_type.value_type is bool:  # A circuit's constants are gates.
            functions += [_constant_gate(bit) for bits in constants for bit in sorted({*bits})]
            constants = ()
        distinct = tuple(dict.fromkeys(functions))
        return Primitives(len(task.inputs), task.outputs, distinct, constants)

    def named(self, task: Task) -> Task:
        """Return the task with columns that tell its models of DEAP's names."""
        pairs = zip(task.inputs, self.arguments, strict=True)
        built_in = tuple(
            (name, function.name)
            for name, function in self.functions.items()
            if registry().package_of(function) == OUR_PACKAGE
        )
        return task.changed(
            inputs=tuple(replace(column, deap_name=name) for column, name in pairs),
            targets=tuple(replace(each, deap_functions=built_in) for each in task.targets),
        )

    def model(self, tree: gp.PrimitiveTree, task: Task) -> Model:
        """A tree reads raw inputs, and answers in the target's own units."""
        if len(task.targets) > 1 or task.targets[0].categories:
            raise InputError("A PrimitiveTree gives one number, and this problem needs several.")
        value_type = task.function_type.value_type
        built = Builder(len(task.inputs), value_type)
        values: list[int] = []
        for node in reversed(tree):
            if isinstance(node, gp.Primitive):
                function = self._function(node)
                if len(values) < node.arity:
                    raise InputError(f"In the start, {node.name} lacks an argument.")
                values.append(built.apply(function, *(values.pop() for _ in range(node.arity))))
            elif not isinstance(node, gp.Terminal):
                raise InputError(
                    f"The start holds {node!r:.60}, which is no primitive or terminal."
                )
            elif node.value in self.arguments:
                values.append(self.arguments.index(node.value))
            elif value_type is bool:
                values.append(built.apply(_constant_gate(self._value(node, bool)), 0, 0))
            else:
                values.append(built.constant(self._value(node, float)))
        if len(values) != 1:
            raise InputError(f"The start is {len(values)} trees, and a PrimitiveTree must be one.")
        inputs = tuple(Column(each.name, categories=each.categories) for each in task.inputs)
        return Model(built.program(values), inputs, (Column(task.targets[0].name),))

    def _function(self, node: gp.Primitive) -> Function:
        function = self.functions.get(node.name)
        if function is None or function.arity != node.arity:
            raise InputError(
                f"The start uses {node.name} with {node.arity} arguments, which this run's "
                "primitive set lacks. Give the tree's own set as `functions`."
            )
        return function

    def _value(self, node: gp.Terminal, value_type: type) -> float:
        if not isinstance(node.value, str):
            return _number(node.name, node.value, value_type)
        if node.value not in self.terminals:
            raise InputError(
                f"The start reads {node.value!r}, which is no argument or terminal of this run's "
                "primitive set. Give the tree's own set as `functions`."
            )
        return self.terminals[node.value][0]


def check_untyped(pset: gp.PrimitiveSetTyped) -> None:
    if not isinstance(pset, gp.PrimitiveSet):
        raise InputError(
            "This primitive set is strongly typed, and all the values of our programs have one "
            "type. Use gp.PrimitiveSet, or keep DEAP's trees and run ea_steady_state."
        )


def read(pset: gp.PrimitiveSetTyped, task: Task) -> PrimitiveSet:
    value_type = task.function_type.value_type
    functions, terminals = {}, {}
    with _fixed_draws():
        for node in pset.primitives[pset.ret]:
            _check_primitive(node, pset)
            convert = gate if value_type is bool else real_function
            functions[node.name] = convert(node.name, pset.context[node.name], node.arity)
        for node in pset.terminals[pset.ret]:
            if isinstance(node, gp.MetaEphemeral):
                values = [node.func() for _ in range(_DRAWS)]
            elif node.value in pset.arguments:
                continue
            else:
                values = [pset.context[node.name] if node.conv_fct is str else node.value]
            terminals[node.name] = tuple(_number(node.name, each, value_type) for each in values)
    if not functions:
        raise InputError("The primitive set has no primitives. Add some with addPrimitive.")
    return PrimitiveSet(_arguments(pset, task), functions, terminals)


def _arguments(pset: gp.PrimitiveSetTyped, task: Task) -> tuple[str, ...]:
    """They are matched by name if they are just the columns' names, and otherwise by position."""
    names = tuple(column.name for column in task.inputs)
    if len(pset.arguments) != len(names):
        raise InputError(
            f"The primitive set has {len(pset.arguments)} arguments, and the problem has "
            f"{len(names)} inputs: {', '.join(names):.200}. Give the set one for each input."
        )
    return names if {*names} == {*pset.arguments} else tuple(pset.arguments)


def _check_primitive(node: gp.Primitive, pset: gp.PrimitiveSetTyped) -> None:
    if node.name not in pset.context:
        raise InputError(
            f"{node.name!r} is an automatically defined function, which needs DEAP's own trees. "
            "Leave it out of the primitive set."
        )
    if not (node.name.isidentifier() and node.name.isascii()):
        raise InputError(
            f"The primitive {node.name!r} needs a name of ASCII letters, digits and underscores. "
            "Give addPrimitive a `name`."
        )
    if node.arity not in (1, 2, 3):
        raise InputError(
            f"The primitive {node.name!r} has {node.arity} arguments, and a node takes one, two "
            "or three. Split it, or keep DEAP's trees and run ea_steady_state."
        )


def _number(name: str, value: Any, value_type: type) -> float:
    if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
        raise InputError(f"The terminal {name!r} must be a finite number, but is {value!r:.40}.")
    if value_type is bool and value not in (0, 1):
        raise InputError(f"In a circuit, the terminal {name!r} must be 0 or 1, but is {value}.")
    return float(value)


def _constant_gate(bit: float) -> Function:
    return registry().find("function", "true" if bit else "false", OUR_PACKAGE)


@contextmanager
def _fixed_draws() -> Iterator[None]:
    """One set always gives one toolbox, and the user's random streams stay where they were."""
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
