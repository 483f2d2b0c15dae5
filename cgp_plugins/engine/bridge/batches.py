"""The core's side of a batch, which the loop and DEAP's `generate` and `update` share."""

from typing import Any

import numpy as np

from ...api.genome import NOBODY, check_length, detach, has_active_edit, undo_edits
from ...api.members import put
from ...api.population import ASKING, DROPPED, MADE, TELLING, Population, load_member
from ...errors import SearchError
from ...kernels.kernel import inline
from ...kernels.stream import Stream, below


@inline
def ask_for_one(ask: Any, population: Population, rng: Stream) -> tuple[bool, bool]:
    """Return whether the candidate ends its batch, and whether its program is not its parent's."""
    candidates, genome = population.candidates, population.genome
    population.phase = ASKING
    is_last = ask(population, rng)
    if population.phase != MADE:
        raise SearchError("has returned from ask without making a candidate")
    if not is_last and candidates.count + 1 >= len(candidates.fitness):
        raise SearchError(
            "has not ended a batch that is full. Return True from ask, or raise batch"
        )
    check_length(genome, genome.length)
    is_new_program = (
        genome.source == NOBODY
        or genome.length != population.members.lengths[genome.source]
        or has_active_edit(genome)
    )
    return is_last, is_new_program


@inline
def store_candidate(population: Population, is_new_program: bool, is_dropped: bool) -> None:
    """Store the genome that has just been made, and make it its parent's again."""
    candidates, genome = population.candidates, population.genome
    row, parent = np.uint64(candidates.count), genome.source
    candidates.count += 1
    if is_dropped:
        population.parents[row] = DROPPED
    elif parent == NOBODY or population.stores_genes:
        put(candidates, row, genome)
        population.parents[row] = NOBODY
    else:
        edited, values = population.edited[row], population.values[row]
        for edit in range(genome.edits):
            edited[edit] = genome.edited[edit]
            values[edit] = genome.genes[edited[edit]]
        population.parents[row], population.edits[row] = parent, genome.edits
        candidates.lengths[row], candidates.handle[row] = genome.length, genome.handle
        population.is_new_program[row] = is_new_program
    if parent != NOBODY:
        undo_edits(genome)
        genome.length = population.members.lengths[parent]


@inline
def tell_batch(tell: Any, population: Population, rng: Stream) -> None:
    candidates = population.candidates
    for row in range(candidates.count):
        candidates.birth[row] = population.births + row
    population.births += candidates.count
    population.phase = TELLING
    tell(population, rng)
    candidates.count = 0
    if population.batches_per_reorder:
        _reorder_members(population, rng)


@inline
def _reorder_members(population: Population, rng: Stream) -> None:
    """Rewrite their genes, and keep their scores. Each has its turn about once a generation."""
    members, genome = population.members, population.genome
    due = -(-members.count // population.batches_per_reorder)
    first = below(rng, members.count) if due < members.count else 0
    for turn in range(due):
        member = (first + turn) % members.count
        load_member(population, member)
        population.reorder(genome, rng)
        check_length(genome, genome.length)
        detach(genome, -abs(genome.handle))
        put(members, member, genome)
