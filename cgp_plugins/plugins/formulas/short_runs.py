"""Short runs of another optimizer, whose best programs give the search new formulas."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cgp_plugins import Cartesian, Regression, evolve, find_component, make_toolbox, register
from cgp_plugins.api import Function, InputError, Pickled, Program, Rows


class Shape(NamedTuple):
    """The settings of a run on CGP."""

    terms: int
    nodes: int
    constants: int


SHAPES = [
    Shape(1, 30, 0),
    Shape(2, 30, 0),
    Shape(3, 40, 0),
    Shape(4, 50, 0),
    Shape(2, 40, 2),
    Shape(1, 40, 2),
    Shape(3, 40, 2),
]


class ShortRun(NamedTuple):
    rows: Rows
    functions: Sequence[Function]
    shape: Shape
    evaluations: int
    seed: int


def _some_rows() -> Rows:
    x = np.linspace(1, 2, 8)
    return Rows(x[:, np.newaxis], x)


class InnerOptimizer:
    """The optimizer that the setting `inner` names. One that cannot do the job is refused here."""

    def __init__(self, name: str, functions: Sequence[Function]) -> None:
        self._name = name
        try:
            self._component = Pickled(find_component("optimizer", name))
            toolbox = make_toolbox(Regression.on(_some_rows()), name, functions=functions)
        except InputError as error:
            raise InputError(f"inner={name} cannot make the short runs. {error}") from None
        self._is_cartesian = isinstance(toolbox.representation, Cartesian)
        self._is_exact = toolbox.representation.is_exact
        self._declared = set(toolbox.settings)

    def _settings(self, shape: Shape) -> dict[str, Any]:
        if self._is_exact:  # Its optimizer finds the constants itself.
            return {}
        if not self._is_cartesian:  # Only CGP is sure to have room for several outputs.
            return {"terms": 1}
        return {key: value for key, value in shape._asdict().items() if key in self._declared}

    def warm_up(self, functions: Sequence[Function]) -> None:
        self.perform(ShortRun(_some_rows(), functions, SHAPES[0], evaluations=1, seed=0))

    def perform(self, run: ShortRun) -> tuple[Program, int]:
        """Return the best program, and the evaluations that it took."""
        try:
            find_component("optimizer", self._name)
        except InputError:  # This is a worker, which lacks what the user's script has registered.
            register("optimizer", self._component.contents)
        problem, settings = Regression.on(run.rows), self._settings(run.shape)
        toolbox = make_toolbox(problem, self._name, functions=run.functions, **settings)
        result = evolve(
            toolbox,
            seed=run.seed,
            max_evaluations=run.evaluations,
            stop_below=2e-6,
            log_every=10**9,
        )
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        return result.model.program, result.evaluations
