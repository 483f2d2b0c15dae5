"""The face of a replacement scheme, be it compiled or plain Python."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core.types import int64, uint64, void

from ..errors import ContractError, InputError
from ..kernels.kernel import BoundKernel, Operator, kernel
from ..kernels.stream import STREAM, Stream, current_stream
from .faces import Evaluate, Face
from .individual import Individual
from .lazy import lazy
from .problem import Task
from .representation import Representation
from .scheme import Members, Referee, Scheme, choose_victim, let_in

SMALLEST_POPULATION = 3

Population = Sequence[Individual]


class Replace(Face):
    """Return the index of the member that the next child should replace.

    It works out by itself which members are new since the last call.
    """

    accepts = (BoundKernel, Scheme)

    def __init__(self, representation: Representation, task: Task, scheme: Any) -> None:
        self.check_fit(task)
        self.representation, self.scheme = representation, scheme
        self.cases: Any = task.cases
        self.evaluate = Evaluate(representation, task)
        self.has_kernel = isinstance(scheme, Scheme | BoundKernel)
        vars(self)["observe"] = self.observe  # DEAP copies attributes into the slot.

    @staticmethod
    def check_fit(task: Task) -> None:
        if task.cases is None:
            raise InputError(
                "A replacement scheme needs cases that a program passes or fails, as in a truth "
                f"table, and this problem is scored by {task.metric}. Use an evolution strategy."
            )

    @classmethod
    def around(cls, built: Any, toolbox: Any) -> "Replace":
        """Plain Python needs the face too, which tells it of the members."""
        face = getattr(built, "func", built)
        if isinstance(face, Replace) and face.representation is toolbox.representation:
            return face
        return cls(toolbox.representation, toolbox.task, built)

    def prepare(self) -> None:
        self.evaluate.prepare()
        if self.has_kernel:
            _Compiled(self.scheme, self.cases).start(SMALLEST_POPULATION)

    def __call__(self, population: Population) -> int:
        self._catch_up(population)
        return self._follower.choose(population)

    def observe(self, population: Population) -> dict[str, float]:
        """Return the scheme's figures, such as the number of members that are `marked`."""
        self._catch_up(population)
        return self._follower.observe()

    def put_in(self, population: list[Individual], child: Individual) -> None:
        """Replace the victim. This is quicker, as it does not look for members edited in place."""
        members = self._seen[0]
        if len(population) != len(members) or any(map(operator.is_not, population, members)):
            self._catch_up(population)
        victim = self._follower.choose(population)
        population[victim] = child
        self._enter(population, victim)

    def _catch_up(self, population: Population) -> None:
        if len(population) < SMALLEST_POPULATION:
            raise InputError(f"A replacement scheme needs {SMALLEST_POPULATION} or more members.")
        # A member that was edited in place and evaluated again has a new tuple of fitness.
        new: Sequence[int] = [
            index
            for index, (member, seen, fitness) in enumerate(
                zip(population, *self._seen, strict=False)
            )
            if member is not seen or member.fitness.wvalues is not fitness
        ]
        if len(new) > 1 or len(population) != len(self._seen[0]):
            new = range(len(population))
            self._follower.start(len(population))
            self._seen[:] = [None] * len(new), [None] * len(new)
        for index in new:
            self._enter(population, index)

    def _enter(self, population: Population, index: int) -> None:
        member, seen = population[index], self._seen
        self.evaluate(member)
        passed, size = self.evaluate.interpreter.state.passed, self.representation.kernels.code.size
        seen[0][index], seen[1][index] = member, member.fitness.wvalues
        self._follower.enter(population, index, passed, size)

    @lazy
    def _seen(self) -> list[list[Any]]:
        """The members that the scheme was told of, and the fitness that they had."""
        return [[], []]

    @lazy
    def _follower(self) -> "_Compiled | _Plain":
        return (_Compiled if self.has_kernel else _Plain)(self.scheme, self.cases)


class _Compiled:
    def __init__(self, scheme: Any, cases: np.ndarray) -> None:
        self._scheme, self._cases = scheme, cases

    def start(self, size: int) -> None:
        referee = Referee(self._scheme, Members(size, self._cases))
        self._choose = Operator(_choose.bind(referee), int64(STREAM)).call
        self._enter = Operator(_let_in.bind(referee), _LET_IN).call
        self.observe = referee.observe

    def enter(self, population: Population, index: int, passed: np.ndarray, size: int) -> None:
        self._enter(index, passed, size)

    def choose(self, population: Population) -> int:
        return self._choose(current_stream())


_LET_IN = void(int64, uint64[::1], int64)


@kernel
def _choose(referee: Referee, rng: Stream) -> int:
    return choose_victim(referee, rng)


@kernel
def _let_in(referee: Referee, index: int, passed: np.ndarray, size: int) -> None:
    let_in(referee, index, passed, size)


class _Plain:
    """Gives each member `passed` and `birth`, and calls the scheme's listeners, if it has any."""

    def __init__(self, scheme: Any, cases: np.ndarray) -> None:
        self._scheme, self._is_case = scheme, _bits(cases)
        self._listener = getattr(scheme, "func", scheme)
        self.observe = getattr(self._listener, "observe", dict)

    def start(self, size: int) -> None:
        self._births = 0
        if hasattr(self._listener, "start"):
            self._listener.start(size)

    def enter(self, population: Population, index: int, passed: np.ndarray, size: int) -> None:
        vars(population[index]).update(passed=_bits(passed)[self._is_case], birth=self._births)
        self._births += 1
        if hasattr(self._listener, "enter"):
            self._listener.enter(population, index)

    def choose(self, population: Population) -> int:
        victim = self._scheme(population)
        if not isinstance(victim, int | np.integer) or not 0 <= victim < len(population):
            raise ContractError(
                f"replace must return the victim's index, from 0 to {len(population) - 1}, "
                f"not {victim!r:.60}"
            )
        return operator.index(victim)


def _bits(words: np.ndarray) -> np.ndarray:
    return np.unpackbits(words.view(np.uint8), bitorder="little").view(bool)
