"""The choices that an ant draws for a site, and the pheromones that it draws them by.

A node's position means little, so the trails lie on what a choice means: its function, the kinds
of value that it reads, and the inputs among them. A *spare* is a new node for choices to read.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Code, Scratch, Stream, below, inline

from ..colony_state import ColonyState
from ..draw import total_up
from ..pheromones import deposit_in, draw, rescale
from .graph import Graph, Site, summed

# The kinds of source: the site's value, one that it reads, an input, any other step, and a spare.
OLD, ARGUMENT, TERMINAL, STEP, SPARE = range(5)
KINDS = 5
# The rows of the trails. A choice either wraps the old value or replaces it.
CHOICE_KINDS, SPARE_KINDS, WRAPPING, REPLACING, SPARE_FUNCTION, INPUT = range(6)
_DRAWS_PER_TOUR = 512


def trail_rows(functions: int, terminals: int) -> list[tuple[int, int, int, int]]:
    """A replacement has one more function, which passes its first source on."""
    values = [KINDS**2, KINDS**2, functions, functions + 1, functions, terminals]
    return [(0, 1, each, 1) for each in values]


class Drafts(Scratch):
    """`spares` values follow the graph's steps, and then one for each of the `choices`.

    A choice is one of those, or an earlier value. A value `adds` so many new nodes, and was drawn
    with its `kinds`. `drawn` has draws from each row of the trails.
    """

    drawn: NDArray[np.int64]
    spares: int
    choices: NDArray[np.int64]
    adds: NDArray[np.int64]
    kinds: NDArray[np.int64]
    arity: NDArray[np.uint8]
    functions: int

    def __init__(self, spares: int, choices: int, values: int, code: Code) -> None:
        super().__init__(
            drawn=np.zeros((INPUT + 1, _DRAWS_PER_TOUR), np.int64),
            spares=spares,
            choices=np.zeros(choices, np.int64),
            adds=np.zeros(values, np.int64),
            kinds=np.zeros(values, np.int64),
            arity=code.arity,
            functions=code.functions,
        )


@inline
def draw_ahead(colony: ColonyState, drafts: Drafts, rng: Stream) -> None:
    """Picking one of these is several times as quick as a draw from the trails."""
    for row in range(len(drafts.drawn)):
        for place in range(drafts.drawn.shape[1]):
            drafts.drawn[row, place] = draw(colony.trails, row, rng)


@inline
def _pick(drafts: Drafts, row: int, rng: Stream) -> Any:
    return drafts.drawn[row, below(rng, drafts.drawn.shape[1])]


@inline
def draw_choices(drafts: Drafts, graph: Graph, site: Site, rng: Stream) -> None:
    for value in range(graph.terminals, graph.end):
        drafts.adds[value] = 0
    for index in range(drafts.spares + len(drafts.choices)):
        value, is_spare = graph.end + index, index < drafts.spares
        kinds = drafts.kinds[value] = _pick(drafts, SPARE_KINDS if is_spare else CHOICE_KINDS, rng)
        function = graph.function[value] = _pick(drafts, _function_row(kinds, is_spare), rng)
        arity = drafts.arity[function] if function < drafts.functions else 1
        first, second, spares = kinds // KINDS, kinds % KINDS, min(index, drafts.spares)
        if arity == 1 and second == OLD:
            first = OLD
        a = b = c = _source(drafts, graph, site, first, spares, rng)
        if arity > 1:
            b = c = _source(drafts, graph, site, second, spares, rng)
        if arity > 2:
            c = _source(drafts, graph, site, below(rng, KINDS), spares, rng)
        graph.reads[value, 0], graph.reads[value, 1], graph.reads[value, 2] = a, b, c
        drafts.adds[value] = 1 + summed(drafts.adds, graph, value)
        site.revives[value] = min(site.freed, summed(site.revives, graph, value))
        if not is_spare:
            drafts.choices[index - drafts.spares] = value if function < drafts.functions else a


@inline
def _function_row(kinds: int, is_spare: bool) -> int:
    if is_spare:
        return SPARE_FUNCTION
    return WRAPPING if OLD in (kinds // KINDS, kinds % KINDS) else REPLACING


@inline
def _source(drafts: Drafts, graph: Graph, site: Site, kind: int, spares: int, rng: Stream) -> Any:
    """An input stands in for a kind of which there is none."""
    if kind == OLD:
        return site.old
    if kind == ARGUMENT and site.old >= graph.terminals:
        return np.int64(graph.reads[site.old, below(rng, 2)])
    if kind == STEP and site.free:
        return site.sources[below(rng, site.free)]
    if kind == SPARE and spares:
        return graph.end + below(rng, spares)
    return _pick(drafts, INPUT, rng)


@inline
def growth(drafts: Drafts, site: Site, choice: int) -> int:
    """Estimate the nodes that a choice adds to the program. Shared ones may count twice."""
    return drafts.adds[choice] + site.revives[choice] - site.freed


@inline
def lay_trail(
    colony: ColonyState, drafts: Drafts, graph: Graph, site: Site, choice: int, trust: float
) -> None:
    """Reward the drafts of the choice that has just been written."""
    first_choice = graph.end + drafts.spares
    for value in range(graph.end, choice + 1):
        if site.is_needed[value]:
            is_spare, kinds = value < first_choice, drafts.kinds[value]
            _reward(colony, SPARE_KINDS if is_spare else CHOICE_KINDS, kinds, trust)
            _reward(colony, _function_row(kinds, is_spare), graph.function[value], trust)
            for argument in range(drafts.arity[graph.function[value]]):
                if graph.reads[value, argument] < graph.terminals:
                    _reward(colony, INPUT, graph.reads[value, argument], trust)


@inline
def _reward(colony: ColonyState, row: int, key: Any, trust: float) -> None:
    """In the long run a row's trails weigh `trust` times as much as its base."""
    trails, lost = colony.trails, (1 - colony.rho) * colony.tau0
    rescale(trails, row, colony.rho, lost, colony.tau0, np.inf)
    deposit_in(trails, row, key, lost * trust * trails.values[row])
    total_up(trails, row)
