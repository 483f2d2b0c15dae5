"""The adapter of a constructor, and who learns from a colony's ants."""

from collections.abc import Sequence
from typing import Any

from ...api import signatures
from ...api.constructor import Constructor
from ...api.individual import Individual, fitness_of
from ...api.members import Members
from ...api.optimizer import Toolbox
from ...kernels.kernel import BoundKernel, CompiledKernel, kernel
from ...kernels.lazy import lazy
from ...kernels.snapshot import restore, snapshot
from ...kernels.state import State
from .deap_operators import Adapter


class Construct(Adapter):
    """Return a new individual."""

    accepts = (BoundKernel, Constructor)

    def __init__(self, toolbox: Toolbox, built: BoundKernel | Constructor) -> None:
        super().__init__(toolbox, built)
        self._constructor = built if isinstance(built, Constructor) else Constructor()
        self.stagnation = self._constructor.stagnation
        self.effort = self._constructor.effort

    def start(self) -> None:
        """Forget what has been learnt."""
        self._scratch.clear()

    @lazy
    def kernels(self) -> tuple[BoundKernel, BoundKernel]:
        if isinstance(self.built, Constructor):
            return self.built.start()
        return self.built, _learn_nothing.bind()

    @property
    def has_kernel(self) -> bool:  # type: ignore[override]
        return bool(self.kernels) and not self._constructor.calls_python

    @lazy
    def compiled(self) -> CompiledKernel:
        return CompiledKernel(self.kernels[0], signatures.CREATE)

    @lazy
    def reinforcer(self) -> CompiledKernel:
        return CompiledKernel(self.kernels[1], signatures.REINFORCE)

    def __call__(self) -> Individual:
        return self.representation.made_by(self.compiled, self._stream())

    def reinforce(self, ants: Sequence[Individual]) -> None:
        """Learn from one iteration's evaluated ants."""
        table = Members(len(ants), self.representation.capacity)
        for row, ant in enumerate(ants):
            genes = self.representation.genes_of(ant)
            self.representation.read(genes)  # This refuses invalid genes.
            table.genes[row, : len(genes)], table.lengths[row] = genes, len(genes)
            table.fitness[row] = fitness_of(ant)
        table.count = len(ants)
        self.reinforcer.call(table)

    def start_from(self, starts: list[Individual]) -> None:
        self._constructor.start_from(self.kernels[1].state, starts)

    def saved_state(self) -> Any:
        return snapshot(*(each.state for each in self.kernels))

    def restore_state(self, saved: Any) -> None:
        restore(saved, *(each.state for each in self.kernels))

    def observe(self) -> dict[str, float]:
        return self._constructor.observe(self.kernels[1].state)

    def archive(self) -> list[Individual]:
        return self._constructor.archive(self.kernels[1].state)


@kernel
def _learn_nothing(state: State, ants: Members) -> None:
    pass


def learner_in(toolbox: Toolbox) -> Any:
    """Return what is in the `construct` slot, unless that only wraps the one that was there."""
    registered = getattr(toolbox.construct, "func", None)
    return registered if hasattr(registered, "reinforce") else toolbox.built["construct"]


def ask_learner(toolbox: Toolbox, method: str, *arguments: Any) -> Any:
    """Call one of its methods. A constructor in plain Python need not have them."""
    learner = learner_in(toolbox)
    return getattr(learner, method)(*arguments) if hasattr(learner, method) else None
