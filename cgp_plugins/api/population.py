"""The population that a `Search` works on, and what its kernels can do with it.

The core owns the genes. A mutant is its parent's genome, edited in place and then restored, and
only its edits are stored. So with one parent, no step costs as much as a copy of the genome.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..errors import ContractError, SearchError
from ..kernels.arrays import copy, sparse_zeros
from ..kernels.kernel import CompiledKernel, inline
from ..kernels.stream import Stream
from . import signatures
from .child import DISCARD
from .genome import NOBODY, Genome, detach
from .members import Members, copy_all_but_genes, copy_cases, copy_row, take
from .typed_state import TypedState

ASKING, MADE, TELLING = range(3)
# In `parents`: a candidate that was worse than the cutoff. In `excluded`: survivors are selected.
DROPPED = SURVIVORS = -2

Indices = NDArray[np.int64]

Role = Literal[
    "create", "mark_active", "mutate", "mate", "reorder", "select", "choose", "enter", "construct",
    "reinforce", "select_rows", "choose_for_row",
]  # fmt: skip
# The kernels that a population calls, each with its signature.
ROLES: dict[Role, Any] = {
    "create": signatures.CREATE,
    "mark_active": signatures.MARK_ACTIVE,
    "mutate": signatures.MUTATE,
    "mate": signatures.MATE,
    "reorder": signatures.MUTATE,
    "select": signatures.SELECT,
    "choose": signatures.CHOOSE,
    "enter": signatures.ENTER,
    "construct": signatures.CREATE,
    "reinforce": signatures.REINFORCE,
    "select_rows": signatures.SELECT_ROWS,
    "choose_for_row": signatures.CHOOSE_FOR_ROW,
}


class Population(TypedState):
    """The `members`, and the `candidates` of the present batch.

    A candidate that is worse than `cutoff` may be scored as infinity, and cannot be kept.
    """

    members: Members
    candidates: Members
    cutoff: float
    genome: Genome
    """The candidate that is being made."""
    births: int
    """The number of individuals that have been born."""

    # The rest is the core's own.
    donor: Genome
    survivors: Members
    # A candidate that has a parent is stored as its first `edits` of `edited` and `values`.
    parents: Indices
    edits: Indices
    edited: NDArray[np.uint32]
    values: NDArray[np.int32]
    is_new_program: Indices
    # The two members that each candidate was bred from. Either may be NOBODY.
    lineage: Indices
    # What the selection sees, what it picks, and the member that it does not see.
    pool: NDArray[np.float64]
    chosen: Indices
    excluded: int
    phase: int
    has_scheme: bool
    scheme_sees_child: bool
    selection_sees_rows: bool
    batches_per_reorder: int
    stores_genes: bool

    create: Callable[[Genome, Stream], None]
    mark_active: Callable[[Genome], None]
    mutate: Callable[[Genome, Stream], None]
    mate: Callable[[Genome, Genome, Stream], None]
    reorder: Callable[[Genome, Stream], None]
    select: Callable[[NDArray[np.float64], Indices, Stream], None]
    choose: Callable[[Members, Stream], int]
    enter: Callable[[Members, int], None]
    construct: Callable[[Genome, Stream], None]
    reinforce: Callable[[Members], None]
    select_rows: Callable[[Members, Members, int, int, Indices, Stream], None]
    choose_for_row: Callable[[Members, Members, int, Indices, Stream], int]

    def __init__(
        self,
        members: Members,
        batch: int,
        kernels: Mapping[Role, CompiledKernel],
        *,
        has_scheme: bool,
        scheme_sees_child: bool,
        selection_sees_rows: bool,
        batches_per_reorder: int,
        stores_genes: bool,
    ) -> None:
        size, capacity = members.genes.shape
        parents, edits, is_new_program = np.zeros((3, batch), np.int64)
        super().__init__(
            members=members,
            candidates=members.alike(batch),
            cutoff=np.inf,
            genome=Genome(capacity),
            donor=Genome(capacity),
            survivors=members if has_scheme else members.alike(size),
            parents=parents,
            edits=edits,
            edited=sparse_zeros((batch, capacity), np.uint32),
            values=sparse_zeros((batch, capacity), np.int32),
            is_new_program=is_new_program,
            lineage=np.full((batch, 2), NOBODY, np.int64),
            pool=np.zeros(batch + size),
            chosen=np.zeros(1, np.int64),
            excluded=NOBODY,
            births=0,
            phase=TELLING,
            has_scheme=has_scheme,
            scheme_sees_child=scheme_sees_child,
            selection_sees_rows=selection_sees_rows,
            batches_per_reorder=batches_per_reorder,
            stores_genes=stores_genes,
            **{str(role): kernels[role] for role in ROLES},
        )


# For `ask`. It calls one of the first four.


@inline
def fresh(population: Population, rng: Stream) -> None:
    """Make a random candidate."""
    _begin(population, NOBODY, NOBODY)
    detach(population.genome, 0)
    population.create(population.genome, rng)


@inline
def constructed(population: Population, rng: Stream) -> None:
    """Have the constructor make a candidate."""
    _begin(population, NOBODY, NOBODY)
    detach(population.genome, 0)
    population.construct(population.genome, rng)


@inline
def mutant(population: Population, parent: int, rng: Stream) -> None:
    """Make a mutated copy of a member."""
    _begin(population, parent, NOBODY)
    _check_member(population, parent)
    load_member(population, parent)
    population.mutate(population.genome, rng)


@inline
def crossed(population: Population, first: int, second: int, rng: Stream) -> None:
    """Make the first child of two members."""
    _begin(population, first, second)
    members, genome, donor = population.members, population.genome, population.donor
    _check_member(population, first)
    _check_member(population, second)
    take(members, first, genome)
    take(members, second, donor)
    genome.source, donor.source, genome.handle = first, second, -abs(members.handle[first])
    population.mark_active(genome)
    population.mark_active(donor)
    population.mate(genome, donor, rng)
    detach(genome, genome.handle)


@inline
def mutate_again(population: Population, rng: Stream) -> None:
    """Mutate the candidate that has just been made."""
    if population.phase != MADE:
        raise SearchError("calls mutate_again before it has made a candidate")
    detach(population.genome, -abs(population.genome.handle))
    population.mark_active(population.genome)
    population.mutate(population.genome, rng)


@inline
def select_parent(population: Population, rng: Stream, without: int = NOBODY) -> Any:
    """Return the member that the selection picks, from all or from all but one."""
    fitness, chosen = population.members.fitness[: population.members.count], population.chosen
    population.excluded, last = without, len(fitness) - 1
    if without == NOBODY:
        _select_from(population, fitness, chosen, rng)
        return chosen[0]
    # The last member stands in its place, so that the pool need not be copied.
    _check_member(population, without)
    own, fitness[without] = fitness[without], fitness[last]
    _select_from(population, fitness[:last], chosen, rng)
    fitness[without] = own
    return last if chosen[0] == without else chosen[0]


# For `tell`.


@inline
def select(population: Population, chosen: Indices, rng: Stream, with_members: bool = True) -> None:
    """Have the selection fill `chosen` with indices as `keep` takes them."""
    members, born, pool = population.members, population.candidates.count, population.pool
    copy(population.candidates.fitness, pool, born)
    copy(members.fitness, pool[born:], members.count)
    population.excluded = SURVIVORS
    count = born + members.count if with_members else born
    _select_from(population, pool[:count], chosen, rng)


@inline
def keep(population: Population, chosen: Indices) -> None:
    """End the batch with these as the members. The candidates count first, and then the members."""
    members, survivors, born = population.members, population.survivors, population.candidates.count
    if population.phase != TELLING or population.has_scheme:
        raise SearchError("calls keep outside tell, or although it has a replacement scheme")
    if len(chosen) > len(members.fitness):
        raise SearchError("keeps more members than its size")
    for place in range(len(chosen)):
        if chosen[place] < born:
            _check_candidate(population, chosen[place])
        else:
            _check_member(population, chosen[place] - born)
    if len(chosen) == 1 and chosen[0] <= born:
        if chosen[0] < born:
            _adopt(population, 0, chosen[0])
    else:
        # A candidate's genes are found from its parent's, so no member changes until all are.
        for place in range(len(chosen)):
            if chosen[place] < born:
                _write_candidate(population, chosen[place], survivors, place)
            elif chosen[place] != born + place:
                copy_row(members, chosen[place] - born, survivors, place)
        for place in range(len(chosen)):
            if chosen[place] != born + place:
                copy_row(survivors, place, members, place)
        population.genome.source = NOBODY
    members.count, population.candidates.count = len(chosen), 0


@inline
def replace(population: Population, member: int, candidate: int) -> None:
    """Put a candidate in a member's place. The place after the last member adds one.

    With DISCARD for the member, nothing changes.
    """
    members, candidates = population.members, population.candidates
    if population.phase != TELLING:
        raise SearchError("calls replace outside tell")
    if member == DISCARD:
        return
    if member != members.count:
        _check_member(population, member)
    elif member == len(members.fitness):
        raise SearchError("keeps more members than its size")
    _check_candidate(population, candidate)
    for other in range(candidates.count):
        if other != candidate and population.parents[other] == member:
            store_whole(population, other)
    copy_cases(members.passed[member], members.departed)
    _adopt(population, member, candidate)
    members.count = max(members.count, member + 1)
    if population.has_scheme:
        population.enter(members, member)


@inline
def victim(population: Population, rng: Stream, candidate: int = NOBODY) -> Any:
    """Return the member that the replacement scheme picks for a candidate, or DISCARD.

    In a batch of one, the candidate need not be named.
    """
    _check_member(population, 0)
    if population.scheme_sees_child:
        index = _victim_of(population, candidate, rng)
        if index == DISCARD:
            return index
    else:
        index = population.choose(population.members, rng)
    if not 0 <= index < population.members.count:
        raise ContractError("a replacement scheme chose a victim outside the population")
    return index


@inline
def reinforce(population: Population) -> None:
    """Have the constructor learn from the members."""
    _check_member(population, 0)
    population.reinforce(population.members)


@inline
def select_checked(select: Any, fitness: NDArray[Any], chosen: Indices, rng: Stream) -> None:
    _check_pool(chosen, len(fitness))
    select(fitness, chosen, rng)
    check_chosen(chosen, len(fitness))


@inline
def check_chosen(chosen: Indices, count: int) -> None:
    for pick in range(len(chosen)):
        if not 0 <= chosen[pick] < count:
            raise ContractError("a selection chose an index outside its pool")


@inline
def store_whole(population: Population, candidate: int) -> None:
    """Make a candidate independent of its parent."""
    _write_candidate(population, candidate, population.candidates, candidate)
    population.parents[candidate] = NOBODY


@inline
def load_member(population: Population, member: int) -> None:
    """Make the genome a member's, with its active genes marked, unless it is so already."""
    genome = population.genome
    if genome.source != member:
        take(population.members, member, genome)
        population.mark_active(genome)
        genome.source = member
    genome.handle = -abs(population.members.handle[member])


@inline
def _select_from(
    population: Population, fitness: NDArray[Any], chosen: Indices, rng: Stream
) -> None:
    _check_pool(chosen, len(fitness))
    if population.selection_sees_rows:
        members, candidates = population.members, population.candidates
        population.select_rows(members, candidates, population.excluded, len(fitness), chosen, rng)
    else:
        population.select(fitness, chosen, rng)
    check_chosen(chosen, len(fitness))


@inline
def _victim_of(population: Population, candidate: int, rng: Stream) -> Any:
    candidates = population.candidates
    if population.phase != TELLING or (candidate == NOBODY and candidates.count != 1):
        raise SearchError(
            "has a replacement scheme that reads the child, and so must call "
            "victim(population, rng, candidate), in tell"
        )
    row = 0 if candidate == NOBODY else candidate
    _check_candidate(population, row)
    lineage = population.lineage[row]
    count = int(lineage[0] != NOBODY) + int(lineage[1] != NOBODY)
    return population.choose_for_row(population.members, candidates, row, lineage[:count], rng)


@inline
def _check_pool(chosen: Indices, count: int) -> None:
    if len(chosen) and not count:
        raise SearchError("selects from nobody")


@inline
def _begin(population: Population, first: int, second: int) -> None:
    if population.phase != ASKING:
        raise SearchError("makes a candidate outside ask, or two in one call")
    population.phase = MADE
    if population.scheme_sees_child:
        row = population.candidates.count
        population.lineage[row, 0], population.lineage[row, 1] = first, second


@inline
def _check_member(population: Population, member: int) -> None:
    if not 0 <= member < population.members.count:
        raise SearchError("names a member that is not there")


@inline
def _check_candidate(population: Population, candidate: int) -> None:
    if not 0 <= candidate < population.candidates.count:
        raise SearchError("names a candidate that is not there")
    if population.parents[candidate] == DROPPED:
        raise SearchError("keeps a candidate that is worse than its cutoff")


@inline
def _adopt(population: Population, member: int, candidate: int) -> None:
    genome = population.genome
    _write_candidate(population, candidate, population.members, member)
    if genome.source == member and population.parents[candidate] == member:
        _redo_edits(population, candidate, genome.genes)
        genome.length = population.candidates.lengths[candidate]
        if population.is_new_program[candidate]:
            population.mark_active(genome)
    elif genome.source == member:
        genome.source = NOBODY


@inline
def _write_candidate(population: Population, candidate: int, target: Members, place: int) -> None:
    members, parent = population.members, population.parents[candidate]
    genes = target.genes[place]
    if parent == NOBODY:
        copy(
            population.candidates.genes[candidate], genes, population.candidates.lengths[candidate]
        )
    else:
        if genes.ctypes.data != members.genes[parent].ctypes.data:
            copy(members.genes[parent], genes, members.lengths[parent])
        _redo_edits(population, candidate, genes)
    copy_all_but_genes(population.candidates, candidate, target, place)


@inline
def _redo_edits(population: Population, candidate: int, genes: NDArray[np.int32]) -> None:
    edited, values = population.edited[candidate], population.values[candidate]
    for edit in range(population.edits[candidate]):
        genes[edited[edit]] = values[edit]
