"""Open a table's file as text, or say why it is not one."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ...errors import InputError

OPENING_CHARACTERS = 1 << 16
GZIP_START = b"\x1f\x8b"
SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ARFF = re.compile(r"^@relation\s", re.IGNORECASE | re.MULTILINE)
NOT_TEXT = (
    "It is not {} text. Name its encoding, such as --encoding cp1252 or --encoding utf-16. "
    "If it is a binary file, export the table as CSV."
)


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a plain or gzipped file. Failures while reading it also become InputError."""
    try:
        # Spreadsheets begin UTF-8 with a byte-order mark.
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        "".encode(codec)  # base64 and the like are codecs, but not for text
    except LookupError:
        raise InputError(f"Unknown --encoding {encoding!r}. Try cp1252 or utf-16.") from None
    try:
        if not path.exists():
            raise InputError("There is no such file. Check the path.")
        if not path.is_file():  # the file is read more than once
            raise InputError("It is a directory or a pipe. Name a file that holds the table.")
        with path.open("rb") as raw:
            start = raw.read(4)
        if start in SPREADSHEET_STARTS:
            raise InputError("It is a spreadsheet or a zip archive. Save the table as CSV.")
        opener = gzip.open if start.startswith(GZIP_START) else open
        with opener(path, "rt", encoding=codec) as text:
            opening = text.read(OPENING_CHARACTERS)
            if "\0" in opening:
                raise InputError(NOT_TEXT.format(encoding))
            if ARFF.search(opening):
                raise InputError("ARFF is not supported. Convert the table to CSV.")
            text.seek(0)
            yield text
    except UnicodeError:
        raise InputError(NOT_TEXT.format(encoding)) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{error}. Check that the file is readable and complete.") from None


def rewind(text: TextIO, skip: int) -> TextIO:
    """Go to the line after the first `skip`."""
    text.seek(0)
    for _ in range(skip):
        if not text.readline():
            break
    return text
