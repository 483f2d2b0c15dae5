"""A user's table, checked and ready to be scaled for any split."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...contracts.problem import Rows
from ...errors import DataWarning, InputError
from ...programs.column import Column
from ...programs.encoding import as_categories, as_frame, as_numbers, column_names, name_rows
from ...programs.model import numbered
from .column_kinds import Values, read_column
from .labels import class_labels, input_spellings
from .limits import MAX_CLASSES, check_size
from .notation import Notation
from .notices import category_notices, notices
from .roles import Roles, find_roles
from .scaling import scale_input, scale_target
from .weights import read_weights, weights_column


class Dataset:
    """The inputs, the targets and the weights of a table.

    A table from a file has a `notation`, and holds the columns of `columns_as_written` as text.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        *,
        target: str | int | Sequence[str] | None = None,
        weights: str | None = None,
        task: str | None = None,
        drop: Sequence[str] = (),
        categorical: Sequence[str] = (),
        header: bool = True,
        notation: Notation | None = None,
    ) -> None:
        if frame.empty:
            raise InputError("The table is empty. It needs rows, an input column and a target.")
        check_size(*frame.shape)
        names = column_names(frame.columns)
        self._headerless_width = None if header else len(names)
        frame = frame.set_axis(names, axis="columns")
        self._decimal = notation.mark if notation else None
        roles = find_roles(names, target, task, drop, categorical, weights)
        self._weights = None
        if roles.weights is not None:
            self._weights = read_weights(frame[roles.weights], roles.weights)
            if not (counts := self._weights > 0).all():
                frame, self._weights = frame[counts], self._weights[counts]
        given = {name: frame[name] for name in (*roles.inputs, *roles.targets)}
        cells = dict(given)
        if notation:
            cells |= {name: notation.respell_column(given[name]) for name in _spelt(frame, roles)}
        if roles.categorical.intersection(roles.targets):
            task = "classification"
        self._targets = {name: _read_target(cells[name], name, task) for name in roles.targets}
        self.task, self._labels = "regression", None
        for name, values in self._targets.items():
            if isinstance(values, pd.Categorical):
                if len(self._targets) > 1:
                    raise InputError(
                        f"Several targets must all be numbers, but {name!r} has classes."
                    )
                self.task = "classification"
                self._labels = class_labels(given[name], values, notation is not None)
        self._length = len(frame)
        self._inputs = _read_inputs(cells, roles.inputs, roles.categorical)
        self._spellings = {}
        found = list(notices(self._inputs, self._targets))
        for name, values in (self._inputs | self._targets).items():
            if isinstance(values, pd.Categorical):
                self._spellings[name] = input_spellings(cells[name], values)
                found += category_notices(name, given[name], values, name in roles.categorical)
        for notice in found:
            warnings.warn(notice, DataWarning, stacklevel=2)

    def __len__(self) -> int:
        return self._length

    def scaled(
        self, train_rows: NDArray[np.intp], scaling: str = "minmax"
    ) -> tuple[tuple[Column, ...], tuple[Column, ...], Rows]:
        """Return the input columns, the target columns, and all rows.

        Only `train_rows` decide the scales.
        """
        for name, values in self._targets.items():
            if _is_constant(values[train_rows]):
                raise InputError(
                    f"The target {name!r} is constant on the {len(train_rows)} training "
                    "rows. Use more rows, a smaller --test-size (test_size) or another seed."
                )
        columns = []
        x = np.empty((len(self), len(self._inputs)))
        gaps = np.empty(x.shape, bool)
        for index, (name, values) in enumerate(self._inputs.items()):
            column, x[:, index], gaps[:, index] = scale_input(name, values, train_rows, scaling)
            if spellings := self._spellings.get(name):
                labels = tuple(spellings[category] for category in column.categories or ())
                column = replace(column, labels=labels)
            columns.append(column)
        (first, *others), y = zip(
            *(scale_target(*each, train_rows, scaling) for each in self._targets.items()),
            strict=True,
        )
        first = replace(
            first,
            labels=self._labels,
            headerless_width=self._headerless_width,
            decimal=self._decimal,
        )
        rows = Rows(x, np.column_stack(y) if others else y[0]).weighted(self._weights)
        return tuple(columns), (first, *others), rows.with_gaps(gaps if gaps.any() else None)


def dataset_from_arrays(
    x: pd.DataFrame | ArrayLike, y: ArrayLike, task: str | None = None, weights: Any = None
) -> Dataset:
    """Pair inputs with targets by position. Unnamed inputs are x0, x1, ..., and a target y."""
    inputs, targets = (as_frame(part).reset_index(drop=True) for part in (x, y))
    if len(targets) != len(inputs) or (targets.shape[1] != 1 and task != "regression"):
        raise InputError(
            f"y must have one value for each of the {len(inputs)} rows of x, "
            f"but has {len(targets)} rows of {targets.shape[1]}."
        )
    parts = [_named(inputs, "x"), _named(targets, "y")]
    is_array = not isinstance(weights, str | None)
    frame = pd.concat([*parts, weights_column(weights, len(inputs))] if is_array else parts, axis=1)
    names, first = column_names(frame.columns), inputs.shape[1]
    chosen = names[first : first + targets.shape[1]]
    return Dataset(frame, task=task, target=chosen, weights=names[-1] if is_array else weights)


def _named(frame: pd.DataFrame, letter: str) -> pd.DataFrame:
    if not isinstance(frame.columns, pd.RangeIndex):
        return frame
    return frame.set_axis([each.name for each in numbered(letter, frame.shape[1])], axis="columns")


def columns_as_written(frame: pd.DataFrame, **options: Any) -> set[str]:
    """Name the columns of a file that a `Dataset` with these options needs as text."""
    try:
        return _spelt(frame, find_roles(list(frame.columns), **options))
    except InputError:  # It is no fault of the file, and the Dataset will raise it.
        return set()


def _spelt(frame: pd.DataFrame, roles: Roles) -> set[str]:
    may_be_classes = {name for name in roles.targets if frame[name].dtype.kind not in "iuf"}
    return roles.categorical | may_be_classes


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


def _read_inputs(
    columns: dict[str, pd.Series], names: list[str], declared: set[str]
) -> dict[str, Values]:
    inputs: dict[str, Values] = {}
    refusals = []  # gathered, so that one attempt shows every option that the table needs
    for name in names:
        cure = f"To leave it out pass --drop {name!r}, or to keep it --categorical {name!r}."
        cells = columns[name]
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
