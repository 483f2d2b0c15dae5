"""The heuristic: by what share each choice promises to change the error.

Nudging the site's value gives its slope in every output, and so a parabola for each row's loss in
that value. A choice's promise is the mean of the parabolas at its own values. All choices are
tried on a few rows, and the best quarter go on to four times as many.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Code, Guide, Scratch, Stream, below, codes, inline, low_level

from .drafts import Drafts, growth
from .graph import ARGUMENTS, FIRST_OUTPUT, Graph, Site, is_cut

F = np.float32
NO_CHOICE = -1
_FIRST_ROWS, _LANES, _FLOAT_BYTES = 64, 16, 4
_NUDGE = F(1e-3)


class Lookahead(Scratch):
    """The values of a graph on one sample of a guide, each at its `address`.

    `first` and `second` are the derivatives of the loss in the outputs, and `slope` and
    `curvature` the terms of the parabolas in the site's value. `shift` is the signed root of the
    curvature, by which the value moves the answer.
    """

    guide: Guide
    rows: int
    values: NDArray[F]
    address: NDArray[np.int64]
    nudged: NDArray[F]
    nudge: NDArray[F]
    outputs: NDArray[F]
    first: NDArray[F]
    second: NDArray[F]
    slope: NDArray[F]
    curvature: NDArray[F]
    shift: NDArray[F]
    zeros: NDArray[F]
    is_due: NDArray[np.bool_]
    promises: NDArray[np.float64]

    def __init__(self, guide: Guide, values: int, outputs: int, choices: int) -> None:
        rows = guide.x.shape[2]
        # Rows a power of two apart would compete for a few places in the processor's cache.
        own, nudged = low_level.aligned_zeros((2, values, max(rows, _FIRST_ROWS) + _LANES), F)
        answers, first, second = low_level.aligned_zeros((3, outputs, rows), F)
        nudge, slope, curvature, shift, zeros = low_level.aligned_zeros((5, rows), F)
        super().__init__(
            guide=guide,
            rows=rows,
            values=own,
            address=own.ctypes.data + own.strides[0] * np.arange(values),
            nudged=nudged,
            nudge=nudge,
            outputs=answers,
            first=first,
            second=second,
            slope=slope,
            curvature=curvature,
            shift=shift,
            zeros=zeros,
            is_due=np.zeros(values, bool),
            promises=np.zeros(choices),
        )


@inline
def survey(look: Lookahead, graph: Graph, code: Code, rng: Stream) -> None:
    """Run the program on a fresh sample, and take the derivatives of its loss."""
    guide = look.guide
    sample, inputs = below(rng, len(guide.x)), guide.x.shape[1]
    for value in range(inputs):
        look.address[value] = np.int64(guide.x[sample, value].ctypes.data)
    for constant in range(len(code.constants)):
        look.values[inputs + constant] = code.constants[constant]
    for value in range(graph.terminals, graph.end):
        _compute(look, graph, code, value, look.address[value], 0, look.rows)
    for output in range(len(graph.outputs)):
        values, answers = (
            low_level.floats_at(look.address[graph.outputs[output]]),
            look.outputs[output],
        )
        for row in range(look.rows):
            answers[row] = values[row]
    guide.derivatives[sample](look.outputs, look.first, look.second)


@inline
def _compute(
    look: Lookahead, graph: Graph, code: Code, value: int, out: int, start: int, rows: int
) -> None:
    offset = _FLOAT_BYTES * start
    a = look.address[graph.reads[value, 0]] + offset
    b = look.address[graph.reads[value, 1]] + offset
    c = look.address[graph.reads[value, 2]] + offset
    _apply(look, code, graph.function[value], out + offset, a, b, c, rows)


@inline
def _apply(
    look: Lookahead, code: Code, function: Any, out: int, a: int, b: int, c: int, rows: int
) -> None:
    if function < code.functions:
        look.guide.apply[function](out, a, b, c, rows)
    else:
        codes.apply_affine(code, function, out, a, rows)


@inline
def _nudged_address(look: Lookahead, site: Site, reader: int, source: Any) -> Any:
    if site.is_reached[source] or is_cut(site, reader, source):
        return np.int64(look.nudged.ctypes.data) + look.nudged.strides[0] * np.int64(source)
    return look.address[source]


@inline(fastmath={"reassoc", "contract"})
def _nudge(look: Lookahead, site: Site) -> None:
    """A bit is flipped, so that on a truth table the parabolas are exact."""
    old, nudged, size = low_level.floats_at(look.address[site.old]), look.nudged[site.old], F(0)
    if look.guide.is_boolean:
        for row in range(look.rows):
            look.nudge[row] = F(1) - F(2) * old[row]
    else:
        for row in range(look.rows):
            size += min(abs(old[row]), F(1))
        size = size / F(look.rows) if size else F(1)
        for row in range(look.rows):
            look.nudge[row] = _NUDGE * (size + abs(old[row]))
    for row in range(look.rows):
        nudged[row] = old[row] + look.nudge[row]


@inline
def fit_parabolas(look: Lookahead, graph: Graph, site: Site, code: Code) -> None:
    _nudge(look, site)
    for value in range(graph.terminals, graph.end):
        if site.is_reached[value]:
            a = _nudged_address(look, site, value, graph.reads[value, 0])
            b = _nudged_address(look, site, value, graph.reads[value, 1])
            c = _nudged_address(look, site, value, graph.reads[value, 2])
            out = _nudged_address(look, site, value, value)
            _apply(look, code, graph.function[value], out, a, b, c, look.rows)
    slope, curvature, nudge = look.slope, look.curvature, look.nudge
    slope[:], curvature[:] = 0, 0
    for output in range(len(graph.outputs)):
        source = graph.outputs[output]
        address = _nudged_address(look, site, FIRST_OUTPUT - output, source)
        if address != look.address[source]:
            after, before = low_level.floats_at(address), look.outputs[output]
            first, second = look.first[output], look.second[output]
            for row in range(look.rows):
                rate = (after[row] - before[row]) / nudge[row]
                slope[row] += first[row] * rate
                curvature[row] += F(0.5) * second[row] * rate * rate
            for row in range(look.rows if look.guide.has_intercept else 0):
                look.shift[row] = math.copysign(np.sqrt(curvature[row]), after[row] - before[row])


@inline
def best_choice(
    look: Lookahead, graph: Graph, site: Site, drafts: Drafts, code: Code, price: float, rng: Stream
) -> Any:
    """Return the choice that promises most, with a `price` for each node, unless none gains."""
    choices, promises = drafts.choices, look.promises
    count, rows = len(choices), min(_FIRST_ROWS, look.rows)
    while True:
        is_last = rows == look.rows
        start = _LANES * below(rng, 1 + (look.rows - rows) // _LANES)
        _compute_spares(look, graph, drafts, code, count, start, rows)
        room, kept = 1 if is_last else max(count // 4, 1), 0
        for index in range(count):
            choice = choices[index]
            cost = price * growth(drafts, site, choice)
            promise = cost + _promise(look, graph, site, drafts, code, choice, start, rows)
            is_idle = choice == site.old or (promise == cost >= 0 and not look.guide.is_boolean)
            if promise <= 0 and not is_idle and (kept < room or promise < promises[kept - 1]):
                kept = min(kept + 1, room)
                _insert(choices, promises, kept - 1, choice, promise)
        if is_last or not kept:
            return choices[0] if kept else NO_CHOICE
        count, rows = kept, min(4 * rows, look.rows)


@inline
def _insert(choices: Any, promises: Any, place: int, choice: int, promise: float) -> None:
    while place and promise < promises[place - 1]:
        choices[place], promises[place] = choices[place - 1], promises[place - 1]
        place -= 1
    choices[place], promises[place] = choice, promise


@inline
def _compute_spares(
    look: Lookahead, graph: Graph, drafts: Drafts, code: Code, count: int, start: int, rows: int
) -> None:
    """Compute those that the first `count` choices need."""
    first_choice, is_due = graph.end + drafts.spares, look.is_due
    for value in range(graph.end, first_choice):
        is_due[value] = False
    for index in range(count):
        choice = drafts.choices[index]
        is_due[choice] = True
        for argument in range(ARGUMENTS if choice >= first_choice else 0):
            is_due[graph.reads[choice, argument]] = True
    for value in range(first_choice - 1, graph.end - 1, -1):
        for argument in range(ARGUMENTS):
            is_due[graph.reads[value, argument]] |= is_due[value]
    for value in range(graph.end, first_choice):
        if is_due[value]:
            _compute(look, graph, code, value, look.address[value], start, rows)


@inline
def _promise(
    look: Lookahead,
    graph: Graph,
    site: Site,
    drafts: Drafts,
    code: Code,
    choice: int,
    start: int,
    rows: int,
) -> float:
    """On a part of the sample, a choice has the benefit of one standard error."""
    first_choice, offset = graph.end + drafts.spares, _FLOAT_BYTES * start
    address = look.address[min(choice, first_choice)]
    if choice >= first_choice:
        _compute(look, graph, code, choice, address, start, rows)
    new, old = (
        low_level.floats_at(address + offset),
        low_level.floats_at(look.address[site.old] + offset),
    )
    total, squares = _sums(new, old, look.slope[start:], look.curvature[start:], rows)
    if look.guide.has_intercept:  # It will take up the mean of the change.
        total -= _sums(new, old, look.shift[start:], look.zeros, rows)[0] ** 2 / rows
    doubt = np.sqrt(squares * (1 - rows / look.rows))
    return (total - doubt) / rows


@inline(fastmath={"reassoc", "contract"})
def _sums(new: Any, old: Any, slope: Any, curvature: Any, rows: int) -> tuple[Any, Any]:
    total = squares = F(0)
    for row in range(rows):
        change = new[row] - old[row]
        linear = slope[row] * change
        total += linear + curvature[row] * change * change
        squares += linear * linear
    return total, squares
