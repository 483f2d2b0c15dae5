"""Adapters: callables that follow DEAP's conventions, each in front of a kernel."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core.types import void
from numpy.typing import NDArray

from ...api import signatures
from ...api.genome import Genome, load
from ...api.individual import Individual
from ...api.optimizer import Toolbox
from ...api.population import select_checked
from ...api.representation import Representation
from ...api.validation import admit
from ...errors import ContractError
from ...kernels.kernel import BoundKernel, CompiledKernel, inline, kernel
from ...kernels.lazy import Lazy, lazy
from ...kernels.snapshot import InitialState, restore, snapshot
from ...kernels.state import State
from ...kernels.stream import STREAM, Stream, current_stream


class Adapter(Lazy):
    """The loop goes past the adapter, to its `compiled` kernel."""

    signature: Any
    has_kernel = True
    accepts: tuple[Any, ...] = (BoundKernel,)
    """What a component may build, besides a plain callable."""
    needs: Sequence[str] = ()
    """What an operator of this kind reads, unless its component says otherwise."""

    def __init__(self, toolbox: Toolbox, built: Any) -> None:
        self.representation: Representation = toolbox.representation
        self.built = built
        self.initial = InitialState(built.state if isinstance(built, BoundKernel) else State())

    @classmethod
    def around(cls, built: Any, toolbox: Toolbox, needs: Sequence[str] | None = None) -> Any:
        """Make what a component has built fit for a slot. Plain Python is so already."""
        if not isinstance(built, cls.accepts):
            return built
        adapter = cls(toolbox, built)
        adapter.needs = cls.needs if needs is None else needs
        return adapter

    @lazy
    def compiled(self) -> CompiledKernel:
        return CompiledKernel(self.built, self.signature)

    def saved_state(self) -> Any:
        return snapshot(self.built.state) if isinstance(self.built, BoundKernel) else {}

    def restore_state(self, saved: Any) -> None:
        if saved:
            restore(saved, self.built.state)

    def _rewritten(self, individual: Individual, genome: Genome) -> Individual:
        individual.genes = genome.genes[: genome.length].copy()
        individual.representation, individual.fitness.wvalues = self.representation, ()
        return individual

    def _through(self, caller: Any, signature: Any, **more: Any) -> Any:
        """Do all of a call's work in one visit to compiled code."""
        bound = caller.bind(kernels=self.representation.kernels, operator=self.compiled, **more)
        return CompiledKernel(bound, signature).call

    def _stream(self) -> Stream:
        """Return the random stream for a call from Python, which may change the kernel's state."""
        self.initial.is_used = True
        return current_stream()


class Mutate(Adapter):
    """Change an individual in place, and return it in a tuple."""

    signature = signatures.MUTATE

    @lazy
    def _call(self) -> Any:
        return self._through(_mutate_genes, void(signatures.GENES, STREAM))

    def __call__(self, individual: Individual) -> tuple[Individual]:
        self._call(self.representation.genes_of(individual), self._stream())
        return (self._rewritten(individual, self.representation.kernels.genome),)


@kernel(boundscheck=False)
def _mutate_genes(state: State, genes: NDArray[np.int32], rng: Stream) -> None:
    admit(state.kernels, state.kernels.genome, genes)
    state.kernels.mark_active(state.kernels.genome)
    state.operator(state.kernels.genome, rng)


class Reorder(Mutate):
    """Give an individual other genes for the same program, and return it with its fitness."""

    def __call__(self, individual: Individual) -> tuple[Individual]:
        fitness = individual.fitness.wvalues
        super().__call__(individual)
        individual.fitness.wvalues = fitness
        return (individual,)


class Mate(Adapter):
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
        self._call(*map(self.representation.genes_of, (first, second)), self._stream())
        genome = self.representation.kernels.genome
        return self._rewritten(first, genome), self._rewritten(second, self._spare.second)


@kernel(boundscheck=False)
def _mate_genes(state: State, first: NDArray[Any], second: NDArray[Any], rng: Stream) -> None:
    kernels, spare = state.kernels, state.spare
    admit(kernels, kernels.genome, first)
    admit(kernels, spare.donor, second)
    _cross(state, kernels.genome, spare.donor, rng)
    # The loop makes one child, so the other must not draw from the run's stream.
    spare.rng.word = ~rng.word
    load(spare.second, second, len(second))
    load(spare.donor, first, len(first))
    _cross(state, spare.second, spare.donor, spare.rng)


@inline
def _cross(state: State, child: Genome, donor: Genome, rng: Stream) -> None:
    state.kernels.mark_active(child)
    state.kernels.mark_active(donor)
    state.operator(child, donor, rng)


class Select(Adapter):
    """Return `k` of the individuals. Repeats are allowed."""

    signature = signatures.SELECT
    needs: Sequence[str] = ("fitness",)
    for_whole_population: "Select | None" = None
    """What selects in its place when `k` leaves nobody out, as in DEAP's `eaSimple`."""

    @lazy
    def _call(self) -> Any:
        return self._through(_select_indices, self.signature)

    def __call__(self, individuals: Sequence[Individual], k: int) -> list[Individual]:
        if self.for_whole_population and k >= len(individuals):
            return self.for_whole_population(individuals, k)
        try:
            weighted = [member.fitness.wvalues[0] for member in individuals]
        except IndexError:
            raise ContractError("select was given an individual that has no fitness") from None
        if k and not weighted:
            raise ContractError("select was given no individuals")
        fitness, chosen = np.empty(len(weighted)), np.zeros(k, np.int64)
        struct.pack_into(f"{len(weighted)}d", fitness.data, 0, *weighted)  # Quicker than NumPy.
        # DEAP compares weighted values, so the members of a population share their weights.
        if weighted and (weight := abs(individuals[0].fitness.weights[0])) != 1:
            fitness /= weight
        self._call(fitness, chosen, self._stream())
        return [individuals[index] for index in chosen.tolist()]


@kernel(boundscheck=False)
def _select_indices(state: State, fitness: NDArray[Any], chosen: NDArray[Any], rng: Stream) -> None:
    for member in range(len(fitness)):
        # DEAP weights a fitness that is minimised by -1.
        fitness[member] = np.inf if np.isnan(fitness[member]) else -fitness[member]
    select_checked(state.operator, fitness, chosen, rng)
