"""Combinational and-inverter graphs in Biere's AIGER format, as text or binary."""

import io
import re
from functools import partial
from pathlib import Path

from cgp_plugins.api import Component, InputError, numbered

from ..netlist import FALSE, Netlist
from ..ports import Source
from ..task import CircuitTask
from .file_size import read_bytes
from .signals import FLIP_FLOP_CURE, Driver, Signals, check_gates, check_ports


class _Reader:
    def __init__(self, path: Path) -> None:
        self._file = io.BytesIO(read_bytes(path))
        self._name = path.name
        self._line = 0
        self.line_break = b""
        """What ended the last line."""

    @property
    def where(self) -> str:
        return f"{self._name}, line {self._line}"

    def line(self) -> str | None:
        """Return the next line that is not blank."""
        for line in self._file:
            self._line += 1
            self.line_break = line[len(line.rstrip(b"\r\n")) :]
            if text := line.decode("utf-8-sig", "replace").strip():
                return text
        return None

    def rest(self) -> str:
        return self._file.read().decode("utf-8", "replace").replace("\r\n", "\n")

    def numbers(self, count: int, what: str) -> list[int]:
        if (line := self.line()) is None:
            raise InputError(f"{self._name} is cut short: it ends before {what}.")
        words = line.split()
        if len(words) != count or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
            raise InputError(f"{self.where}: expected {what}, but found {' '.join(words)!r:.60}.")
        return list(map(int, words))

    def below(self, limit: int) -> int:
        """Read how far below `limit` a literal is, seven bits to a byte."""
        gap = 0
        for shift in range(0, 35, 7):
            byte = self._file.read(1)
            gap |= (byte[0] & 127) << shift if byte else limit + 1
            if gap > limit:
                break
            if byte[0] < 128:
                return limit - gap
        raise InputError(f"{self._name} is cut short or damaged, at byte {self._file.tell():,}.")


def read_aiger(path: Path) -> CircuitTask:
    file, signals = _Reader(path), Signals()
    header = " ".join((file.line() or "").split())
    if not (found := re.fullmatch(r"a([ai])g((?: [0-9]{1,9}){5,9})", header)):
        raise InputError(
            f"{file.where}: expected 'aag' or 'aig' and five numbers, but found {header!r:.60}."
        )
    variables, inputs, latches, outputs, gates, *properties = map(int, found[2].split())
    if latches or any(properties):
        raise InputError(
            f"{file.where}: it has latches or properties, and has to be combinational. "
            f"{FLIP_FLOP_CURE}"
        )
    check_ports(inputs, outputs, file.where)
    check_gates(gates, file.where)
    is_binary = found[1] == "i"
    if is_binary and file.line_break == b"\r\n":
        raise InputError(
            f"{file.where}: this binary file was copied as text, which changes its gates. Copy "
            "or write it again as binary."
        )
    signals.drive(0, Driver("the constant 0", (), lambda netlist: FALSE))
    for index in range(inputs):
        literal = 2 * index + 2 if is_binary else file.numbers(1, "an input's literal")[0]
        signals.add_input(_even(literal, file), file.where)
    for _ in range(outputs):
        (literal,) = file.numbers(1, "an output's literal")
        signals.outputs.append(Driver(file.where, [literal & ~1], partial(_and, [literal])))
    for index in range(gates):
        if is_binary:
            literal = 2 * (inputs + index) + 2
            sources = [first := file.below(literal), file.below(first)]
        else:
            literal, *sources = file.numbers(3, "the three literals of a gate")
        where = f"{path.name}, gate {index + 1}" if is_binary else file.where
        signals.drive(
            _even(literal, file),
            Driver(where, [each & ~1 for each in sources], partial(_and, sources)),
        )
    last = sources[-1] if gates else literal
    if not file.line_break and 0 < 10 * last <= 2 * variables + 1:
        raise InputError(
            f"{file.where}: the last number may be cut short, since no line break follows it. "
            "If the file is whole, add one."
        )
    names = {"i": numbered("x", inputs), "o": numbered("y", outputs)}
    symbols = {f"{side}{at}": each.name for side in names for at, each in enumerate(names[side])}
    while (line := file.line()) and not re.match(r"c(?!\d)", line):
        key, name = [*line.split(maxsplit=1), ""][:2]
        if key not in symbols or not name:
            raise InputError(
                f"{file.where}: expected a name after the {gates} gates, but found {line!r:.60}."
            )
        if is_binary and not file.line_break:
            raise InputError(f"{path.name} is cut short, in the name {name!r:.60}.")
        symbols[key] = name
    comment = file.rest()
    named = re.search(r"^module (\S+)$", comment, re.MULTILINE)
    source = Source(named[1] if named else path.stem, comment)
    ports = list(symbols.values())
    return signals.problem(path.name, source, ports[:inputs], ports[inputs:])


def _even(literal: int, file: _Reader) -> int:
    if literal % 2:
        raise InputError(f"{file.where}: the literal of an input or a gate is even, not {literal}.")
    return literal


def _and(written: list[int], netlist: Netlist, *sources: int) -> int:
    return netlist.conjoin_all(
        [source ^ (each & 1) for source, each in zip(sources, written, strict=True)]
    )


AIGER = [
    Component(f"*.{suffix}", read_aiger, "a combinational netlist in AIGER")
    for suffix in ("aig", "aag", "aiger")
]
