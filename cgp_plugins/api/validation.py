"""Check what a component has made: its kernels, and a genome by its representation's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import ContractError
from ..kernels.kernel import BoundKernel, inline
from ..kernels.state import State
from .code import check_code
from .genome import Genome, check_length, load


def two_kernels(returned: Any, owner: str) -> tuple[BoundKernel, BoundKernel]:
    is_pair = isinstance(returned, tuple | list) and len(returned) == 2
    if not is_pair or not all(isinstance(each, BoundKernel) for each in returned):
        raise ContractError(
            f"{owner} must return two bound kernels from start, not {returned!r:.60}"
        )
    return returned[0], returned[1]


@inline
def admit(kernels: State, genome: Genome, genes: NDArray[np.int32]) -> None:
    """Load genes that Python code may have changed in any way."""
    load(genome, genes, len(genes))
    check_valid(kernels, genome)


@inline
def check_valid(kernels: State, genome: Genome) -> None:
    check_length(genome, genome.length)
    if not kernels.is_valid(genome):
        raise ContractError("an operator made an invalid genome: a gene or the length is wrong")


@inline
def decode_checked(kernels: State, genome: Genome) -> None:
    check_length(genome, genome.length)
    kernels.decode(genome, kernels.code)
    if not kernels.checks_own_code:
        check_code(kernels.code)
