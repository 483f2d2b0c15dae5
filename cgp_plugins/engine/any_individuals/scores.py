"""What a replacement scheme reads of a DEAP individual."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba.core.types import float64
from numpy.typing import NDArray

from ...api.individual import Individual, fitness_of
from ...errors import InputError
from ...kernels.kernel import CompiledKernel, kernel
from ...kernels.state import State
from ..custom.cases import checked_errors, total_error

Errors = NDArray[np.float64]


def errors_of(individual: Any, cases: int | None) -> Errors:
    """Return its error on each of so many cases. None is any number of them."""
    if cases == 0:
        return np.empty(0)
    if not hasattr(individual, "case_errors"):
        raise InputError("An individual has no case_errors. Set them whenever you set its fitness.")
    errors = checked_errors(individual.case_errors, cases, "case_errors")
    summed(errors)
    return errors


def aggregate_of(individual: Any, errors: Errors) -> float:
    """Return the number that ranks it, of which less is better.

    That is its fitness, if that is one number. Otherwise it is the sum of its errors, or without
    cases its first objective.
    """
    values = len(individual.fitness.wvalues)
    if values == 1 or (values and not len(errors)):
        return fitness_of(individual)
    if not len(errors):
        raise InputError("A replacement scheme needs evaluated individuals. Set fitness.values.")
    return summed(errors)


def size_of(individual: Any) -> int:
    return individual.size if isinstance(individual, Individual) else len(individual)


def summed(errors: Errors) -> float:
    """Refuse a negative error, turn NaN into infinity in place, and return the sum."""
    return _compiled_sum()(errors)


@cache
def _compiled_sum() -> Callable[[Errors], float]:
    return CompiledKernel(_sum.bind(), float64(float64[::1])).call


@kernel(boundscheck=False)
def _sum(state: State, errors: Errors) -> float:
    return total_error(errors)
