"""Cases whose errors a user's own code gives: none is negative, and 0 is a pass."""

from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from ...api.members import Members
from ...errors import ContractError
from ...kernels.kernel import Kernel, inline
from ...kernels.state import State
from ...kernels.stream import Stream

MAX_CASES = 2**20
_FLOAT32 = np.finfo(np.float32)
_SMALLEST, _LARGEST = float(_FLOAT32.tiny), float(_FLOAT32.max)

users_errors: Any = None
"""`_copy_errors` calls this, and `writing_errors` makes copies in which it is a user's kernel."""


def case_bits(count: int) -> NDArray[np.uint64]:
    """Return words with a bit set for each of so many cases."""
    bits = np.arange(-(-count // 64) * 64) < count
    return np.packbits(bits, bitorder="little").view(np.uint64)


def checked_errors(returned: Any, count: int | None, source: str) -> NDArray[np.float64]:
    """Return a copy of what a function in Python gave for `count` cases, or for any number."""
    try:
        is_sized = hasattr(returned, "__len__")
        errors = np.array(returned if is_sized else list(returned), float)
    except (TypeError, ValueError):
        errors = np.empty(0)
    if errors.ndim == 2 and errors.shape[1] == 1:  # A program's outputs are a column.
        errors = errors.ravel()
    if errors.ndim != 1 or not len(errors) or len(errors) != (count or len(errors)):
        got = f"an array of shape {errors.shape}" if errors.size else f"{returned!r:.60}"
        cases = f"each of the {count} cases" if count else "each case"
        raise ContractError(f"{source} must give one number for {cases}, not {got}")
    return errors


@inline
def total_error(errors: NDArray[np.float64]) -> float:
    """Make NaN the worst error, and return the sum."""
    total = 0.0
    for case in range(len(errors)):
        if not np.isfinite(errors[case]):
            errors[case] = np.inf
        if errors[case] < 0:
            raise ContractError(
                "a case's error is negative. 0 is a pass and more is worse, so give the size of a "
                "difference, or by how much a reward falls short"
            )
        total += errors[case]
    return total


@inline
def set_cases(members: Members, row: int, errors: NDArray[np.float64]) -> None:
    """Fill in a row's `passed` and `case_errors`."""
    for word in range(len(members.cases)):
        passed = np.uint64(0)
        for bit, error in enumerate(errors[64 * word : 64 * word + 64]):
            passed |= np.uint64(error == 0) << np.uint64(bit)
        members.passed[row, word] = passed
    for case in range(members.case_errors.shape[1]):
        error = errors[case]
        # In float32 a small error must not become a pass, nor a large one infinite.
        is_kept = error == 0 or error == np.inf
        members.case_errors[row, case] = error if is_kept else min(max(error, _SMALLEST), _LARGEST)


def _copy_errors(state: State, program: Any, rng: Stream, errors: NDArray[np.float64]) -> None:
    returned = np.asarray(users_errors(state, program, rng))
    if len(returned) != len(errors) or returned.size != len(errors):
        raise ContractError("the fitness must give as many numbers as the problem has `cases`")
    for case, error in enumerate(returned.flat):
        errors[case] = error


@cache
def writing_errors(fitness: Kernel) -> Kernel:
    """Return a kernel that writes the fitness's errors into an array, whatever their type."""
    names = {**globals(), "users_errors": numba.njit(**fitness.options)(fitness.function)}
    return Kernel(FunctionType(_copy_errors.__code__, names), **fitness.options)
