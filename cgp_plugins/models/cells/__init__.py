"""How a table's cells become numbers, by one set of rules for training and for prediction."""

from ..column import MAX_COLUMNS
from .categories import as_categories, as_codes
from .encoding import apply_scale, as_frame, name_gaps
from .numbers import NAME_THE_MARK, as_numbers, marks_shown, written_number
from .text import (
    MISSING_AMONG_NUMBERS,
    NUMBER,
    Conventions,
    cell_text,
    column_names,
    distinct_texts,
    find_column,
    listed,
    same_name,
)
from .times import DATE_ORDERS, as_times, origin_and_unit, seems_time, since
from .weights import read_weights, weights_column

__all__ = [
    "DATE_ORDERS",
    "MAX_COLUMNS",
    "MISSING_AMONG_NUMBERS",
    "NAME_THE_MARK",
    "NUMBER",
    "Conventions",
    "apply_scale",
    "as_categories",
    "as_codes",
    "as_frame",
    "as_numbers",
    "as_times",
    "cell_text",
    "column_names",
    "distinct_texts",
    "find_column",
    "listed",
    "marks_shown",
    "name_gaps",
    "origin_and_unit",
    "read_weights",
    "same_name",
    "seems_time",
    "since",
    "weights_column",
    "written_number",
]
