"""Combinational netlists in the Berkeley Logic Interchange Format."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...contracts.component import Component
from ...errors import DataWarning, InputError
from .file_size import read_bytes
from .netlist import Netlist
from .signals import Driver, Signals
from .table import TruthTable

_REFUSED = {
    **dict.fromkeys(
        (".latch", ".mlatch", ".start_kiss"),
        "it has a latch, and only a combinational circuit has a truth table",
    ),
    **dict.fromkeys(
        (".subckt", ".gate", ".search"),
        "it uses another model or a library's cell, perhaps a latch. Flatten it to .names",
    ),
}
# Names, timing and the like, which do not change what a circuit computes.
_IGNORED = (
    ".attr", ".param", ".cname", ".area", ".delay", ".wire",
    ".default_", ".input_", ".output_", ".max_",
)  # fmt: skip


def read_blif(path: Path) -> TruthTable:
    signals, outputs, has_ended = Signals(), list[str](), False
    cover: list[tuple[str, str]] | None = None
    where, width = f"{path.name}, line 1", 0
    for where, (first, *rest) in (lines := _lines(path)):
        if not first.startswith("."):
            if cover is None:
                raise InputError(
                    f"{where}: expected a directive such as .inputs, but found {first!r:.60}."
                )
            cover.append(_row([first, *rest], width, cover, where))
            continue
        cover = None
        match first.lower():
            case ".inputs":
                for name in rest:
                    signals.add_input(name, where)
            case ".outputs":
                outputs += rest
                signals.outputs += [Driver(where, [name], _wire) for name in rest]
            case ".names" if rest:
                cover, width = [], len(rest) - 1
                signals.drive(rest[-1], Driver(where, rest[:-1], partial(_covered, cover)))
            case ".conn" | ".barbuf" if len(rest) == 2:
                signals.drive(rest[1], Driver(where, rest[:1], _wire))
            case ".model" if not (signals.inputs or outputs):
                pass
            case ".end" | ".exdc" | ".model" as last:
                _refuse_more_models([(where, [last]), *lines])
                if last == ".exdc":
                    warnings.warn(
                        f"{where}: the don't-cares after .exdc are not used.", DataWarning, 1
                    )
                has_ended = True
                break
            case directive if not directive.startswith(_IGNORED):
                reason = _REFUSED.get(
                    directive,
                    f"expected a directive of BLIF, but found {' '.join([first, *rest])!r:.60}",
                )
                raise InputError(f"{where}: {reason}.")
    table = signals.table(where, list(map(str, signals.inputs)), outputs)
    if not has_ended:
        warnings.warn(
            f"{path.name} has no .end. If it was cut short, its last gate is wrong.", DataWarning, 1
        )
    return table


def _refuse_more_models(lines: list[tuple[str, list[str]]]) -> None:
    for where, words in lines:
        if words[0].lower() == ".model":
            raise InputError(
                f"{where}: this is a second model. Flatten the design to one, as Yosys does with "
                "synth -flatten -top NAME."
            )


def _lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    words, first = list[str](), 0
    # A comment may be in any encoding.
    for number, line in enumerate(
        [*read_bytes(path).decode("utf-8-sig", "replace").splitlines(), ""], 1
    ):
        text, first = line.partition("#")[0].rstrip(), first if words else number
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):
            yield f"{path.name}, line {first}", words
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
