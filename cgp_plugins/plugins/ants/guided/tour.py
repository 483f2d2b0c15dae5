"""An ant's tour: it rebuilds one site after another, and keeps what is worth its nodes."""

from typing import Any

import numpy as np

from cgp_plugins.compiled import Genome, Members, State, Stream, below, genomes, inline, kernel

from .drafts import draw_ahead, draw_choices, lay_trail
from .graph import pick_site, read_code, rewrite
from .lookahead import NO_CHOICE, best_choice, fit_parabolas, survey

# A choice that only one sample favours would otherwise be tried again and again.
_SITES_PER_SAMPLE = 32
# The share by which a kick may raise the error.
_KICK_SLACK = 0.5
# The price of a node while a start is over `max_size`, and has to shrink at any cost.
_PROHIBITIVE = 100.0


@kernel(boundscheck=False)
def guided_tour(state: State, genome: Genome, rng: Stream) -> None:
    """The ant is the best program of its tour."""
    graph, site, drafts, code, look = state.graph, state.site, state.drafts, state.code, state.look
    effort, choices = state.effort, len(drafts.choices)
    _set_out(state, rng)
    _write_genome(state, genome)
    if effort.spent >= effort.allowance:
        return
    fitness = best = _score(state, np.inf)
    size = best_size = code.size
    kicks, age = state.kicks if state.is_stuck else 0, _SITES_PER_SAMPLE
    for visit in range(state.length):
        if effort.spent >= effort.allowance:
            break
        # It takes the survey, the nudge, each choice, and the scoring of the best.
        looks_ahead = choices > 1 and effort.spent + 3 + choices <= effort.allowance
        if visit == state.length // 2:  # No kick may be mild enough.
            kicks = 0
        pick_site(site, graph, drafts.arity, rng)
        draw_choices(drafts, graph, site, rng)
        choice = drafts.choices[0]
        if looks_ahead and not kicks and fitness < np.inf:
            if age >= _SITES_PER_SAMPLE:
                survey(look, graph, code, rng)
                effort.spent, age = effort.spent + 1, 0
            age += len(look.guide.x) > 1
            fit_parabolas(look, graph, site, code)
            choice = best_choice(look, graph, site, drafts, code, _price(state, size), rng)
            effort.spent += 1 + choices
        if choice == NO_CHOICE:
            continue
        rewrite(site, graph, choice, code)
        if code.size > max(state.max_size, size - 1):
            continue
        worst = _worst_accepted(state, fitness, size, code.size)
        if kicks:
            worst += _KICK_SLACK * abs(fitness)
        scored = _score(state, worst)
        if scored > worst:
            continue
        if scored < fitness and choice >= graph.end:
            lay_trail(state.colony, drafts, graph, site, choice, state.trust)
        if kicks and scored > fitness:
            kicks -= 1
        read_code(graph, code)
        fitness, size, age = scored, code.size, _SITES_PER_SAMPLE
        if fitness <= _worst_accepted(state, best, best_size, size):
            best, best_size = fitness, size
            _write_genome(state, genome)


@kernel(boundscheck=False)
def adopt_best(state: State, ants: Members, best: int) -> bool:
    """The next tour sets out from the `base`, the latest ant that was worth its nodes.

    The colony is stuck if no ant has gained as much as the price of a node. One step that gains
    only by rounding makes a whole ant worthless, so after such an ant the tours are shorter.
    """
    if not state.colony.iterations:
        state.fitness, state.size = np.inf, state.nodes
    is_lost = ants.fitness[best] == np.inf and state.fitness < np.inf
    state.length = max(state.length // 4, 1) if is_lost else min(2 * state.length, state.sites)
    state.is_stuck = True
    for ant in range(ants.count):
        genomes.take(ants, ant, state.work)
        state.decode(state.work, state.code)
        fitness, size = ants.fitness[ant], state.code.size
        if fitness < _worst_accepted(state, state.fitness, state.size, size + 1):
            state.is_stuck = False
        if fitness <= _worst_accepted(state, state.fitness, state.size, size):
            genomes.take(ants, ant, state.base)
            state.mark_active(state.base)
            state.fitness, state.size = fitness, size
    return False


@inline
def _price(state: State, size: int) -> float:
    return state.node_price if size <= state.max_size else _PROHIBITIVE


@inline
def _worst_accepted(state: State, fitness: float, size: int, new_size: int) -> float:
    change = _price(state, size) * (size - new_size)
    return fitness * np.exp(min(max(change if fitness > 0 else -change, -300.0), 300.0))


@inline
def _score(state: State, cutoff: float) -> Any:
    state.effort.spent += 1
    return state.scorer.score(state.code, cutoff, state.scorer.scores, 0)


@inline
def _set_out(state: State, rng: Stream) -> None:
    """Take the base's program, or at first an empty one. Unread constants are drawn anew."""
    work, base = state.work, state.base
    state.create(work, rng)
    if state.colony.iterations:
        for gene in range(work.length):
            if base.active[gene]:
                work.genes[gene] = base.genes[gene]
    else:
        for gene in range(state.first_output, state.first_constant):
            work.genes[gene] = below(rng, state.terminals)
    state.decode(work, state.code)
    read_code(state.graph, state.code)
    draw_ahead(state.colony, state.drafts, rng)


@inline
def _write_genome(state: State, genome: Genome) -> None:
    """The program takes the first nodes, and the others stay random."""
    graph, genes = state.graph, state.work.genes
    for value in range(graph.terminals, graph.end):
        first = state.genes_per_node * (value - graph.terminals)
        genes[first] = graph.function[value]
        for argument in range(state.genes_per_node - 1):
            genes[first + 1 + argument] = graph.reads[value, argument]
    for output in range(len(graph.outputs)):
        genes[state.first_output + output] = graph.outputs[output]
    genomes.load(genome, genes, state.work.length)
