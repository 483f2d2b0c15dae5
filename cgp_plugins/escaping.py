"""Keep a user's text from being read as a command."""

import re
from typing import Any

# A spreadsheet would run such a cell as a formula, unless it is only a sign or a number.
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]*$)")

_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"\ensuremath{\pm}",
}
# pdfLaTeX stops at a character that its default fonts lack.
_PRINTABLE = {*map(chr, range(32, 127)), *map(chr, range(0xC0, 0x100)), "±"} - set("ÐðÞþ")


def for_spreadsheet(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def for_latex(text: str) -> str:
    return "".join(
        _LATEX.get(character, character) if character in _PRINTABLE else f"[U+{ord(character):04X}]"
        for character in text
    )
