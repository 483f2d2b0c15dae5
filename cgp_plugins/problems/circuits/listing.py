"""What PLA and PLU files share: directives that start with a dot, comments, and lines of data."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from .table import check_size

MAX_FILE_BYTES = 256 * 2**20


class Line(NamedTuple):
    number: int
    words: list[str]


class Listing:
    def __init__(self, path: Path, known: Collection[str]) -> None:
        self.name = path.name
        self.directives: dict[str, Line] = {}
        self.data: list[Line] = []
        self._last_line = 1
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB.")
            # A comment may be in any encoding. Anywhere else, a replaced byte is an error.
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                for self._last_line, text in enumerate(file, 1):
                    words = text.partition("#")[0].replace("|", " ").split()
                    if words and words[0].lower() in (".e", ".end"):
                        break
                    if words:
                        self._add(Line(self._last_line, words), known)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        if not self.data and not self.directives.keys() >= {".i", ".o", ".p"}:
            raise self.error(self._last_line, "`.i`, `.o` and then rows", "no rows")
        self.inputs, self.outputs = self._number(".i"), self._number(".o")
        for count in self.directives.keys() & {".p", ".t"}:
            if self._number(count) != len(self.data):
                found = f"{len(self.data)}. Restore the rows, or correct or remove `{count}`"
                raise self.error(
                    self.directives[count].number, f"{self._number(count)} rows", found
                )

    def _add(self, line: Line, known: Collection[str]) -> None:
        first = line.words[0].lower()
        if not first.startswith("."):
            if not self.directives.keys() >= {".i", ".o"}:
                raise self.unexpected(line, "`.i` and `.o` before the first row")
            self.data.append(line)
        elif first not in known or first in self.directives:
            raise self.unexpected(line, f"one each of the directives {', '.join(known)} and .e")
        else:
            self.directives[first] = line
            if first in (".i", ".o"):
                sizes = [self._number(key) if key in self.directives else 1 for key in (".i", ".o")]
                check_size(sizes[0], sizes[1], f"{self.name}, line {line.number}: ")

    def _number(self, directive: str) -> int:
        line = self.directives[directive]
        if not re.fullmatch("[0-9]{1,18}", " ".join(line.words[1:])):
            raise self.unexpected(line, f"a whole number after `{directive}`")
        return int(line.words[1])

    def names(self, directive: str, count: int) -> list[str]:
        if directive not in self.directives:
            return []
        line = self.directives[directive]
        if not len(set(line.words[1:])) == len(line.words[1:]) == count:
            raise self.unexpected(line, f"{count} different names")
        return line.words[1:]

    def unexpected(self, line: Line, expected: str) -> InputError:
        return self.error(line.number, expected, repr(" ".join(line.words)[:80]))

    def error(self, number: int, expected: str, found: str) -> InputError:
        return InputError(f"{self.name}, line {number}: expected {expected}, but found {found}.")
