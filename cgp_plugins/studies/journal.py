"""A file of JSON lines, which only grows, and whose writer may be killed at any moment."""

import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError

KEY = ["problem", "variant", "seed"]


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """Leave out a last line that was cut short."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if row := _parse(line):
                yield row
            elif line.strip() and line.endswith(b"\n"):
                raise InputError(
                    f"Line {number} of {path} is damaged. Delete it, and its run is made again."
                )


def mend(path: Path) -> None:
    """End the file with a whole line, so that the next one can follow."""
    with path.open("a+b") as file:
        file.seek(0)
        last = b"".join(deque(file, maxlen=1))
        if not last or last.endswith(b"\n"):
            return
        if _parse(last):
            file.write(b"\n")
        else:
            file.truncate(file.tell() - len(last))


def append(path: Path, row: dict[str, Any]) -> None:
    with path.open("a", encoding="ascii") as file:
        file.write(json.dumps(row) + "\n")


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except ValueError:
        return None
    return row if isinstance(row, dict) and all(key in row for key in KEY) else None
