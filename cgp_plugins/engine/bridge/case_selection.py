"""Selections that read more of each member than its fitness, such as its cases."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core.types import void
from numpy.typing import NDArray

from ...api import signatures
from ...api.genome import NOBODY
from ...api.individual import Individual, fitness_of, objectives_of
from ...api.members import MEMBERS, Members, copy_all_but_genes
from ...api.optimizer import Toolbox
from ...api.population import SURVIVORS, check_chosen
from ...api.validation import admit
from ...errors import ContractError
from ...kernels.kernel import BoundKernel, CompiledKernel, kernel
from ...kernels.lazy import lazy
from ...kernels.state import State
from ...kernels.stream import Stream
from .cases import give_cases
from .deap_operators import Select
from .parameters import parameters_of

# What is known of individuals that are gone is dropped once it has grown to so many pools.
_POOLS_KEPT = 4


class AnySelect(Select):
    """Gives each selection the adapter that suits what it reads."""

    @classmethod
    def around(cls, built: Any, toolbox: Toolbox, needs: Sequence[str] | None = None) -> Any:
        has_cases = "cases" in (needs or ())
        if isinstance(built, BoundKernel) and "members" in parameters_of(built):
            if "genes" in (needs or ()):
                raise ContractError(
                    "a selection kernel sees only scores. Take genes out of its needs, or write "
                    "it in Python"
                )
            return TableSelect(toolbox, built, needs or ())
        if has_cases and not isinstance(built, BoundKernel):
            return TableSelect(toolbox, built, [*(needs or ()), "genes"])
        return Select.around(built, toolbox, needs)


class TableSelect(Select):
    """A kernel that takes `members`, or a Python function that needs cases.

    The loop has their scores at hand. For a call from Python it finds them, once for each genome.
    """

    signature = signatures.SELECT_MEMBERS

    def __init__(self, toolbox: Toolbox, built: Any, needs: Sequence[str]) -> None:
        super().__init__(toolbox, built)
        # One that is the best on a case may be chosen however bad its fitness, so none is cut off.
        self.needs = [*needs, "fitness"]
        self.has_kernel = isinstance(built, BoundKernel)
        self._evaluate = toolbox.built["evaluate"]

    def start(self) -> None:
        """Forget the scores that it has found."""
        self._scratch.pop("_known", None)

    def in_loop(self, members: Members, batch: int) -> BoundKernel:
        """Return a kernel in the role SELECT_ROWS."""
        pool = _scores_like(members, len(members.fitness) + batch)
        return _select_rows.bind(select=self.compiled, pool=pool)

    def __call__(self, individuals: Sequence[Individual], k: int) -> list[Individual]:
        if k and not individuals:
            raise ContractError("select was given no individuals")
        if not individuals:
            return []
        table = self._table_of(individuals)
        if not self.has_kernel:
            give_cases(individuals, table)
            return list(self.built(individuals, k))
        chosen = np.zeros(k, np.int64)
        self.compiled.call(table, chosen, self._stream())
        check_chosen(chosen, table.count)
        return [individuals[index] for index in chosen.tolist()]

    def _table_of(self, individuals: Sequence[Individual]) -> Members:
        values = [objectives_of(each) for each in individuals]
        width = len(values[0])
        if not width or any(len(each) != width for each in values):
            raise ContractError("select was given an individual that has no fitness")
        table = _scores_like(self._scored, len(individuals), width - 1)
        table.count = len(individuals)
        table.fitness[:] = [fitness_of(each) for each in individuals]
        others = np.array(values)[:, 1:]
        table.other_objectives[:] = np.where(np.isnan(others), np.inf, others)
        if {"cases", "size"}.intersection(self.needs):
            columns = zip(*self._scores_of(individuals), strict=True)
            table.size[:], table.errors[:], table.passed[:], table.case_errors[:] = columns
        return table

    def _scores_of(self, individuals: Sequence[Individual]) -> list[tuple[Any, ...]]:
        known, row = self._known, self._scored
        keys = [each.genes.tobytes() for each in individuals]
        if len(known) > _POOLS_KEPT * len(keys):
            for key in known.keys() - keys:
                del known[key]
        for key, individual in zip(keys, individuals, strict=True):
            if key not in known:
                self._score(self.representation.genes_of(individual), row)
                cases = row.passed[0].copy(), row.case_errors[0].copy()
                known[key] = row.size[0], row.errors[0], *cases
        return [known[key] for key in keys]

    @lazy
    def _known(self) -> dict[bytes, tuple[Any, ...]]:
        return {}

    @lazy
    def _scored(self) -> Members:
        row: Members = self._evaluate.task.members(1, 1, "cases" in self.needs)
        return row

    @lazy
    def _score(self) -> Any:
        bound = _score.bind(kernels=self.representation.kernels, evaluate=self._evaluate.compiled)
        return CompiledKernel(bound, void(signatures.GENES, MEMBERS)).call


def _scores_like(members: Members, rows: int, other_objectives: int | None = None) -> Members:
    """Return a table with the same scores, and no room for genes."""
    if other_objectives is None:
        other_objectives = members.other_objectives.shape[1]
    return Members(rows, 1, members.cases, members.case_errors.shape[1], other_objectives)


@kernel(boundscheck=False)
def _score(state: State, genes: NDArray[np.int32], table: Members) -> None:
    admit(state.kernels, state.kernels.genome, genes)
    state.evaluate(state.kernels.genome, table, 0, signatures.UNSCORED)


@kernel(boundscheck=False)
def _select_rows(
    state: State,
    members: Members,
    candidates: Members,
    excluded: int,
    count: int,
    chosen: NDArray[np.int64],
    rng: Stream,
) -> None:
    """Show the selection the same pool whose fitness any other would see."""
    pool = state.pool
    if excluded == NOBODY:
        state.select(members, chosen, rng)
    elif excluded == SURVIVORS:
        for row in range(candidates.count):
            copy_all_but_genes(candidates, row, pool, row)
        for row in range(candidates.count, count):
            copy_all_but_genes(members, row - candidates.count, pool, row)
        pool.count = count
        state.select(pool, chosen, rng)
    else:
        copy_all_but_genes(members, excluded, pool, 0)
        copy_all_but_genes(members, count, members, excluded)
        members.count = count
        state.select(members, chosen, rng)
        members.count = count + 1
        copy_all_but_genes(pool, 0, members, excluded)
