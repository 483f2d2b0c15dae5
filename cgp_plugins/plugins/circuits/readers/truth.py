"""The truth tables of ABC and the IWLS contest: a line for each output, last row first.

ABC's `&write_truths` writes hexadecimal after 0x, or bits. Its `write_truth` writes either of them
with no prefix, as one line without a line break.
"""

import re
import string
from pathlib import Path

import numpy as np

from cgp_plugins.api import Component, InputError

from ..table import TruthTable, bits_of, check_size
from .file_size import NumberedLines, numbered_lines

_MARK_IT = "If the line is hexadecimal, put 0x before it."


def read_truth(path: Path) -> TruthTable:
    with numbered_lines(path) as text:
        return _table(path.name, text)


def _table(name: str, text: NumberedLines) -> TruthTable:
    lines: list[bytes] = []
    rows = 0
    for number, line in text:
        if not (word := "".join(line.partition("#")[0].split())):
            continue
        where = f"{name}, line {number}: "
        bits = _bits(word, where, is_from_write_truth=number == 1 and word == line)
        rows = rows or len(bits)
        if len(bits) != rows or rows.bit_count() != 1:
            wanted = f"{rows:,} bits, as in the first line" if lines else "2^inputs bits"
            raise InputError(
                f"{where}expected {wanted}, but found {len(bits):,}. Check that the file is whole, "
                "and put 0x before each line that is hexadecimal."
            )
        lines.append(bits.encode())
        check_size(rows.bit_length() - 1, len(lines), where)
    if not lines:
        raise InputError(f"{name} is empty. It needs a line of 0 and 1 for each output.")
    symbols = np.frombuffer(b"".join(lines), np.uint8).reshape(len(lines), rows).T[::-1]
    x = bits_of(np.arange(rows), rows.bit_length() - 1)
    return TruthTable(x, symbols == ord("1"), symbols != ord("-"))


def _bits(word: str, where: str, is_from_write_truth: bool) -> str:
    if word.startswith(("0x", "0X")):
        return _from_hexadecimal(word[2:], where)
    if is_from_write_truth and len(word).bit_count() == 1 and "-" not in word:
        if not re.fullmatch("[01]{2,}", word):
            return _from_hexadecimal(word, where)
        inputs = len(word).bit_length() - 1
        raise InputError(
            f"{where}this could be the bits of {inputs} inputs, or hexadecimal for {inputs + 2}. "
            f"{_MARK_IT} If it is bits, and is not cut short, end it with a line break."
        )
    # A 2 proves nothing in a file that was typed, since a PLA has it for a don't-care.
    if "-" not in word and re.search("[3-9A-Fa-f]", word):
        return _from_hexadecimal(word, where)
    if stray := word.strip("01-")[:1]:
        raise InputError(f"{where}expected only 0, 1 and -, but found {stray!r}. {_MARK_IT}")
    return word


def _from_hexadecimal(digits: str, where: str) -> str:
    stray = digits.strip(string.hexdigits)[:1]
    if stray or not digits:
        raise InputError(f"{where}expected a hexadecimal digit, but found {stray!r}.")
    return f"{int(digits, 16):0{4 * len(digits)}b}"


TRUTH = Component("*.truth", read_truth, "a truth table in ABC's format, in bits or hexadecimal")
