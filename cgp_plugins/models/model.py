"""A program together with the columns that tie it to the user's own units and labels."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataWarning, InputError
from .cells.encoding import encode, encode_bits
from .cells.text import name_rows
from .column import Column
from .printing.latex import for_notebook
from .printing.names import quote
from .printing.text import to_text
from .program import Program

# In nodes. Written on one line, a program that shares its steps can be exponentially long.
_LONGEST_LINE = 10_000


@dataclass(frozen=True)
class Model:
    """A program with the columns that tie it to your own units and labels. It prints as text.

    Each target is one of the program's outputs, unless it has labels: then each label is one.
    """

    program: Program
    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]

    @property
    def name(self) -> str | None:
        """That of the module, for a circuit that came from a netlist."""
        return self.targets[0].module

    @property
    def classes(self) -> tuple[str | float, ...] | None:
        return self.targets[0].labels

    @property
    def is_formula(self) -> bool:
        """Whether each output is one line of mathematics in the raw columns."""
        is_scaled = any(each.offset or each.scale != 1 for each in (*self.inputs, *self.targets))
        if not self.program.is_formula or is_scaled:
            return False
        return self.program.expanded_size <= _LONGEST_LINE

    @property
    def is_strict(self) -> bool:
        """Whether a row that it has no finite answer for is left without a prediction."""
        return any(column.is_strict for column in self.inputs)

    @property
    def time_notes(self) -> list[str]:
        """Say what number stands for each column of times that it reads or predicts."""
        columns = [*(self.inputs[at] for at in self.program.inputs_read), *self.targets]
        return [
            f"{quote(each.name)} is in {each.unit} since {each.origin}"
            for each in columns
            if each.origin
        ]

    def predict(self, rows: Any) -> NDArray[Any]:
        """Answer for raw rows: a DataFrame, matched by name, or an array, matched by position.

        A row that the model has no answer for gets NaN, and a `DataWarning` counts them.
        """
        if self.program.value_type is bool:
            bits = self.program(encode_bits(self.inputs, rows)).astype(np.int8)
            return bits[:, 0] if len(self.targets) == 1 else bits
        if self.classes is not None:
            return self._labels(rows)
        outputs = self.scores(rows)
        self._warn_of_unanswered(np.isnan(outputs).any(axis=1))
        return self.unscaled(outputs)

    @np.errstate(all="ignore")
    def unscaled(self, outputs: NDArray[np.float64]) -> NDArray[np.float64]:
        """Bring the program's outputs to the targets' units, in place. One target is flat."""
        outputs *= [target.scale for target in self.targets]
        outputs += [target.offset for target in self.targets]
        return outputs[:, 0] if len(self.targets) == 1 else outputs

    def scores(self, rows: Any) -> NDArray[np.float64]:
        """Return the score of each of the `classes` for raw rows. The largest wins."""
        return np.concatenate(list(self._blocks(rows)))

    def _blocks(self, rows: Any) -> Iterator[NDArray[np.float64]]:
        x, start = encode(self.inputs, rows, self.program.inputs_read), 0
        for outputs in self.program.blocks(x):
            if self.is_strict:
                outputs[~np.isfinite(outputs)] = np.nan
                # A comparison would turn a missing value into a number.
                outputs[np.isnan(x[start : start + len(outputs)]).any(axis=1)] = np.nan
            start += len(outputs)
            yield outputs

    def _labels(self, rows: Any) -> NDArray[Any]:
        winners, gaps = [], []
        for scores in self._blocks(rows):
            winners.append(scores.argmax(axis=1))
            gaps.append(np.isnan(scores).any(axis=1))
        labels, unanswered = np.array(self.classes)[np.concatenate(winners)], np.concatenate(gaps)
        if self.is_strict and unanswered.any():
            labels = labels.astype(object)
            labels[unanswered] = np.nan
        self._warn_of_unanswered(unanswered)
        return labels

    def _warn_of_unanswered(self, unanswered: Any) -> None:
        if self.is_strict and unanswered.any():
            message = (
                f"There is no prediction for {unanswered.sum():,} of the {len(unanswered):,} rows "
                f"({name_rows(unanswered)}). Each lacks an input, has a category that training "
                "did not see, or lies where the model is undefined."
            )
            warnings.warn(message, DataWarning, stacklevel=3)

    def _repr_latex_(self) -> str | None:
        return for_notebook(self)

    def __str__(self) -> str:
        return to_text(self)


def model_of(given: object, call: str) -> Model:
    """Take a model, or whatever has one: a result, a member of its front, or an individual."""
    if not isinstance(model := getattr(given, "model", given), Model):
        raise InputError(
            f"{call} takes a Model first, not this {type(given).__name__}. Pass result.model, "
            "where result is what evolve returns, an estimator's model_, or load_model(path)."
        )
    return model


def plain_model(program: Program) -> Model:
    """Name the inputs x0, x1, ... and the outputs y, or y0, y1, ..., with no scaling."""
    return Model(program, numbered("x", program.inputs), numbered("y", len(program.outputs)))


def numbered(letter: str, count: int) -> tuple[Column, ...]:
    """Return unscaled columns named x0, x1 and so on, for the letter x. A lone y has no number."""
    if letter == "y" and count == 1:
        return (Column(letter),)
    return tuple(Column(f"{letter}{number}") for number in range(count))
