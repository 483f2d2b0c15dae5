"""Constructors, which build whole genomes in place of variation, and learn from their fitness."""

from ..kernels.kernel import BoundKernel
from ..kernels.state import State
from .effort import Effort
from .individual import Individual


class Constructor:
    """A compiled constructor that learns. One that does not is just a kernel in the role CREATE."""

    stagnation = 0
    """The default number of iterations without improvement that ends a run; 0 is never."""
    calls_python = False
    """Whether the kernels that `start` has returned do."""
    effort: Effort | None = None
    """If it scores programs of its own, where it counts them."""

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        """Return kernels for CREATE and REINFORCE, with fresh state for a run."""
        raise NotImplementedError

    def start_from(self, state: State, starts: list[Individual]) -> None:
        """Learn from a run's starts, before the first ant. They are among the first ants too."""

    def observe(self, state: State) -> dict[str, float]:
        """Return figures for the logbook, from the state of the REINFORCE kernel."""
        return {}

    def archive(self, state: State) -> list[Individual]:
        """Return the individuals that it has set aside."""
        return []
