"""A `Search` as an `Optimizer`: DEAP's `generate` and `update`, derived from its two kernels."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba.core.types import boolean, int64, void

from ...api.component import Component
from ...api.effort import Effort, allow, collect
from ...api.individual import Individual, individuals_from
from ...api.members import check_room, copy_scores
from ...api.optimizer import Optimizer, Schedule, Search, Toolbox
from ...api.population import Population
from ...api.typed_state import TypedState
from ...api.validation import two_kernels
from ...errors import ContractError, SearchError
from ...kernels.kernel import BoundKernel, CompiledKernel, kernel
from ...kernels.snapshot import restore, snapshot
from ...kernels.stream import STREAM, Stream, current_stream
from .batches import ask_for_one, store_candidate, tell_batch
from .construction import ask_learner, learner_in
from .shared_population import SharedPopulation
from .slots import OPERATORS, Slot
from .toolbox_population import population_for

_SCHEDULE = [name for name in vars(Schedule) if not name.startswith("_")]


class CompiledSearch(TypedState):
    """A search's two kernels, and the population that they work on."""

    population: Population
    ask: Callable[[Population, Stream], bool]
    tell: Callable[[Population, Stream], None]
    skip: bool
    effort: Effort


class SearchOptimizer(Optimizer):
    """Its members are a plain list until a kernel needs them, and then a `SharedPopulation`."""

    _shared: SharedPopulation | None
    # What the toolbox held when `generate` and `update` were compiled, and the most candidates.
    _built_for: list[Any] | None
    _room: int

    def __init__(
        self, toolbox: Toolbox, search: Search, component: Component, slots: Sequence[Slot]
    ) -> None:
        self.search, self.name, self._slots = search, component.name, slots
        super().__init__(toolbox)
        self.needs = list(component.needs or ())
        for name in _SCHEDULE:
            setattr(self, name, getattr(search, name))
        if not all(isinstance(n, int | np.integer) and n > 0 for n in (search.size, search.batch)):
            raise ContractError(f"The optimizer {self.name!r} needs a size and a batch from 1 up")
        needs = [*self.needs, *getattr(toolbox.built.get("select"), "needs", ())]
        has_cases = "replace" in slots or "cases" in needs
        one_member = toolbox.task.members(1, 1, has_cases)
        check_room(max(search.size, search.batch), toolbox.representation.capacity, one_member)

    @property
    def toolbox(self) -> Toolbox:
        return self.search.toolbox

    @toolbox.setter
    def toolbox(self, toolbox: Toolbox) -> None:
        self.search.toolbox = toolbox

    @property
    def slots(self) -> list[Slot]:
        """The operators that it calls."""
        idle = self.search.idle_slots()
        return [slot for slot in self._slots if slot not in idle and hasattr(self.toolbox, slot)]

    @property
    def population(self) -> list[Individual]:
        return self._members if self._shared is None else self._shared.individuals.members()

    @population.setter
    def population(self, members: list[Individual]) -> None:
        self._members, self._shared = members, None

    @property
    def archive(self) -> list[Individual]:
        """What a colony's constructor has set aside."""
        return self._ask_learner("archive") or []

    def _ask_learner(self, method: str) -> Any:
        return ask_learner(self.toolbox, method) if "construct" in self._slots else None

    def start(self) -> None:
        super().start()
        self._kernels: tuple[BoundKernel, BoundKernel] | None = None
        self._ask_learner("start")

    @property
    def kernels(self) -> tuple[BoundKernel, BoundKernel]:
        if self._kernels is None:
            self._kernels = two_kernels(self.search.start(), f"The optimizer {self.name!r}")
        return self._kernels

    def observe(self) -> dict[str, float]:
        figures = self.search.observe(self.kernels[1].state) | (self._ask_learner("observe") or {})
        if (
            self._shared is None
            and len(self._members) >= self.search.size
            and "replace" in self._slots
        ):
            self._follow(self._members)
        return figures | (self._shared.observe() if self._shared else {})

    def share(
        self, batch: int = 0, needs: Sequence[str] = ()
    ) -> tuple[SharedPopulation, CompiledSearch]:
        """Move the members to a new population, and compile the search for that."""
        slots = self.slots
        shared = population_for(
            self.search,
            self.toolbox,
            [operator for operator in OPERATORS if operator.slot in slots],
            members=self.population,
            batch=batch,
            needs=[*self.needs, *needs],
        )
        self._shared, self._built_for = shared, None
        ask, tell = self.kernels
        arguments = shared.population._numba_type_, STREAM
        return shared, CompiledSearch(
            population=shared.population,
            ask=CompiledKernel(ask, boolean(*arguments)),
            tell=CompiledKernel(tell, void(*arguments)),
            skip=self.skip,
            effort=self._effort(),
        )

    def _effort(self) -> Effort:
        learner = learner_in(self.toolbox) if "construct" in self._slots else None
        return getattr(learner, "effort", None) or Effort()

    def _follow(self, members: list[Individual], batch: int = 0) -> SharedPopulation:
        """Take in what the user has done to the members and the slots since the last call."""
        shared, slots = self._shared, [*vars(self.toolbox).values()]
        is_fit = shared is not None and self._built_for == slots and batch <= self._room
        if shared is None or not (is_fit and shared.follow(members)):
            shared, state = self.share(batch, needs=["genes"])
            self._built_for, self._room = slots, max(self.search.batch, batch)
            self._ask = CompiledKernel(_ask_all.bind(state), int64(STREAM, int64)).call
            self._tell = CompiledKernel(_tell_all.bind(state), void(STREAM)).call
        return shared

    def generate(self) -> list[Individual]:
        members = self.population
        if self.has_initial_batch and not members:
            size = self.search.size
            return individuals_from("population", self.toolbox.population(n=size), size)
        shared = self._follow(members)
        self.spent = self._call(self._ask, self.allowance)
        return shared.individuals.candidates()

    def update(self, candidates: list[Individual]) -> None:
        members = self.population
        if self.has_initial_batch and not members:
            self.population = list(candidates)
        elif len(candidates):
            self._follow(members, len(candidates)).set_candidates(candidates)
            self._call(self._tell)

    def _call(self, compiled: Callable[..., Any], *arguments: int) -> Any:
        try:
            return compiled(current_stream(), *arguments)
        except Exception:
            with (
                self.named_in_faults()
            ):  # Entering it for each batch would cost as much as the call.
                raise

    def saved_state(self) -> dict[str, Any]:
        return {
            "kernels": snapshot(*(each.state for each in self.kernels)),
            "population": self._shared.saved_state() if self._shared else self._members,
        }

    def restore_state(self, saved: dict[str, Any]) -> None:
        restore(saved["kernels"], *(each.state for each in self.kernels))
        if isinstance(saved["population"], list):
            self.population = saved["population"]
        else:
            (self._shared or self._follow(self._members)).restore_state(saved["population"])

    @contextmanager
    def named_in_faults(self) -> Iterator[None]:
        """Put the optimizer's name in what its kernels raise, which has no traceback."""
        try:
            yield
        except SearchError as fault:
            raise ContractError(f"The optimizer {self.name!r} {fault}") from None
        except IndexError as fault:
            # The message is numba's own, and only a kernel that checks its indices raises it.
            is_checked = any(each.kernel.options.get("boundscheck") for each in self._kernels or ())
            if not is_checked or fault.args != ("index is out of bounds",):
                raise
            message = "or one of its operators reads a member or an entry that is not there"
            raise ContractError(f"The optimizer {self.name!r} {message}") from fault

    def __getstate__(self) -> dict[str, Any]:
        compiled = dict.fromkeys(("_shared", "_ask", "_tell", "_built_for"))
        return vars(self) | compiled | {"_members": self.population}


@kernel(boundscheck=False)
def _ask_all(state: CompiledSearch, rng: Stream, allowance: int) -> int:
    """Return the evaluations that making the candidates has cost."""
    population, is_last, spent = state.population, False, 0
    candidates = population.candidates
    candidates.count = 0
    while not is_last:
        allow(state.effort, allowance - spent - candidates.count - 1)
        is_last, is_new_program = ask_for_one(state.ask, population, rng)
        spent += collect(state.effort)
        candidates.fitness[candidates.count] = np.nan
        if state.skip and not is_new_program:
            copy_scores(population.members, population.genome.source, candidates, candidates.count)
        store_candidate(population, is_new_program, False)
    return spent


@kernel(boundscheck=False)
def _tell_all(state: CompiledSearch, rng: Stream) -> None:
    tell_batch(state.tell, state.population, rng)
