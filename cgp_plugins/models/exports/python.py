"""A module that needs only NumPy."""

import inspect
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..cells import text as cells
from ..cells import times
from ..cells.categories import as_codes
from ..column import Column
from ..model import Model
from ..printing.code import CodePrinter
from ..printing.printer import Term

_READING = '''
def read_cell(cell, codes, gap, unseen):
    text = cell_text(cell)
    is_missing = text.lower() in MISSING
    if codes is None:
        return gap if is_missing else float(text)
    if is_missing and not (isinstance(cell, str) and text in codes):
        return gap
    if text not in codes and NUMBER.fullmatch(text):
        text = cell_text(float(text))
    return codes.get(text, unseen)


def read_time(cell, origin, unit):
    """Take a datetime or a timedelta, or text such as 2020-12-31 23:59 or 23:59."""
    if cell_text(cell).lower() in MISSING:
        return np.nan
    if origin != "00:00":
        return elapsed(np.datetime64(str(cell), "us"), origin, unit)
    parts = [] if hasattr(cell, "total_seconds") else str(cell).split(":")
    seconds = sum(float(part) * 60 ** (2 - at) for at, part in enumerate(parts))
    seconds = seconds if parts else cell.total_seconds()
    return elapsed(np.timedelta64(round(seconds * 1e6), "us"), origin, unit)


def read(X):
    """Return the numbers of each input that the model reads, by its place."""
    names = [str(label).strip() for label in getattr(X, "columns", ())]
    if hasattr(X, "columns") and (set(INPUTS) <= set(names) or list(X) != [*range(len(names))]):
        if absent := [INPUTS[at] for at in READ if INPUTS[at] not in names]:
            raise ValueError(f"X lacks the columns {absent}")
        columns = {at: X.iloc[:, names.index(INPUTS[at])].array for at in READ}
    else:
        X = np.asarray(X, dtype=None if hasattr(X, "dtype") else object)
        columns = (X[:, None] if X.ndim == 1 else X).T
        if columns.ndim != 2 or len(columns) != len(INPUTS):
            raise ValueError(f"X needs the shape (rows, {len(INPUTS)}), but has {X.shape}")
    x = {}
    for at, (codes, gap, unseen) in READ.items():
        cells = columns[at]
        if at in TIMES:
            cells = [read_time(cell, *TIMES[at]) for cell in cells]
        elif codes is not None or cells.dtype.kind not in "biuf":
            cells = [read_cell(cell, codes, gap, unseen) for cell in cells]
        values = np.asarray(cells, dtype=float)
        x[at] = np.where(np.isnan(values), gap, values) if codes is None else values
    return x
'''

_NO_INVENTED_ANSWERS = """\
    y[~np.isfinite(y)] = np.nan
    for values in x.values():
        y[np.isnan(values)] = np.nan"""

_LABELS_WITH_GAPS = """\
    if np.isnan(y).any():
        labels = labels.astype(object)
        labels[np.isnan(y).any(axis=1)] = np.nan"""


class _Python(CodePrinter):
    language = "python"

    def input(self, at: int) -> Term:
        return Term(f"x[{at}]")

    def constant(self, value: float) -> Term:
        # Python's own floats raise on a division by zero.
        return Term(f"np.float64({self.number(value).text})")

    def seen(self, raw: Term, column: Column) -> Term:
        term = super().seen(raw, column)
        return self.operate("not_equal", term, Term("0")) if self.is_circuit else term


def to_python(model: Model) -> Iterator[str]:
    code = _Python(model)
    yield '"""An evolved model: call model(X), with X of the shape (rows, inputs)."""\n'
    yield "import math\nimport re\nimport unicodedata\n\nimport numpy as np\n"
    if model.name:
        yield f"MODULE = {model.name!a}"
    yield f"INPUTS = {[column.name for column in model.inputs]!a}"
    yield "# By the place of each input that is read: the number of each category, and what a"
    yield "# missing value and an unseen category count as."
    yield "READ = {"
    for at in model.program.inputs_read:
        column = model.inputs[at]
        gap = code.number(column.fill if column.fills_gaps else np.nan).text
        unseen = code.number(np.nan if column.is_strict else column.fill).text
        yield f"    {at}: ({_codes(column)!a}, {gap}, {unseen}),"
    yield "}"
    columns = enumerate(model.inputs)
    timed = {at: (each.origin, times.UNITS[each.unit]) for at, each in columns if each.unit}
    yield f"# The origin and the unit of each input that is a time.\nTIMES = {timed}"
    yield f"TARGETS = {[target.name for target in model.targets]!a}"
    if model.classes is not None:
        yield f"LABELS = {np.array(model.classes).tolist()!a}"
    yield f"MISSING = {sorted(cells.MISSING_AMONG_NUMBERS)}"
    yield f"NUMBER = {cells.NUMBER!r}\n\n"
    for head, body in code.helpers.items():
        yield f"def {head}:\n    return {body}\n\n"
    yield '@np.errstate(all="ignore")\ndef model(X):\n    x = read(X)'
    yield from (f"    {name} = {text}" for name, text in code.parts.items())
    dtype = "np.int8" if code.is_circuit else "float"
    yield f"    y = np.empty((len(X), {len(code.results)}), {dtype})"
    yield from (f"    y[:, {index}] = {text}" for index, text in enumerate(code.results))
    if model.is_strict:
        yield _NO_INVENTED_ANSWERS
    if model.classes is not None:
        yield "    labels = np.array(LABELS)[y.argmax(axis=1)]"
        if model.is_strict:
            yield _LABELS_WITH_GAPS
        yield "    return labels\n\n"
    else:
        yield f"    return {'y' if len(model.targets) > 1 else 'y[:, 0]'}\n\n"
    # The very source that predict runs, so that the two cannot come to spell a cell differently.
    yield inspect.getsource(cells.cell_text) + "\n"
    yield inspect.getsource(times.elapsed)
    yield _READING.rstrip()


def _codes(column: Column) -> dict[str, int] | None:
    if column.categories is None:
        return None
    # These are the other spellings that may mean a category. 0 and 1 stand for False and True.
    spellings = ["0", "1"]
    for text in column.categories:
        spellings += [text, text.lower(), text.upper(), text.capitalize(), text.title()]
        if cells.NUMBER.fullmatch(text):
            spellings.append(cells.cell_text(float(text)))
    texts = pd.Index(spellings, dtype=object).unique()
    codes, unseen = as_codes(pd.Categorical(texts), column.categories)
    return {text: int(code) for text, code in zip(texts, codes, strict=True) if text not in unseen}
