"""What a task tells an operator that looks ahead: how its error depends on each output and row."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numba.core.types import float32, void
from numpy.typing import NDArray

from ..kernels.arrays import aligned_zeros
from ..kernels.kernel import BoundKernel, CompiledKernel
from ..kernels.state import Scratch, SharedList
from .typed_state import TypedState

SAMPLE_ROWS, MAX_SAMPLES = 1024, 32
_LANES = 16

_TABLE = float32[:, ::1]
DERIVATIVES = void(_TABLE, _TABLE, _TABLE)


class Guide(Scratch, TypedState):
    """Samples of a task's training rows, with the derivatives of the error on each.

    `x[sample]` has a row of values for each input. `derivatives[sample](outputs, first, second)`
    fills the last two with the derivatives of each row's loss in each output, as shares of the
    mean loss. `apply[function](out, a, b, c, rows)` computes a function at those addresses.
    If it `is_boolean`, all values are 0 or 1. If it `has_intercept`, the task fits one itself.
    """

    x: NDArray[np.float32]
    derivatives: Any
    apply: Any
    is_boolean: bool
    has_intercept: bool
    training_rows: int

    def __init__(
        self,
        x: NDArray[Any],
        derivatives: Callable[[NDArray[np.intp]], BoundKernel],
        functions: Iterable[CompiledKernel],
        has_intercept: bool = False,
    ) -> None:
        """`derivatives` returns the kernel for a sample, given the numbers of its rows."""
        rows = min(SAMPLE_ROWS, len(x) + -len(x) % _LANES)
        count = min(MAX_SAMPLES, -(-len(x) // rows))
        # The last sample starts over, so that all are full.
        samples = np.resize(np.random.default_rng(0).permutation(len(x)), (count, rows))
        columns = aligned_zeros((count, x.shape[1], rows), np.float32)
        with np.errstate(over="ignore"):
            columns[:] = x[samples].swapaxes(1, 2)
        kernels = (CompiledKernel(derivatives(sample), DERIVATIVES) for sample in samples)
        super().__init__(
            x=columns,
            derivatives=SharedList(kernels),
            apply=SharedList(functions),
            is_boolean=x.dtype == bool,
            has_intercept=has_intercept,
            training_rows=len(x),
        )
