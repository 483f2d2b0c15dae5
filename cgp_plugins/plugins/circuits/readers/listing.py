"""What PLA and PLU files share: directives that start with a dot, comments, and lines of data."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from cgp_plugins.api import DataWarning, InputError, cell_rules, numbered

from ..table import check_size
from .file_size import NumberedLines

# For each directive that lists names: the one that counts them, and the letter of default names.
_NAMES = {".ilb": (".i", "x"), ".ob": (".o", "y")}
_MAX_TITLE_LINES = 100
_LIKE_A_ROW = re.compile(r"[-~]*\d[-~\d]*")

Row = TypeVar("Row")


class Line(NamedTuple):
    number: int
    words: list[str]


class Listing:
    """It reads the header at once, and `data` reads the rest, a line at a time."""

    def __init__(self, name: str, text: NumberedLines, known: Collection[str]) -> None:
        self.name = name
        self.directives: dict[str, Line] = {}
        self.has_end = False
        self.stops_in_a_word = False
        self._known, self._last_line = known, 1
        lines = self._data_lines(text)
        first = next(lines, None)
        if first is None and not self.directives.keys() >= {".i", ".o", ".p"}:
            absent = [f"no `{size}`" for size in (".i", ".o") if size not in self.directives]
            raise self.error(self._last_line, "`.i`, `.o` and then rows", [*absent, "no rows"][0])
        self.data: Iterator[Line] = lines if first is None else chain([first], lines)
        self.inputs, self.outputs = self._number(".i"), self._number(".o")

    def _data_lines(self, lines: NumberedLines) -> Iterator[Line]:
        in_header, titles = True, 0
        for self._last_line, text in lines:
            if not (words := text.partition("#")[0].replace("|", " ").split()):
                continue
            line = Line(self._last_line, words)
            if words[0].lower() in (".e", ".end"):
                self.has_end = True
                return
            if words[0].startswith("."):
                self._add_directive(line)
            elif in_header and (names := self._names_continued_by(line)):
                names.words.extend(words)
            elif not in_header or self.directives.keys() >= {".i", ".o"}:
                in_header, self.stops_in_a_word = False, text.endswith(words[-1])
                yield line
            elif _LIKE_A_ROW.fullmatch("".join(words)) or titles == _MAX_TITLE_LINES:
                raise self.unexpected(line, "`.i` and `.o` before the first row")
            else:
                titles += 1

    @property
    def marks_its_end(self) -> bool:
        """Whether lost lines would show."""
        return self.has_end or bool(self._counts)

    def cut_short(self, sign: str) -> InputError:
        return InputError(
            f"{self.name} may be cut short: {sign}, and it has no `.e`. If it is whole, add a "
            "last line that says .e."
        )

    def counted(self, rows: Iterable[Row]) -> list[Row]:
        """Refuse a file that has more or fewer rows than it declares, and read no more of them."""
        declared = [self._number(count) for count in self._counts]
        found = list(islice(rows, min(declared) + 1 if declared else None))
        for count in self._counts:
            if len(found) != (wanted := self._number(count)):
                raise self._miscounted(count, "more" if len(found) > wanted else str(len(found)))
        return found

    def check_room(self, lines: int) -> None:
        """Refuse at once a long file that has too few lines for the rows that it declares."""
        for count in self._counts:
            if self._number(count) > lines:
                raise self._miscounted(count, f"only {lines:,} lines")

    @property
    def _counts(self) -> list[str]:
        return [count for count in (".p", ".t") if count in self.directives]

    def _miscounted(self, count: str, found: str) -> InputError:
        cure = f"Restore the rows, or correct or remove `{count}`"
        number, expected = self.directives[count].number, f"{self._number(count)} rows"
        return self.error(number, expected, f"{found}. {cure}")

    def _add_directive(self, line: Line) -> None:
        first = line.words[0].lower()
        if first not in self._known or first in self.directives:
            known = ", ".join(self._known)
            raise self.unexpected(line, f"one each of the directives {known} and .e")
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
        return cell_rules.column_names([*names, *(column.name for column in rest)])

    def unexpected(self, line: Line, expected: str) -> InputError:
        return self.error(line.number, expected, repr(" ".join(line.words)[:80]))

    def error(self, number: int, expected: str, found: str) -> InputError:
        return InputError(f"{self.name}, line {number}: expected {expected}, but found {found}.")
