"""A `Population` that both sides work on: kernels on its rows, and Python on `Individual`s."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numba.core.types import float64, int64, void
from numpy.typing import NDArray

from ...api import signatures
from ...api.child import child_in
from ...api.genome import NOBODY
from ...api.individual import Individual, fitness_of, objectives_of
from ...api.members import MEMBERS, Members, put
from ...api.objectives import checked_values
from ...api.population import DROPPED, ROLES, Population, Role, store_whole, victim
from ...api.scheme import Scheme
from ...api.validation import admit, two_kernels
from ...errors import ContractError, InputError, SearchError
from ...kernels.kernel import BoundKernel, CompiledKernel, Kernel, inline, kernel
from ...kernels.snapshot import restore, snapshot
from ...kernels.state import State
from ...kernels.stream import STREAM, Stream
from .evaluation import Evaluate
from .individuals import Individuals
from .parameters import parameters_of


class SharedPopulation:
    """It is made in two steps, since operators in Python need it before it can call them.

    `evaluate` is the task's own fitness, and `needs` is what the operators read of a candidate.
    """

    population: Population
    individuals: Individuals

    def __init__(self, evaluate: Evaluate, size: int, needs: Collection[str]) -> None:
        self._evaluate = evaluate
        self._task, self._representation = evaluate.task, evaluate.representation
        self.needs = {*needs, *self._task.needs}
        if self._task.objectives.total > 1:  # A front may want any candidate.
            self.needs |= {"fitness", "size"}
        self.needs_size_or_cases = bool(self.needs & {"cases", "size"})
        self.members = self._task.members(
            size, self._representation.capacity, "cases" in self.needs
        )
        self.unused: list[Individual] = []
        """What the toolbox's `population` has made, and the loop has not yet taken."""
        self._observe_scheme: Callable[[], dict[str, float]] = dict
        self._scheme_states: tuple[State, ...] = ()
        self.scheme_sees_child = False

    def start(
        self,
        members: Sequence[Individual],
        operators: Mapping[Role, CompiledKernel],
        scheme: Scheme | BoundKernel | None,
        *,
        batch: int = 1,
        batches_per_reorder: int = 0,
    ) -> None:
        """Take the first members, if any, and the kernels to call."""
        own = self._representation.kernels
        kernels = _absent_kernels().copy()
        kernels.update({"create": own.create, "mark_active": own.mark_active})
        kernels.update(operators)
        if scheme is not None:
            choose, enter = self._start_scheme(scheme)
            self.scheme_sees_child = "child" in parameters_of(choose)
            if self.scheme_sees_child:
                self.needs |= {"fitness", "genes"}
                kernels["choose_for_row"] = _for_row(choose)
            else:
                kernels["choose"] = CompiledKernel(choose, signatures.CHOOSE)
            kernels["enter"] = CompiledKernel(enter, signatures.ENTER)
        self.population = Population(
            self.members,
            batch,
            kernels,
            has_scheme=scheme is not None,
            scheme_sees_child=self.scheme_sees_child,
            selection_sees_rows="select_rows" in operators,
            batches_per_reorder=batches_per_reorder,
            stores_genes="genes" in self.needs,
        )
        self.individuals = Individuals(self._representation, self.population)
        if members:
            self._start_with(members)

    def _start_scheme(self, scheme: Scheme | BoundKernel) -> tuple[BoundKernel, BoundKernel]:
        fewest = Scheme.smallest_population
        if len(self.members.fitness) < fewest:
            raise InputError(f"A replacement scheme needs {fewest} or more members.")
        if isinstance(scheme, BoundKernel):
            return scheme, _ignore.bind()
        choose, enter = two_kernels(scheme.start(self.members), "A Scheme")
        self._scheme_states = choose.state, enter.state
        self._observe_scheme = partial(scheme.observe, choose.state)
        return choose, enter

    def observe(self) -> dict[str, float]:
        return self._observe_scheme() if self.members.count == len(self.members.fitness) else {}

    def saved_state(self) -> dict[str, Any]:
        population, members, candidates = self.population, self.members, self.population.candidates
        rows, parents = range(candidates.count), population.parents
        for row in np.flatnonzero(parents[: candidates.count] >= 0).tolist():
            self._call(_store_whole, void(int64))(row)
        saved = {
            "members": list(self.individuals.members()),
            "candidates": [
                None if parents[row] == DROPPED else self.individuals.at(candidates, row)
                for row in rows
            ],
            "fitness": (members.fitness, candidates.fitness[: candidates.count]),
            "births": (members.birth, population.births),
            "unused": self.unused,
            "cutoff": population.cutoff,
            "scheme": snapshot(*self._scheme_states, without=[members]),
        }
        if self.scheme_sees_child:
            saved["lineage"] = population.lineage[: candidates.count]
        if drawn := self._drawn_cases():
            saved["cases"] = drawn
        return saved

    def _drawn_cases(self) -> list[NDArray[Any]]:
        """Return the columns of cases, if scoring the genes again would not give them back."""
        if not (self._task.is_noisy and len(self.members.cases)):
            return []
        return [
            column[: table.count]
            for table in (self.members, self.population.candidates)
            for column in (table.passed, table.errors, table.case_errors)
        ]

    def restore_state(self, saved: dict[str, Any]) -> None:
        population, members, candidates = self.population, self.members, self.population.candidates
        self._fill(saved["members"])
        members.count, candidates.count = len(saved["members"]), len(saved["candidates"])
        for row, candidate in enumerate(saved["candidates"]):
            population.parents[row] = DROPPED if candidate is None else NOBODY
            if candidate is not None:
                self._write(candidates, row, candidate)
        members.fitness[:], candidates.fitness[: candidates.count] = saved["fitness"]
        members.birth[:], population.births = saved["births"]
        population.cutoff = saved["cutoff"]
        if self.scheme_sees_child:
            population.lineage[: candidates.count] = saved["lineage"]
        for index, column in enumerate(self._drawn_cases()):
            column[:] = saved["cases"][index]
        self.unused = saved["unused"]
        restore(saved["scheme"], *self._scheme_states)

    def _fill(self, given: Sequence[Individual]) -> None:
        self.individuals.resize(len(given))
        self.individuals.listed = list(given)
        for row, member in enumerate(given):
            self._write(self.members, row, member)
            self.individuals.see(row, member)

    def _start_with(self, given: Sequence[Individual]) -> None:
        self._fill(given)
        self.members.birth[:] = range(len(self.members.birth))
        self.population.births = len(given)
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
        """Each has the parents of the candidate that it is, or else of the one in its place."""
        table, lineage = self.population.candidates, self.population.lineage
        if self.scheme_sees_child:
            lineage[table.count :] = NOBODY
            made = {id(each): row for row, each in enumerate(self.individuals.candidates())}
            rows = [made.get(id(each), place) for place, each in enumerate(given)]
            lineage[: len(given)] = lineage[rows]
        for row, candidate in enumerate(given):
            self._write(table, row, candidate)
        table.count = len(given)
        self.population.parents[:] = NOBODY

    def set_child(self, child: Individual) -> None:
        """Make the only candidate a child from a user's loop, which names its own `parents`."""
        parents, places = getattr(child, "parents", ()), range(self.members.count)
        is_list = isinstance(parents, Sequence | np.ndarray) and len(parents) <= 2
        if not is_list or not all(isinstance(p, int | np.integer) and p in places for p in parents):
            raise ContractError(
                "child.parents must be a list of at most two indices of members, from 0 to "
                f"{places[-1]}, not {parents!r:.60}"
            )
        self.set_candidates([child])
        self.population.lineage[0, :] = NOBODY
        self.population.lineage[0, : len(parents)] = parents
        self.population.candidates.birth[0] = self.population.births

    def overwrite(self, place: int, individual: Individual) -> None:
        """Put an individual in a place of the candidates and then the members."""
        born = self.population.candidates.count
        if place < born:
            self._write(self.population.candidates, place, individual)
        else:
            self._write(self.members, place - born, individual)

    def _write(self, table: Members, row: int, individual: Individual) -> None:
        genes = self._representation.genes_of(individual)
        handle = self.individuals.remember(individual)
        self._write_row(table, row, genes, fitness_of(individual), handle)
        # A user's loop may show a scheme members that it has not evaluated.
        if self._task.ranks_by_cases and len(table.cases) and not individual.fitness.valid:
            table.fitness[row] = table.errors[row]
        if others := table.other_objectives.shape[1]:
            values = objectives_of(individual) or [np.inf] * (1 + others)
            table.other_objectives[row] = checked_values(values, 1 + others, "evaluate")[1:]

    def _call(self, function: Kernel, signature: Any) -> Any:
        return CompiledKernel(function.bind(self.population), signature).call

    @cached_property
    def victim(self) -> Callable[[Stream], int]:
        return self._call(_victim, int64(STREAM))

    @cached_property
    def _enter(self) -> Callable[[int], None]:
        return self._call(_enter_row, void(int64))

    @cached_property
    def _write_row(self) -> Callable[[Members, int, NDArray[np.int32], float, int], None]:
        bound = _write_row.bind(
            population=self.population,
            kernels=self._representation.kernels,
            evaluate=self._evaluate.compiled,
            needs_size_or_cases=self.needs_size_or_cases,
        )
        return CompiledKernel(bound, void(MEMBERS, int64, signatures.GENES, float64, int64)).call


@inline
def introduce(population: Population, count: int) -> None:
    """Make the first rows the members, and tell the scheme of each in turn."""
    if population.has_scheme:
        for row in range(count):
            population.members.count = row + 1
            population.enter(population.members, row)
    population.members.count = count


_introduce = kernel(introduce)
_store_whole = kernel(store_whole)


@kernel
def _victim(population: Population, rng: Stream) -> Any:
    return victim(population, rng)


def _for_row(choose: BoundKernel) -> CompiledKernel:
    bound = _show_child.bind(choose=CompiledKernel(choose, signatures.CHOOSE_FOR_CHILD))
    return CompiledKernel(bound, signatures.CHOOSE_FOR_ROW)


@kernel(boundscheck=False)
def _show_child(
    state: State, members: Members, table: Members, row: int, parents: NDArray[Any], rng: Stream
) -> Any:
    return state.choose(members, child_in(table, row, parents), rng)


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
    if state.needs_size_or_cases:
        state.evaluate(genome, table, row, signatures.UNSCORED)
    table.fitness[row], table.handle[row] = fitness, handle
    state.population.genome.source = NOBODY


@kernel
def _ignore(state: State, members: Members, row: int) -> None:
    pass


@kernel
def _refuse(state: State) -> None:
    raise SearchError(
        "calls an operator that is not among its component's `uses`, or not chosen. "
        "A crossover and a replacement scheme have to be named in `defaults` or a setting"
    )


@cache
def _absent_kernels() -> dict[Role, CompiledKernel]:
    # It reads no argument and returns nothing, so one compiled form serves every role.
    return {
        role: CompiledKernel(_refuse.bind(), void()).in_role(signature)
        for role, signature in ROLES.items()
    }
