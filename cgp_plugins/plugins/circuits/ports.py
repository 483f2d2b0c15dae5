"""A circuit's ports, and the buses that they form."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cgp_plugins.api import Column, cell_rules

_BIT = re.compile(r"(.+)\[(0|-?[1-9]\d{0,8})\]")


class Source(NamedTuple):
    module: str
    is_from_yosys: bool
    """Yosys lists a bus from its least significant bit, whichever way its numbers run."""


def bit_of(name: str) -> tuple[str, int] | None:
    """Return the bus and the number of a name such as a[3]."""
    return (found[1], int(found[2])) if (found := _BIT.fullmatch(name)) else None


def port_columns(
    source: Source, inputs: Sequence[str], outputs: Sequence[str]
) -> tuple[tuple[Column, ...], tuple[Column, ...]]:
    return _columns(source, inputs, None), _columns(source, outputs, source.module)


def _columns(source: Source, names: Sequence[str], module: str | None) -> tuple[Column, ...]:
    columns, seen = [], Counter[str]()
    for name in cell_rules.column_names(names):
        significance = None
        if source.is_from_yosys and (bit := bit_of(name)):
            significance = seen[bit[0]]
            seen[bit[0]] += 1
        columns.append(Column(name, module=module, significance=significance))
    return tuple(columns)
