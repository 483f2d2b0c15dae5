"""Kernels that call the Python function in a slot, so that only that operator is slow."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...api.genome import NOBODY, Genome, check_length, set_gene
from ...api.individual import Individual, individuals_from
from ...api.members import Members
from ...api.objectives import checked_values
from ...api.optimizer import Toolbox
from ...api.population import SURVIVORS, Role
from ...api.signatures import UNSCORED
from ...api.validation import check_valid
from ...errors import ContractError
from ...kernels.arrays import copy
from ...kernels.callback import Callback, call_python
from ...kernels.kernel import BoundKernel, Kernel, inline, kernel
from ...kernels.state import State
from ...kernels.stream import Stream
from .case_selection import TableSelect
from .cases import give_cases
from .construction import ask_learner
from .gene_mutation import GeneMutation, checked_genes
from .shared_population import SharedPopulation
from .slots import adapter_in

# The places of what Python and a kernel tell each other besides the genes.
_HANDLE, _LENGTH, _DONOR, _POOL = range(4)


class PythonOperators:
    """Each public method returns the kernel for the role of its name."""

    def __init__(self, shared: SharedPopulation, toolbox: Toolbox) -> None:
        self._shared, self._toolbox, self._representation = shared, toolbox, toolbox.representation
        self._genes = np.zeros(self._representation.capacity, np.int32)
        self._numbers = np.zeros(4, np.int64)

    def for_role(self, role: Role) -> BoundKernel:
        makers: dict[Role, Callable[[], BoundKernel]] = {
            "mutate": self.mutate,
            "mate": self.mate,
            "reorder": self.reorder,
            "select": self.select,
            "construct": self.construct,
        }
        return makers[role]()

    def _bind(self, caller: Kernel, function: Callable[[int], Any], **more: Any) -> BoundKernel:
        fields = {"genes": self._genes, "numbers": self._numbers, "function": Callback(function)}
        return caller.bind(kernels=self._representation.kernels, **fields, **more)

    def _write(self, genes: NDArray[np.int32]) -> int:
        if len(genes) <= len(self._genes):  # The kernel refuses any other length.
            self._genes[: len(genes)] = genes
        return len(genes)

    def _hand_over(self, individual: Individual) -> int:
        individual.fitness.wvalues = ()
        self._numbers[_HANDLE] = self._shared.individuals.remember(individual)
        return self._write(self._representation.genes_of(individual))

    def _copy_of(self, member: int) -> Individual:
        individuals, members = self._shared.individuals, self._shared.members
        parent = individuals.being_made() if member == NOBODY else individuals.at(members, member)
        return self._toolbox.clone(parent)

    def create(self, first_count: int) -> BoundKernel:
        """DEAP makes the initial members in one call of `population`."""

        def create(source: int) -> int:
            if not self._shared.unused:
                count = 1 if self._shared.members.count else first_count
                made = individuals_from("population", self._toolbox.population(n=count), count)
                self._shared.unused = made[::-1]
            return self._hand_over(self._shared.unused.pop())

        return self._bind(_rewrite, create)

    def construct(self) -> BoundKernel:
        def construct(source: int) -> int:
            return self._hand_over(*individuals_from("construct", [self._toolbox.construct()]))

        return self._bind(_rewrite, construct)

    def reinforce(self) -> BoundKernel:
        def reinforce(count: int) -> None:
            ask_learner(self._toolbox, "reinforce", self._shared.individuals.members())

        return self._bind(_reinforce, reinforce)

    def reorder(self) -> BoundKernel:
        def reorder(member: int) -> int:
            old = self._shared.individuals.at(self._shared.members, member)
            (new,) = individuals_from("reorder", self._toolbox.reorder(self._toolbox.clone(old)), 1)
            vars(new).update(vars(old) | vars(new))  # It is the same member, with the same cases.
            return self._hand_over(new)

        return self._bind(_rewrite, reorder)

    def mutate(self) -> BoundKernel:
        registered = self._toolbox.mutate

        def mutate(parent: int) -> int:
            (child,) = individuals_from("mutate", registered(self._copy_of(parent)), 1)
            return self._hand_over(child)

        match registered:
            case partial(func=GeneMutation() as mutation, args=(), keywords=keywords):
                return self._mutate_genes(partial(mutation.function, **keywords))
        return self._bind(_rewrite, mutate)

    def _mutate_genes(self, function: Callable[[NDArray[np.int32]], Any]) -> BoundKernel:
        genes, capacity, number = self._genes, len(self._genes), self._numbers.item

        def mutate_genes(parent: int) -> int:
            length = number(_LENGTH)
            returned = function(genes if length == capacity else genes[:length])
            return length if returned is None else self._write(checked_genes(returned))

        return self._bind(_rewrite, mutate_genes)

    def mate(self) -> BoundKernel:
        def mate(first: int) -> int:
            parents = self._copy_of(first), self._copy_of(self._numbers.item(_DONOR))
            return self._hand_over(individuals_from("mate", self._toolbox.mate(*parents))[0])

        return self._bind(_cross, mate)

    def select(self) -> BoundKernel:
        picks: list[int] = []
        adapter = adapter_in(self._toolbox, "select")
        # The rows have the cases already, so the adapter need not find them.
        needs_cases = isinstance(adapter, TableSelect)
        function = adapter.built if adapter and needs_cases else self._toolbox.select

        def select(count: int) -> None:
            shared, size = self._shared, self._numbers.item(_POOL)
            pool, excluded = shared.individuals.members(), shared.population.excluded
            if needs_cases:
                give_cases(pool, shared.members)
            if excluded == SURVIVORS:
                candidates = shared.individuals.candidates()
                if needs_cases:
                    give_cases(candidates, shared.population.candidates)
                pool = candidates + pool
            elif 0 <= excluded < size:
                pool = [*pool[:excluded], pool[-1], *pool[excluded + 1 :]]
            chosen = individuals_from("select", function(pool[:size], count), count)
            picks[:] = self._places(chosen, pool[:size], excluded == SURVIVORS)

        return self._bind(_select, select, pick=Callback(picks.__getitem__))

    def _places(
        self, chosen: list[Individual], pool: Sequence[Individual], are_survivors: bool
    ) -> list[int]:
        """A selection may return copies, and as survivors even new individuals."""
        place_of = dict(zip(map(id, pool), range(len(pool)), strict=True))
        places = [place_of.get(id(each), NOBODY) for each in chosen]
        if NOBODY in places:
            free = sorted(set(range(len(pool))).difference(places))
            for pick in [pick for pick, place in enumerate(places) if place == NOBODY]:
                if are_survivors and free:
                    places[pick] = free.pop(0)
                    self._shared.overwrite(places[pick], chosen[pick])
                elif chosen[pick] in pool:
                    places[pick] = operator.indexOf(pool, chosen[pick])
                else:
                    raise ContractError("select must return individuals that it was given")
        return places

    def evaluate(self) -> BoundKernel:
        """The task still fills in the size and the cases, if an operator reads them."""
        count = self._toolbox.task.objectives.total
        others = np.zeros(count - 1)

        def evaluate(row: int) -> float:
            candidate = self._shared.individuals.being_made()
            values = checked_values(self._toolbox.evaluate(candidate), count, "evaluate")
            candidate.fitness.wvalues = ()  # It is read back from its row, which may be corrected.
            if count > 1:
                others[:] = values[1:]
            return values[0]

        return self._bind(
            _evaluate,
            evaluate,
            built_in=self._toolbox.built["evaluate"].compiled,
            needs_size_or_cases=self._shared.needs_size_or_cases,
            others=others,
        )


@inline
def _let_python_edit(state: State, genome: Genome) -> None:
    genes, numbers = state.genes, state.numbers
    known = genome.length
    copy(genome.genes, genes, known)
    numbers[_HANDLE], numbers[_LENGTH] = genome.handle, known
    length = int(call_python(state.function, genome.source))
    check_length(genome, length)
    for gene in range(length):
        if gene >= known or genes[gene] != genome.genes[gene]:
            set_gene(genome, gene, genes[gene])
    genome.length, genome.handle = length, numbers[_HANDLE]
    check_valid(state.kernels, genome)


@kernel(boundscheck=False)
def _rewrite(state: State, genome: Genome, rng: Stream) -> None:
    _let_python_edit(state, genome)


@kernel(boundscheck=False)
def _cross(state: State, child: Genome, donor: Genome, rng: Stream) -> None:
    state.numbers[_DONOR] = donor.source
    _let_python_edit(state, child)


@kernel
def _select(state: State, fitness: NDArray[Any], chosen: NDArray[Any], rng: Stream) -> None:
    state.numbers[_POOL] = len(fitness)
    call_python(state.function, len(chosen))
    for pick in range(len(chosen)):
        chosen[pick] = call_python(state.pick, pick)


@kernel
def _reinforce(state: State, ants: Members) -> None:
    call_python(state.function, ants.count)


@kernel
def _evaluate(state: State, genome: Genome, members: Members, row: int, cutoff: float) -> None:
    check_valid(state.kernels, genome)
    if state.needs_size_or_cases:
        state.built_in(genome, members, row, UNSCORED)
    members.fitness[row] = call_python(state.function, row)
    copy(state.others, members.other_objectives[row], len(state.others))
