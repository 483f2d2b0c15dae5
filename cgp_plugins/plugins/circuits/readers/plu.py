"""PLU files: each line has a decimal word for each column, and a word holds up to 32 rows."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from cgp_plugins.api import Component

from ..table import TruthTable, merge_repeats
from .file_size import numbered_lines
from .listing import Line, Listing

WORD_BITS = 32


def read_plu(path: Path) -> TruthTable:
    with numbered_lines(path) as text:
        listing = Listing(path.name, text, (".i", ".o", ".p", ".t"))
        parsed = dict(
            listing.counted((each.number, _words(listing, each)) for each in listing.data)
        )
    if not parsed:
        raise listing.error(listing.directives[".p"].number, "one line or more", "none")
    numbers, words = list(parsed), np.array(list(parsed.values()), "<u4")
    bits = np.unpackbits(words[..., None].view(np.uint8), axis=-1, bitorder="little")
    bits = bits.swapaxes(1, 2).astype(bool)
    is_row = _rows_in_use(bits[..., : listing.inputs].any(axis=-1), listing.inputs)
    if (strays := (bits & ~is_row[..., None]).any(axis=(1, 2))).any():
        at = int(strays.argmax())
        expected = f"outputs of {is_row[at].sum()} bits, as the inputs have"
        raise listing.error(numbers[at], expected, "higher bits. Clear those, or add their inputs")
    x, y = np.hsplit(bits[is_row], [listing.inputs])
    lines, places = np.nonzero(is_row)

    def locate(row: int) -> str:
        return f"bit {places[row]} of line {numbers[lines[row]]}"

    x, y, care = merge_repeats(x, y, np.ones_like(y), locate)
    if not listing.marks_its_end and len(x) < 2**listing.inputs:
        raise listing.cut_short(f"it lists {len(x):,} of {2**listing.inputs:,} rows")
    has_room_for_a_digit = 0 < 10 * int(words[-1, -1]) < 2 ** int(is_row[-1].sum())
    if not listing.has_end and listing.stops_in_a_word and has_room_for_a_digit:
        raise listing.cut_short("no line break follows its last word")
    return TruthTable(x, y, care)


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
