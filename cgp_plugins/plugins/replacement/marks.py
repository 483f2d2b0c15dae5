"""The marked members, which a reverse tournament spares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Members, State, inline


class Marks(State):
    """`order` lists the `count` marked members and then the others. `place` is its inverse."""

    order: NDArray[np.uint32]
    place: NDArray[np.uint32]
    count: int
    best: int
    parsimony: bool
    by_cases: bool

    def __init__(self, size: int, parsimony: bool, by_cases: bool) -> None:
        order, place = np.arange(size, dtype=np.uint32), np.arange(size, dtype=np.uint32)
        super().__init__(
            order=order, place=place, count=0, best=0, parsimony=parsimony, by_cases=by_cases
        )


@inline
def is_marked(marks: Marks, member: int) -> Any:
    return marks.place[member] < marks.count


@inline
def mark(marks: Marks, member: int) -> None:
    if not is_marked(marks, member):
        _move(marks, member, marks.count)
        marks.count += 1


@inline
def unmark(marks: Marks, member: int) -> None:
    if is_marked(marks, member):
        marks.count -= 1
        _move(marks, member, marks.count)


@inline
def _move(marks: Marks, member: int, place: int) -> None:
    other, old_place = marks.order[place], marks.place[member]
    marks.order[place], marks.place[member] = member, place
    marks.order[old_place], marks.place[other] = other, old_place


@inline
def lead(members: Members, a: int, b: int) -> float:
    """By how much a is the better: in fitness, which on a truth table is equation 1."""
    mine, theirs = members.fitness[a], members.fitness[b]
    return 0.0 if mine == theirs else theirs - mine


@inline
def outranks(marks: Marks, members: Members, a: int, b: int) -> Any:
    """The better aggregate, then under parsimony fewer nodes, then the earlier birth."""
    ahead = lead(members, a, b)
    if ahead != 0:
        return ahead > 0
    if marks.parsimony and members.size[a] != members.size[b]:
        return members.size[a] < members.size[b]
    return members.birth[a] < members.birth[b]
