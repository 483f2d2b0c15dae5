"""How one column of the user's data relates to the numbers that a program sees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """A program sees `(value - offset) / scale`.

    The value of a category is its index in `categories`. A missing value counts as `fill`.
    """

    name: str
    offset: float = 0.0
    scale: float = 1.0
    categories: tuple[str, ...] | None = None
    fill: float = 0.0
