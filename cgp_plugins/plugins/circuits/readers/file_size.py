"""Open a circuit's file, and refuse one that is too large or cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cgp_plugins.api import InputError

MAX_TABLE_BYTES, MAX_NETLIST_BYTES = 256 * 2**20, 128 * 2**20

NumberedLines = Iterator[tuple[int, str]]


@contextmanager
def reading(path: Path, most: int = MAX_TABLE_BYTES) -> Iterator[None]:
    try:
        if path.stat().st_size > most:
            raise InputError(f"{path} is over the limit of {most >> 20} MB.")
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def numbered_lines(path: Path, most: int = MAX_TABLE_BYTES) -> Iterator[NumberedLines]:
    """Read no further than the caller asks, so that a fault near the top is refused at once."""
    # A comment may be in any encoding. Anywhere else, a replaced byte is an error.
    with reading(path, most), path.open(encoding="utf-8-sig", errors="replace") as file:
        yield enumerate(file, 1)


def count_lines(path: Path) -> int:
    with numbered_lines(path) as lines:
        return sum(1 for _ in lines)


def read_bytes(path: Path) -> bytes:
    with reading(path, MAX_NETLIST_BYTES):
        return path.read_bytes()
