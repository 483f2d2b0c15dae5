"""The rows that a task scores a program on, and their split into training and test rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..models.program import Program

_BY_ROW = ("weights", "gaps", "places", "sigma")


class _Pair(NamedTuple):
    x: NDArray[Any]
    y: NDArray[Any]


class Rows(_Pair):
    """Scaled inputs `x`, of shape (rows, inputs), and `y`, which a program should answer."""

    weights: NDArray[np.float64] | None = None
    """Positive, with a mean of 1."""
    gaps: NDArray[np.bool_] | None = None
    """Where `x` holds a column's fill in place of a value, if it does anywhere."""
    places: NDArray[np.intp] | None = None
    """Each row's number in the user's table, from 1 and without the header."""
    sigma: NDArray[np.float64] | None = None
    """The known uncertainty of each `y`, if it was given. The weights then follow from it."""
    _weight_unit = 1.0

    def _with(self, **attributes: Any) -> "Rows":
        rows = Rows(*self)
        vars(rows).update(vars(self), **attributes)
        return rows

    def weighted(self, weights: NDArray[np.float64] | None) -> "Rows":
        if weights is None or not len(weights):
            return self._with(weights=None)
        relative = weights / weights.max()
        mean = relative.mean()
        return self._with(weights=relative / mean, _weight_unit=weights.max() * mean)

    def with_gaps(self, gaps: NDArray[np.bool_] | None) -> "Rows":
        return self._with(gaps=gaps)

    def with_y(self, y: NDArray[Any]) -> "Rows":
        rows = Rows(self.x, y)
        vars(rows).update(vars(self))
        return rows

    def part(self, chosen: Any) -> "Rows":
        rows = Rows(self.x[chosen], self.y[chosen])
        for name in _BY_ROW:
            if (values := getattr(self, name)) is not None:
                setattr(rows, name, values[chosen])
        rows = rows.weighted(rows.weights)
        rows._weight_unit *= self._weight_unit
        return rows

    def joined(self, other: "Rows") -> "Rows":
        """Return these rows followed by another part of the same table."""
        rows = Rows(*map(np.concatenate, zip(self, other, strict=True)))
        for name in _BY_ROW:
            if (values := getattr(self, name)) is not None:
                setattr(rows, name, np.concatenate([values, getattr(other, name)]))
        if rows.weights is None:
            return rows
        units = np.repeat([self._weight_unit, other._weight_unit], [len(self.x), len(other.x)])
        return rows.weighted(rows.weights * units)

    def complete_for(self, program: Program) -> NDArray[np.bool_]:
        """Say which rows have all the inputs that a program reads."""
        if self.gaps is None:
            return np.ones(len(self.x), bool)
        return np.asarray(~self.gaps[:, program.inputs_read].any(axis=1))

    def judging(self, program: Program, output: int | None = None) -> "Rows":
        """Return the rows that a program, or one of its outputs, is judged on.

        A formula is judged on those that have the inputs which it reads, if there are any. An
        evolved program has learnt from the fills too.
        """
        if self.gaps is None or not program.is_formula:
            return self
        judged = program if output is None else program.giving([program.outputs[output]])
        is_complete = self.complete_for(judged)
        return self.part(is_complete) if 0 < is_complete.sum() < len(self.x) else self

    def mean(self, values: NDArray[Any]) -> Any:
        """Return the weighted mean of a value, or a row of values, for each row."""
        total = values.sum(axis=0) if self.weights is None else self.weights @ values
        return total / len(values)


def split_rows(
    rows: int, test_size: float, rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the indices of the training rows and of the test rows, each in random order."""
    held_out = max(1, round(rows * test_size)) if test_size else 0
    if rows - held_out < 2:
        raise InputError(
            f"A test size of {test_size} leaves {rows - held_out} of the {rows} rows for training, "
            "and it takes 2. Give more rows, or a smaller --test-size (test_size)."
        )
    order = rng.permutation(rows)
    return order[held_out:], order[:held_out]
