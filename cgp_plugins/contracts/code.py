"""Programs as kernels see them. A representation writes `Code`, and a task runs it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import ContractError
from ..kernels.kernel import inline
from ..kernels.state import State
from ..programs.function import Function
from ..programs.program import Constant, Program, Step


class Primitives(NamedTuple):
    """What programs are made of: the numbers of inputs and outputs, and the functions."""

    inputs: int
    outputs: int
    functions: Sequence[Function]


class Code(State):
    """Step i applies `function[i]` to values `left[i]` and `right[i]`, numbered as in `Program`.

    A step of one argument has it on both sides. `size` is what reports and parsimony count.
    The last of its `inputs` are the `constants`, if the representation has any.
    """

    def __init__(self, primitives: Primitives, max_steps: int, constants: int = 0) -> None:
        function, left, right = np.zeros((3, max_steps), np.uint32)
        super().__init__(
            inputs=primitives.inputs + constants,
            constants=np.zeros(constants),
            arity=np.array([function.arity for function in primitives.functions], np.uint8),
            steps=0,
            function=function,
            left=left,
            right=right,
            outputs=np.zeros(primitives.outputs, np.uint32),
            size=0,
        )

    def write(self, steps: Sequence[Sequence[int]], outputs: Sequence[int]) -> None:
        if len(steps) > len(self.function) or len(outputs) != len(self.outputs):
            raise ContractError("a genome has too many steps, or the wrong number of outputs")
        self.steps = self.size = count = len(steps)
        function, left, right = np.array(steps, np.int64).reshape(count, 3).T
        is_unary = self.arity.take(function, mode="clip") == 1
        self.function[:count], self.left[:count] = function, left
        self.right[:count], self.outputs[:] = np.where(is_unary, left, right), np.array(outputs)

    def program(self, functions: Sequence[Function]) -> Program:
        columns = (
            column[: self.steps].tolist() for column in (self.function, self.left, self.right)
        )
        steps = tuple(
            Step(functions[index], (left, right)[: functions[index].arity])
            for index, left, right in zip(*columns, strict=True)
        )
        constants = tuple(Step(Constant(value), ()) for value in self.constants.tolist())
        inputs, outputs = self.inputs - len(constants), tuple(self.outputs.tolist())
        program = Program(inputs, constants + steps, outputs, functions[0].value_type)
        return program.giving(outputs) if constants else program


CODE = Code(Primitives(1, 1, ()), 1)._numba_type_


@inline
def check_code(code: Code) -> None:
    """Interpreters trust their indices, so a faulty decoder has to be stopped here."""
    if not 0 <= code.steps <= len(code.function):
        raise ContractError("a genome decoded to more steps than its representation allows")
    is_wrong = False
    for step in range(code.steps):
        is_wrong |= code.function[step] >= np.uint32(len(code.arity))
        is_wrong |= max(code.left[step], code.right[step]) >= np.uint32(code.inputs + step)
    for output in range(len(code.outputs)):
        is_wrong |= code.outputs[output] >= np.uint32(code.inputs + code.steps)
    if is_wrong:
        raise ContractError("a genome decoded to an unknown function, or reads a later step")
