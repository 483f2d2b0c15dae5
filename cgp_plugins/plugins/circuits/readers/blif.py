"""Combinational netlists in the Berkeley Logic Interchange Format."""

import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from cgp_plugins.api import Component, DataWarning, InputError

from ..netlist import FALSE, TRUE, Netlist
from ..ports import Source
from ..task import CircuitTask
from .file_size import MAX_NETLIST_BYTES, NumberedLines, numbered_lines
from .signals import FLIP_FLOP_CURE, Driver, Signals, check_gates, check_ports

_REFUSED = {
    **dict.fromkeys(
        (".latch", ".mlatch", ".start_kiss"),
        f"it has a latch, and has to be combinational. {FLIP_FLOP_CURE}",
    ),
    **dict.fromkeys(
        (".subckt", ".gate", ".search"),
        "it uses another model or a library's cell, perhaps a latch. Flatten it to .names. "
        f"{FLIP_FLOP_CURE}",
    ),
}
# Names, timing and the like, which do not change what a circuit computes.
_IGNORED = (
    ".attr", ".param", ".cname", ".area", ".delay", ".wire",
    ".default_", ".input_", ".output_", ".max_",
)  # fmt: skip
# With -impltf, Yosys leaves out these definitions, which it otherwise writes.
_CONSTANTS = {"$false": FALSE, "$true": TRUE, "$undef": FALSE}


def read_blif(path: Path) -> CircuitTask:
    with numbered_lines(path, MAX_NETLIST_BYTES) as text:
        opening = next(text, (1, ""))
        source = Source(path.stem, opening[1])
        return _problem(path.name, source, _lines(path.name, chain([opening], text)))


def _problem(file_name: str, source: Source, lines: Iterator[tuple[str, list[str]]]) -> CircuitTask:
    signals = Signals()
    outputs: list[str] = []
    has_ended = False
    cover: list[tuple[str, str]] | None = None
    where = f"{file_name}, line 1"
    width = gates = 0
    for where, (first, *rest) in lines:
        if not first.startswith("."):
            if cover is None:
                raise InputError(
                    f"{where}: expected a directive such as .inputs, but found {first!r:.60}."
                )
            cover.append(_row([first, *rest], width, cover, where))
            if width > 2 and len(cover) > 1:  # A gate joins this row to the others.
                gates += 1
                check_gates(gates, where)
            continue
        cover = None
        match first.lower():
            case ".inputs":
                for name in rest:
                    signals.add_input(name, where)
            case ".outputs":
                outputs += rest
                signals.outputs += [Driver(where, [name], _wire) for name in rest]
                check_ports(1, len(outputs) or 1, where)
            case ".names" if rest:
                cover, width = [], len(rest) - 1
                if width > 1:
                    gates += 1
                    check_gates(max(gates, width - 1), where)
                signals.drive(rest[-1], Driver(where, rest[:-1], partial(_covered, cover)))
            case ".conn" | ".barbuf" if len(rest) == 2:
                signals.drive(rest[1], Driver(where, rest[:1], _wire))
            case ".model" if not (signals.inputs or outputs):
                source = source._replace(module=" ".join(rest) or source.module)
            case ".end" | ".exdc" | ".model" as last:
                has_ended = _ends(chain([(where, [last])], lines))
                break
            case directive if not directive.startswith(_IGNORED):
                reason = _REFUSED.get(
                    directive,
                    f"expected a directive of BLIF, but found {' '.join([first, *rest])!r:.60}.",
                )
                raise InputError(f"{where}: {reason}")
    if not has_ended:
        raise InputError(
            f"{file_name} has no .end, so it may be cut short. If it is whole, add a last line "
            "that says .end."
        )
    for name, literal in _CONSTANTS.items():
        if not signals.drives(name):
            signals.drive(name, Driver(where, (), partial(_constant, literal)))
    return signals.problem(where, source, list(map(str, signals.inputs)), outputs)


def _ends(lines: Iterable[tuple[str, list[str]]]) -> bool:
    """Read what follows the gates, and say whether it has an `.end`."""
    has_ended = False
    for where, (first, *_) in lines:
        match first.lower():
            case ".end":
                has_ended = True
            case ".exdc":  # The circuit is then right on every row, and so on those that matter.
                note = f"{where}: the don't-cares after .exdc are not used."
                warnings.warn(note, DataWarning, stacklevel=1)
            case ".model":
                raise InputError(
                    f"{where}: this is a second model. Flatten the design to one, as Yosys does "
                    "with synth -flatten -top NAME."
                )
    return has_ended


def _lines(file_name: str, lines: NumberedLines) -> Iterator[tuple[str, list[str]]]:
    words: list[str] = []
    first = 0
    for number, line in chain(lines, [(0, "")]):
        text = line.partition("#")[0].rstrip()
        if not words:
            first = number
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):
            yield f"{file_name}, line {first}", words
            words = []


def _row(words: list[str], width: int, cover: list[tuple[str, str]], where: str) -> tuple[str, str]:
    cube, value = "".join(words[:-1]), words[-1]
    if len(cube) != width or cube.strip("01-") or value not in ("0", "1"):
        found = " ".join(words)
        raise InputError(
            f"{where}: expected {width} of 0, 1 or -, and then 0 or 1, but found {found!r:.60}."
        )
    if cover and cover[0][1] != value:
        raise InputError(f"{where}: the rows of one .names must all end in 1, or all in 0.")
    return cube, value


def _constant(literal: int, netlist: Netlist) -> int:
    return literal


def _wire(netlist: Netlist, source: int) -> int:
    return source


def _covered(cover: list[tuple[str, str]], netlist: Netlist, *sources: int) -> int:
    inverse = bool(cover) and cover[0][1] == "0"
    if len(sources) == 2:  # However it is written, it is one gate.
        rows = {
            row
            for row in range(4)
            for cube, _ in cover
            if cube[0] != "10"[row & 1] and cube[1] != "10"[row >> 1]
        }
        return netlist.apply(sum(1 << row for row in rows), *sources) ^ inverse
    misses = [
        1
        ^ netlist.conjoin_all(
            [source ^ (bit == "0") for source, bit in zip(sources, cube, strict=True) if bit != "-"]
        )
        for cube, _ in cover
    ]
    return netlist.conjoin_all(misses) ^ (not inverse)


BLIF = Component("*.blif", read_blif, "a combinational netlist in BLIF")
