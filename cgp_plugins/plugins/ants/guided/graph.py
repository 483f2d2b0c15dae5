"""The program that an ant works on, and the site in it that the ant rebuilds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Code, Scratch, Stream, below, codes, inline

ARGUMENTS = 3
# Of a site's `reader`. Output k is FIRST_OUTPUT - k.
EVERY_READER, FIRST_OUTPUT = -1, -2


class Graph(Scratch):
    """The values from `terminals` to `end` are steps, and those after them drafts.

    Each has a `function` and three sources in `reads`, where a missing one repeats the last.
    """

    terminals: int
    end: int
    function: NDArray[np.uint32]
    reads: NDArray[np.uint32]
    outputs: NDArray[np.uint32]

    def __init__(self, terminals: int, values: int, outputs: int) -> None:
        super().__init__(
            terminals=terminals,
            end=terminals,
            function=np.zeros(values, np.uint32),
            reads=np.zeros((values, ARGUMENTS), np.uint32),
            outputs=np.zeros(outputs, np.uint32),
        )


class Site(Scratch):
    """The value `old`, as one `reader` or every reader sees it.

    A step `is_reached` if it depends on the site, and the first `free` of `sources` do not.
    Without the site, `freed` steps would be inactive, and reading a value `revives` some of them.
    """

    old: int
    reader: int
    is_reached: NDArray[np.bool_]
    sources: NDArray[np.int64]
    free: int
    freed: int
    revives: NDArray[np.int64]
    is_needed: NDArray[np.bool_]
    number: NDArray[np.uint32]

    def __init__(self, values: int) -> None:
        super().__init__(
            old=0,
            reader=EVERY_READER,
            is_reached=np.zeros(values, bool),
            sources=np.zeros(values, np.int64),
            free=0,
            freed=0,
            revives=np.zeros(values, np.int64),
            is_needed=np.zeros(values, bool),
            number=np.zeros(values, np.uint32),
        )


@inline
def is_cut(site: Site, reader: int, source: Any) -> bool:
    return source == site.old and (site.reader in (EVERY_READER, reader))


@inline
def read_code(graph: Graph, code: Code) -> None:
    graph.end = graph.terminals + code.steps
    for step in range(code.steps):
        value = graph.terminals + step
        graph.function[value], graph.reads[value, 0] = code.function[step], code.left[step]
        graph.reads[value, 1] = code.right[step]
        graph.reads[value, 2] = codes.last_source(code, step)
    for output in range(len(graph.outputs)):
        graph.outputs[output] = code.outputs[output]


@inline
def pick_site(site: Site, graph: Graph, arity: NDArray[np.uint8], rng: Stream) -> None:
    """Draw one of the program's connections, and half of the time take all that share its step."""
    steps = graph.end - graph.terminals
    pick = below(rng, steps + len(graph.outputs))
    if pick < steps:
        site.reader = graph.terminals + pick
        site.old = graph.reads[site.reader, below(rng, arity[graph.function[site.reader]])]
    else:
        site.reader, site.old = FIRST_OUTPUT - (pick - steps), graph.outputs[pick - steps]
    if site.old >= graph.terminals and below(rng, 2):
        site.reader = EVERY_READER
    _find_reached(site, graph)
    _find_freed(site, graph)


@inline
def _find_reached(site: Site, graph: Graph) -> None:
    free = 0
    for value in range(graph.terminals, graph.end):
        is_reached = False
        for argument in range(ARGUMENTS):
            source = graph.reads[value, argument]
            is_reached |= site.is_reached[source] | is_cut(site, value, source)
        site.is_reached[value], site.sources[free] = is_reached, value
        free += not is_reached
    site.free = free


@inline
def _find_freed(site: Site, graph: Graph) -> None:
    _find_needed(site, graph, 0, graph.end)
    freed = 0
    for value in range(graph.terminals, graph.end):
        site.revives[value] = 0
        if not site.is_needed[value]:
            freed += 1
            site.revives[value] = min(freed, 1 + summed(site.revives, graph, value))
    site.freed = freed


@inline
def summed(counts: NDArray[np.int64], graph: Graph, value: int) -> int:
    """Add up the counts of a value's different sources."""
    a, b, c = graph.reads[value, 0], graph.reads[value, 1], graph.reads[value, 2]
    return counts[a] + counts[b] * (b != a) + counts[c] * ((c != a) & (c != b))


@inline
def _find_needed(site: Site, graph: Graph, choice: int, end: int) -> None:
    """Mark what the outputs would need, if a choice under `end` took the site's place."""
    is_needed = site.is_needed
    for value in range(graph.terminals, end):
        is_needed[value] = False
    is_needed[choice] = True
    for output in range(len(graph.outputs)):
        source = graph.outputs[output]
        is_needed[source] |= not is_cut(site, FIRST_OUTPUT - output, source)
    for value in range(end - 1, graph.terminals - 1, -1):
        if is_needed[value]:
            for argument in range(ARGUMENTS):
                source = graph.reads[value, argument]
                is_needed[source] |= value >= graph.end or not is_cut(site, value, source)


@inline
def rewrite(site: Site, graph: Graph, choice: int, code: Code) -> None:
    """Write the code of the program in which a choice has taken the site's place."""
    end = max(graph.end, choice + 1)
    _find_needed(site, graph, choice, end)
    for value in range(graph.terminals):
        site.number[value] = value
    code.steps = 0
    for index in range(site.free):
        _add_step(site, graph, site.sources[index], site.old, code)
    for value in range(graph.end, end):
        _add_step(site, graph, value, site.old, code)
    for value in range(graph.terminals, graph.end):
        if site.is_reached[value]:
            _add_step(site, graph, value, choice, code)
    for output in range(len(graph.outputs)):
        source = graph.outputs[output]
        code.outputs[output] = _number(site, FIRST_OUTPUT - output, source, choice)
    code.size = code.steps


@inline
def _add_step(site: Site, graph: Graph, value: int, choice: int, code: Code) -> None:
    if site.is_needed[value]:
        step = code.steps
        code.function[step] = graph.function[value]
        code.left[step] = _number(site, value, graph.reads[value, 0], choice)
        code.right[step] = _number(site, value, graph.reads[value, 1], choice)
        code.third[step] = _number(site, value, graph.reads[value, 2], choice)
        site.number[value] = graph.terminals + step
        code.steps += 1


@inline
def _number(site: Site, reader: int, source: Any, choice: int) -> Any:
    return site.number[choice if is_cut(site, reader, source) else np.int64(source)]
