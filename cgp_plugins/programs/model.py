"""A program together with the columns that tie it to the user's own units and labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .column import Column
from .encoding import encode, encode_bits
from .formula import formula, quote, unscaled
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

    def predict(self, rows: Any) -> NDArray[Any]:
        """Answer for raw rows: a DataFrame, matched by name, or an array, matched by position."""
        is_circuit = self.program.value_type is bool
        outputs = self.program((encode_bits if is_circuit else encode)(self.inputs, rows))
        if self.classes is not None:
            return np.array(self.classes)[outputs.argmax(axis=1)]
        if is_circuit:
            outputs = outputs.astype(np.int8)
        else:
            with np.errstate(all="ignore"):
                outputs *= [target.scale for target in self.targets]
            outputs += [target.offset for target in self.targets]
        return outputs[:, 0] if len(self.targets) == 1 else outputs

    def __str__(self) -> str:
        lines, terms = formula(self.program, self.inputs, self.targets)
        if self.classes is None:
            for target, term in zip(self.targets, terms, strict=True):
                lines.append(f"{quote(target.name)} = {unscaled(term, target)}")
        else:
            for label, term in zip(self.classes, terms, strict=True):
                lines.append(f"score[{label!r}] = {term.text}")
            lines.append(f"{quote(self.targets[0].name)} = argmax(score)")
        return "\n".join(lines)


def plain_model(program: Program) -> Model:
    """Name the inputs x0, x1, ... and the outputs y, or y0, y1, ..., with no scaling."""
    return Model(program, numbered("x", program.inputs), numbered("y", len(program.outputs)))


def numbered(letter: str, count: int) -> tuple[Column, ...]:
    if letter == "y" and count == 1:
        return (Column(letter),)
    return tuple(Column(f"{letter}{number}") for number in range(count))
