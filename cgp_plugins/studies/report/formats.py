"""A table as HTML and CSV, and its cells as text."""

import math
from html import escape
from numbers import Real
from typing import Any

import pandas as pd

from ...models.escaping import for_spreadsheet

_INFINITY = {
    "median evaluations": "over the cap",
    "expected running time": "no success",
    "median gates": "unsolved",
}
_SHARES = ("mean weight", "P(largest weight)", "success rate", "A", "least A", "Kendall's W")


def to_csv(table: pd.DataFrame) -> str:
    return table.map(for_spreadsheet).to_csv(index=False, lineterminator="\n")


def to_html(table: pd.DataFrame) -> str:
    sides = [f' class="{side}"' for side in sides_of(table)]

    def row(tag: str, cells: Any) -> str:
        parts = (
            f"<{tag}{side}>{escape(cell)}</{tag}>" for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    bodies = ("\n".join(row("td", cells) for cells in block) for block in blocks_of(table))
    head = row("th", headings_of(table))
    whole = f"<thead>{head}</thead><tbody>{'</tbody><tbody>'.join(bodies)}</tbody>"
    return f'<div class="scroll"><table>{whole}</table></div>'


def _shown(table: pd.DataFrame) -> list[str]:
    """Quartiles stand in their median's cell."""
    return [column for column in map(str, table) if not column.startswith(("Q1 ", "Q3 "))]


def headings_of(table: pd.DataFrame) -> list[str]:
    return [f"{name} [Q1, Q3]" if name.startswith("median ") else name for name in _shown(table)]


def sides_of(table: pd.DataFrame) -> list[str]:
    return ["r" if pd.api.types.is_numeric_dtype(table[name]) else "l" for name in _shown(table)]


def blocks_of(table: pd.DataFrame) -> list[list[list[str]]]:
    """The cells of each problem, or whatever the first column has, which is named once."""
    blocks, shown = [], _shown(table)
    for _, own in table.groupby(table.columns[0], sort=False):
        rows = [[_cell(column, row) for column in shown] for row in own.to_dict("records")]
        blocks.append([rows[0], *(["", *cells[1:]] for cells in rows[1:])])
    return blocks


def _cell(column: str, row: Any) -> str:
    text, measure = _text(column, row[column]), column.removeprefix("median ")
    if measure == column or not text:
        return text
    first, third = (_text(column, row[f"{each} {measure}"]) for each in ("Q1", "Q3"))
    return text if first == _INFINITY.get(column) else f"{text} [{first}, {third}]"


def _text(column: Any, value: Any) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    if math.isinf(number):
        return _INFINITY.get(column, "inf")
    if column in _SHARES:
        return f"{number:.3f}"
    if column in ("mean rank", "critical difference"):
        return f"{number:.2f}"
    is_count = "fitness" not in column and (number >= 100 or number.is_integer())
    return f"{number:,.0f}" if is_count else f"{number:.3g}"
