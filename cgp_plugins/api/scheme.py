"""Replacement schemes, which pick the member that a child replaces."""

from ..kernels.kernel import BoundKernel
from ..kernels.state import State
from .members import Members


class Scheme:
    """A compiled replacement scheme that is told of each member that enters.

    One that need not be told is just a kernel in the role CHOOSE or CHOOSE_FOR_CHILD.
    """

    smallest_population = 3
    """The fewest members that a scheme is asked to choose among."""

    def start(self, members: Members) -> tuple[BoundKernel, BoundKernel]:
        """Return kernels for CHOOSE and ENTER, with fresh state for a run.

        If the first has a parameter named `child`, its role is CHOOSE_FOR_CHILD.
        """
        raise NotImplementedError

    def observe(self, state: State) -> dict[str, float]:
        """Return figures for the logbook, from the state of the CHOOSE kernel."""
        return {}
