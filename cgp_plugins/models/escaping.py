"""Keep a user's text from being read as a command."""

import re
import unicodedata
from itertools import groupby
from typing import Any

# A spreadsheet would run such a cell, unless it is only a sign or a number.
_RUNNABLE_CELL = re.compile(r"[=@\t\r]|[+-](?![\d.]*$)")

_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# pdfLaTeX stops at a character that its default fonts lack.
_PRINTABLE = {*map(chr, range(32, 127)), *map(chr, range(0xC0, 0x100))} - set("ÐðÞþ")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_SIGNS = {
    "\N{DEGREE SIGN}": r"{}^{\circ}",
    "\N{DEGREE CELSIUS}": r"{}^{\circ}\mathrm{C}",
    "\N{DEGREE FAHRENHEIT}": r"{}^{\circ}\mathrm{F}",
    "\N{PLUS-MINUS SIGN}": r"\pm",
    "\N{MULTIPLICATION SIGN}": r"\times",
    "\N{DIVISION SIGN}": r"\div",
    "\N{MIDDLE DOT}": r"\cdot",
    "\N{DOT OPERATOR}": r"\cdot",
    "\N{MINUS SIGN}": "-",
    "\N{INCREMENT}": r"\Delta",
    "\N{PARTIAL DIFFERENTIAL}": r"\partial",
    "\N{INFINITY}": r"\infty",
    "\N{PRIME}": r"{}^{\prime}",
    "\N{LESS-THAN OR EQUAL TO}": r"\le",
    "\N{GREATER-THAN OR EQUAL TO}": r"\ge",
    "\N{PLANCK CONSTANT OVER TWO PI}": r"\hbar",
    "\N{SCRIPT SMALL L}": r"\ell",
    "\N{GREEK SMALL LETTER EPSILON}": r"\varepsilon",
    "\N{GREEK LUNATE EPSILON SYMBOL}": r"\epsilon",
    "\N{GREEK THETA SYMBOL}": r"\vartheta",
    "\N{GREEK SMALL LETTER PHI}": r"\varphi",
    "\N{GREEK PHI SYMBOL}": r"\phi",
    "\N{GREEK SMALL LETTER FINAL SIGMA}": r"\varsigma",
    "\N{GREEK SMALL LETTER OMICRON}": "o",
}
# LaTeX has no command for a Greek capital that looks like a Latin one.
_LATIN_CAPITALS = {
    "Alpha": "A", "Beta": "B", "Epsilon": "E", "Zeta": "Z", "Eta": "H", "Iota": "I", "Kappa": "K",
    "Mu": "M", "Nu": "N", "Omicron": "O", "Rho": "P", "Tau": "T", "Chi": "X",
}  # fmt: skip
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def for_spreadsheet(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _RUNNABLE_CELL.match(cell) else cell


def for_latex(text: str) -> str:
    """Escape text for a paragraph or a table."""
    return "".join(rf"\({run}\)" if is_maths else run for is_maths, run in _latex_runs(text))


def for_latex_maths(name: str) -> str:
    """Escape a name as one symbol of a formula, which can take an exponent."""
    runs = [run if is_maths else rf"\text{{{run}}}" for is_maths, run in _latex_runs(name)]
    if len(runs) == 1 and runs[0].startswith(r"\text"):
        return runs[0]
    return f"{{{''.join(runs)}}}"


def _latex_runs(text: str) -> list[tuple[bool, str]]:
    """Spell each run of text or of mathematics, and say whether it is the latter."""
    runs = []
    for script, group in groupby(unicodedata.normalize("NFC", text), _script):
        if script:
            plain = unicodedata.normalize("NFKC", "".join(group))
            runs.append((True, f"{{}}{script}{{{for_latex_maths(plain)}}}"))
            continue
        for is_maths, characters in groupby(group, lambda each: _symbol(each) is not None):
            if is_maths:
                runs.append((True, " ".join(filter(None, map(_symbol, characters)))))
            else:
                runs.append((False, "".join(map(_letter, characters))))
    return runs


def _script(character: str) -> str | None:
    """Return ^ for a superscript, and _ for a subscript."""
    return _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0])


def _symbol(character: str) -> str | None:
    # The micro sign is a mu, and the ohm sign an omega.
    plain = character if character in _SIGNS else unicodedata.normalize("NFKC", character)[0]
    if plain in _SIGNS:
        return _SIGNS[plain]
    if not ("\u0391" <= plain <= "\u03a9" or "\u03b1" <= plain <= "\u03c9") or not plain.isalpha():
        return None
    letter = unicodedata.name(plain).split()[-1].lower().replace("lamda", "lambda")
    letter = letter.capitalize() if plain.isupper() else letter
    return rf"\mathrm{{{_LATIN_CAPITALS[letter]}}}" if letter in _LATIN_CAPITALS else rf"\{letter}"


def _letter(character: str) -> str:
    if character in _PRINTABLE:
        return _LATEX.get(character, character)
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return rf"\{_ACCENTS[accents[0]]}{{{base}}}"
    return f"[U+{ord(character):04X}]"
