"""Find where a table begins in a file's first lines: below any titles, its header and its units."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cgp_plugins.api import InputError, cell_rules

from .records import Record, cells_of, is_comment, is_value, is_word, usual_width

_UNIT = (
    r"[fpnµμumcdhkMGT]?(m|g|s|A|K|mol|Hz|N|Nm|Pa|J|W|Wh|C|V|F|Ω|[oO]hms?|S|T|[lL]|M|eV|bar|rad|B|b)"
    r"|(°|º|deg ?)[CF]?|%|‰|[$€£¥Å-]|h|hrs?|d|yrs?|min|in|ft|mi|lbs?|oz|ha|au|AU|[kM]?pc|mag|dB"
    r"|rpm|pp[mb]|psi|atm|mph|mmHg|k?cal|USD|EUR|a\.u\."
    r"|(?i:(milli|centi|kilo)?(sec|second|minute|hour|day|week|year|met(er|re)|gram|lit(er|re)|volt"
    r"|amp|watt|newton|degree|kelvin|celsius|percent|count|unit|dollar)s?|inch(es)?|feet|none|text)"
)
_UNITS = re.compile(rf"[(\[].*[)\]]|(?:(?:{_UNIT})(?:\^?-?\d|[²³⁻¹]+)?(?:[ /*·.]|$))+")
_NO_HEADER = "--no-header (header=False)"


@dataclass
class Layout:
    width: int
    numeric: list[int]
    """The columns that hold numbers or times."""
    cells: int
    """The usual number of cells in a row, with any empty ones at its end."""
    first_line: int = 0
    header: list[str] | None = None
    left_out: list[str] = field(default_factory=list)

    def count(self, record: Record, test: Callable[[str], bool]) -> int:
        """Count the cells that pass a test, among those in the numeric columns."""
        return sum(test(record.cells[at]) for at in self.numeric if at < len(record.cells))

    def is_data(self, record: Record) -> bool:
        if not self.numeric:
            return record.fits(self.width) and 2 * len(record.filled) > self.width
        has_values = self.count(record, is_value) > 0
        return record.fits(self.width) and has_values and not self.count(record, is_word)

    def is_remark(self, record: Record) -> bool:
        """A row whose first cell is text may begin with #, as a colour or a rank does."""
        if not is_comment(record.text):
            return False
        is_text = 0 not in self.numeric and re.match(r"\s*#\S", record.text)
        return not (is_text and self.is_data(record))


def find_layout(
    records: list[Record], sep: str, header: bool, header_line: int | None, is_named: bool
) -> Layout:
    """`records` are the first ones, without blank lines. The user may have named `header_line`."""
    below = [each for each in records if each.line > (header_line or 0)]
    rows = [each for each in below if not is_comment(each.text)]
    rows = below if 4 * len(rows) < len(below) and not any(map(_has_value, rows)) else rows
    if not rows:
        raise empty_table()
    width = usual_width(each.cells for each in rows)
    rows = [each for each in rows if len(each.cells) == width]
    columns = list(zip(*(each.cells for each in rows[len(rows) // 2 :]), strict=True))
    numeric = [
        at
        for at, cells in enumerate(columns)
        if sum(map(is_value, cells)) >= max(sum(map(is_word, cells)), 1)
    ]
    layout = Layout(max(each.extent for each in rows), numeric, width)
    data = [each for each in below if layout.is_data(each) and not layout.is_remark(each)] or rows
    above = [each for each in records if each.line < data[0].line]
    if header_line:
        heading = next((each for each in records if each.line == header_line), None)
        if heading is None:
            raise InputError(f"Line {header_line} cannot be the header. Check --header-line.")
    else:
        heading = _find_header(above, data, layout, sep) if header else None
    if heading is None:
        _begin_without_header(layout, above, data, is_certain=not header)
    else:
        _begin_below(heading, layout, above, data, sep, is_named)
    first = heading.line if heading else layout.first_line
    if titles := [each.line for each in above if each.line < first]:
        layout.left_out.insert(0, f"the text above the table ({name_lines(titles)})")
    return layout


def empty_table() -> InputError:
    return InputError("The table is empty: it has no rows of data. Check the file and --skip-rows.")


def name_lines(lines: Sequence[int]) -> str:
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"


def _is_name(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not is_value(cell) and not cell.endswith(":")


def _has_value(record: Record) -> bool:
    return any(map(is_value, record.cells))


def header_cells(record: Record, sep: str) -> list[str]:
    if not record.is_commented_out:
        return record.cells
    # NumPy's header is free text, which often has commas where the rows have spaces.
    return [cell.removesuffix(",") for cell in cells_of(record.text.lstrip("#% "), sep)]


def _is_units(record: Record) -> bool:
    units = sum(bool(_UNITS.fullmatch(cell)) for cell in record.filled)
    return 2 * units > len(record.filled) and not _has_value(record)


def _doubt(record: Record, doubt: str, otherwise: str) -> InputError:
    return InputError(
        f"It is unclear whether {record} is {doubt}. If it is the header, pass --header-line "
        f"{record.line} (header_line={record.line}). Otherwise pass {otherwise}."
    )


def _find_header(
    above: list[Record], data: list[Record], layout: Layout, sep: str
) -> Record | None:
    def spans(record: Record) -> bool:
        # pandas leaves the name of its index empty.
        named = len(record.filled) + (not record.cells[0])
        is_wide = len(record.cells) >= layout.width and 2 * named > layout.width
        return is_wide and record.extent <= len(data[0].cells)

    plain = [each for each in above if not each.is_commented_out]
    if candidates := list(filter(spans, plain)):
        return _last_header(candidates, data, layout)
    if plain and _has_row_names(plain[-1], data, sep):
        return plain[-1]
    if _is_header_itself(data, layout):
        return data[0]
    for record in reversed(above):
        names = record._replace(cells=header_cells(record, sep))
        is_full = len(names.cells) == len(names.filled) == layout.width
        if record.is_commented_out and is_full and all(map(_is_name, names.cells)):
            return record
    return None


def _last_header(candidates: list[Record], data: list[Record], layout: Layout) -> Record:
    """Choose among the rows above the data that are as wide as it is."""
    *others, last = candidates
    words = {(at, cell) for each in data for at, cell in enumerate(each.cells) if is_word(cell)}

    def is_like_data(record: Record) -> bool:
        return bool(layout.count(record, is_value) or words.intersection(enumerate(record.cells)))

    # Rows with a word among their numbers, such as <0.1, may come first.
    block = [last]
    while others and others[-1].next_line == block[0].line:
        block.insert(0, others.pop())
    while is_like_data(block[-1]) and not all(map(is_like_data, block)):
        block.pop()
    while block[1:] and _is_units(block[-1]):
        block.pop()
    last, earlier = block[-1], block[-2:-1]
    if words.intersection(enumerate(last.cells)) and earlier:
        raise _doubt(block[0], "the header or data", _NO_HEADER)
    if layout.count(last, is_value):
        numbers = [int(cell) for cell in last.cells if cell.isdecimal()]
        counts_up = numbers == sorted(set(numbers)) and len(numbers) == layout.count(last, is_value)
        if earlier or not (counts_up and (numbers[1:] or is_word(last.cells[0]))):
            raise _doubt(block[0], "the header or data", _NO_HEADER)
    for above in block[:-1]:
        # A title has its commas in a sentence, and a heading over several columns has gaps.
        is_sentence = above.text.count(", ") > last.text.count(", ")
        is_setting = above.cells[0].endswith(":") or is_like_data(above)
        if len(set(above.filled)) == layout.width and not (is_sentence or is_setting):
            raise _doubt(above, "the header or a title", f"--header-line {last.line}")
    return last


def _has_row_names(heading: Record, data: list[Record], sep: str) -> bool:
    """R writes no name above the rows' names."""
    names = [each.cells[0] for each in data]
    if len(heading.cells) + 1 != len(data[0].cells) or len(set(names)) < len(names):
        return False
    if data[0].text.startswith('"'):
        return True
    # Between commas, the extra cell may as well come from a decimal comma.
    return sep != "," and (all(map(str.isdecimal, names)) or all(map(is_word, names)))


def _is_header_itself(data: list[Record], layout: Layout) -> bool:
    """Whether the first row, which has no word above a number, still names the columns."""
    first, *others = data
    if not others:
        return not layout.numeric
    columns = list(zip(*(each.cells for each in others), strict=False))[: layout.width]
    if not layout.numeric:  # A name is a word that its column never repeats.
        repeating = [at for at, cells in enumerate(columns) if len(set(cells)) < len(cells)]
        return 2 * sum(first.cells[at] in columns[at] for at in repeating) < max(len(repeating), 1)
    places = [at for at in layout.numeric if at < len(columns) and first.cells[at]]
    if not all(cell_rules.NUMBER.fullmatch(first.cells[at]) for at in places):
        return False
    numbers = [float(first.cells[at]) for at in places]
    below = [
        [float(c) for c in columns[at] if cell_rules.NUMBER.fullmatch(c)] or [0] for at in places
    ]
    if not all(a < b for a, b in pairwise(numbers)):
        return False
    is_far = len(others) >= 4 and all(
        not 2 * min(each) - max(each) <= number <= 2 * max(each) - min(each)
        for number, each in zip(numbers, below, strict=True)
    )
    are_whole = all(first.cells[at].isdecimal() for at in places)
    is_unlike = are_whole and all(any(each % 1 for each in cells) for cells in below)
    # These are the names that pandas gives to the columns of an array.
    counts = are_whole and len(numbers) > 1 and numbers == list(range(len(numbers)))
    are_several = len(numbers) > 2
    stands_out = is_unlike and are_several
    if counts and (stands_out or len(numbers) > 4 or not first.cells[0]):
        return True
    if is_far and are_whole and are_several:
        return True
    if is_far or counts or stands_out:
        raise _doubt(first, "the header or data", _NO_HEADER)
    return False


def _begin_without_header(
    layout: Layout, above: list[Record], data: list[Record], is_certain: bool
) -> None:
    layout.first_line = data[0].line
    for record in reversed(above):
        if record.next_line != layout.first_line or is_comment(record.text):
            break
        if len(record.filled) > 1 and not is_certain:
            raise InputError(
                f"The text of {record} does not fit the {layout.width} columns below it. If it is "
                f"a title, pass --skip-rows {record.line} (skip_rows={record.line}). If not, "
                "correct it, or check --sep."
            )
        if len(record.filled) < 2 or not (record.fits(layout.width) or _has_value(record)):
            break
        layout.first_line = record.line
    names = [each.cells[0] for each in data]
    is_wide = layout.numeric == list(range(1, layout.width)) and layout.width > len(data) + 1
    if not is_certain and is_wide and len(set(names)) == len(names) > 1:
        raise InputError(
            "Each variable seems to have a row, and it needs a column. Transpose the table, or if "
            f"it is right, pass {_NO_HEADER}."
        )


def _begin_below(
    heading: Record,
    layout: Layout,
    above: list[Record],
    data: list[Record],
    sep: str,
    is_named: bool,
) -> None:
    names = heading._replace(cells=header_cells(heading, sep))
    if layout.width == len(names.cells) + 1 and _has_row_names(names, data, sep):
        names = names._replace(cells=["", *names.cells])
    layout.width = max(names.extent, min(len(names.cells), layout.width))
    layout.header = names.cells[: layout.width]
    layout.first_line = heading.next_line
    for record in (each for each in above if each.line > heading.line):
        is_text = layout.count(record, is_word) and not layout.count(record, is_value)
        if is_comment(record.text):
            pass
        elif layout.numeric and (_is_units(record) or (is_named and is_text)):
            layout.left_out.append(f"the units (line {record.line})")
        else:
            break
        layout.first_line = record.next_line
