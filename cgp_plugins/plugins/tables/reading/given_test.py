"""A user's own test rows, read as the training rows were, so that they change nothing of a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cgp_plugins.api import Column, InputError, cell_rules

from .columns import Variable
from .dataset import Dataset
from .prediction import as_in_training, read_as_text
from .reader import Cells

_FAR = 20


class GivenTest(Dataset):
    """Its columns are found by name, and have the kinds, categories and origins of `training`'s."""

    _row = "test row"

    def __init__(self, table: Cells, training: Dataset, as_given: bool = False) -> None:
        self._training = training
        self._doubts: list[str] = []
        if not (table.has_header or training.headerless_width):
            raise InputError("Their columns are found by name. Add a header line, as in training.")
        width, given = training.headerless_width, table.frame.shape[1]
        if width not in (None, given):
            raise InputError(f"Each row needs the {width} columns of training, but has {given}.")
        self._columns = {each.column.name: _described(each) for each in training.variables}
        self._trained = {column.name: values for column, values in training.variables}
        names = list(table.frame.columns)
        for name in self._columns:
            at = cell_rules.find_column(name, names)
            if names[at] != name and names[at] in self._columns:  # "X" is not "x" as well.
                raise InputError(f"The table has no column {name!r}. Match the letter case.")
            if names[at] != name:
                self._doubts.append(f"{names[at]!r} is taken for {name!r}.")
            names[at] = name
        table.frame.columns = pd.Index(names)
        self._trained_mark = training.conventions.decimal
        table.keep_as_written(read_as_text(table, self._columns, self._trained_mark))
        present = set(map(cell_rules.same_name, names))
        weights, sigma = (
            name if name and cell_rules.same_name(name) in present else None
            for name in (training.weights_name, training.sigma_name)
        )
        targets = [each.column.name for each in training.targets]
        super().__init__(table, target=targets, weights=weights, sigma=sigma, as_given=as_given)

    def after_training(self) -> Dataset:
        """Return a table of the training rows and then these."""
        joined = copy(self._training)
        joined._inputs = list(map(_joined, joined._inputs, self._inputs))
        joined.targets = list(map(_joined, joined.targets, self.targets))
        joined._places = np.append(joined._places, self._places)
        for name in ("_weights", "_sigma"):
            if (first := getattr(joined, name)) is not None:
                own = getattr(self, name)
                own = np.full(len(self), first.max()) if own is None else own
                setattr(joined, name, np.append(first, own))
        return joined

    def _read(
        self,
        frame: pd.DataFrame,
        names: list[str],
        targets: list[str],
        declared: set[str],
        task: str | None,
    ) -> dict[str, Variable]:
        weighing = self._training.weights_name or self._training.sigma_name
        if weighing and not (self.weights_name or self.sigma_name):
            self._doubts.append(f"They have no {weighing!r}, so all count equally.")
        return {
            name: self._like(frame[name], column, name in targets)
            for name, column in self._columns.items()
        }

    def _like(self, cells: pd.Series, column: Column, is_target: bool) -> Variable:
        name, missing = column.name, self.conventions.missing
        if column.categories is None:
            values = as_in_training(cells, column, self.conventions, self._trained_mark)
            if column.origin and column.unit:
                values = cell_rules.since(values, column.origin, column.unit, name)
            elif _is_in_other_units(values, self._trained[name]):
                self._doubts.append(f"{name!r} lies far from the training rows. Check its units.")
            return Variable(column, values)
        cleaned = cell_rules.as_categories(cells, name, missing=missing, known=column.categories)
        codes, unseen = cell_rules.as_codes(cleaned, column.categories)
        listed = cell_rules.listed(map(repr, unseen))
        if unseen and is_target:
            raise InputError(
                f"The target {name!r} has classes that no training row has ({listed}). Spell them "
                "as in training, add training rows for them, or leave their rows out."
            )
        if unseen:
            self._doubts.append(f"In {name!r}, what training lacks counts as missing: {listed}.")
        known = pd.Index(column.categories, dtype=object)
        places = np.nan_to_num(codes, nan=-1).astype(int)
        return Variable(column, pd.Categorical.from_codes(places, known))

    def _leave_out_row_numbers(self, variables: dict[str, Variable], targets: list[str]) -> None:
        """The training rows have decided which columns are inputs."""

    def _check_targets(self) -> str:
        if not len(self):
            raise InputError(f"No row has a value for {self.targets[0].column.name!r}.")
        return self._training.task


@contextmanager
def about_test(hint: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the test rows: {error}{hint}") from None


def _joined(first: Variable, second: Variable) -> Variable:
    if isinstance(first.values, pd.Categorical):
        parts = [first.values, pd.Categorical(second.values)]
        codes = [each.set_categories(first.values.categories).codes for each in parts]
        values = pd.Categorical.from_codes(np.concatenate(codes), first.values.categories)
        return first._replace(values=values)
    return first._replace(values=np.append(first.values, second.values))


def _is_in_other_units(test: Any, training: Any) -> bool:
    """Whether the usual size of one set's numbers is many times the largest of the other's."""
    a, b = (np.abs(each[np.abs(each) > 0]) for each in (test, training))
    if not (len(a) and len(b)):
        return False
    return bool(max(np.median(a) / b.max(), np.median(b) / a.max()) > _FAR)


def _described(variable: Variable) -> Column:
    """Give a column what its training rows say of it."""
    column, values = variable
    if isinstance(values, pd.Categorical):
        return replace(column, categories=tuple(values.categories))
    known = values[~np.isnan(values)]
    return replace(column, fill=float(np.median(known))) if len(known) else column
