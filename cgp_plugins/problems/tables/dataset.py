"""A user's table, checked and ready to be scaled for any split."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...errors import DataWarning, InputError, suggest
from ...programs.column import Column
from ...programs.encoding import (
    as_categories,
    as_frame,
    as_numbers,
    column_names,
    find_column,
    name_rows,
)
from .column_kinds import Values, read_column
from .limits import MAX_CLASSES, check_size
from .notices import notices
from .scaling import scale_input, scale_target

TASKS = ("regression", "classification")


class Dataset:
    """The inputs and the target of a table."""

    def __init__(
        self,
        frame: pd.DataFrame,
        *,
        target: str | int | None = None,
        task: str | None = None,
        drop: Sequence[str] = (),
        categorical: Sequence[str] = (),
        header: bool = True,
    ) -> None:
        if task is not None and task not in TASKS:
            raise InputError(f"Unknown --task {task!r}. {suggest(str(task), TASKS)}")
        if frame.empty:
            raise InputError("The table is empty. It needs rows, an input column and a target.")
        check_size(*frame.shape)
        names = column_names(frame.columns)
        self._headerless_width = None if header else len(names)
        frame = frame.set_axis(names, axis="columns")
        dropped, declared = _find_all(drop, names), _find_all(categorical, names)
        kept = [name for name in names if name not in dropped]
        if len(kept) < 2:
            raise InputError(
                f"The table has no inputs: it needs two columns, and has {kept}. "
                "Check --sep and --drop."
            )
        self._target_name = kept[-1] if target is None else names[find_column(str(target), names)]
        if self._target_name in dropped:
            raise InputError(f"{self._target_name!r} is the target. Take it out of --drop.")
        if task is None and self._target_name in declared:
            task = "classification"
        self._target = _read_target(frame[self._target_name], self._target_name, task)
        self._labels = _labels(frame[self._target_name], self._target)
        self.task = "classification" if isinstance(self._target, pd.Categorical) else "regression"
        kept.remove(self._target_name)
        self._inputs = _read_inputs(frame, kept, declared)
        for notice in notices(self._inputs, self._target_name, self._target):
            warnings.warn(notice, DataWarning, stacklevel=2)

    def __len__(self) -> int:
        return len(self._target)

    def scaled(
        self, train_rows: NDArray[np.intp]
    ) -> tuple[tuple[Column, ...], Column, NDArray[np.float64], NDArray[Any]]:
        """Return the input columns, the target column, and x and y of all rows.

        Only `train_rows` decide the scales.
        """
        if _is_constant(self._target[train_rows]):
            raise InputError(
                f"The target {self._target_name!r} is constant on the {len(train_rows)} training "
                "rows. Use more rows, a smaller --test-size (test_size) or another seed."
            )
        columns = []
        x = np.empty((len(self), len(self._inputs)))
        for index, (name, values) in enumerate(self._inputs.items()):
            column, x[:, index] = scale_input(name, values, train_rows)
            columns.append(column)
        target, y = scale_target(self._target_name, self._target, train_rows)
        target = replace(target, labels=self._labels, headerless_width=self._headerless_width)
        return tuple(columns), target, x, y


def dataset_from_arrays(
    x: pd.DataFrame | ArrayLike, y: ArrayLike, task: str | None = None
) -> Dataset:
    """Pair inputs with a target by position. Unnamed inputs are x0, x1, ..., and a target y."""
    inputs, target = (as_frame(part).reset_index(drop=True) for part in (x, y))
    if target.shape != (len(inputs), 1):
        raise InputError(
            f"y must have one value for each of the {len(inputs)} rows of x, "
            f"but has {len(target)} rows of {target.shape[1]}."
        )
    if isinstance(inputs.columns, pd.RangeIndex):
        inputs = inputs.set_axis([f"x{index}" for index in range(inputs.shape[1])], axis="columns")
    if isinstance(target.columns, pd.RangeIndex):
        target = target.set_axis(["y"], axis="columns")
    return Dataset(pd.concat([inputs, target], axis="columns"), task=task)


def _find_all(wanted: Sequence[str], names: list[str]) -> set[str]:
    wanted = [wanted] if isinstance(wanted, str) else wanted
    return {names[find_column(str(name), names)] for name in wanted}


def _labels(cells: pd.Series, values: Values) -> tuple[str | float, ...] | None:
    """Return each class as the user first gave it, without padding."""
    if not isinstance(values, pd.Categorical):
        return None
    first = cells.iloc[np.unique(values.codes, return_index=True)[1]].tolist()
    is_numeric = all(isinstance(label, int | float) for label in first)
    return tuple(label if is_numeric else str(label).strip() for label in first)


def _is_constant(values: Values) -> bool:
    return not len(values) or bool((values == values[0]).all())


def _read_target(cells: pd.Series, name: str, task: str | None) -> Values:
    values: Values
    if task == "regression":
        try:
            values = as_numbers(cells, name)
        except InputError as error:
            raise InputError(f"{error} Otherwise check --target, --task and --decimal.") from None
    elif task == "classification":
        values = as_categories(cells)
    else:
        cure = "If it holds classes, pass --task classification, or else name another --target."
        values = read_column(cells, name, cure)
    if (missing := pd.isna(values)).any():
        raise InputError(
            f"The target {name!r} is missing in {name_rows(missing)}. "
            "Fill in or delete those rows, or name another --target."
        )
    if _is_constant(values):
        raise InputError(
            f"The target {name!r} is constant ({values[0]}), so there is nothing to learn. "
            "Add rows, or name another --target."
        )
    if isinstance(values, pd.Categorical) and len(values.categories) > MAX_CLASSES:
        raise InputError(
            f"The target {name!r} has {len(values.categories):,} classes, past the limit of "
            f"{MAX_CLASSES:,}. Pass --task regression, or name another --target."
        )
    return values


def _read_inputs(frame: pd.DataFrame, names: list[str], declared: set[str]) -> dict[str, Values]:
    inputs: dict[str, Values] = {}
    refusals = []  # gathered, so that one attempt shows every option that the table needs
    for name in names:
        cure = f"To leave it out pass --drop {name!r}, or to keep it --categorical {name!r}."
        cells = frame[name]
        try:
            inputs[name] = (
                as_categories(cells) if name in declared else read_column(cells, name, cure)
            )
        except InputError as error:
            refusals.append(str(error))
    if refusals:
        rest = [f"{len(refusals) - 3} more columns were refused."] if refusals[3:] else []
        raise InputError("\n".join(refusals[:3] + rest))
    return inputs
