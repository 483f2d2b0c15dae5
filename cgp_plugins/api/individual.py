"""Individuals as DEAP sees them."""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from operator import mul, truediv
from typing import Any, Protocol

import numpy as np
from deap import base
from numpy.typing import ArrayLike, NDArray

from ..errors import ContractError, InputError
from ..models.model import Model, plain_model
from ..models.program import Program

# A clone is not the member of a population that these describe.
_NOT_INHERITED = {"passed", "case_errors", "birth"}


class Fitness(base.Fitness):  # type: ignore[misc]
    """It takes any number of values, and all are minimised.

    DEAP's penalties count the weights before there are values, so it is given those to expect.
    """

    __slots__ = ("wvalues",)
    expected_weights: tuple[float, ...] = (-1.0,)

    def __init__(
        self, values: tuple[float, ...] = (), weights: tuple[float, ...] = expected_weights
    ) -> None:
        # DEAP's own checks of the weights would be most of the cost of a clone.
        self.wvalues: tuple[float, ...] = ()
        self.expected_weights = weights  # type: ignore[misc]  # DEAP's class has a __dict__.
        if len(values):
            self.setValues(values)

    @property
    def weights(self) -> tuple[float, ...]:
        count, expected = len(self.wvalues), self.expected_weights
        return expected if not count or count == len(expected) else (-1.0,) * count

    def getValues(self) -> tuple[float, ...]:  # noqa: N802 (DEAP's name)
        return tuple(map(truediv, self.wvalues, self.weights))

    def setValues(self, values: Any) -> None:  # noqa: N802
        self.wvalues = values = tuple(values)  # `weights` goes by their number.
        self.wvalues = tuple(map(mul, values, self.weights))

    values = property(getValues, setValues, base.Fitness.delValues)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> "Fitness":
        copy = type(self)((), self.expected_weights)
        copy.wvalues = self.wvalues
        return copy


class GenotypeMap(Protocol):
    """What an individual needs of its `Representation`: the meaning of its genes."""

    weights: tuple[float, ...]
    columns: tuple[Any, ...]
    complete: Callable[[Program], Program] | None

    def program(self, genes: Any) -> Program: ...
    def model(self, genes: Any) -> Model: ...
    def size(self, genes: Any) -> int: ...
    def active_nodes(self, genes: Any) -> NDArray[np.bool_]: ...


class _OfPrimitiveTrees:
    """Tells why one of `gp`'s operators fails. An attribute of the user's own hides it."""

    def __get__(self, individual: Any, owner: type | None = None) -> Any:
        if individual is None:
            return self
        raise AttributeError(
            "An Individual is a list of integers, and no PrimitiveTree, so the operators and "
            "limits of deap.gp do not work on it. Use the settings crossover, mutation and "
            "max_depth, or keep your own trees and call ea_steady_state."
        )


class Individual:
    """A mutable sequence of integer `genes`, with a DEAP `fitness` that is minimised.

    Its `representation` says what the genes mean. It may carry attributes of your own.
    """

    # The pickles of a subclass from DEAP's `creator` name this class, and so its public path.
    __module__ = "cgp_plugins"

    # A selection reads every member's fitness, and slots are quicker.
    __slots__ = ("__dict__", "__weakref__", "fitness", "genes", "representation")
    root = height = searchSubtree = _OfPrimitiveTrees()  # noqa: N815 (DEAP's name)

    def __init__(self, representation: GenotypeMap, genes: ArrayLike) -> None:
        self.representation = representation
        self.genes = np.array(genes, np.int32)
        # A class from DEAP's `creator` has brought its own.
        if type(self) is Individual or not hasattr(self, "fitness"):
            self.fitness = Fitness((), representation.weights)

    @property
    def program(self) -> Program:
        """What the genes mean. Call it on an array of scaled rows."""
        program = self.representation.program(self.genes)
        complete = self.representation.complete
        return complete(program) if complete else program

    @property
    def model(self) -> Model:
        """The program in the user's own units and labels."""
        return self.representation.model(self.genes)

    @property
    def size(self) -> int:
        """The number of active nodes."""
        return self.representation.size(self.genes)

    def __len__(self) -> int:
        return len(self.genes)

    def __iter__(self) -> Iterator[int]:
        return iter(self.genes.tolist())

    def __getitem__(self, index: int | slice) -> Any:
        # A copy, since DEAP's crossovers swap slices, which goes wrong with views.
        return self.genes[index].tolist()

    def __setitem__(self, index: int | slice, value: Any) -> None:
        self.genes[index] = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Individual) and np.array_equal(self.genes, other.genes)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> "Individual":
        copy = object.__new__(type(self))
        copy.representation, copy.genes = self.representation, self.genes.copy()
        copy.fitness = self.fitness.__deepcopy__(memo)
        for name in vars(self):
            if name not in _NOT_INHERITED:
                setattr(copy, name, deepcopy(getattr(self, name), memo))
        return copy

    def __str__(self) -> str:
        return str(plain_model(self.program))

    def __repr__(self) -> str:
        return f"<Individual of {len(self)} genes, fitness {self.fitness}>"


def clone(individual: Individual) -> Individual:
    """Return a copy with its own genes and fitness, which shares the representation."""
    return individual.__deepcopy__()


def fitness_of(individual: Individual) -> float:
    """Return the first objective as kernels have it, in which NaN and none at all are the worst."""
    fitness = individual.fitness
    if not fitness.wvalues or math.isnan(fitness.wvalues[0]):
        return math.inf
    return -fitness.wvalues[0] / abs(fitness.weights[0])


def objectives_of(individual: Individual) -> tuple[float, ...]:
    """Return its values as kernels have them: unweighted, and negated if they are maximised."""
    pairs = zip(individual.fitness.wvalues, individual.fitness.weights, strict=False)
    return tuple([-value / abs(weight) for value, weight in pairs])


def set_objectives(individual: Individual, objectives: Sequence[float]) -> None:
    """The reverse of `objectives_of`."""
    fitness = individual.fitness
    if type(fitness) is Fitness:
        if len(objectives) == 1 and fitness.expected_weights == (-1.0,):  # The usual case, quickly.
            fitness.wvalues = (objectives[0] * -1.0,)
        else:
            fitness.setValues(objectives)
        return
    if len(fitness.weights) != len(objectives):
        raise InputError(
            f"The fitness class {type(fitness).__name__} has the weights {fitness.weights!r:.60}, "
            f"and the toolbox has objectives={len(objectives)}. Give it one weight for each."
        )
    pairs = zip(objectives, fitness.weights, strict=True)
    fitness.wvalues = tuple([-value * abs(weight) for value, weight in pairs])


def individuals_from(slot: str, returned: Any, count: int | None = None) -> list[Individual]:
    """Check what an operator has returned: `count` individuals, or else at least one."""
    members = list(returned) if isinstance(returned, list | tuple | Iterator) else []
    is_right = len(members) == count if count else bool(members)
    for member in members:
        is_right &= isinstance(member, Individual)
    if not is_right:
        shapes = {
            "mutate": "(individual,)",
            "reorder": "(individual,)",
            "construct": "an Individual",
        }
        wanted = shapes.get(slot, f"a list of {count or 'one or more'} Individuals")
        raise ContractError(f"{slot} must return {wanted}, not {returned!r:.80}")
    return members
