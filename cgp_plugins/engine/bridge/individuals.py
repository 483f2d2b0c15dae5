"""The rows of a population as `Individual`s, which are made only when Python asks for them.

A row's `handle` is the key of its object. A negative one is that of its nearest ancestor that has
an object, so that a user's attributes pass down through compiled operators too. 0 is none.
"""

import math
import operator
from collections.abc import Sequence
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...api.individual import Fitness, Individual, clone, set_objectives
from ...api.members import Members
from ...api.population import Population
from ...api.representation import Representation

_SPARE_OBJECTS = 64


def _is_plain(individual: Individual, weights: tuple[float, ...]) -> bool:
    """Whether it has nothing of a user's to pass on: no class, no weights and no attribute."""
    is_ours = type(individual) is Individual and type(individual.fitness) is Fitness
    return is_ours and individual.fitness.expected_weights == weights and not vars(individual)


class Individuals:
    def __init__(self, representation: Representation, population: Population) -> None:
        self._representation, self._population = representation, population
        self._members = members = population.members
        self._objects: dict[int, Individual] = {}
        self._handles = count(1)
        self._limit = 2 * (len(population.pool) + _SPARE_OBJECTS)
        self.listed: list[Individual] = []
        """The list of members that was last handed out, which its holder may have edited."""
        # What was in it then: each member, its fitness, and its handle.
        self._seen: list[Any] = []
        self._seen_fitness: list[Any] = []
        self._seen_handles = np.zeros_like(members.handle)

    def remember(self, individual: Individual) -> int:
        """Return a new handle for it."""
        if len(self._objects) > self._limit:
            population = self._population
            rows = self._members.handle, population.candidates.handle, [population.genome.handle]
            in_use = self._objects.keys() & np.abs(np.concatenate(rows)).tolist()
            self._objects = {handle: self._objects[handle] for handle in in_use}
        handle = next(self._handles)
        self._objects[handle] = individual
        return handle

    def _descendant(self, handle: int, genes: NDArray[np.int32]) -> Individual:
        if not handle or _is_plain(self._objects[-handle], self._representation.weights):
            return Individual(self._representation, genes)
        child = clone(self._objects[-handle])
        child.representation, child.genes = self._representation, genes.copy()
        child.fitness.wvalues = ()
        return child

    def copy_being_made(self) -> Individual:
        genome = self._population.genome
        return self._descendant(-abs(genome.handle), genome.genes[: genome.length])

    def being_made(self) -> Individual:
        genome = self._population.genome
        if genome.handle <= 0:
            genome.handle = self.remember(self.copy_being_made())
        return self._objects[genome.handle]

    def at(self, table: Members, row: int) -> Individual:
        """A row whose fitness is NaN has not been scored."""
        if (handle := table.handle.item(row)) > 0:
            individual = self._objects[handle]
        else:
            individual = self._descendant(handle, table.genes[row, : table.lengths.item(row)])
            table.handle[row] = self.remember(individual)
            known = vars(self._objects[-handle]) if handle and table is self._members else {}
            if known.get("birth") == table.birth.item(row):  # The same member, but reordered.
                vars(individual).update(known)
        if not individual.fitness.wvalues and not math.isnan(table.fitness.item(row)):
            set_objectives(individual, table.objectives_in(row))
        return individual

    def candidates(self) -> list[Individual]:
        table = self._population.candidates
        return [self.at(table, row) for row in range(table.count)]

    def members(self, rows: int | None = None) -> list[Individual]:
        """Return the members. The list is a new one if they have changed."""
        rows = self._members.count if rows is None else rows
        handles = self._members.handle[:rows]
        if handles.tobytes() == self._seen_handles[: len(self._seen)].tobytes():
            return self.listed
        if not self._seen and not handles.any():
            return self._first_members(rows)
        changed = ((handles != self._seen_handles[:rows]) | (handles == 0)).nonzero()[0].tolist()
        self.resize(rows)
        for row in changed:
            self.see(row, self.at(self._members, row))
        self.listed = self._seen.copy()
        return self.listed

    def _first_members(self, rows: int) -> list[Individual]:
        """Make all their objects at once, as the end of a compiled run does. It is `at`, faster."""
        table, representation = self._members, self._representation
        scores = np.column_stack([table.fitness, table.other_objectives])[:rows].tolist()
        for genes, length, objectives in zip(
            table.genes, table.lengths.tolist(), scores, strict=False
        ):
            member = Individual(representation, genes[:length])
            if not math.isnan(objectives[0]):
                set_objectives(member, objectives)
            self._seen.append(member)
            self._seen_fitness.append(member.fitness.wvalues)
        handles = list(islice(self._handles, rows))
        self._objects.update(zip(handles, self._seen, strict=True))
        table.handle[:rows] = self._seen_handles[:rows] = handles
        self.listed = self._seen.copy()
        return self.listed

    def entered(self, row: int) -> list[Individual]:
        """Return the members, of which only one has changed."""
        if row >= len(self._seen):  # A scheme hears of the first ones in turn, once all are there.
            return self.members(int(np.count_nonzero(self._members.lengths)))
        if self._members.handle.item(row) != self._seen_handles.item(row):
            self.listed[row] = entrant = self.at(self._members, row)
            self.see(row, entrant)
        return self.listed

    @property
    def is_list_intact(self) -> bool:
        return self.listed == self._seen

    def resize(self, rows: int) -> None:
        self._seen_handles[rows:] = 0
        for column in (self._seen, self._seen_fitness):
            column[rows:] = [None] * (rows - len(column))

    def see(self, row: int, member: Individual) -> None:
        self._seen[row], self._seen_fitness[row] = member, member.fitness.wvalues
        self._seen_handles[row] = self._members.handle.item(row)

    def new_in(self, given: Sequence[Individual]) -> list[int] | None:
        """Return the places in which a list differs from the members, or None if its length does.

        A member that was edited in place and evaluated again has a new tuple of fitness.
        """
        if len(given) != len(self._seen):
            return None
        fitness = [member.fitness.wvalues for member in given]
        if not any(map(operator.is_not, (*given, *fitness), (*self._seen, *self._seen_fitness))):
            return []
        return [
            row
            for row, member in enumerate(given)
            if member is not self._seen[row] or fitness[row] is not self._seen_fitness[row]
        ]
