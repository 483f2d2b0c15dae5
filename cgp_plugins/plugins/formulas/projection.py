"""The least squares of a form, by variable projection.

The constants that enter linearly are solved for (Golub and Pereyra), so only the others
need a start.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from cgp_plugins.api import Function, Program

from .derivatives import Floats, jacobian, values_of

_MOST_STEPS = 2_000
_FLAT = 1e-13


class Found(NamedTuple):
    error: float
    constants: Floats


class Squares:
    """The weighted sum of squares of a form. The `program` reads `x`, and then the constants."""

    def __init__(self, program: Program, x: Floats, y: Floats, weights: Floats) -> None:
        self.program, self.x, self.y, self.weights = program, x, y, weights
        self.places = np.arange(x.shape[1], program.inputs)
        self.is_linear = np.isin(self.places, _linear_inputs(program, self.places.tolist()))
        self.evaluations = 0
        # In this unit the tolerances hold for a target of any size.
        self._scales = np.sqrt(weights) / (np.abs(np.sqrt(weights) * y).max() or 1)

    def predicted(self, constants: Any) -> Floats:
        values = values_of(self.program, [*self.x.T, *constants])
        return values[self.program.outputs[0]] + np.zeros(len(self.y))

    def slopes(self, constants: Floats) -> Floats:
        return jacobian(self.program, self.x, constants, self.places.tolist())

    def _residuals(self, constants: Floats) -> Floats:
        self.evaluations += 1
        return (self.predicted(constants) - self.y) * self._scales

    def projected(self, draws: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each draw with its best linear constants, its residuals, and their basis."""
        self.evaluations += len(draws)
        count = int(self.is_linear.sum())
        # The form is run with all linear constants at 0, and then with each in turn at 1.
        units = iter(np.eye(count + 1)[1:, np.newaxis, :, np.newaxis])
        constants = [
            next(units) if is_linear else column[:, np.newaxis, np.newaxis]
            for is_linear, column in zip(self.is_linear, draws.T, strict=True)
        ]
        answers = self.predicted(constants) + np.zeros((len(draws), count + 1, 1))
        wanted = (self.y - answers[:, 0]) * self._scales
        columns = (answers[:, 1:] - answers[:, :1]) * self._scales
        is_undefined = ~np.isfinite(columns).all(axis=(1, 2))
        columns[is_undefined], wanted[is_undefined] = 0, np.nan
        lengths = np.abs(columns).max(axis=2)
        lengths[lengths == 0] = 1
        scaled = (columns / lengths[:, :, np.newaxis]).transpose(0, 2, 1)
        basis, sizes, directions = np.linalg.svd(scaled, full_matrices=False)
        is_kept = sizes > _FLAT * sizes[:, :1]
        basis *= is_kept[:, np.newaxis]
        shares = np.einsum("drk,dr->dk", basis, wanted)
        solved = draws.copy()
        steps = shares / np.where(is_kept, sizes, 1)
        solved[:, self.is_linear] = np.einsum("dkl,dk->dl", directions, steps) / lengths
        return solved, np.einsum("drk,dk->dr", basis, shares) - wanted, basis

    def _at(self, constants: Floats) -> tuple[Found, Floats, Floats]:
        """The error is that of the form itself, where large terms may cancel."""
        solved, _, basis = (each[0] for each in self.projected(constants[np.newaxis]))
        residuals = self._residuals(solved)
        error = float(residuals @ residuals)
        return Found(error if error < np.inf else np.inf, solved), residuals, basis

    def refined(self, start: Floats, steps: int = _MOST_STEPS, gain: float = 1e-14) -> Found:
        """Levenberg and Marquardt's method on the other constants, with Kaufman's Jacobian."""
        best, residuals, basis = self._at(start)
        is_drawn, damping = ~self.is_linear, 1e-3
        for _ in range(steps if is_drawn.any() and best.error < np.inf else 0):
            self.evaluations += int(is_drawn.sum())
            slopes = self.slopes(best.constants)[:, is_drawn] * self._scales[:, np.newaxis]
            slopes = np.nan_to_num(slopes - basis @ (basis.T @ slopes), posinf=0, neginf=0)
            lengths = np.abs(slopes).max(axis=0)
            lengths[lengths == 0] = 1
            left, sizes, directions = np.linalg.svd(slopes / lengths, full_matrices=False)
            pull, earlier = left.T @ residuals * sizes, best.error
            while best.error == earlier and damping < 1e6:
                trial = best.constants.copy()
                trial[is_drawn] -= pull / (sizes**2 + damping) @ directions / lengths
                reached = self._at(trial)
                if reached[0].error < earlier:
                    (best, residuals, basis), damping = reached, max(damping / 10, 1e-24)
                else:
                    damping *= 8
            if earlier - best.error <= gain * earlier:
                break
        return best


def _linear_inputs(program: Program, constants: list[int]) -> list[int]:
    """Return a large set of constants in which the output is linear, all at once."""
    largest: list[int] = []
    for first in range(len(constants)):
        chosen: list[int] = []
        for constant in constants[first:] + constants[:first]:
            if _degree(program, [*chosen, constant]) <= 1:
                chosen.append(constant)
        largest = max(largest, chosen, key=len)
    return largest


def _degree(program: Program, chosen: Collection[int]) -> int:
    """Return 0 if the output does not depend on those inputs, 1 if it is linear, and else more."""
    degrees = [int(at in chosen) for at in range(program.inputs)]
    for function, sources in program.steps:
        own = [degrees[source] for source in sources]
        definition = function.exact if isinstance(function, Function) else None
        if definition in (np.add, np.subtract):
            degrees.append(max(own))
        elif definition is np.multiply or (definition is np.divide and not own[1]):
            degrees.append(sum(own))
        else:
            degrees.append(2 if any(own) else 0)
    return degrees[program.outputs[0]]
