"""A user's table, understood and ready to be scaled for any split."""

import logging
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cgp_plugins.api import Column, DataWarning, InputError, Rows, cell_rules

from . import columns
from .columns import MAX_CATEGORIES, Values, Variable
from .files import check_size
from .reader import Cells
from .roles import default_target, find_all, find_targets
from .scaling import scale_input, scale_target
from .summaries import ends_in_totals, labelled_summaries

log = logging.getLogger("cgp_plugins.tables")


class Dataset:
    """The inputs, the targets and the weights of a table. It says in one line what it has read.

    Arrays are taken `as_given`: no row of theirs is a total, and no column a row's number.
    """

    _row = "row"
    _doubts: Sequence[str] = ()

    def __init__(
        self,
        table: Cells,
        *,
        target: str | int | Sequence[str] | None = None,
        weights: str | None = None,
        sigma: str | None = None,
        task: str | None = None,
        drop: Sequence[str] = (),
        categorical: Sequence[str] = (),
        as_given: bool = False,
    ) -> None:
        if table.frame.empty:
            raise InputError("The table is empty. It needs rows, an input column and a target.")
        check_size(*table.frame.shape)
        names = list(table.frame.columns)
        dropped, declared = find_all(drop, names), find_all(categorical, names)
        weights = None if weights is None else names[cell_rules.find_column(weights, names)]
        sigma = None if sigma is None else names[cell_rules.find_column(sigma, names)]
        if sigma is not None and weights is not None:
            raise InputError("Uncertainties set the weights. Give --sigma or --weights, not both.")
        self.weights_name, self.sigma_name = weights, sigma
        kept = [name for name in names if name not in {*dropped, weights, sigma}]
        targets = [] if target is None else find_targets(target, names, kept)
        if task and not targets:
            targets = kept[-1:]
        table.keep_as_written({*declared, *(targets if task == "classification" else ())})
        self.conventions = table.conventions
        self._left_out = list(table.left_out)
        self.headerless_width = None if table.has_header else len(names)

        frame = table.frame.set_axis(pd.RangeIndex(1, len(table.frame) + 1))
        if not as_given:
            is_summary = labelled_summaries((frame[name] for name in kept), len(frame))
            frame = frame[~is_summary] if self._notes(is_summary, "of totals") else frame
        self._weights = None
        if weights is not None:
            self._weights = cell_rules.read_weights(frame[weights], weights, table.conventions)
            frame, self._weights = frame[self._weights > 0], self._weights[self._weights > 0]
        variables = self._read(frame, kept, targets, declared, task)
        if not as_given and table.has_header:
            self._leave_out_row_numbers(variables, targets)
        targets = targets or default_target(variables)
        self.targets = [variables.pop(name) for name in targets]
        self._inputs = list(variables.values())
        if not self._inputs:
            raise InputError(
                f"The table has no inputs: it needs two columns, and has {kept}. Check --sep and "
                f"--drop, or keep names with --categorical.{self._what_was_left_out()}"
            )
        frame = self._keep_usable_rows(frame, as_given)
        self.task = self._check_targets()
        self._places = frame.index.to_numpy()
        self._sigma = None if sigma is None else self._read_sigma(frame[sigma], sigma)
        self._labels = None
        if isinstance(classes := self.targets[0].values, pd.Categorical):
            self._labels = columns.class_labels(frame[targets[0]], classes, table.body is not None)
        self._report()

    def __len__(self) -> int:
        return len(self.targets[0].values)

    @property
    def variables(self) -> list[Variable]:
        return [*self._inputs, *self.targets]

    def _notes(self, left_out: NDArray[np.bool_], why: str) -> bool:
        """Note the rows that are left out, and return whether there are any."""
        if count := int(left_out.sum()):
            self._left_out.append(f"{count:,} row{'s' if count > 1 else ''} {why}")
        return count > 0

    def _read(
        self,
        frame: pd.DataFrame,
        names: list[str],
        targets: list[str],
        declared: set[str],
        task: str | None,
    ) -> dict[str, Variable]:
        variables = {}
        refusals = []  # Gathered, so that one attempt shows all that is needed.
        for name in names:
            try:
                role = task if name in targets else None
                variable = self._variable(frame[name], name, role, name in declared)
            except InputError as error:
                refusals.append(
                    f"{error} To leave the column out pass --drop {name!r}, or for labels "
                    f"--categorical {name!r}."
                )
                continue
            if variable is None and name in targets:
                refusals.append(
                    f"The target {name!r} holds names. If they are classes, pass --task "
                    "classification, or else name another --target."
                )
            elif variable is None:
                self._left_out.append(f"the names in {name!r}")
            elif name in targets or not pd.isna(variable.values).all():
                variables[name] = variable
            elif name == names[-1] and not targets and not name.startswith("column"):
                refusals.append(f"The last column, {name!r}, is empty. Name the --target.")
            elif not name.startswith("column"):
                self._left_out.append(f"the empty column {name!r}")
        if len(refusals) > 3:
            refusals[3:] = [f"{len(refusals) - 3} more columns were refused."]
        if refusals:
            raise InputError("\n".join(refusals))
        return variables

    def _variable(
        self, cells: pd.Series, name: str, task: str | None, is_declared: bool
    ) -> Variable | None:
        if task == "regression":
            return columns.numbers(cells, name, self.conventions)
        if task or is_declared:
            return columns.categories(cells, name, self.conventions, is_declared)
        return columns.read_column(cells, name, self.conventions)

    def _leave_out_row_numbers(self, variables: dict[str, Variable], targets: list[str]) -> None:
        unnamed = [name for name in variables if re.fullmatch(r"column\d+", name)]
        for name in [name for name in variables if name not in targets]:
            is_unnamed_first = unnamed[:2] == [name] == list(variables)[:1]
            # Beside the target alone, they are what it depends on.
            if len(variables) > 2 and columns.numbers_rows(variables[name], is_unnamed_first):
                del variables[name]
                self._left_out.append(f"the row numbers in {name!r}")

    def _keep_usable_rows(self, frame: pd.DataFrame, as_given: bool) -> pd.DataFrame:
        variables = self.variables
        is_kept = ~np.any([pd.isna(each.values) for each in self.targets], axis=0)
        if not is_kept.all():
            is_blank = np.all([pd.isna(each.values) for each in variables], axis=0)
            self._notes(~is_kept & ~is_blank, "without a target")
        plain = {
            column.name: values
            for column, values in variables
            if isinstance(values, np.ndarray) and not column.origin
        }
        if is_kept[-1] and not as_given and ends_in_totals(plain):
            is_kept[-1] = False
            self._left_out.append("the totals in the last row")
        if is_kept.all():
            return frame
        self._weights = None if self._weights is None else self._weights[is_kept]
        self._inputs = [_part(each, is_kept) for each in self._inputs]
        self.targets = [_part(each, is_kept) for each in self.targets]
        return frame[is_kept]

    def _check_targets(self) -> str:
        """Return the task that they set."""
        for column, values in self.targets:
            if _is_constant(values):
                raise InputError(
                    f"The target {column.name!r} is constant or empty, so there is nothing to "
                    "learn. Add rows, or name another --target."
                )
            if not isinstance(values, pd.Categorical):
                continue
            if len(self.targets) > 1:
                raise InputError(
                    f"Several targets must all be numbers, but {column.name!r} has classes."
                )
            if len(values.categories) > MAX_CATEGORIES:
                raise InputError(
                    f"The target {column.name!r} has {len(values.categories):,} classes, past the "
                    f"limit of {MAX_CATEGORIES:,}. Check --task and --target."
                )
            return "classification"
        return "regression"

    def _read_sigma(self, cells: pd.Series, name: str) -> NDArray[np.float64]:
        if self.task != "regression" or len(self.targets) > 1:
            raise InputError("--sigma is for one target of numbers. Otherwise, use --weights.")
        sigma = np.asarray(columns.numbers(cells, name, self.conventions).values, float)
        if len(faulty := self._places[~(sigma > 0)]):
            raise InputError(
                f"The uncertainty in {name!r} is missing or not positive in row {faulty[0]:,}. "
                "Give each row its standard deviation, in the target's units."
            )
        self._weights = (sigma.min() / sigma) ** 2
        return sigma

    def _what_was_left_out(self) -> str:
        return f" Left out: {'; '.join(self._left_out)}." if self._left_out else ""

    def _report(self) -> None:
        """The line is a warning if the table has more, or less, than the search gets."""
        inputs, targets = (
            cell_rules.listed((each.column.name for each in side), 12)
            for side in (self._inputs, self.targets)
        )
        line = f"Read {len(self):,} {self._row}{'' if len(self) == 1 else 's'}"
        line += " and no header. " if self.headerless_width else ". "
        line += f"Inputs: {inputs}. Target: {targets}"
        line += f", in {len(self._labels)} classes." if self._labels else "."
        line += self._what_was_left_out()
        gaps = {column.name: int(pd.isna(values).sum()) for column, values in self._inputs}
        if gaps := {name: count for name, count in gaps.items() if count}:
            line += f" {cell_rules.name_gaps(gaps)}"
        line = " ".join([line, *self._doubts])
        if self._left_out or gaps or self._doubts:
            warnings.warn(line, DataWarning, stacklevel=3)
        else:
            log.info(line)

    def scaled(
        self, train_rows: NDArray[np.intp], scaling: str = "minmax"
    ) -> tuple[tuple[Column, ...], tuple[Column, ...], Rows]:
        """Return the input columns, the target columns, and all rows.

        Only `train_rows` decide the scales.
        """
        for column, values in self.targets:
            if _is_constant(values[train_rows]):
                raise InputError(
                    f"The target {column.name!r} is constant on the {len(train_rows)} training "
                    "rows. Use more rows, a smaller --test-size (test_size) or another seed."
                )
        inputs = []
        missing = self.conventions.missing
        x = np.empty((len(self), len(self._inputs)))
        gaps = np.empty(x.shape, bool)
        for at, variable in enumerate(self._inputs):
            column, x[:, at], gaps[:, at] = scale_input(*variable, train_rows, scaling)
            inputs.append(replace(column, missing=None if missing is None else tuple(missing)))
        (first, *others), y = zip(
            *(scale_target(*each, train_rows, scaling) for each in self.targets), strict=True
        )
        first = replace(
            first,
            labels=self._labels,
            headerless_width=self.headerless_width,
            decimal=self.conventions.decimal,
        )
        rows = Rows(x, np.column_stack(y) if others else y[0]).weighted(self._weights)
        rows.places = self._places
        rows.sigma = None if self._sigma is None else self._sigma / first.scale
        return tuple(inputs), (first, *others), rows.with_gaps(gaps if gaps.any() else None)


def _part(variable: Variable, chosen: NDArray[np.bool_]) -> Variable:
    values = variable.values[chosen]
    if isinstance(values, pd.Categorical):
        values = values.remove_unused_categories()
    return variable._replace(values=values)


def _is_constant(values: Values) -> bool:
    return not len(values) or bool((values == values[0]).all())
