"""Faces: callables that follow DEAP's conventions, each in front of one kernel."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core.types import float64, void
from numpy.typing import NDArray

from ..errors import ContractError
from ..kernels.kernel import BoundKernel, Operator, inline, kernel
from ..kernels.state import State
from ..kernels.stream import STREAM, Stream, current_stream
from . import signatures
from .genome import Genome, load
from .individual import Individual
from .lazy import Lazy, lazy
from .problem import Task
from .representation import Representation, admit, as_genes, decode_checked


class Face(Lazy):
    """A compiled loop goes past the face, to its `operator`."""

    signature: Any
    has_kernel = True
    accepts: tuple[type, ...] = (BoundKernel,)
    """What a component may build, besides a plain callable."""

    def __init__(self, representation: Representation, bound: BoundKernel) -> None:
        self.representation, self.bound = representation, bound

    @staticmethod
    def check_fit(task: Task) -> None:
        """Refuse a task on which no operator of this kind could work."""

    @classmethod
    def around(cls, built: Any, toolbox: Any) -> Any:
        """Make what a component has built fit for a slot. Plain Python is so already."""
        return cls(toolbox.representation, built) if isinstance(built, BoundKernel) else built

    @lazy
    def operator(self) -> Operator:
        return Operator(self.bound, self.signature)

    def _through(self, adapter: Any, signature: Any, **more: Any) -> Any:
        """Do all of a call's work in one visit to compiled code."""
        bound = adapter.bind(kernels=self.representation.kernels, operator=self.operator, **more)
        return Operator(bound, signature).call


class Evaluate(Face):
    """Return an individual's fitness on the training rows, as a tuple."""

    signature = signatures.EVALUATE

    def __init__(self, representation: Representation, task: Task) -> None:
        self.representation, self.task = representation, task
        self.has_kernel = representation.has_kernels

    @lazy
    def interpreter(self) -> BoundKernel:
        return self.task.interpreter(
            self.representation.primitives, self.representation.kernels.code
        )

    @lazy
    def bound(self) -> BoundKernel:
        score = Operator(self.interpreter, signatures.SCORE)
        return _evaluate.bind(kernels=self.representation.kernels, score=score)

    @lazy
    def _call(self) -> Any:
        return self._through(_evaluate_genes, float64(signatures.GENES))

    def __call__(self, individual: Individual) -> tuple[float]:
        if not self.has_kernel:
            self.representation.read(individual.genes)  # The kernel then scores that code.
        return (self._call(as_genes(individual.genes)),)


@kernel(boundscheck=False)
def _evaluate(state: State, genome: Genome, cutoff: float) -> float:
    decode_checked(state.kernels, genome)
    return state.score(state.kernels.code, cutoff)


@kernel(boundscheck=False)
def _evaluate_genes(state: State, genes: NDArray[np.int32]) -> float:
    admit(state.kernels, state.kernels.genome, genes)
    return state.operator(state.kernels.genome, np.inf)


class Mutate(Face):
    """Change an individual in place, and return it in a tuple."""

    signature = signatures.MUTATE

    @lazy
    def _call(self) -> Any:
        return self._through(_mutate_genes, void(signatures.GENES, STREAM))

    def __call__(self, individual: Individual) -> tuple[Individual]:
        self._call(as_genes(individual.genes), current_stream())
        return (_rewritten(individual, self.representation.kernels.genome),)


def _rewritten(individual: Individual, genome: Genome) -> Individual:
    individual.genes = genome.genes[: genome.length].copy()
    individual.fitness.wvalues = ()
    return individual


@kernel(boundscheck=False)
def _mutate_genes(state: State, genes: NDArray[np.int32], rng: Stream) -> None:
    admit(state.kernels, state.kernels.genome, genes)
    state.kernels.mark_active(state.kernels.genome)
    state.operator(state.kernels.genome, rng)


class Mate(Face):
    """Cross each of two individuals with the other, in place, and return them."""

    signature = signatures.MATE

    @lazy
    def _spare(self) -> State:
        capacity = self.representation.capacity
        return State(second=Genome(capacity), donor=Genome(capacity), rng=Stream())

    @lazy
    def _call(self) -> Any:
        signature = void(signatures.GENES, signatures.GENES, STREAM)
        return self._through(_mate_genes, signature, spare=self._spare)

    def __call__(self, first: Individual, second: Individual) -> tuple[Individual, Individual]:
        self._call(as_genes(first.genes), as_genes(second.genes), current_stream())
        genome = self.representation.kernels.genome
        return _rewritten(first, genome), _rewritten(second, self._spare.second)


@kernel(boundscheck=False)
def _mate_genes(state: State, first: NDArray[Any], second: NDArray[Any], rng: Stream) -> None:
    kernels, spare = state.kernels, state.spare
    admit(kernels, kernels.genome, first)
    admit(kernels, spare.donor, second)
    state.operator(kernels.genome, spare.donor, rng)
    # A compiled loop makes one child, so the other must not draw from the run's stream.
    spare.rng.word = ~rng.word
    load(spare.second, second, len(second))
    load(spare.donor, first, len(first))
    state.operator(spare.second, spare.donor, spare.rng)


class Select(Face):
    """Return `k` of the individuals. Repeats are allowed."""

    signature = signatures.SELECT

    @property
    def keeps_best(self) -> bool:
        """Whether it reads nothing but the order of the `k` best, which allows a cutoff."""
        return bool(getattr(self.bound.state, "keeps_best", False))

    @lazy
    def _call(self) -> Any:
        return self._through(_select_indices, self.signature)

    def __call__(self, individuals: Sequence[Individual], k: int) -> list[Individual]:
        try:
            weighted = [member.fitness.wvalues[0] for member in individuals]
        except IndexError:
            raise ContractError("select was given an individual that has no fitness") from None
        if k and not weighted:
            raise ContractError("select was given no individuals")
        fitness, chosen = np.empty(len(weighted)), np.zeros(k, np.int64)
        struct.pack_into(f"{len(weighted)}d", fitness.data, 0, *weighted)  # Quicker than NumPy.
        self._call(fitness, chosen, current_stream())
        return [individuals[index] for index in chosen.tolist()]


@inline
def select_checked(select: Any, fitness: NDArray[Any], chosen: NDArray[Any], rng: Stream) -> None:
    select(fitness, chosen, rng)
    for pick in range(len(chosen)):
        if not 0 <= chosen[pick] < len(fitness):
            raise ContractError("a selection chose an index outside its pool")


@kernel(boundscheck=False)
def _select_indices(state: State, fitness: NDArray[Any], chosen: NDArray[Any], rng: Stream) -> None:
    for member in range(len(fitness)):
        # DEAP weights a fitness that is minimised by -1.
        fitness[member] = np.inf if np.isnan(fitness[member]) else -fitness[member]
    select_checked(state.operator, fitness, chosen, rng)
