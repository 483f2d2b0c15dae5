"""How one column of the user's data relates to the numbers that a program sees."""

from dataclasses import dataclass, field

MAX_COLUMNS = 10_000


@dataclass(frozen=True)
class Column:
    """A program sees `(value - offset) / scale`.

    The value of a category is its index in `categories`. A missing value or an unseen category
    counts as `fill`, unless the column `is_strict`. It then leaves the row without a prediction,
    except that a missing value is still filled if the training rows `had_gaps`.
    The value of a time is the number of `unit`s since its `origin`. `date_order` and `missing`
    are the settings of those names that held in training.
    A target's `labels` are its categories as the user gave them, and need not be text.
    A target also tells of the training file: `headerless_width` counts its columns, if it had no
    header, and `decimal` is its decimal mark, if one was named or found.
    With a primitive set of DEAP's, `deap_name` is an input's argument, and a target's
    `deap_functions` pair the set's name of each built-in function with ours.
    In a circuit from a netlist, a target has the name of its `module`, and a bit of a bus has its
    `significance` from 0 up, if the netlist tells that.
    """

    name: str
    offset: float = 0.0
    scale: float = 1.0
    categories: tuple[str, ...] | None = None
    fill: float = 0.0
    labels: tuple[str | float, ...] | None = None
    headerless_width: int | None = None
    decimal: str | None = None
    is_strict: bool = False
    had_gaps: bool = False
    origin: str | None = None
    unit: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] | None = None
    deap_name: str | None = field(default=None, compare=False)
    deap_functions: tuple[tuple[str, str], ...] | None = field(default=None, compare=False)
    module: str | None = field(default=None, compare=False)
    significance: int | None = field(default=None, compare=False)

    @property
    def fills_gaps(self) -> bool:
        return self.had_gaps or not self.is_strict
