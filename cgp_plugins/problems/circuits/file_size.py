"""Refuse a circuit's file that is too large, or cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import InputError

MAX_TABLE_BYTES, MAX_NETLIST_BYTES = 256 * 2**20, 32 * 2**20


@contextmanager
def reading(path: Path, most: int = MAX_TABLE_BYTES) -> Iterator[None]:
    try:
        if path.stat().st_size > most:
            raise InputError(f"{path} is over the limit of {most >> 20} MB.")
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_bytes(path: Path, most: int = MAX_NETLIST_BYTES) -> bytes:
    with reading(path, most):
        return path.read_bytes()
