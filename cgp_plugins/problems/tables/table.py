"""A table as a problem: from a file, a DataFrame or arrays."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...contracts.component import Component
from ...contracts.problem import Problem, Task
from ...contracts.setting import Setting
from ...errors import InputError
from ...programs.model import Model
from ..real.classification import Classification
from ..real.regression import Regression
from ..real.task import split_rows
from .dataset import Dataset, columns_as_written, dataset_from_arrays
from .delimited import read_delimited, read_for_training
from .model_inputs import read_for_model
from .other_formats import naming_other_formats

_TASKS = {"regression": Regression, "classification": Classification}


class Table(Problem):
    def __init__(self, dataset: Dataset, scaling: str = "minmax") -> None:
        self.dataset, self._scaling = dataset, scaling

    def task(self, data_seed: int, test_size: float) -> Task:
        split = split_rows(len(self.dataset), test_size, np.random.default_rng(data_seed))
        return _TASKS[self.dataset.task](*self.dataset.scaled(split[0], self._scaling), split)

    def scaled(self, scaling: str) -> Problem:
        return Table(self.dataset, scaling)


def regression(x: Any, y: Any, *, weights: Any = None) -> Problem:
    """Return the problem of predicting the numbers `y` from `x`, an array or a DataFrame.

    `y` may have several columns. `weights` are a number for each row, or a column of `x`.
    """
    return Table(dataset_from_arrays(x, y, "regression", weights))


def classification(x: Any, y: Any, *, weights: Any = None) -> Problem:
    """Return the problem of predicting the labels `y` from `x`, an array or a DataFrame."""
    return Table(dataset_from_arrays(x, y, "classification", weights))


_FILE_SETTINGS = (
    Setting("sep", str, None, "what separates the columns; by default it is found"),
    Setting("decimal", str, None, "the decimal mark; by default it is found"),
    Setting("header", bool, True, "whether the first line names the columns"),
    Setting("skip_rows", int, 0, "lines above the table", at_least=0),
    Setting("encoding", str, "utf-8", "the file's text encoding"),
)


def read_inputs(path: Path, model: Model, **given: Any) -> pd.DataFrame:
    """Read the rows that a model is to answer for."""
    settings = {each.name: each.parse(given.get(each.name)) for each in _FILE_SETTINGS}
    with naming_other_formats(path, settings["encoding"]):
        return read_delimited(path, reader=partial(read_for_model, model), **settings)


def _table(source: Any, **settings: Any) -> Table:
    reading = {setting.name: settings.pop(setting.name) for setting in _FILE_SETTINGS}
    if isinstance(source, Path):
        reader = partial(read_for_training, as_written=partial(columns_as_written, **settings))
        with naming_other_formats(source, reading["encoding"]):
            frame = read_delimited(source, reader=reader, **reading)
            notation = frame.attrs.pop("notation")
            return Table(Dataset(frame, header=reading["header"], notation=notation, **settings))
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"A problem is a name, a path or a DataFrame, not a {type(source).__name__}. "
            "For arrays, use cgp_plugins.regression(x, y) or cgp_plugins.classification(x, y)."
        )
    if for_files := [each.name for each in _FILE_SETTINGS if reading[each.name] != each.default]:
        raise InputError(f"The setting {for_files[0]!r} is for files, and this is a DataFrame.")
    return Table(Dataset(source, header=reading["header"], **settings))


TABLE = Component(
    "*",
    _table,
    "any other file, or a DataFrame, as a table",
    settings=[
        Setting("target", str | list, None, "the columns to predict; by default the last"),
        Setting("weights", str, None, "the column that holds the rows' weights", gives_way=True),
        Setting("task", str, None, "by default text is classified", choices=tuple(_TASKS)),
        Setting("drop", list, (), "columns to leave out"),
        Setting("categorical", list, (), "columns whose values are labels"),
        *_FILE_SETTINGS,
    ],
)
