"""How one column of the user's data relates to the numbers that a program sees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """A program sees `(value - offset) / scale`.

    The value of a category is its index in `categories`. A missing value counts as `fill`.
    A target's `labels` are its categories as the user gave them, which need not be text.
    Its `headerless_width` counts the columns of the training file, if that had no header.
    """

    name: str
    offset: float = 0.0
    scale: float = 1.0
    categories: tuple[str, ...] | None = None
    fill: float = 0.0
    labels: tuple[str | float, ...] | None = None
    headerless_width: int | None = None
