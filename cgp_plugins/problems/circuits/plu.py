"""PLU files: each line has a decimal word for each column, and a word holds up to 32 rows."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ...contracts.component import Component
from ...errors import DataWarning
from .listing import Line, Listing
from .table import TruthTable, merge_repeats

WORD_BITS = 32


def read_plu(path: Path) -> TruthTable:
    listing = Listing(path, (".i", ".o", ".p", ".t"))
    listing.check_count(len(listing.data))
    if not listing.data:
        raise listing.error(listing.directives[".p"].number, "one line or more", "none")
    words = np.array([_words(listing, line) for line in listing.data], "<u4")
    bits = np.unpackbits(words[..., None].view(np.uint8), axis=-1, bitorder="little")
    bits = bits.swapaxes(1, 2).astype(bool)
    is_row = _rows_in_use(bits[..., : listing.inputs].any(axis=-1), listing.inputs)
    for stray, _, _ in np.argwhere(bits & ~is_row[..., None])[:1]:
        where = f"{listing.name}, line {listing.data[stray].number}"
        note = f"{where}: output bits beyond the width of the input words are ignored."
        warnings.warn(note, DataWarning, stacklevel=1)
    x, y = np.hsplit(bits[is_row], [listing.inputs])
    lines, places = np.nonzero(is_row)

    def locate(row: int) -> str:
        return f"bit {places[row]} of line {listing.data[lines[row]].number}"

    return TruthTable(*merge_repeats(x, y, np.ones_like(y), locate))


def _words(listing: Listing, line: Line) -> list[int]:
    if len(line.words) != listing.inputs + listing.outputs:
        expected = f"{listing.inputs} words of inputs and {listing.outputs} of outputs"
        raise listing.error(line.number, expected, f"{len(line.words)} words")
    for word in line.words:
        if not re.fullmatch("[0-9]{1,20}", word) or int(word) >> WORD_BITS:
            raise listing.error(line.number, "a decimal word under 2^32", repr(word[:40]))
    return list(map(int, line.words))


def _rows_in_use(has_input: Any, inputs: int) -> np.ndarray:
    """Say which bits of each line are rows. Unused ones would read as a row of zeros."""
    used = (has_input * np.arange(1, WORD_BITS + 1)).max(axis=1)
    # A line that lacks only its last bit ends with the row of zeros. Any other may be short.
    widths = used + (used == max(used.max() - 1, 0))
    # The last line is more likely short, unless the zeros are all that the table lacks.
    widths[-1] = used[-1] if used.max() > 1 else 1
    if widths.sum() == has_input.sum() == 2**inputs - 1:
        widths[-1] += 1
    return np.arange(WORD_BITS) < widths[:, None]


PLU = Component("*.plu", read_plu, "a truth table packed into decimal words")
