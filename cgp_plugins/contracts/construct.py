"""Constructors, which build whole genomes in place of variation, and learn from their fitness."""

from collections.abc import Sequence
from typing import Any

from numba.core.types import void

from ..kernels.kernel import BoundKernel, Operator, kernel
from ..kernels.state import State
from . import signatures
from .faces import Face
from .genome import Pool
from .individual import Individual
from .lazy import lazy
from .representation import Representation

REINFORCE = void(Pool(1, 1)._numba_type_)  # (ants): the first `count` have just been scored


class Constructor:
    """A compiled constructor that learns. One that does not is just a kernel in the role CREATE."""

    stagnation = 0
    """The default number of iterations without improvement that ends a run; 0 is never."""

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        """Return kernels for CREATE and REINFORCE, with fresh state for a run."""
        raise NotImplementedError

    def observe(self, state: State) -> dict[str, float]:
        """Return figures for the logbook, from the state of the REINFORCE kernel."""
        return {}

    def archive(self, state: State) -> list[Individual]:
        """Return the individuals that it has set aside."""
        return []


class _Fixed(Constructor):
    def __init__(self, create: BoundKernel) -> None:
        self._create = create

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        return self._create, _learn_nothing.bind()


@kernel
def _learn_nothing(state: State, ants: Pool) -> None:
    pass


class Construct(Face):
    """Return a new individual."""

    accepts = (BoundKernel, Constructor)

    def __init__(self, representation: Representation, constructor: Constructor) -> None:
        self.representation, self.constructor = representation, constructor
        self.stagnation = constructor.stagnation

    @classmethod
    def around(cls, built: Any, toolbox: Any) -> Any:
        built = _Fixed(built) if isinstance(built, BoundKernel) else built
        return cls(toolbox.representation, built) if isinstance(built, Constructor) else built

    def start(self) -> None:
        """Forget what has been learnt."""
        self._scratch.clear()

    @lazy
    def _kernels(self) -> tuple[BoundKernel, BoundKernel]:
        return self.constructor.start()

    @lazy
    def operator(self) -> Operator:
        return Operator(self._kernels[0], signatures.CREATE)

    @lazy
    def reinforcer(self) -> Operator:
        return Operator(self._kernels[1], REINFORCE)

    def __call__(self) -> Individual:
        return self.representation.made_by(self.operator)

    def reinforce(self, ants: Sequence[Individual]) -> None:
        """Learn from one iteration's evaluated ants."""
        self.reinforcer.call(self.representation.pool_of(ants))

    def observe(self) -> dict[str, float]:
        return self.constructor.observe(self._kernels[1].state)

    def archive(self) -> list[Individual]:
        return self.constructor.archive(self._kernels[1].state)
