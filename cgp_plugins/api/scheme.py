"""Replacement schemes, which pick the member that a child replaces."""

from ..kernels.kernel import BoundKernel
from ..kernels.state import State
from .members import Members


class Scheme:
    """A compiled replacement scheme that is told of each member that enters.

    One that need not be told is just the first of its two kernels.
    """

    smallest_population = 3
    """The fewest members that a scheme is asked to choose among."""

    def start(self, members: Members) -> tuple[BoundKernel, BoundKernel]:
        """Return two bound kernels, with fresh state for a run of `len(members.fitness)` members.

        The first takes (state, members, rng), or (state, members, child, rng), and returns the
        victim. The second takes (state, members, index) of each member that has entered.
        """
        raise NotImplementedError

    def observe(self, state: State) -> dict[str, float]:
        """Return figures for the logbook, from the state of the first kernel."""
        return {}
