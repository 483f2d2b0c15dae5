"""A table as LaTeX that needs no package, in pieces that fit on a page."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...models.escaping import for_latex
from .formats import blocks_of, headings_of, sides_of

_ROWS_A_PAGE, _HEADING_WIDTH = 50, 12
# These columns of the results would not fit beside the others.
_COSTS = "evaluations|nodes|gates|seconds|engine"


def latex_files(name: str, table: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each file."""
    if name == "results":
        costs = list(table.filter(regex=_COSTS))
        yield "results-costs", _latex(table[["problem", "variant", *costs]])
        table = table.drop(columns=costs)
    if "better" in table:  # A third column of names would not fit.
        sides = np.where(table["better"] == table["variant"], "variant", "other")
        table = table.assign(better=table["better"].mask(table["better"].notna(), sides))
    yield name, _latex(table)


def _latex(table: pd.DataFrame) -> str:
    """A `tabular` cannot break across pages, so a long table is several."""
    headings = headings_of(table)
    # The best may be a long list of variants.
    columns = (
        "p{6cm}" if name == "best" else side
        for name, side in zip(headings, sides_of(table), strict=True)
    )
    opening = rf"\noindent\begin{{tabular}}{{{''.join(columns)}}}"
    head = " & ".join(map(_stacked, headings, sides_of(table))) + r" \\"
    lines = [r"{\footnotesize\setlength{\tabcolsep}{4pt}"]
    for page in _pages(blocks_of(table)):
        lines += [opening, r"\hline", head, r"\hline"]
        for block in page:
            # The braces keep a leading [ or * from being read as part of the last line's end.
            lines += ["{}" + " & ".join(map(for_latex, cells)) + r" \\" for cells in block]
            lines.append(r"\hline")
        lines += [r"\end{tabular}", ""]
    return "\n".join([*lines, "}", ""])


def _stacked(heading: str, side: str) -> str:
    lines = textwrap.wrap(heading.replace(", ", ",\0"), _HEADING_WIDTH, break_long_words=False)
    text = r"\\{}".join(for_latex(line.replace("\0", " ")) for line in lines)
    return rf"\shortstack[{side}]{{\strut {text}}}"


def _pages(blocks: list[list[list[str]]]) -> list[list[list[list[str]]]]:
    """Keep a problem's rows together where they fit, and otherwise name it on each page."""
    pages: list[list[list[list[str]]]] = [[]]
    for block in blocks:
        for first in range(0, len(block), _ROWS_A_PAGE):
            piece = block[first : first + _ROWS_A_PAGE]
            if sum(map(len, pages[-1])) + len(piece) > _ROWS_A_PAGE:
                pages.append([])
            pages[-1].append([[block[0][0], *piece[0][1:]], *piece[1:]])
    return pages
