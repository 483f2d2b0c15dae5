"""The truth tables of ABC and the IWLS contest: a line of bits for each output, last row first."""

from pathlib import Path

import numpy as np

from ...contracts.component import Component
from ...errors import InputError
from .file_size import MAX_TABLE_BYTES, read_bytes
from .table import TruthTable, bits_of, check_size


def read_truth(path: Path) -> TruthTable:
    lines, rows = list[bytes](), 0
    text = read_bytes(path, MAX_TABLE_BYTES).decode("utf-8-sig", "replace")
    for number, line in enumerate(text.splitlines(), 1):
        if not (bits := "".join(line.partition("#")[0].split())):
            continue
        where, rows = f"{path.name}, line {number}: ", rows or len(bits)
        if stray := bits.strip("01-")[:1]:
            raise InputError(f"{where}expected only 0, 1 and -, but found {stray!r}.")
        if len(bits) != rows or rows.bit_count() != 1:
            wanted = f"{rows:,} bits, as in the first line" if lines else "2^inputs bits"
            raise InputError(f"{where}expected {wanted}, but found {len(bits):,}.")
        lines.append(bits.encode())
        check_size(rows.bit_length() - 1, len(lines), where)
    if not lines:
        raise InputError(f"{path.name} is empty. It needs a line of 0 and 1 for each output.")
    symbols = np.frombuffer(b"".join(lines), np.uint8).reshape(len(lines), rows).T[::-1]
    x = bits_of(np.arange(rows), rows.bit_length() - 1)
    return TruthTable(x, symbols == ord("1"), symbols != ord("-"))


TRUTH = Component("*.truth", read_truth, "a truth table in ABC's binary format")
