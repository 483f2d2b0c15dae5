"""The tree genome: a gene for each node, in prefix order. `nodes.py` says what a gene means."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import (
    Component,
    Constant,
    InputError,
    Primitives,
    Program,
    Representation,
    Setting,
    lazy,
)
from cgp_plugins.compiled import BoundKernel, Scratch, State

from . import creation, decoding
from .nodes import MAX_AFFINES, U32

MAX_NODES = 100_000
# The first is Fieldsend and Moraglio's. Real values seldom tie, so parsimony holds no tree back.
BOOLEAN_NODES, REAL_NODES = 10_000, 200
# Fieldsend and Moraglio's ten levels, and Koza's ramp.
GROWN_DEPTH, RAMP = 9, (2, 6)
RANDOM_VALUES = np.arange(-5000, 5001) / 1000


class Tree(Representation):
    name = "tree"
    max_arity = 3
    checks_own_code = True

    def __init__(
        self,
        primitives: Primitives,
        max_nodes: int,
        max_depth: int | None = None,
        constants: int = 0,
        initial: str = "grow",
        min_initial_depth: int | None = None,
        max_initial_depth: int | None = None,
    ) -> None:
        if primitives.outputs > 1:
            raise InputError(
                f"A tree has one output, and the targets, classes or `terms` need "
                f"{primitives.outputs}. Set representation=cgp."
            )
        if max_nodes <= min(function.arity for function in primitives.functions):
            raise InputError("A tree of functions of three arguments needs max_nodes of 4 or more.")
        if (constants or primitives.constants) and primitives.functions[0].value_type is bool:
            raise InputError("Constants are real numbers. A circuit has the gates true and false.")
        super().__init__(primitives, capacity=max_nodes, max_steps=max_nodes)
        # Its constants are leaves, and not the `constants` that code has besides its inputs.
        self.max_depth, self.random_constants, self.initial = max_depth, constants, initial
        self._given_depths = min_initial_depth, max_initial_depth
        self.initial_depths = _initial_depths(initial, *self._given_depths, max_depth or max_nodes)
        self.symbols = len(primitives.functions) + primitives.inputs
        self.first_number = self.symbols + 2 * MAX_AFFINES

    @property
    def arguments(self) -> dict[str, Any]:
        return {
            "max_nodes": self.capacity,
            "max_depth": self.max_depth,
            "constants": self.random_constants,
            "initial": self.initial,
            "min_initial_depth": self._given_depths[0],
            "max_initial_depth": self._given_depths[1],
        }

    def reads_as(self, other: Representation) -> bool:
        return (
            isinstance(other, Tree)
            and super().reads_as(other)
            and other.random_constants <= self.random_constants
            and (other.max_depth or np.inf) <= (self.max_depth or np.inf)
        )

    @lazy
    def _values(self) -> list[NDArray[np.float64]]:
        """Those of each constant, in order, so that a near gene is a near value."""
        values = [np.sort(np.array(each, float)) for each in self.primitives.constants]
        return [*values, RANDOM_VALUES] if self.random_constants else values

    @property
    def numbers(self) -> NDArray[np.float64]:
        return np.concatenate([[], *self._values])

    @lazy
    def state(self) -> State:
        inputs, _, functions = self.primitives
        numbers = self.numbers
        arity = np.zeros(self.first_number + len(numbers), np.uint8)
        arity[: len(functions)] = [function.arity for function in functions]
        arity[self.symbols : self.symbols + MAX_AFFINES] = 1
        affines = len(functions) + np.arange(MAX_AFFINES + len(numbers))
        meaning = [np.arange(len(functions)), np.arange(inputs), affines[:MAX_AFFINES], affines]
        counts = np.array([len(each) for each in self._values], np.int64)
        firsts = self.first_number + np.cumsum(counts) - counts
        # The random constants share their values, which come last.
        values_of = [*range(len(self.primitives.constants)), *[-1] * self.random_constants]
        return Scratch(
            functions=len(functions),
            symbols=self.symbols,
            terminals=inputs + len(values_of),
            affines=self.affine_table,
            arity=arity,
            # The number of each gene's function or input, as `Code` has it.
            meaning=np.concatenate(meaning).astype(U32),
            first_number=self.first_number,
            numbers=numbers,
            # For each constant, the genes of its values.
            first_value=firsts[values_of],
            value_count=counts[values_of],
            limits_depth=self.max_depth is not None,
            max_depth=self.max_depth or self.capacity,
            min_initial_depth=self.initial_depths[0],
            max_initial_depth=self.initial_depths[1],
            # Even the nodes of an invalid genome cannot leave more arguments waiting.
            stack=np.zeros(2 * self.capacity + 2, U32),
        )

    def genes_for(self, program: Program) -> list[int]:
        inputs, functions = program.inputs, len(self.primitives.functions)
        self._check_limits(program)
        genes, waiting = [], list(program.outputs)
        while waiting:
            if (source := waiting.pop()) < inputs:
                genes.append(functions + source)
                continue
            function, arguments = program.steps[source - inputs]
            if (value := _number_of(function)) is not None:
                genes.append(self._leaf_for(value))
            else:
                number = self.function_number(function)
                genes.append(number if number < functions else number + inputs)
                waiting += arguments[::-1]
        return genes

    def _leaf_for(self, value: float) -> int:
        """One of its own numbers is preferred, since mutation can tune that."""
        own = np.flatnonzero(self.state.numbers == value)
        if len(own):
            return self.first_number + int(own[0])
        affine = self.function_number(Constant(value)) - len(self.primitives.functions)
        return self.symbols + MAX_AFFINES + affine

    def _check_limits(self, program: Program) -> None:
        sizes, heights = [1] * program.inputs, [0] * program.inputs
        for function, arguments in program.steps:
            children = arguments if _number_of(function) is None else ()
            sizes.append(1 + sum(sizes[child] for child in children))
            heights.append(max((1 + heights[child] for child in children), default=0))
        if (needed := sizes[program.outputs[0]]) > self.capacity:
            cure = f"max_nodes={needed}" if needed <= MAX_NODES else "representation=cgp"
            raise InputError(
                f"As a tree the start has {needed:,} nodes, and the limit is {self.capacity:,}. "
                f"Set {cure}."
            )
        if (depth := heights[program.outputs[0]]) > (self.max_depth or depth):
            raise InputError(
                f"As a tree the start has a depth of {depth:,}, and the limit is "
                f"{self.max_depth:,}. Set max_depth={depth} or more."
            )

    def create(self) -> BoundKernel:
        return (creation.ramped if self.initial == "ramped" else creation.grow).bind(self.state)

    def decode(self) -> BoundKernel:
        is_ternary = self.primitives.arity == 3
        return (decoding.decode_ternary if is_ternary else decoding.decode).bind(self.state)

    def is_valid(self) -> BoundKernel:
        return decoding.is_valid.bind(self.state)


def _number_of(function: Any) -> float | None:
    """A start brings a number as a constant, or as an affine step of slope 0."""
    if isinstance(function, Constant):
        return function.value
    return function.intercept if getattr(function, "slope", None) == 0 else None


def _initial_depths(
    initial: str, least: int | None, most: int | None, limit: int
) -> tuple[int, int]:
    if initial == "grow":
        if least is not None:
            raise InputError("min_initial_depth is for ramped trees. Set initial=ramped.")
        return 1, min(most or GROWN_DEPTH, limit)
    most = min(most or max(RAMP[1], least or 0), limit)
    if least is None:
        return min(RAMP[0], most), most
    if least > most:
        raise InputError(
            f"min_initial_depth is {least}, and the other limits allow a new tree a depth of "
            f"{most}. Lower it, or raise max_initial_depth, max_depth or max_nodes."
        )
    return least, most


def _usual_mutation(optimizer: Component, value_type: type) -> str:
    """Unless the optimizer crosses by default, it falls to mutation to change a tree's size."""
    crosses = "crossover" in optimizer.uses and optimizer.defaults.get("crossover", True)
    return "mixed" if "mutation" in optimizer.uses and not crosses else "point"


def _usual_nodes(optimizer: Component, value_type: type) -> int:
    return BOOLEAN_NODES if value_type is bool else REAL_NODES


def _depth(name: str, help: str, at_least: int = 1) -> Setting:
    return Setting(name, int, None, help, at_least=at_least, at_most=MAX_NODES)


TREE = Component(
    Tree.name,
    Tree,
    "a tree with one output, as in TinyGP",
    settings=[
        Setting(
            "max_nodes",
            int,
            BOOLEAN_NODES,
            f"a tree's limit; {REAL_NODES} by default on real values",
            at_least=3,
            at_most=MAX_NODES,
            tune=False,
        ),
        _depth("max_depth", "the most functions on a path from the root to a leaf"),
        Setting(
            "constants",
            int,
            0,
            "the number of terminals that are random constants",
            at_least=0,
            at_most=1000,
            tune=False,
        ),
        Setting(
            "initial",
            str,
            "grow",
            "how a new tree is drawn: as in TinyGP, or by ramped half-and-half",
            choices=("grow", "ramped"),
            tune=False,
        ),
        _depth("min_initial_depth", f"where the ramp begins; by default {RAMP[0]}", at_least=0),
        _depth(
            "max_initial_depth",
            f"a new tree's limit; by default {GROWN_DEPTH}, and {RAMP[1]} if ramped",
        ),
    ],
    defaults={"mutation": _usual_mutation, "crossover": "subtree", "max_nodes": _usual_nodes},
)
