"""A first circuit for a table whose outputs, read as a number, are a short polynomial in its bits.

Sums, products and squares are. Splitting on inputs gives them circuits of exponential size, from
which no annealing finds the way to an array of adders.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..netlist import FALSE, TRUE, Netlist
from ..table import MAX_NUMBER_BITS, TruthTable, by_significance, numbers_of

_MOST_TERMS = 1000


def adder_arrays(task: TruthTable, has_xor: bool) -> Iterator[Netlist]:
    """Yield one for each order of the outputs in which the polynomial is short."""
    x, y = task.train
    if len(x) < 2 ** x.shape[1] or task.outputs > MAX_NUMBER_BITS:
        return
    usual = by_significance(task.targets)
    for order in (usual, usual[::-1]):
        values = np.zeros(len(x), np.int64)
        values[numbers_of(x)] = numbers_of(y[:, order])
        coefficients = _coefficients(values, x.shape[1]) & (2**task.outputs - 1)
        if np.count_nonzero(coefficients) <= _MOST_TERMS:
            netlist = Netlist(x.shape[1], has_xor)
            bits = _sum(netlist, _columns(netlist, coefficients, task.outputs))
            yield netlist.giving(bits[order.index(output)] for output in range(task.outputs))


def _coefficients(values: NDArray[np.int64], inputs: int) -> NDArray[np.int64]:
    """Möbius inversion: entry k is the coefficient of the product of the inputs that are 1 in k."""
    for place in range(inputs):
        halves = values.reshape(-1, 2, 2**place)
        halves[:, 1] -= halves[:, 0]
    return values


def _columns(netlist: Netlist, coefficients: NDArray[np.int64], width: int) -> list[deque[int]]:
    """Return the literals to add at each place. Subtracting a bit adds its inverse, less 1."""
    columns: list[deque[int]] = [deque() for _ in range(width)]
    constant = int(coefficients[0])
    for term in (1 + np.flatnonzero(coefficients[1:])).tolist():
        factors = [2 * at + 2 for at in range(netlist.inputs) if term >> at & 1]
        product = netlist.conjoin_all(factors)
        for place, is_negative in _signed_digits(int(coefficients[term]), width):
            columns[place].append(product ^ is_negative)
            constant -= is_negative << place
    for place, column in enumerate(columns):
        if constant >> place & 1:
            column.append(TRUE)
    return columns


def _signed_digits(number: int, width: int) -> Iterator[tuple[int, bool]]:
    """The non-adjacent form, which has the fewest digits that are not 0."""
    for place in range(width):
        if number & 1:
            is_negative = number & 3 == 3
            yield place, is_negative
            number += is_negative
        number >>= 1


def _sum(netlist: Netlist, columns: list[deque[int]]) -> list[int]:
    """Taking the oldest bits first keeps the array shallow."""
    for column, above in zip(columns, [*columns[1:], deque()], strict=True):
        while len(column) > 1:
            a, b = column.popleft(), column.popleft()
            c = column.popleft() if column else FALSE
            partial = netlist.xor(a, b)
            column.append(netlist.xor(partial, c))
            neither = netlist.conjoin(netlist.conjoin(a, b) ^ 1, netlist.conjoin(partial, c) ^ 1)
            above.append(neither ^ 1)
    return [column[0] if column else FALSE for column in columns]
