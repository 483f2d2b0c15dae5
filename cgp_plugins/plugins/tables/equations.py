"""Symbolic regression on a known equation (Trautwein et al., Table 3)."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Column, Component, ContractError, Rows, split_rows

from .reading.scaling import scale_input, scale_target
from .scoring.problem import RowProblem
from .scoring.regression import Regression
from .scoring.task import RealTask


@dataclass(frozen=True)
class Formula(RowProblem):
    """Regression on points of a known equation, which each data seed draws anew.

    `points(rng)` gives an array of (rows, variables), and `function` takes its columns.
    """

    function: Callable[..., Any]
    variables: Sequence[str]
    points: Callable[[np.random.Generator], NDArray[np.float64]]
    scaling: str = field(default="none", kw_only=True)

    def plain_task(self, data_seed: int, test_size: float, scaling: str | None) -> RealTask:
        scaling = scaling or self.scaling
        rng = np.random.default_rng(data_seed)
        x = np.asarray(self.points(rng), np.float64)
        if not isinstance(self.variables, Sized) or x.shape[1:] != (len(self.variables),):
            raise ContractError(
                f"a Formula needs a list of names, and points with a column for each, but has "
                f"{self.variables!r} and the shape {x.shape}"
            )
        split = split_rows(len(x), test_size, rng)
        named = zip(map(Column, self.variables), x.T, strict=True)
        inputs, columns, _ = zip(
            *(scale_input(*each, split[0], scaling) for each in named), strict=True
        )
        y = np.asarray(self.function(*x.T), float)
        target, y = scale_target(Column("f"), y, split[0], scaling)
        return Regression(inputs, (target,), Rows(np.column_stack(columns), y), split)


class _Benchmark(Formula):
    """It is solved under the paper's threshold, whatever the variance of its points."""

    def plain_task(self, data_seed: int, test_size: float, scaling: str | None) -> RealTask:
        return super().plain_task(data_seed, test_size, scaling).changed(is_goal_absolute=True)


def _koza_3() -> Formula:
    return _Benchmark(
        lambda x: x**6 - 2 * x**4 + x**2, ["x"], lambda rng: rng.uniform(-1, 1, (20, 1))
    )


def _nguyen_7() -> Formula:
    return _Benchmark(
        lambda x: np.log(x + 1) + np.log(x**2 + 1), ["x"], lambda rng: rng.uniform(0, 2, (20, 1))
    )


def _pagie_1() -> Formula:
    axis = np.linspace(-5, 5, 26)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    return _Benchmark(lambda x, y: 1 / (1 + x**-4) + 1 / (1 + y**-4), ["x", "y"], lambda rng: grid)


EQUATIONS = (
    Component("koza-3", _koza_3, "x^6 - 2x^4 + x^2 on 20 points of [-1, 1]"),
    Component("nguyen-7", _nguyen_7, "ln(x + 1) + ln(x^2 + 1) on 20 points of [0, 2]"),
    Component("pagie-1", _pagie_1, "1/(1 + x^-4) + 1/(1 + y^-4) on a 26 x 26 grid of [-5, 5]"),
)
