"""The setting `max_size`: a program over it is not run, and loses to any that is within it.

Among those that are over it the smaller wins, which leads a search down to the limit.
"""

import numpy as np

from ...api import signatures
from ...api.genome import Genome
from ...api.individual import Individual
from ...api.members import Members
from ...api.representation import Representation
from ...api.signatures import TOO_LARGE
from ...api.validation import decode_checked
from ...kernels.intrinsics import popcount
from ...kernels.kernel import CompiledKernel, kernel
from ...kernels.state import State

# What TOO_LARGE is to the fitness. The errors of cases are kept in float32.
TOO_LARGE_IN_A_CASE = 1e30


def is_too_large(individual: Individual, max_size: int | None) -> bool:
    return max_size is not None and individual.size > max_size


def objectives_over_limit(size: int, objectives: int) -> tuple[float, ...]:
    return (TOO_LARGE * size,) * objectives


def limited(
    evaluate: CompiledKernel, representation: Representation, max_size: int | None
) -> CompiledKernel:
    """Return a kernel in the role EVALUATE that calls the given one only within the limit."""
    if max_size is None:
        return evaluate
    bound = _evaluate_within.bind(
        evaluate=evaluate, kernels=representation.kernels, max_size=max_size
    )
    return CompiledKernel(bound, signatures.EVALUATE)


@kernel(boundscheck=False)
def _evaluate_within(
    state: State, genome: Genome, members: Members, row: int, cutoff: float
) -> None:
    needs_size, genome.needs_size = genome.needs_size, True
    decode_checked(state.kernels, genome)
    genome.needs_size = needs_size
    size = state.kernels.code.size
    if size <= state.max_size:
        state.evaluate(genome, members, row, cutoff)
        return
    members.size[row], members.fitness[row] = size, TOO_LARGE * size
    members.other_objectives[row] = TOO_LARGE * size
    members.case_errors[row] = np.float32(TOO_LARGE_IN_A_CASE * size)
    members.passed[row] = 0
    members.errors[row] = 0
    for word in members.cases:
        members.errors[row] += popcount(word)
