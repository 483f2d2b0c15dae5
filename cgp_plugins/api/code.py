"""Programs as kernels see them. A representation writes `Code`, and a task runs it."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import ContractError
from ..kernels.intrinsics import floats_at
from ..kernels.kernel import inline
from ..kernels.state import Scratch
from ..kernels.stream import Stream
from ..models.affine import Affine, spelt_out
from ..models.function import Function
from ..models.program import Constant, Program, Step
from .typed_state import TypedState

MAX_AFFINES = 4096
# Room behind each array of steps, so that a decoder can move whole vectors of them.
SPARE_STEPS = 16
# It skips the constructor in Python, which would be half the cost of building a program.
_step = partial(tuple.__new__, Step)


class _Parts(NamedTuple):
    inputs: int
    outputs: int
    functions: Sequence[Function]


class Primitives(_Parts):
    """What programs are made of: the numbers of inputs and outputs, the functions, and constants.

    It unpacks to the first three. Each of the `constants` is a terminal besides the inputs, as the
    values that it may take, all equally likely: one for a fixed constant, and a sample of its
    generator's draws for an ephemeral one.
    """

    constants: tuple[tuple[float, ...], ...] = ()

    def __new__(
        cls,
        inputs: int,
        outputs: int,
        functions: Sequence[Function],
        constants: tuple[tuple[float, ...], ...] = (),
    ) -> Self:
        primitives = super().__new__(cls, inputs, outputs, functions)
        primitives.constants = constants
        return primitives

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | {"constants": self.constants}

    @property
    def arity(self) -> int:
        """The arguments that a node has room for: three only if a function takes so many."""
        return max((2, *(function.arity for function in self.functions)))


class Affines(Scratch, TypedState):
    """The first `count` are functions too, numbered after those of the primitives.

    Only a start brings them into a genome. Operators may move or replace one, and never draw one.
    From `MAX_AFFINES` on come those of slope 0 that give a representation's own `numbers`.
    """

    count: int
    slope: NDArray[np.float64]
    intercept: NDArray[np.float64]

    def __init__(self, numbers: Sequence[float] | NDArray[np.float64] = ()) -> None:
        slope, intercept = np.zeros((2, MAX_AFFINES + len(numbers)))
        intercept[MAX_AFFINES:] = numbers
        super().__init__(count=0, slope=slope, intercept=intercept)

    def set(self, affines: Sequence[Affine]) -> None:
        for index, affine in enumerate(affines):
            self.slope[index], self.intercept[index] = affine
        self.count = len(affines)


class Code(TypedState):
    """Step i applies `function[i]` to values `left[i]` and `right[i]`, numbered as in `Program`.

    A step of one argument has it on both sides, and only one of three reads `third[i]`.
    `size` is what reports and parsimony count.
    The last of its `inputs` are the `constants`, if the representation has any.
    """

    inputs: int
    constants: NDArray[np.float64]
    functions: int
    affines: Affines
    arity: NDArray[np.uint8]
    steps: int
    function: NDArray[np.uint32]
    left: NDArray[np.uint32]
    right: NDArray[np.uint32]
    third: NDArray[np.uint32]
    has_third: bool
    outputs: NDArray[np.uint32]
    size: int
    noise: Stream

    def __init__(
        self, primitives: Primitives, max_steps: int, constants: int, affines: Affines
    ) -> None:
        with_room = np.zeros((4, max_steps + SPARE_STEPS), np.uint32)
        function, left, right, third = with_room[:, :max_steps]
        arity = [function.arity for function in primitives.functions]
        super().__init__(
            inputs=primitives.inputs + constants,
            constants=np.zeros(constants),
            functions=len(arity),
            affines=affines,
            arity=np.append(arity, np.ones(len(affines.slope))).astype(np.uint8),
            steps=0,
            function=function,
            left=left,
            right=right,
            third=third,
            has_third=primitives.arity == 3,
            outputs=np.zeros(primitives.outputs, np.uint32),
            size=0,
            # What a noisy fitness draws from.
            noise=Stream(),
        )

    def write(self, steps: Sequence[Sequence[int]], outputs: Sequence[int]) -> None:
        if len(steps) > len(self.function) or len(outputs) != len(self.outputs):
            raise ContractError("a genome has too many steps, or the wrong number of outputs")
        self.steps = self.size = length = len(steps)
        if self.has_third:
            self.third[:length] = np.array([step[-1] for step in steps], np.int64)
        table = np.array([step[:3] for step in steps], np.int64)
        function, left, right = table.reshape(length, 3).T
        is_unary = self.arity.take(function, mode="clip") == 1
        self.function[:length], self.left[:length] = function, left
        self.right[:length] = np.where(is_unary, left, right)
        self.outputs[:] = np.array(outputs)

    def program(self, functions: Sequence[Any]) -> Program:
        """Return the program, whose first steps are the constants that it reads."""
        steps, first = self.steps, self.inputs - len(self.constants)
        functions_used, sides = self.function[:steps], [self.left[:steps], self.right[:steps]]
        if self.has_third:
            sides.append(np.where(self.arity[functions_used] == 3, self.third[:steps], 0))
        *sources, outputs = (each.tolist() for each in (*sides, self.outputs))
        constants = []
        if len(self.constants):
            read = sorted(set(outputs).union(*sources).intersection(range(first, self.inputs)))
            constants = [Step(Constant(self.constants.item(at - first)), ()) for at in read]
            kept = [*range(first), *read, *range(self.inputs, self.inputs + steps)]
            number = dict(zip(kept, count())).__getitem__
            *sources, outputs = (list(map(number, each)) for each in (*sources, outputs))
        numbers = functions_used.tolist()
        affines = self._affines_among(numbers)
        by_number: Any = dict(enumerate(functions)) | affines if affines else functions
        applied = map(by_number.__getitem__, numbers)
        computed = [
            _step((function, arguments[: function.arity]))
            for function, arguments in zip(applied, zip(*sources, strict=True), strict=True)
        ]
        program = Program(first, (*constants, *computed), tuple(outputs), functions[0].value_type)
        return spelt_out(program) if affines or self.affines.count else program

    def _affines_among(self, numbers: list[int]) -> dict[int, Affine]:
        first = self.functions
        if max(numbers, default=0) < first:
            return {}
        slope, intercept = self.affines.slope, self.affines.intercept
        return {
            number: Affine(slope.item(number - first), intercept.item(number - first))
            for number in numbers
            if number >= first
        }


CODE = Code(Primitives(1, 1, ()), 1, 0, Affines())._numba_type_


@inline
def last_source(code: Code, step: int) -> Any:
    """Return the value that a step reads as its last argument."""
    is_ternary = code.has_third and code.arity[code.function[step]] == 3
    return code.third[step] if is_ternary else code.right[step]


@inline
def apply_affine(code: Code, function: Any, out: int, source: int, rows: int) -> None:
    """Compute a function that is an affine, on the float32 rows at two addresses."""
    results, values, index = floats_at(out), floats_at(source), function - code.functions
    slope, intercept = code.affines.slope[index], code.affines.intercept[index]
    for row in range(rows):
        results[row] = slope * values[row] + intercept


@inline
def check_code(code: Code) -> None:
    """Interpreters trust their indices, so a faulty decoder has to be stopped here."""
    if not 0 <= code.steps <= len(code.function):
        raise ContractError("a genome decoded to more steps than its representation allows")
    is_wrong = False
    for step in range(code.steps):
        is_wrong |= code.function[step] >= np.uint32(code.functions)
        is_wrong |= max(code.left[step], code.right[step]) >= np.uint32(code.inputs + step)
    for step in range(code.steps if code.has_third and not is_wrong else 0):
        is_wrong |= last_source(code, step) >= np.uint32(code.inputs + step)
    for output in range(len(code.outputs)):
        is_wrong |= code.outputs[output] >= np.uint32(code.inputs + code.steps)
    if is_wrong:
        raise ContractError("a genome decoded to an unknown function, or reads a later step")


@inline
def depth_of(code: Code, depths: np.ndarray) -> int:
    """Count the steps on the longest path to an output. `depths` is 0 for each input."""
    deepest = 0
    for step in range(code.steps):
        a, b, c = code.left[step], code.right[step], last_source(code, step)
        depths[code.inputs + step] = 1 + max(depths[a], depths[b], depths[c])
        affine = np.int64(code.function[step]) - code.functions
        if affine >= 0 and not code.affines.slope[affine]:  # It is a constant.
            depths[code.inputs + step] = 0
    for output in range(len(code.outputs)):
        deepest = max(deepest, depths[code.outputs[output]])
    return deepest
