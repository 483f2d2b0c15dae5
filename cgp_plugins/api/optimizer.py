"""The two ways to write an optimizer: as a pair of kernels, or with ask and tell in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any, TypeVar

from deap import base

from ..errors import InputError
from ..kernels.kernel import BoundKernel
from ..kernels.state import State
from .individual import Individual, objectives_of
from .problem import Task
from .representation import Representation


class Toolbox(base.Toolbox):  # type: ignore[misc]
    """A DEAP toolbox, with the parts that its operators were made of.

    `make_toolbox` returns one, and the `build` of each operator and optimizer is given it.
    """

    task: Task
    usual_task: Task | None = None
    """The task with the usual split, if the optimizer has chosen to hold out no rows."""
    representation: Representation
    optimizer: "Optimizer"
    components: dict[str, str]
    """The name of the component of each kind."""
    settings: dict[str, Any]
    """All that the run was made with, defaults included."""
    max_size: int | None = None
    """The run's limit on the active nodes, unless a component has taken over that setting."""
    primitive_set: Any = None
    """What was read from DEAP's `PrimitiveSet`, if `functions` was one."""
    built: dict[str, Any]
    """What was made for each slot, whatever has been registered since."""
    last_population: tuple[Sequence[Individual], Sequence[Individual]] = ((), ())
    """The population that the last run returned, and a copy by which to notice edits to it."""

    register: Callable[..., None]
    unregister: Callable[[str], None]
    decorate: Callable[..., None]

    individual: Callable[[], Individual]
    population: Callable[..., list[Individual]]
    clone: Callable[[Individual], Individual]
    map: Callable[..., Iterable[Any]]
    evaluate: Callable[[Individual], tuple[float, ...]]
    case_errors: Callable[[Individual], tuple[float, ...]]
    generate: Callable[[], list[Individual]]
    update: Callable[[list[Individual]], None]
    # Each of these is there only if a component of its kind was chosen.
    mutate: Callable[[Individual], tuple[Individual]]
    mate: Callable[[Individual, Individual], tuple[Individual, Individual]]
    reorder: Callable[[Individual], tuple[Individual]]
    select: Callable[[Sequence[Individual], int], list[Individual]]
    replace: Callable[..., int | None]
    construct: Callable[[], Individual]


class Schedule:
    """How the candidates of an optimizer are counted."""

    has_initial_batch = True
    """Whether the first batch is generation 0, rather than the first generation."""
    batches_per_generation = 1
    skip = False
    """Whether a candidate that already has a fitness is left unevaluated and uncounted."""
    stagnation = 0
    """The default number of generations without improvement that ends a run; 0 is never."""
    max_evaluations: int | None = None
    """The budget of a run that has no limit, if it is not the usual one."""
    stop_below: float | None = None
    """The default of that limit, if it is not the problem's."""


class Search(Schedule):
    """A compiled optimizer. Its kernels work on a `Population`, through `mutant`, `keep`
    and the like.
    """

    size = 1
    """The most members. With an initial batch, the core starts with so many random ones."""
    batch = 1
    """The most candidates in a batch."""
    toolbox: Toolbox
    """The toolbox that it is about to run with."""

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        """Return kernels for ASK and TELL, with fresh state for a run."""
        raise NotImplementedError

    def observe(self, state: State) -> dict[str, float]:
        """Return figures for the logbook, from the state of the TELL kernel."""
        return {}

    def idle_slots(self) -> Sequence[str]:
        """Name the slots that its component `uses`, but that its settings leave uncalled."""
        return ()


class Optimizer(Schedule, ABC):
    """An optimizer in Python: `generate` asks it for candidates, and `update` tells it of them.

    It reads its operators from `self.toolbox` each time, so that a user can swap them.
    One that scores programs itself, within `generate`, adds their number to `spent`. That must
    stay under `allowance`, which leaves room for the candidates.
    """

    spent = 0
    allowance = 2**62
    is_solved = False
    """Whether it knows that there is nothing better to find."""
    keeps_front = False
    """Whether its `front` is asked for even in a run of one objective."""
    uses_workers = False
    workers: Executor | None = None
    """If it `uses_workers`, those of the run's `jobs` or `executor`."""
    warm_up: Callable[[], Any] | None = None
    """A run like those that it will make of its own. A second process compiles its kernels."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.toolbox = toolbox
        self.population: list[Individual] = []

    def start(self) -> None:
        """Forget any earlier search. This also runs before the first one."""
        self.population = []

    def start_from(self, starts: Sequence[Individual]) -> None:
        """Hear of a run's starts. They take the places of the first candidates in any case."""

    def details(self, result: Individual) -> dict[str, Any]:
        """Return further figures for the run's result, which is the member that it chose."""
        return {}

    @abstractmethod
    def generate(self) -> list[Individual]:
        """Return one or more candidates."""

    @abstractmethod
    def update(self, candidates: list[Individual]) -> None:
        """Take in the evaluated candidates. The last batch of a run may be short."""

    def observe(self) -> dict[str, float]:
        """Return further figures for the logbook."""
        return {}

    def front(self, candidates: Sequence[Individual]) -> list[int] | None:
        """Return the places of those that make up the result's front, the smallest first.

        The candidates include its population. None leaves it to the run's objectives.
        """
        return None

    def final(self, choice: Individual) -> Individual | None:
        """Return what the result's model is made of, if that is not the choice itself.

        It may have learnt from the test rows, so no figure is taken from it.
        """
        return None

    def choose(self, front: Sequence[Individual]) -> int:
        """Return the place of the run's result in its front. By default it has the least error."""
        return min(range(len(front)), key=lambda at: objectives_of(front[at]))


R = TypeVar("R", bound=Representation)


def require(toolbox: Toolbox, kind: type[R], user: str) -> R:
    """Return the toolbox's representation, for a component that works on one kind alone."""
    if not isinstance(toolbox.representation, kind):
        raise InputError(
            f"{user} works on the {kind.name} representation, not on "
            f"{toolbox.representation.name}. Set representation={kind.name}, or choose another."
        )
    return toolbox.representation
