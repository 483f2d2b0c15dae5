"""The largest table that is accepted."""

from ...errors import InputError
from ...programs.column import MAX_COLUMNS

MAX_ROWS = 10_000_000
MAX_CELLS = 200_000_000
MAX_CLASSES = 1_000


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past any of the limits."""
    for count, limit, unit in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table is past the limit of {limit:,} {unit}. Use a part of it.")
