"""Check a genome that an operator has made, with its representation's `kernels`."""

import numpy as np
from numpy.typing import NDArray

from ..errors import ContractError
from ..kernels.kernel import inline
from ..kernels.state import State
from .code import check_code
from .genome import Genome, check_length, load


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
