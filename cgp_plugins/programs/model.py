"""A program together with the columns that tie it to the user's own units and labels."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .column import Column
from .encoding import encode, encode_bits
from .formula import formula, quote, unscaled
from .one_line import Notation
from .program import Program


@dataclass(frozen=True)
class Model:
    """Each target is one of the program's outputs, unless it has labels: then each is one."""

    program: Program
    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]

    @property
    def classes(self) -> tuple[str | float, ...] | None:
        return self.targets[0].labels

    @property
    def is_formula(self) -> bool:
        """Whether each output is one line of mathematics in the raw columns."""
        columns = (*self.inputs, *self.targets)
        return self.program.is_formula and not any(
            each.offset or each.scale != 1 for each in columns
        )

    def predict(self, rows: Any) -> NDArray[Any]:
        """Answer for raw rows: a DataFrame, matched by name, or an array, matched by position."""
        is_circuit = self.program.value_type is bool
        x = (encode_bits if is_circuit else encode)(self.inputs, rows)
        if self.classes is not None:
            winners = [scores.argmax(axis=1) for scores in self.program.blocks(x)]
            return np.array(self.classes)[np.concatenate(winners)]
        outputs = self.program(x)
        if is_circuit:
            outputs = outputs.astype(np.int8)
        else:
            with np.errstate(all="ignore"):
                outputs *= [target.scale for target in self.targets]
            outputs += [target.offset for target in self.targets]
        return outputs[:, 0] if len(self.targets) == 1 else outputs

    def scores(self, rows: Any) -> NDArray[np.float64]:
        """Return the score of each of the `classes` for raw rows. The largest wins."""
        return self.program(encode(self.inputs, rows))

    def _repr_latex_(self) -> str | None:
        """A notebook shows this. The exports are a higher layer, and are found by name."""
        try:
            lines = import_module("cgp_plugins").export(self, "latex").splitlines()
        except InputError:
            return None
        text = "\n".join(line for line in lines if not line.startswith("%"))
        return f"$${text.replace('{align*}', '{aligned}')}$$"

    def __str__(self) -> str:
        if self.is_formula:
            lines: list[str] = []
            terms = Notation(self.inputs).terms(self.program)
        else:
            lines, terms = formula(self.program, self.inputs, self.targets)
        if self.classes is None:
            for target, term in zip(self.targets, terms, strict=True):
                lines.append(f"{quote(target.name)} = {unscaled(term, target)}")
        else:
            for label, term in zip(self.classes, terms, strict=True):
                lines.append(f"score[{label!r}] = {term.text}")
            lines.append(f"{quote(self.targets[0].name)} = argmax(score)")
        return "\n".join(lines)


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
    if letter == "y" and count == 1:
        return (Column(letter),)
    return tuple(Column(f"{letter}{number}") for number in range(count))
