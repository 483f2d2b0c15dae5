"""A table as a problem: from a file or a DataFrame."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cgp_plugins.api import (
    Component,
    InputError,
    Model,
    Setting,
    cell_rules,
    split_rows,
)

from .reading.dataset import Dataset
from .reading.given_test import GivenTest, about_test
from .reading.prediction import rows_for
from .reading.reader import Cells, Options, read_table
from .scoring.classification import Classification
from .scoring.problem import RowProblem
from .scoring.regression import Regression
from .scoring.task import RealTask

_TASKS = {"regression": Regression, "classification": Classification}


class Table(RowProblem):
    """`given` has the inputs of one that was made in memory, as they came."""

    def __init__(
        self, dataset: Dataset, given: pd.DataFrame | None = None, test: GivenTest | None = None
    ) -> None:
        self._given, self._own_rows, self.has_own_test = given, len(dataset), test is not None
        self.dataset = dataset if test is None else test.after_training()

    def plain_task(self, data_seed: int, test_size: float, scaling: str | None) -> RealTask:
        share = 0 if self.has_own_test else test_size
        train, test = split_rows(self._own_rows, share, np.random.default_rng(data_seed))
        if self.has_own_test:
            test = np.arange(self._own_rows, len(self.dataset))
        inputs, targets, rows = self.dataset.scaled(train, scaling or "minmax")
        task = _TASKS[self.dataset.task](inputs, targets, rows, (train, test))
        task.has_own_test = self.has_own_test
        return task

    def rows_for(self, model: Model) -> Any:
        return super().rows_for(model) if self._given is None else self._given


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


def _table(source: Any, test: Any, test_sheet: str | None, **settings: Any) -> Table:
    options = options_of(settings)
    if isinstance(source, Path):
        dataset, given = Dataset(read_table(source, options), **settings), None
    elif isinstance(source, pd.DataFrame):
        for setting in _FILE_SETTINGS:
            if getattr(options, setting.name) != setting.default:
                raise InputError(
                    f"The setting {setting.name!r} is for files, and this is a DataFrame."
                )
        dataset, given = Dataset(Cells(source, options.conventions), **settings), source
    else:
        raise InputError(
            f"A problem is a name, a path or a DataFrame, not a {type(source).__name__}. "
            "For arrays, use cgp_plugins.regression(x, y) or cgp_plugins.classification(x, y)."
        )
    if test is None and test_sheet is None:
        return Table(dataset, given)
    if test is None:
        raise InputError("test_sheet is a sheet of the test file. Name that with --test (test).")
    options = replace(options, sheet=test_sheet)
    with about_test(_shared_layout(options, dataset)):
        cells = _test_table(test, source, dataset, options)
        return Table(dataset, given, GivenTest(cells, dataset))


def _shared_layout(options: Options, training: Dataset) -> str:
    """Say what of training's layout the test file is held to, which may be why it is refused."""
    if training.headerless_width:
        return " The training file has no header, so this one may have none."
    if options.skip_rows or options.header_line:
        return " --skip-rows and --header-line hold for both files."
    return ""


def _test_table(test: Any, source: Any, training: Dataset, options: Options) -> Cells:
    if isinstance(test, pd.DataFrame):
        return Cells(test, options.conventions)
    if not isinstance(test, str | os.PathLike):
        raise InputError(
            f"test is a path or a DataFrame, not a {type(test).__name__}. For arrays, use "
            "cgp_plugins.regression(x, y, test=(x_test, y_test)), or classification."
        )
    path = Path(test).expanduser()
    if not path.exists():
        raise InputError(f"There is no file {path}. To hold out a share, use --test-size.")
    if isinstance(source, Path) and path.samefile(source) and options.sheet is None:
        raise InputError(f"{path} is the training file too. Give another, or its --test-sheet.")
    if training.headerless_width:
        options = replace(options, header=False)
    return read_table(path, options, decimal=training.conventions.decimal)


def _read_rows(model: Model, path: Path, **settings: Any) -> pd.DataFrame:
    return rows_for(model, path, options_of(settings))


TABLE = Component(
    "*",
    _table,
    "any other file, or a DataFrame, as a table",
    settings=[
        Setting("target", str | list, None, "the columns to predict; by default the last"),
        Setting("test", object, None, "test rows of your own, in place of a split", tune=False),
        Setting("test_sheet", str, None, "the sheet that has those; by default the first"),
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
