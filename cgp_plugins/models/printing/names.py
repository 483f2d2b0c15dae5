"""The names under which columns are printed."""

import keyword
import re
import unicodedata
from collections.abc import Sequence

from ..column import Column

_PRINTED_NAMES = {"sqrt", "exp", "log", "sin", "cos", "tan", "tanh", "asin", "abs", "Max", "Min"}


def quote(name: str) -> str:
    """Keep any name from reading as arithmetic, or as a command to the terminal."""
    return name if name.isidentifier() else repr(name)


def identifiers(columns: Sequence[Column]) -> dict[tuple[int, int | None], str]:
    """Name each column, and with the number of a category, that category's indicator."""
    wanted: dict[tuple[int, int | None], str] = {
        (at, None): each.name for at, each in enumerate(columns)
    }
    for at, column in enumerate(columns):
        wanted |= {
            (at, code): f"{column.name}_{text}" for code, text in enumerate(column.categories or ())
        }
    names = {key: text for key, text in wanted.items() if key[1] is None and _is_free(text)}
    taken = set(names.values())
    for key in [key for key in wanted if key not in names]:
        plain = unicodedata.normalize("NFKC", wanted[key])
        name = "".join(each if f"a{each}".isidentifier() else " " for each in plain)
        name = "_".join(name.split())
        name = name if name.isidentifier() else f"x_{name}"
        while name in taken or not _is_free(name):
            name += "_"
        taken.add(names.setdefault(key, name))
    return names


def _is_free(name: str) -> bool:
    is_as_python_reads_it = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    return is_as_python_reads_it and not keyword.iskeyword(name) and name not in _PRINTED_NAMES


def meanings(columns: Sequence[Column], formulas: str) -> list[str]:
    """Explain each name in printed formulas that does not explain itself."""
    used = set(re.findall(r"[^\s()*/,+-]+", formulas))
    found = []
    for (at, code), name in identifiers(columns).items():
        if name not in used:
            continue
        own, categories = columns[at].name, columns[at].categories
        if categories is None:
            if name != own.replace(" ", "_"):
                found.append(f"{name} is {own!r}")
        elif code is None:
            found.append(f"{name} is the place of {own!r} in {list(categories)}, from 0")
        elif name != f"{own}_{categories[code]}".replace(" ", "_"):
            found.append(f"{name} is 1 where {own!r} is {categories[code]!r}")
    return found
