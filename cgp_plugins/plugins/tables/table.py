"""A table as a problem: from a file, a DataFrame or arrays."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cgp_plugins.api import (
    Component,
    InputError,
    Model,
    Problem,
    Setting,
    cell_rules,
    numbered,
    split_rows,
)

from .reading.dataset import Dataset
from .reading.prediction import rows_for
from .reading.reader import Cells, Options, read_table
from .scoring.classification import Classification
from .scoring.problem import RowProblem
from .scoring.regression import Regression
from .scoring.task import RealTask

_TASKS = {"regression": Regression, "classification": Classification}


class Table(RowProblem):
    """`given` has the inputs of one that was made in memory, as they came."""

    def __init__(self, dataset: Dataset, given: pd.DataFrame | None = None) -> None:
        self.dataset, self._given = dataset, given

    def plain_task(self, data_seed: int, test_size: float, scaling: str | None) -> RealTask:
        split = split_rows(len(self.dataset), test_size, np.random.default_rng(data_seed))
        inputs, targets, rows = self.dataset.scaled(split[0], scaling or "minmax")
        return _TASKS[self.dataset.task](inputs, targets, rows, split)

    def rows_for(self, model: Model) -> Any:
        return super().rows_for(model) if self._given is None else self._given


def regression(x: Any, y: Any, *, weights: Any = None) -> Problem:
    """Return the problem of predicting the numbers `y` from `x`, an array or a DataFrame.

    `y` may have several columns. `weights` are a number for each row, or a column of `x`.
    """
    return _from_arrays(x, y, "regression", weights)


def classification(x: Any, y: Any, *, weights: Any = None) -> Problem:
    """Return the problem of predicting the labels `y` from `x`, an array or a DataFrame."""
    return _from_arrays(x, y, "classification", weights)


def _from_arrays(x: Any, y: Any, task: str, weights: Any) -> Table:
    """Pair inputs with targets by position. Unnamed inputs are x0, x1, ..., and a target y."""
    inputs, targets = (cell_rules.as_frame(part).reset_index(drop=True) for part in (x, y))
    if len(targets) != len(inputs) or (targets.shape[1] != 1 and task != "regression"):
        raise InputError(
            f"y must have one value for each of the {len(inputs)} rows of x, "
            f"but has {len(targets)} rows of {targets.shape[1]}."
        )
    inputs = _named(inputs, "x")
    parts: list[Any] = [inputs, _named(targets, "y")]
    is_column_name = isinstance(weights, str | None)
    if not is_column_name:
        parts.append(cell_rules.weights_column(weights, len(inputs)))
    table = Cells(pd.concat(parts, axis=1))
    names = list(table.frame.columns)
    chosen = names[inputs.shape[1] :][: targets.shape[1]]
    weights = weights if is_column_name else names[-1]
    return Table(Dataset(table, task=task, target=chosen, weights=weights, as_given=True), inputs)


def _named(frame: pd.DataFrame, letter: str) -> pd.DataFrame:
    if not isinstance(frame.columns, pd.RangeIndex):
        return frame
    return frame.set_axis([each.name for each in numbered(letter, frame.shape[1])], axis="columns")


_FILE_SETTINGS = (
    Setting("sep", str, None, "what separates the columns; by default it is found"),
    Setting("header", bool, True, "whether a line may name the columns"),
    Setting("header_line", int, None, "the line that does; by default it is found", at_least=1),
    Setting("skip_rows", int, 0, "lines to pass over at the top", at_least=0),
    Setting("encoding", str, "utf-8", "the file's text encoding"),
    Setting("sheet", str, None, "the sheet of an .xlsx file; by default the first"),
)
_CELL_SETTINGS = (
    Setting("decimal", str, None, "the decimal mark; by default it is found", choices=(".", ",")),
    Setting(
        "date_order", str, None, "of day, month and year in dates", choices=cell_rules.DATE_ORDERS
    ),
    Setting("missing", list, None, "the cells that mark a gap"),
)


def options_of(given: dict[str, Any]) -> Options:
    """Take the settings for reading out of `given`."""
    settings = (*_FILE_SETTINGS, *_CELL_SETTINGS)
    values = {each.name: each.parse(given.pop(each.name, None)) for each in settings}
    if values["missing"] is not None:
        values["missing"] = list(map(str, values["missing"]))
    return Options(**values)


def _table(source: Any, **settings: Any) -> Table:
    options = options_of(settings)
    if isinstance(source, Path):
        return Table(Dataset(read_table(source, options), **settings))
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"A problem is a name, a path or a DataFrame, not a {type(source).__name__}. "
            "For arrays, use cgp_plugins.regression(x, y) or cgp_plugins.classification(x, y)."
        )
    for setting in _FILE_SETTINGS:
        if getattr(options, setting.name) != setting.default:
            raise InputError(f"The setting {setting.name!r} is for files, and this is a DataFrame.")
    return Table(Dataset(Cells(source, options.conventions), **settings), source)


def _read_rows(model: Model, path: Path, **settings: Any) -> pd.DataFrame:
    return rows_for(model, path, options_of(settings))


TABLE = Component(
    "*",
    _table,
    "any other file, or a DataFrame, as a table",
    settings=[
        Setting("target", str | list, None, "the columns to predict; by default the last"),
        Setting("weights", str, None, "the column that holds the rows' weights"),
        Setting("sigma", str, None, "the column that holds the target's known uncertainties"),
        Setting("task", str, None, "by default text is classified", choices=tuple(_TASKS)),
        Setting("drop", list, (), "columns to leave out"),
        Setting("categorical", list, (), "columns whose values are labels"),
        *_FILE_SETTINGS,
        *_CELL_SETTINGS,
    ],
    read_rows=_read_rows,
)
