"""How one column of the user's data relates to the numbers that a program sees."""

from dataclasses import dataclass

MAX_COLUMNS = 10_000


@dataclass(frozen=True)
class Column:
    """A program sees `(value - offset) / scale`.

    The value of a category is its index in `categories`. A missing value counts as `fill`.
    `labels` are the categories as the user gave them. A target's need not be text, and an input
    has them only if some category is a number, which has many spellings.
    A target also tells of the training file: `headerless_width` counts its columns, if it had no
    header, and `decimal` is its decimal mark, if one was named or found.
    """

    name: str
    offset: float = 0.0
    scale: float = 1.0
    categories: tuple[str, ...] | None = None
    fill: float = 0.0
    labels: tuple[str | float, ...] | None = None
    headerless_width: int | None = None
    decimal: str | None = None
