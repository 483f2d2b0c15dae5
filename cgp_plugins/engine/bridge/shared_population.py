"""A `Population` with the operators of a toolbox, which both kernels and Python work on."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numba.core.types import float64, int64, void
from numpy.typing import NDArray

from ...api import signatures
from ...api.genome import NOBODY
from ...api.individual import Individual, fitness_of, objectives_of
from ...api.members import MEMBERS, Members, put
from ...api.objectives import checked_values
from ...api.optimizer import Toolbox
from ...api.population import DROPPED, Population, store_whole, victim
from ...api.scheme import SMALLEST_POPULATION, Scheme
from ...api.validation import admit
from ...errors import InputError, SearchError
from ...kernels.kernel import BoundKernel, CompiledKernel, inline, kernel
from ...kernels.snapshot import restore, snapshot
from ...kernels.state import State
from ...kernels.stream import STREAM
from .construction import Construct, learner_in
from .individuals import Individuals
from .python_operators import PythonOperators
from .python_scheme import PythonScheme
from .slots import adapter_in, is_compiled

_ROLES = {
    "create": signatures.CREATE,
    "mark_active": signatures.MARK_ACTIVE,
    "mutate": signatures.MUTATE,
    "mate": signatures.MATE,
    "reorder": signatures.MUTATE,
    "select": signatures.SELECT,
    "choose": signatures.CHOOSE,
    "enter": signatures.ENTER,
    "construct": signatures.CREATE,
    "reinforce": signatures.REINFORCE,
}
# What a function in a slot may read, since it cannot say.
_PYTHON_NEEDS = {"select": ("fitness", "genes"), "replace": ("cases", "size")}


class SharedPopulation:
    """It calls the operators in `slots`, and starts with the members that are `given`."""

    def __init__(
        self,
        toolbox: Toolbox,
        slots: Collection[str],
        size: int,
        batch: int,
        *,
        needs: Collection[str] = (),
        initial_count: int = 1,
        batches_per_generation: int = 1,
        given: Sequence[Individual] = (),
    ) -> None:
        self._toolbox, self._representation = toolbox, toolbox.representation
        self.needs = {*needs, *toolbox.task.needs}
        for slot in slots:
            adapter = adapter_in(toolbox, slot)
            self.needs.update(adapter.needs if adapter else _PYTHON_NEEDS.get(slot, ()))
            if adapter:
                adapter.initial.is_used = True
        if toolbox.task.objectives.total > 1:  # A front may want any candidate.
            self.needs |= {"fitness", "size"}
        self.is_described = bool(self.needs & {"cases", "size"})
        capacity = self._representation.capacity
        self.members: Members = toolbox.task.members(size, capacity, "cases" in self.needs)
        self.python = PythonOperators(self, toolbox)
        self._observe_scheme: Any = dict
        self._scheme_states: tuple[State, ...] = ()
        kernels = self._kernels(slots, initial_count)
        self.population = Population(
            self.members,
            batch,
            {role: kernels.get(role) or _absent(signature) for role, signature in _ROLES.items()},
            has_scheme="replace" in slots,
            batches_per_reorder=batches_per_generation if "reorder" in slots else 0,
            stores_genes="genes" in self.needs,
        )
        self.individuals = Individuals(self._representation, self.population)
        if given:
            self._start_with(given)

    def _kernels(self, slots: Collection[str], initial_count: int) -> dict[str, CompiledKernel]:
        toolbox, own = self._toolbox, self._representation.kernels
        kernels = {"create": own.create, "mark_active": own.mark_active}
        bound: dict[str, BoundKernel] = {}
        makers = ("individual", "population")
        if not (self._representation.has_kernels and all(is_compiled(toolbox, s) for s in makers)):
            bound["create"] = self.python.create(initial_count)
        for slot in {"mutate", "mate", "reorder", "select", "construct"}.intersection(slots):
            # A user's `clone` has to see each parent.
            is_cloned = slot in ("mutate", "mate") and not is_compiled(toolbox, "clone")
            if is_compiled(toolbox, slot) and not is_cloned:
                kernels[slot] = adapter_in(toolbox, slot).compiled
            else:
                bound[slot] = getattr(self.python, slot)()
        if "construct" in slots and isinstance(learner := learner_in(toolbox), Construct):
            kernels["reinforce"] = learner.reinforcer
        elif "construct" in slots:
            bound["reinforce"] = self.python.reinforce()
        if "replace" in slots:
            bound["choose"], bound["enter"] = self._start_scheme()
        return kernels | {role: CompiledKernel(bound[role], _ROLES[role]) for role in bound}

    def _start_scheme(self) -> tuple[BoundKernel, BoundKernel]:
        if len(self.members.fitness) < SMALLEST_POPULATION:
            raise InputError(f"A replacement scheme needs {SMALLEST_POPULATION} or more members.")
        adapter = adapter_in(self._toolbox, "replace")
        scheme = adapter.built if adapter else self._toolbox.replace
        if isinstance(scheme, BoundKernel):
            return scheme, _ignore.bind()
        scheme = scheme if isinstance(scheme, Scheme) else PythonScheme(scheme, self)
        choose, enter = scheme.start(self.members)
        self._scheme_states = choose.state, enter.state
        self._observe_scheme = partial(scheme.observe, choose.state)
        return choose, enter

    def observe(self) -> dict[str, float]:
        return self._observe_scheme() if self.members.count == len(self.members.fitness) else {}

    # Individuals from Python.

    def saved_state(self) -> dict[str, Any]:
        population, members, candidates = self.population, self.members, self.population.candidates
        rows, parents = range(candidates.count), population.parents
        for row in np.flatnonzero(parents[: candidates.count] >= 0).tolist():
            self._call(_store_whole, void(int64))(row)
        return {
            "members": list(self.individuals.members()),
            "candidates": [
                None if parents[row] == DROPPED else self.individuals.at(candidates, row)
                for row in rows
            ],
            "fitness": (members.fitness, candidates.fitness[: candidates.count]),
            "births": (members.birth, population.births),
            "unused": self.python.unused,
            "cutoff": population.cutoff,
            "scheme": snapshot(*self._scheme_states, without=[members]),
        }

    def restore_state(self, saved: dict[str, Any]) -> None:
        population, members, candidates = self.population, self.members, self.population.candidates
        self._fill(saved["members"])
        members.count, candidates.count = len(saved["members"]), len(saved["candidates"])
        for row, candidate in enumerate(saved["candidates"]):
            population.parents[row] = DROPPED if candidate is None else NOBODY
            if candidate is not None:
                self._write(candidates, row, candidate)
        members.fitness[:], candidates.fitness[: candidates.count] = saved["fitness"]
        (members.birth[:], population.births), population.cutoff = saved["births"], saved["cutoff"]
        self.python.unused = saved["unused"]
        restore(saved["scheme"], *self._scheme_states)

    def _fill(self, given: Sequence[Individual]) -> None:
        self.individuals.resize(len(given))
        self.individuals.listed = list(given)
        for row, member in enumerate(given):
            self._write(self.members, row, member)
            self.individuals.see(row, member)

    def _start_with(self, given: Sequence[Individual]) -> None:
        self._fill(given)
        self.members.birth[:], self.population.births = range(len(self.members.birth)), len(given)
        self._call(_introduce, void(int64))(len(given))

    def follow(self, given: Sequence[Individual]) -> bool:
        """Take in the one member of a list that may be new. Return False if there are several."""
        new = self.individuals.new_in(given)
        if new is None or len(new) > 1:
            return False
        for row in new:
            self.members.departed[:] = self.members.passed[row]
            self._write(self.members, row, given[row])
            self.individuals.listed[row] = given[row]
            self.individuals.see(row, given[row])
            self._enter(row)
        return True

    def set_candidates(self, given: Sequence[Individual]) -> None:
        table = self.population.candidates
        for row, candidate in enumerate(given):
            self._write(table, row, candidate)
        table.count, self.population.parents[:] = len(given), NOBODY

    def overwrite(self, place: int, individual: Individual) -> None:
        """Put an individual in a place of the candidates and then the members."""
        born = self.population.candidates.count
        table = self.population.candidates if place < born else self.members
        self._write(table, place if place < born else place - born, individual)

    def _write(self, table: Members, row: int, individual: Individual) -> None:
        genes, handle = (
            self._representation.genes_of(individual),
            self.individuals.remember(individual),
        )
        self._write_row(table, row, genes, fitness_of(individual), handle)
        # A user's loop may show a scheme members that it has not evaluated.
        if self._toolbox.task.ranks_by_cases and len(table.cases) and not individual.fitness.valid:
            table.fitness[row] = table.errors[row]
        if others := table.other_objectives.shape[1]:
            values = objectives_of(individual) or [np.inf] * (1 + others)
            table.other_objectives[row] = checked_values(values, 1 + others, "evaluate")[1:]

    def _call(self, function: Any, signature: Any) -> Any:
        return CompiledKernel(function.bind(self.population), signature).call

    @cached_property
    def victim(self) -> Any:
        return self._call(_victim, int64(STREAM))

    @cached_property
    def _enter(self) -> Any:
        return self._call(_enter_row, void(int64))

    @cached_property
    def _write_row(self) -> Any:
        bound = _write_row.bind(
            population=self.population,
            kernels=self._representation.kernels,
            evaluate=self._toolbox.built["evaluate"].compiled,
            is_described=self.is_described,
        )
        return CompiledKernel(bound, void(MEMBERS, int64, signatures.GENES, float64, int64)).call


@inline
def introduce(population: Population, count: int) -> None:
    """Make the first rows the members, and tell the scheme of each in turn."""
    for row in range(count if population.has_scheme else 0):
        population.members.count = row + 1
        population.enter(population.members, row)
    population.members.count = count


_introduce, _store_whole, _victim = kernel(introduce), kernel(store_whole), kernel(victim)


@kernel
def _enter_row(population: Population, row: int) -> None:
    population.members.birth[row] = population.births
    population.births += 1
    if population.has_scheme:
        population.enter(population.members, row)


@kernel(boundscheck=False)
def _write_row(
    state: State, table: Members, row: int, genes: NDArray[np.int32], fitness: float, handle: int
) -> None:
    genome = state.kernels.genome
    admit(state.kernels, genome, genes)
    put(table, row, genome)
    if state.is_described:
        state.evaluate(genome, table, row, signatures.UNSCORED)
    table.fitness[row], table.handle[row], state.population.genome.source = fitness, handle, NOBODY


@kernel
def _ignore(state: State, members: Members, row: int) -> None:
    pass


@kernel
def _refuse(state: State) -> None:
    raise SearchError("calls an operator that is not among its component's `uses`, or not chosen")


@cache
def _absent(signature: Any) -> CompiledKernel:
    # It reads no argument and returns nothing, so one compiled form serves every role.
    return CompiledKernel(_refuse.bind(), void()).in_role(signature)
