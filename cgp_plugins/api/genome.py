"""Genomes as kernels see them."""

import numpy as np
from numpy.typing import NDArray

from ..errors import ContractError
from ..kernels.arrays import copy
from ..kernels.kernel import inline
from .typed_state import TypedState

NOBODY = -1


class Genome(TypedState):
    """The first `length` of `genes`, to be changed through `set_gene`.

    `active` is 1 for each gene that the program read before those changes. They are logged, so
    that a loop can undo a mutation instead of copying the parent, which is the member `source`.
    Unless it `needs_size`, its code may have steps that no output depends on.
    """

    genes: NDArray[np.int32]
    length: int
    active: NDArray[np.uint8]
    source: int
    handle: int
    needs_size: bool
    # The log: the first `edits` of the genes in `edited` had the values in `old`.
    edits: int
    edited: NDArray[np.int32]
    old: NDArray[np.int32]
    is_edited: NDArray[np.uint8]

    def __init__(self, capacity: int) -> None:
        super().__init__(
            genes=np.zeros(capacity, np.int32),
            length=0,
            source=NOBODY,
            handle=0,
            needs_size=True,
            active=np.ones(capacity, np.uint8),
            edits=0,
            edited=np.zeros(capacity, np.int32),
            old=np.zeros(capacity, np.int32),
            is_edited=np.zeros(capacity, np.uint8),
        )


GENOME = Genome(1)._numba_type_


@inline
def set_gene(genome: Genome, index: int, value: int) -> None:
    """Change a gene, and log the change so that the loop can undo it."""
    at, edits = np.uint64(index), np.uint64(genome.edits)
    if at >= np.uint64(len(genome.genes)):
        raise ContractError("an operator set a gene outside the genome")
    # Only a gene's first change is kept, so the log cannot overflow.
    if not genome.is_edited[at]:
        genome.edited[edits], genome.old[edits] = index, genome.genes[at]
        genome.is_edited[at] = 1
        genome.edits += 1
    genome.genes[at] = value


@inline
def undo_edits(genome: Genome) -> None:
    for edit in range(genome.edits):
        at = np.uint32(genome.edited[edit])
        genome.genes[at] = genome.old[edit]
        genome.is_edited[at] = 0
    genome.edits = 0


@inline
def keep_edits(genome: Genome) -> None:
    for edit in range(genome.edits):
        genome.is_edited[genome.edited[edit]] = 0
    genome.edits = 0


@inline
def detach(genome: Genome, handle: int) -> None:
    """Keep the edits, so that the genome is no longer a member's."""
    keep_edits(genome)
    genome.source, genome.handle = NOBODY, handle


@inline
def has_active_edit(genome: Genome) -> bool:
    # Backwards, since Single mutation ends on its one active gene.
    for edit in range(genome.edits - 1, -1, -1):
        at = genome.edited[edit]
        if genome.active[at] and genome.genes[at] != genome.old[edit]:
            return True
    return False


@inline
def check_length(genome: Genome, length: int) -> None:
    if not 0 < length <= len(genome.genes):
        raise ContractError("an operator made a genome that is empty or longer than its limit")


@inline
def load(genome: Genome, genes: NDArray[np.int32], length: int) -> None:
    """Make the first `length` of `genes` the genome, with no edits logged."""
    check_length(genome, length)
    keep_edits(genome)
    copy(genes, genome.genes, length)
    genome.length = length
