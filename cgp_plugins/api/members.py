"""A table of individuals as kernels see it: a row of genes and of scores for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernels.arrays import copy, sparse_zeros
from ..kernels.kernel import inline
from .genome import Genome, load
from .typed_state import TypedState

MAX_STORED_GENES = 500_000_000
MAX_CASE_BYTES = 2**31
NO_CASES = np.zeros(0, np.uint64)


class Members(TypedState):
    """The first `count` rows are in use. Row i has the first `lengths[i]` of `genes[i]`.

    `passed[i]` has a bit set for each case that it passes, among the bits set in `cases`, and
    `errors[i]` counts the others. `departed` is the `passed` of whom the last entrant replaced.
    In regression, `case_errors[i]` has the size of each case's error. `fitness[i]` is the first
    objective, and `other_objectives[i]` has the rest.
    `handle[i]` finds the row's Python object, as bridge/individuals.py describes.
    """

    count: int
    genes: NDArray[np.int32]
    lengths: NDArray[np.int64]
    fitness: NDArray[np.float64]
    other_objectives: NDArray[np.float64]
    size: NDArray[np.int64]
    birth: NDArray[np.int64]
    cases: NDArray[np.uint64]
    passed: NDArray[np.uint64]
    errors: NDArray[np.int64]
    departed: NDArray[np.uint64]
    case_errors: NDArray[np.float32]
    handle: NDArray[np.int64]

    def __init__(
        self,
        rows: int,
        capacity: int,
        cases: NDArray[np.uint64] = NO_CASES,
        graded_cases: int = 0,
        other_objectives: int = 0,
    ) -> None:
        lengths, errors, size, birth, handle = np.zeros((5, rows), np.int64)
        super().__init__(
            count=0,
            genes=sparse_zeros((rows, capacity), np.int32),
            lengths=lengths,
            fitness=np.zeros(rows),
            size=size,
            birth=birth,
            cases=cases,
            passed=np.zeros((rows, len(cases)), np.uint64),
            errors=errors,
            departed=np.zeros_like(cases),
            handle=handle,
            case_errors=np.zeros((rows, graded_cases), np.float32),
            other_objectives=np.zeros((rows, other_objectives)),
        )

    def alike(self, rows: int) -> "Members":
        """Return an empty table with the same columns."""
        widths = (each.shape[1] for each in (self.case_errors, self.other_objectives))
        return Members(rows, self.genes.shape[1], self.cases, *widths)

    def objectives_in(self, row: int) -> tuple[float, ...]:
        if not self.other_objectives.size:
            return (self.fitness.item(row),)
        return (self.fitness.item(row), *self.other_objectives[row].tolist())


MEMBERS = Members(1, 1)._numba_type_


def check_room(rows: int, capacity: int, one_member: Members) -> None:
    case_bytes = one_member.passed.nbytes + one_member.case_errors.nbytes
    if rows * case_bytes > MAX_CASE_BYTES:
        raise InputError(
            f"On a table this large, the population is at most {MAX_CASE_BYTES // case_bytes:,}."
        )
    if rows * capacity > MAX_STORED_GENES:
        raise InputError(
            f"This search would store {rows * capacity:,} genes, and the limit is "
            f"{MAX_STORED_GENES:,}. Use fewer members or fewer nodes."
        )


@inline
def take(members: Members, row: int, genome: Genome) -> None:
    """Copy a row's genes into a genome."""
    load(genome, members.genes[row], members.lengths[row])


@inline
def put(members: Members, row: Any, genome: Genome) -> None:
    """Copy a genome into a row, whose scores stay as they are."""
    copy(genome.genes, members.genes[row], genome.length)
    members.lengths[row], members.handle[row] = genome.length, genome.handle


@inline
def copy_cases(source: NDArray[np.uint64], target: NDArray[np.uint64]) -> None:
    if len(source) == 1:  # A call would cost more than so small a copy.
        target[0] = source[0]
    else:
        copy(source, target, len(source))


@inline
def copy_scores(source: Members, row: int, target: Members, place: int) -> None:
    old, new = np.uint64(row), np.uint64(place)
    target.fitness[new], target.size[new] = source.fitness[old], source.size[old]
    if len(source.cases):
        target.errors[new] = source.errors[old]
        copy_cases(source.passed[old], target.passed[new])
        if source.case_errors.shape[1]:
            copy(source.case_errors[old], target.case_errors[new], source.case_errors.shape[1])
    for objective in range(source.other_objectives.shape[1]):
        target.other_objectives[new, objective] = source.other_objectives[old, objective]


@inline
def copy_row(source: Members, row: int, target: Members, place: int) -> None:
    copy(source.genes[row], target.genes[place], source.lengths[row])
    copy_all_but_genes(source, row, target, place)


@inline
def copy_all_but_genes(source: Members, row: int, target: Members, place: int) -> None:
    old, new = np.uint64(row), np.uint64(place)
    target.lengths[new], target.birth[new] = source.lengths[old], source.birth[old]
    target.handle[new] = source.handle[old]
    copy_scores(source, row, target, place)
