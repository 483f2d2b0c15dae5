"""What PLA and PLU files share: directives that start with a dot, comments, and lines of data."""

import re
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ...errors import DataWarning, InputError
from ...programs.encoding import column_names
from ...programs.model import numbered
from .file_size import reading
from .table import check_size

# For each directive that lists names: the one that counts them, and the letter of default names.
_NAMES = {".ilb": (".i", "x"), ".ob": (".o", "y")}
_LIKE_A_ROW = re.compile(r"[-~]*\d[-~\d]*")


class Line(NamedTuple):
    number: int
    words: list[str]


class Listing:
    def __init__(self, path: Path, known: Collection[str]) -> None:
        self.name = path.name
        self.directives: dict[str, Line] = {}
        self.data: list[Line] = []
        self._last_line = 1
        # A comment may be in any encoding. Anywhere else, a replaced byte is an error.
        with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
            for self._last_line, text in enumerate(file, 1):
                words = text.partition("#")[0].replace("|", " ").split()
                if words and words[0].lower() in (".e", ".end"):
                    break
                if words:
                    self._add(Line(self._last_line, words), known)
        if not self.data and not self.directives.keys() >= {".i", ".o", ".p"}:
            absent = [f"no `{size}`" for size in (".i", ".o") if size not in self.directives]
            raise self.error(self._last_line, "`.i`, `.o` and then rows", [*absent, "no rows"][0])
        self.inputs, self.outputs = self._number(".i"), self._number(".o")

    def check_count(self, rows: int) -> None:
        """Refuse a file that has more or fewer rows than it declares."""
        for count in self.directives.keys() & {".p", ".t"}:
            if self._number(count) != rows:
                found = f"{rows}. Restore the rows, or correct or remove `{count}`"
                raise self.error(
                    self.directives[count].number, f"{self._number(count)} rows", found
                )

    def _add(self, line: Line, known: Collection[str]) -> None:
        first = line.words[0].lower()
        if not first.startswith("."):
            if not self.data and (names := self._names_continued_by(line)):
                names.words.extend(line.words)
            elif self.directives.keys() >= {".i", ".o"}:
                self.data.append(line)
            elif _LIKE_A_ROW.fullmatch("".join(line.words)):  # Anything else up there is a title.
                raise self.unexpected(line, "`.i` and `.o` before the first row")
        elif first not in known or first in self.directives:
            raise self.unexpected(line, f"one each of the directives {', '.join(known)} and .e")
        else:
            self.directives[first] = line
            if first in (".i", ".o"):
                sizes = [self._number(key) if key in self.directives else 1 for key in (".i", ".o")]
                check_size(sizes[0], sizes[1], f"{self.name}, line {line.number}: ")

    def _names_continued_by(self, line: Line) -> Line | None:
        last = next(reversed(self.directives), "")
        if last not in _NAMES or _NAMES[last][0] not in self.directives:
            return None
        names = self.directives[last]
        has_room = len(names.words[1:] + line.words) <= self._number(_NAMES[last][0])
        return names if has_room and line.words[0][0] not in "012-" else None

    def _number(self, directive: str) -> int:
        line = self.directives[directive]
        if not re.fullmatch("[0-9]{1,18}", " ".join(line.words[1:])):
            raise self.unexpected(line, f"a whole number after `{directive}`")
        return int(line.words[1])

    def names(self, directive: str) -> list[str]:
        if directive not in self.directives:
            return []
        line, (size, letter) = self.directives[directive], _NAMES[directive]
        names, count = line.words[1:], self._number(size)
        if not len(set(names)) == len(names) <= count:
            raise self.unexpected(line, f"{count} different names")
        if len(names) < count:
            note = f"{self.name}, line {line.number}: `{directive}` names only the first "
            warnings.warn(f"{note}{len(names)} of {count} columns.", DataWarning, stacklevel=1)
        rest = numbered(letter, count)[len(names) :]
        return column_names([*names, *(column.name for column in rest)])

    def unexpected(self, line: Line, expected: str) -> InputError:
        return self.error(line.number, expected, repr(" ".join(line.words)[:80]))

    def error(self, number: int, expected: str, found: str) -> InputError:
        return InputError(f"{self.name}, line {number}: expected {expected}, but found {found}.")
