"""The evolution strategies as a compiled loop.

A child is its parent's genome, mutated in place and then restored. Only its changes are kept, so
with one parent no step costs as much as a copy of the genome.
"""

from typing import Any

import numpy as np

from ..contracts.faces import Mutate, Select, select_checked
from ..contracts.genome import Genome, Pool, has_active_edit, put, take, undo_edits
from ..contracts.ledger import Ledger, assess, count_evaluation, count_skip
from ..contracts.optimizer import Loop
from ..kernels.arrays import copy
from ..kernels.kernel import inline, kernel
from ..kernels.state import State

NOBODY = -1


def strategy_loop(strategy: Any, judge: State, mutate: Mutate, select: Select) -> Loop:
    mu, lambda_, representation = strategy.mu, strategy.lambda_, mutate.representation
    capacity = representation.capacity
    children = State(
        count=0,
        parent=np.zeros(lambda_, np.int64),
        length=np.zeros(lambda_, np.int64),
        is_new_program=np.zeros(lambda_, np.bool_),
        edits=np.zeros(lambda_, np.int64),
        edited=np.zeros((lambda_, capacity), np.uint32),
        values=np.zeros((lambda_, capacity), np.int32),
    )
    state = State(
        kernels=representation.kernels,
        judge=judge,
        mutate=mutate.operator,
        select=select.operator,
        keeps_parents=strategy.keeps_parents,
        skip=strategy.skip,
        can_cut_off=strategy.keeps_parents and select.keeps_best,
        cutoff=np.inf,
        genome=Genome(capacity),
        loaded=NOBODY,
        next_parent=0,
        parents=Pool(mu, capacity),
        survivors=Pool(mu, capacity),
        children=children,
        fitness=np.zeros(lambda_ + mu),
        chosen=np.zeros(mu, np.int64),
    )
    state.genome.needs_size = strategy.toolbox.task.minimises
    return Loop(state, _step, _update, state.parents)


@kernel(boundscheck=False)
def _step(es: State, ledger: Ledger) -> bool:
    genome, parents, mu = es.genome, es.parents, len(es.chosen)
    if parents.count < mu:
        es.kernels.create(genome, ledger.rng)
        put(parents, parents.count, genome, assess(es.judge, ledger, genome, np.inf))
        return parents.count == mu

    parent = es.next_parent
    es.next_parent = parent + 1 if parent + 1 < mu else 0
    if es.loaded != parent:
        take(parents, parent, genome)
        es.kernels.mark_active(genome)
        es.loaded = parent
    es.mutate(genome, ledger.rng)

    is_new_program = genome.length != parents.lengths[parent] or has_active_edit(genome)
    fitness = parents.fitness[parent]
    if is_new_program:
        fitness = assess(es.judge, ledger, genome, es.cutoff)
    elif es.skip:
        count_skip(ledger)
    else:
        count_evaluation(ledger, fitness)

    child = es.children.count
    es.children.count += 1
    es.fitness[child] = fitness
    if fitness <= es.cutoff:
        _remember(es.children, child, genome, parent, is_new_program)
        if es.can_cut_off and mu == 1:
            es.cutoff = fitness
    undo_edits(genome)
    genome.length = parents.lengths[parent]
    return es.children.count == len(es.children.parent)


@inline
def _remember(children: State, child: int, genome: Genome, parent: int, is_new: bool) -> None:
    children.parent[child], children.is_new_program[child] = parent, is_new
    children.length[child], children.edits[child] = genome.length, genome.edits
    edited, values = children.edited[child], children.values[child]
    for edit in range(genome.edits):
        edited[edit] = genome.edited[edit]
        values[edit] = genome.genes[edited[edit]]


@inline
def _redo(children: State, child: int, genes: np.ndarray) -> None:
    edited, values = children.edited[child], children.values[child]
    for edit in range(children.edits[child]):
        genes[edited[edit]] = values[edit]


@kernel(boundscheck=False)
def _update(es: State, ledger: Ledger) -> None:
    parents, born, mu = es.parents, es.children.count, len(es.chosen)
    pool = es.fitness[: born + mu if es.keeps_parents else born]
    if born and len(pool) >= mu:
        copy(parents.fitness, es.fitness[born:], mu)
        select_checked(es.select, pool, es.chosen, ledger.rng)
        if mu > 1:
            _replace_parents(es)
        elif es.chosen[0] < born:
            _adopt(es, es.chosen[0])
    es.children.count = 0
    if es.can_cut_off:
        # A child that is worse than every parent cannot be chosen.
        es.cutoff = parents.fitness[0]
        for parent in range(1, parents.count):
            es.cutoff = max(es.cutoff, parents.fitness[parent])


@inline
def _adopt(es: State, child: int) -> None:
    """Turn the only parent into its child."""
    _redo(es.children, child, es.genome.genes)
    _redo(es.children, child, es.parents.genes[0])
    es.genome.length = es.parents.lengths[0] = es.children.length[child]
    es.parents.fitness[0] = es.fitness[child]
    if es.children.is_new_program[child]:
        es.kernels.mark_active(es.genome)


@inline
def _replace_parents(es: State) -> None:
    genome, children = es.genome, es.children
    for place in range(len(es.chosen)):
        pick = es.chosen[place]
        is_child = pick < children.count
        take(es.parents, children.parent[pick] if is_child else pick - children.count, genome)
        if is_child:
            _redo(children, pick, genome.genes)
            genome.length = children.length[pick]
        put(es.survivors, place, genome, es.fitness[pick])
    for place in range(len(es.chosen)):
        take(es.survivors, place, genome)
        put(es.parents, place, genome, es.survivors.fitness[place])
    es.loaded = NOBODY
