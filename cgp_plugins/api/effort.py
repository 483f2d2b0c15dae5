"""The evaluations that a compiled constructor makes of its own, which count in the run's budget."""

from ..kernels.kernel import inline
from ..kernels.state import Scratch
from .typed_state import TypedState

_UNLIMITED = 2**62


class Effort(Scratch, TypedState):
    """A constructor adds to `spent` for each program that it scores, up to `allowance`.

    The core sets both before each candidate, and leaves room for scoring that.
    """

    spent: int
    allowance: int

    def __init__(self) -> None:
        super().__init__(spent=0, allowance=_UNLIMITED)


@inline
def allow(effort: Effort, evaluations: int) -> None:
    effort.spent, effort.allowance = 0, max(evaluations, 0)


@inline
def collect(effort: Effort) -> int:
    """Return what a candidate has cost. Outside a run there is no limit."""
    effort.allowance = _UNLIMITED
    return effort.spent
