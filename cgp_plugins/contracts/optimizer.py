"""Optimizers: ask and tell, and optionally the same search as a compiled loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..kernels.kernel import Kernel
from ..kernels.state import State
from .genome import Pool
from .individual import Individual


class Loop(NamedTuple):
    """`step` and `update` are kernels of (state, ledger), in the roles that ledger.py names.

    A loop whose step leaves nothing to take in needs no `update`.
    """

    state: State
    step: Kernel
    update: Kernel | None
    population: Pool
    observe: Callable[[], dict[str, float]] = dict


class Optimizer(ABC):
    """Reads its operators from `self.toolbox` each time, so that a user can swap them."""

    slots: Sequence[str] = ()
    """The toolbox's operators that its compiled loop calls."""
    has_initial_batch = True
    """Whether the first batch is generation 0, rather than the first generation."""
    batches_per_generation = 1
    skip = False
    """Whether a candidate that already has a fitness is left unevaluated and uncounted."""
    stagnation = 0
    """The default number of generations without improvement that ends a run; 0 is never."""

    def __init__(self, toolbox: Any) -> None:
        self.toolbox = toolbox
        self.population: list[Individual] = []

    def start(self) -> None:
        """Forget any earlier search. This also runs before the first one."""
        self.population = []

    @abstractmethod
    def generate(self) -> list[Individual]:
        """Return one or more candidates."""

    @abstractmethod
    def update(self, candidates: list[Individual]) -> None:
        """Take in the evaluated candidates. The last batch of a run may be short."""

    def observe(self) -> dict[str, float]:
        """Return further figures for the logbook."""
        return {}

    def loop(self, judge: State, faces: dict[str, Any]) -> Loop:
        """Return a fresh compiled search, which draws the same random numbers as ask and tell.

        `faces` has those of `evaluate` and of each of `slots`. An optimizer need not have a loop.
        """
        raise NotImplementedError
