"""Six families of Boolean problems. Row r has the bits of r, the least significant first."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cgp_plugins.api import Component, InputError

from .table import TruthTable, bits_of, check_size


def _tabulate(inputs: int, outputs: int, answer: Callable[[Any], Any]) -> TruthTable:
    check_size(inputs, outputs)
    rows = np.arange(2**inputs)
    return TruthTable(bits_of(rows, inputs), bits_of(answer(rows).astype(np.int64), outputs))


def _parity(n: int) -> TruthTable:
    return _tabulate(n, 1, lambda row: np.bitwise_count(row) % 2 == 0)


def _majority(n: int) -> TruthTable:
    return _tabulate(n, 1, lambda row: np.bitwise_count(row) > n / 2)


def _comparator(n: int) -> TruthTable:
    if n % 2:
        raise InputError(f"comparator-N compares two halves, so N must be even, but is {n}.")
    return _tabulate(n, 1, lambda row: np.equal(*divmod(row, 2 ** (n // 2))))


def _multiplexer(n: int) -> TruthTable:
    if n not in (2, 4, 8, 16):
        raise InputError(
            f"multiplexer-N has N data lines, which must be 2, 4, 8 or 16, but N is {n}. "
            "The multiplexer with 11 inputs is multiplexer-8, and at most 20 inputs are allowed."
        )
    return _tabulate(n + n.bit_length() - 1, 1, lambda row: row >> (row >> n) & 1)


def _adder(n: int) -> TruthTable:
    return _tabulate(2 * n, n + 1, lambda row: np.add(*divmod(row, 2**n)))


def _multiplier(n: int) -> TruthTable:
    return _tabulate(2 * n, 2 * n, lambda row: np.multiply(*divmod(row, 2**n)))


FAMILIES = (
    Component("parity-N", _parity, "true when an even number of the N inputs is"),
    Component("majority-N", _majority, "true when more than half of the N inputs are"),
    Component("comparator-N", _comparator, "true when the two halves of the N inputs are equal"),
    Component("multiplexer-N", _multiplexer, "the one of N data lines that the address picks"),
    Component("adder-N", _adder, "the sum of two N-bit numbers"),
    Component("multiplier-N", _multiplier, "the product of two N-bit numbers"),
)
