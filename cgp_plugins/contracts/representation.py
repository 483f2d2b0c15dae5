"""A representation: how to make genomes, and what program each one means."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numba.core.types import void
from numpy.typing import ArrayLike, NDArray

from ..errors import ContractError, InputError
from ..kernels.kernel import BoundKernel, Operator, inline, kernel
from ..kernels.state import State
from ..kernels.stream import current_stream
from ..programs.program import Program
from . import signatures
from .code import Code, Primitives, check_code
from .genome import Genome, Pool, check_length, load
from .individual import Individual
from .lazy import Lazy, lazy


class Representation(Lazy):
    """Genomes have at most `capacity` genes, and decode to at most `max_steps` steps."""

    name = "unnamed"
    constants = 0
    _checks_own_code = False

    def __init__(self, primitives: Primitives, capacity: int, max_steps: int) -> None:
        self.primitives, self.capacity, self.max_steps = primitives, capacity, max_steps

    # A subclass defines either these two, in plain Python,

    def random_genes(self) -> ArrayLike:
        raise NotImplementedError

    def translate(self, genes: list[int]) -> tuple[Sequence[Sequence[int]], Sequence[int]]:
        """Return the steps, each as (function, left, right), and the value of each output."""
        raise NotImplementedError

    # or these two, and then its runs can be compiled.

    def create(self) -> BoundKernel:
        """Return a kernel of (genome, rng) that sets the genes and the length at random."""
        return _do_nothing.bind()

    def decode(self) -> BoundKernel:
        """Return a kernel of (genome, code) that writes the genome's program."""
        return _do_nothing.bind()

    @property
    def has_kernels(self) -> bool:
        return type(self).decode is not Representation.decode

    def mark_active(self) -> BoundKernel:
        """Return a kernel of (genome) that fills `genome.active`. By default every gene is."""
        return _leave_all_active.bind()

    def is_valid(self) -> BoundKernel:
        """Return a kernel of (genome) that checks all its genes, the inactive ones too."""
        return _accept_all.bind()

    @lazy
    def kernels(self) -> State:
        """The compiled kernels, with the genome and the code on which calls from Python work."""
        return State(
            create=Operator(self.create(), signatures.CREATE),
            decode=Operator(self.decode(), signatures.DECODE),
            mark_active=Operator(self.mark_active(), signatures.MARK_ACTIVE),
            is_valid=Operator(self.is_valid(), signatures.IS_VALID),
            checks_own_code=self._checks_own_code,
            genome=Genome(self.capacity),
            code=Code(self.primitives, self.max_steps, self.constants),
        )

    def individual(self) -> Individual:
        """Return a random individual."""
        if self.has_kernels:
            return self.made_by(self.kernels.create)
        return Individual(self, self.random_genes())

    def made_by(self, create: Operator) -> Individual:
        genome = self.kernels.genome
        create.call(genome, current_stream())
        return Individual(self, genome.genes[: genome.length])

    def scored(self, genes: NDArray[np.int32], fitness: float) -> Individual:
        individual = Individual(self, genes)
        individual.fitness.wvalues = (-fitness,)
        return individual

    def members(self, pool: Pool) -> list[Individual]:
        rows = zip(pool.genes[: pool.count], pool.lengths, pool.fitness.tolist(), strict=False)
        return [self.scored(genes[:length], fitness) for genes, length, fitness in rows]

    def pool_of(self, members: Sequence[Individual]) -> Pool:
        pool = Pool(len(members), self.capacity)
        for place, member in enumerate(members):
            self.read(member.genes)
            (fitness,) = member.fitness.values
            pool.genes[place, : len(member)], pool.lengths[place] = member.genes, len(member)
            pool.fitness[place] = np.inf if np.isnan(fitness) else fitness
        pool.count = len(members)
        return pool

    def program(self, genes: Any) -> Program:
        self.read(genes)
        return self.kernels.code.program(self.primitives.functions)

    def size(self, genes: Any) -> int:
        self.read(genes)
        return self.kernels.code.size

    def active_genes(self, genes: Any) -> NDArray[np.bool_]:
        """Say for each gene whether the program depends on it."""
        self.read(genes)
        self.kernels.mark_active.call(self.kernels.genome)
        return self.kernels.genome.active[: len(genes)] != 0

    def has_same_active_genes(self, parent: Individual, child: Individual) -> bool:
        if len(parent) != len(child):
            return False
        return not (self.active_genes(parent.genes) & (parent.genes != child.genes)).any()

    def read(self, genes: Any) -> None:
        """Load an array of genes into `kernels.genome`, and decode it into `kernels.code`."""
        if not self.has_kernels:
            self.kernels.code.write(*self.translate(as_genes(genes).tolist()))
        self._reader.call(as_genes(genes))

    @lazy
    def _reader(self) -> Operator:
        return Operator(_read.bind(self.kernels), void(signatures.GENES))


R = TypeVar("R", bound=Representation)


def require(toolbox: Any, kind: type[R], user: str) -> R:
    """Return the toolbox's representation, for a component that works on one kind alone."""
    if not isinstance(toolbox.representation, kind):
        raise InputError(
            f"{user} works on the {kind.name} representation, not on "
            f"{toolbox.representation.name}. Set representation={kind.name}, or choose another."
        )
    return toolbox.representation


def as_genes(genes: Any) -> NDArray[np.int32]:
    return np.ascontiguousarray(genes, np.int32).ravel()


@inline
def admit(kernels: State, genome: Genome, genes: NDArray[np.int32]) -> None:
    """Load genes that Python code may have changed in any way."""
    load(genome, genes, len(genes))
    if not kernels.is_valid(genome):
        raise ContractError("an operator made an invalid genome: a gene or the length is wrong")


@inline
def decode_checked(kernels: State, genome: Genome) -> None:
    check_length(genome, genome.length)
    kernels.decode(genome, kernels.code)
    if not kernels.checks_own_code:
        check_code(kernels.code)


@kernel(boundscheck=False)
def _read(kernels: State, genes: NDArray[np.int32]) -> None:
    admit(kernels, kernels.genome, genes)
    decode_checked(kernels, kernels.genome)


@kernel
def _do_nothing(state: State, genome: Genome, other: Any) -> None:
    pass


@kernel
def _leave_all_active(state: State, genome: Genome) -> None:
    pass


@kernel
def _accept_all(state: State, genome: Genome) -> bool:
    return True
