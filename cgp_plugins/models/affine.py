"""Steps that compute slope * x + intercept, in which a genome holds a start's exact numbers."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .program import Constant, Program, Step
from .real_functions import ADD, MULTIPLY


class Affine(NamedTuple):
    """What a step of one argument computes in place of a `Function`: slope * x + intercept."""

    slope: float
    intercept: float

    @property
    def arity(self) -> int:
        return 1


class Builder:
    """Builds a `Program` step by step.

    The inputs are the values 0, 1, ... `apply` and `constant` add a step, and return the number of
    its value. `program` keeps only the steps that the outputs depend on.
    """

    def __init__(self, inputs: int, value_type: type = float, steps: Iterable[Step] = ()) -> None:
        self._inputs, self._value_type = inputs, value_type
        self._steps = list(steps)

    def apply(self, function: Any, *arguments: int) -> int:
        self._steps.append(Step(function, arguments))
        return self._inputs + len(self._steps) - 1

    def constant(self, value: float) -> int:
        return self.apply(Constant(value))

    def program(self, outputs: list[int]) -> Program:
        return Program(self._inputs, tuple(self._steps), (), self._value_type).giving(outputs)


def spelt_out(program: Program) -> Program:
    """Return the program with constants, products and sums in place of its affine steps."""
    built, places = Builder(program.inputs), list(range(program.inputs))
    for function, arguments in program.steps:
        sources = [places[source] for source in arguments]
        if not isinstance(function, Affine):
            place = built.apply(function, *sources)
        elif not function.slope:
            place = built.constant(function.intercept)
        else:
            (place,) = sources
            if function.slope != 1:
                place = built.apply(MULTIPLY, built.constant(function.slope), place)
            if function.intercept:
                place = built.apply(ADD, place, built.constant(function.intercept))
        places.append(place)
    return built.program([places[source] for source in program.outputs])
