"""A table as a problem, from arrays of inputs and of targets."""

from typing import Any

import pandas as pd

from cgp_plugins.api import InputError, Problem, cell_rules, numbered

from .reading.dataset import Dataset
from .reading.given_test import GivenTest, about_test
from .reading.reader import Cells
from .table import Table


def regression(x: Any, y: Any, *, weights: Any = None, test: Any = None) -> Problem:
    """Return the problem of predicting the numbers `y` from `x`, an array or a DataFrame.

    `y` may have several columns. `weights` are a number for each row, or a column of `x`.
    `test` is (x, y) or (x, y, weights) of your own test rows, and then all of `x` trains.
    """
    return _from_arrays(x, y, "regression", weights, test)


def classification(x: Any, y: Any, *, weights: Any = None, test: Any = None) -> Problem:
    """Return the problem of predicting the labels `y` from `x`, an array or a DataFrame.

    `weights` and `test` are as in `regression`.
    """
    return _from_arrays(x, y, "classification", weights, test)


def _from_arrays(x: Any, y: Any, task: str, weights: Any, test: Any) -> Table:
    """Unnamed inputs are x0, x1, ..., and a target y."""
    inputs, targets = _paired(x, y, task)
    inputs = _named(inputs, "x")
    parts: list[Any] = [inputs, _named(targets, "y")]
    is_column_name = isinstance(weights, str | None)
    if not is_column_name:
        parts.append(cell_rules.weights_column(weights, len(inputs)))
    table = Cells(pd.concat(parts, axis=1))
    names = list(table.frame.columns)
    chosen = names[inputs.shape[1] :][: targets.shape[1]]
    weights = weights if is_column_name else names[-1]
    dataset = Dataset(table, task=task, target=chosen, weights=weights, as_given=True)
    if test is None:
        return Table(dataset, inputs)
    with about_test():
        cells = _test_arrays(test, names[: inputs.shape[1]], chosen, dataset)
        return Table(dataset, inputs, GivenTest(cells, dataset, as_given=True))


def _paired(x: Any, y: Any, task: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pair inputs with targets by position."""
    inputs, targets = (cell_rules.as_frame(part).reset_index(drop=True) for part in (x, y))
    if len(targets) != len(inputs) or (targets.shape[1] != 1 and task != "regression"):
        raise InputError(
            f"y must have one value for each of the {len(inputs)} rows of x, "
            f"but has {len(targets)} rows of {targets.shape[1]}."
        )
    return inputs, targets


def _test_arrays(test: Any, inputs: list[str], targets: list[str], training: Dataset) -> Cells:
    """Columns that have names are found by them later. Others take training's, in order."""
    if not isinstance(test, tuple | list) or len(test) not in (2, 3):
        raise InputError(f"test must be (x, y) or (x, y, weights), not a {type(test).__name__}.")
    x, y = _paired(test[0], test[1], training.task)
    was_unnamed = inputs == [each.name for each in numbered("x", len(inputs))]
    has_own_names = was_unnamed and not set(inputs) & set(x.columns)
    if isinstance(x.columns, pd.RangeIndex) or has_own_names or x.shape[1] == len(inputs) == 1:
        x = _in_order(x, inputs, "x")
    if isinstance(y.columns, pd.RangeIndex) or len(targets) == 1:
        y = _in_order(y, targets, "y")
    parts: list[Any] = [x.drop(columns=y.columns, errors="ignore"), y]
    if len(test) == 3:
        if training.weights_name is None:
            raise InputError("They have weights, and the training rows have none. Give both.")
        parts[0] = parts[0].drop(columns=training.weights_name, errors="ignore")
        parts.append(cell_rules.weights_column(test[2], len(x)).rename(training.weights_name))
    return Cells(pd.concat(parts, axis=1))


def _in_order(frame: pd.DataFrame, names: list[str], part: str) -> pd.DataFrame:
    if frame.shape[1] != len(names):
        raise InputError(
            f"{part} needs the {len(names)} columns of training, not {frame.shape[1]}."
        )
    return frame.set_axis(names, axis="columns")


def _named(frame: pd.DataFrame, letter: str) -> pd.DataFrame:
    if not isinstance(frame.columns, pd.RangeIndex):
        return frame
    return frame.set_axis([each.name for each in numbered(letter, frame.shape[1])], axis="columns")
