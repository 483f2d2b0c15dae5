"""Name the format of a text file that is not a table."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...errors import DataWarning, InputError
from .text_file import OPENING_CHARACTERS, open_text

_FORMATS = {
    r'\A\s*(\{\s*("[^"\n]*"\s*:|\})|\[\s*([\[\]{"]|-?\d[\d.]*\s*,))': (
        "JSON. Convert the table to CSV."
    ),
    r"(?im)^[ \t]*\.[io][ \t]+\d+\b(?s:.*?)^[ \t]*\.[io][ \t]+\d+\b": (
        "a truth table in PLA or PLU format. To evolve its circuit, give the file the ending "
        ".pla or .plu."
    ),
}


@contextmanager
def naming_other_formats(path: Path, encoding: str) -> Iterator[None]:
    """Replace advice that is for tables. The look of a file is only a hint, and refuses none."""
    opening = ""
    with suppress(InputError), open_text(path, encoding) as text:  # The reader will say why.
        opening = text.read(OPENING_CHARACTERS)
    seems = next((name for sign, name in _FORMATS.items() if re.search(sign, opening)), None)
    try:
        yield
    except InputError:
        if seems:
            raise InputError(f"Cannot read {path} as a table. It seems to be {seems}") from None
        raise
    if seems:
        message = f"{path} is read as a table, but seems to be {seems}"
        warnings.warn(message, DataWarning, stacklevel=1)
