"""Espresso's PLA files."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cgp_plugins.api import Component

from ..table import Bits, TruthTable, bits_of, contradiction
from .file_size import count_lines, numbered_lines
from .listing import Line, Listing

_VALUES: dict[str, Any] = {"0": 0, "1": 1, "-": slice(None), "2": slice(None)}


class Cube(NamedTuple):
    line: int
    inputs: str
    outputs: str


def read_pla(path: Path) -> TruthTable:
    with numbered_lines(path) as text:
        listing = Listing(path.name, text, (".i", ".o", ".ilb", ".ob", ".p", ".type", ".model"))
        _type(listing)  # A wrong type is refused before the cubes are read.
        listing.check_room(count_lines(path))
        cubes = listing.counted(_cubes(listing))
    sets = _type(listing)
    names = listing.names(".ilb"), listing.names(".ob")
    if not listing.marks_its_end and "r" not in sets and _stops_counting(cubes, listing.inputs):
        raise listing.cut_short(f"it lists the first {len(cubes):,} of {2**listing.inputs:,} rows")
    # The type's letters name the sets that the file lists: f is on, r is off, d is don't-care.
    on = _covered(listing, cubes, "1")
    off = _covered(listing, cubes, "0") if "r" in sets else ~on
    free = _covered(listing, cubes, "-2" if "d" in sets else "")
    x = bits_of(np.arange(2**listing.inputs), listing.inputs)[:, ::-1]
    clashes = np.argwhere(on & off & ~free)
    if len(clashes):
        row, output = clashes[0]
        one, zero = (f"line {_line_that_says(cubes, x[row], output, bit)}" for bit in "10")
        raise contradiction(x[row], output, one, zero)
    return TruthTable(x, on, (on | off) & ~free, *names)


def _type(listing: Listing) -> str:
    line = listing.directives.get(".type", Line(0, [".type", "fd"]))
    sets = " ".join(line.words[1:]).lower()
    if sets not in ("f", "fd", "fr", "fdr"):
        raise listing.unexpected(line, "the type f, fd, fr or fdr")
    return sets


def _stops_counting(cubes: list[Cube], inputs: int) -> bool:
    """Only a full table needs rows that are off, so one that lists them should reach its end."""
    return (
        len(cubes) < 2**inputs
        and all(cube.inputs == f"{row:0{inputs}b}" for row, cube in enumerate(cubes))
        and any(not cube.outputs.strip("0") for cube in cubes)
    )


def _cubes(listing: Listing) -> Iterator[Cube]:
    """A cube takes as many whole lines as it needs."""
    lines: list[Line] = []
    length = 0
    for line in listing.data:
        lines.append(line)
        length += sum(map(len, line.words))
        if length >= listing.inputs + listing.outputs:
            yield _cube(listing, lines)
            lines, length = [], 0
    if lines:
        yield _cube(listing, lines)


def _cube(listing: Listing, lines: list[Line]) -> Cube:
    line, words = lines[0], [word for line in lines for word in line.words]
    text, inputs, outputs = "".join(words), listing.inputs, listing.outputs
    # A gap elsewhere shows that `.i` or `.o` is wrong. Lines without gaps may break anywhere.
    has_gap_after_inputs = len(words) == len(lines) or inputs in accumulate(map(len, words))
    if len(text) != inputs + outputs or not has_gap_after_inputs:
        raise listing.unexpected(line, f"{inputs} inputs and then {outputs} outputs")
    if text[:inputs].strip("012-"):
        raise listing.unexpected(line, "inputs that are 0, 1, - or 2")
    if text[inputs:].strip("01234-~"):
        raise listing.unexpected(line, "outputs that are 0, 1, - or ~")
    return Cube(line.number, text[:inputs], text[inputs:].replace("4", "1"))


def _covered(listing: Listing, cubes: list[Cube], symbols: str) -> Bits:
    """Return for each row and output whether some line gives it one of `symbols`."""
    table = np.zeros((listing.outputs, *[2] * listing.inputs), bool)
    # A full table has a million cubes of one row each, so those are set all at once.
    single = [cube for cube in cubes if not cube.inputs.strip("01")]
    written = np.frombuffer("".join(cube.outputs for cube in single).encode(), np.uint8)
    at, outputs = np.nonzero(np.isin(written, list(symbols.encode())).reshape(-1, listing.outputs))
    numbers = np.array([int(cube.inputs, 2) for cube in single], int)
    table.reshape(listing.outputs, -1)[outputs, numbers[at]] = True
    for cube in cubes:
        if cube.inputs.strip("01"):
            rows = tuple(map(_VALUES.__getitem__, cube.inputs))
            for output, symbol in enumerate(cube.outputs):
                if symbol in symbols:
                    table[output, *rows] = True
    return table.reshape(listing.outputs, -1).T


def _line_that_says(cubes: list[Cube], row: Bits, output: int, bit: str) -> int:
    covers = re.compile("".join("[12-]" if value else "[02-]" for value in row)).fullmatch
    return next(cube.line for cube in cubes if cube.outputs[output] == bit and covers(cube.inputs))


PLA = Component("*.pla", read_pla, "a truth table in Espresso's format")
