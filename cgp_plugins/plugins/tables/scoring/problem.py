"""What every problem of rows shares: the settings that shape its tasks."""

from abc import abstractmethod
from types import MappingProxyType

from cgp_plugins import find_component
from cgp_plugins.api import Component, Problem, Setting, Task

from .task import RealTask

SETTINGS = (
    Setting(
        "loss", str, None, "what a row's answer costs; by default mse, or 1 - MCC", names="loss"
    ),
    Setting(
        "scaling",
        str,
        None,
        "of the inputs; by default minmax for a table. With none, the target is raw too",
        choices=("minmax", "standard", "none"),
        tune=False,
    ),
    Setting("max_cases", int, None, "the rows that a replacement scheme looks at", at_least=1),
    Setting(
        "tolerance",
        float,
        None,
        "the error that a scheme overlooks, in standard deviations of the target",
        at_least=0,
    ),
    Setting("linear_scaling", bool, False, "fit the output's slope and intercept", tune=False),
    Setting(
        "terms", int, None, "scale linearly, and add up, so many outputs", at_least=1, at_most=32
    ),
)


class RowProblem(Problem):
    """Regression or classification, wherever its rows come from."""

    settings = SETTINGS
    unscaled = MappingProxyType({"scaling": "none"})

    @abstractmethod
    def plain_task(self, data_seed: int, test_size: float, scaling: str | None) -> RealTask:
        """Split and scale the rows. None is the problem's usual scaling."""

    def task(  # type: ignore[override]
        self,
        data_seed: int,
        test_size: float,
        *,
        loss: str | None = None,
        scaling: str | None = None,
        max_cases: int | None = None,
        tolerance: float | None = None,
        linear_scaling: bool = False,
        terms: int | None = None,
    ) -> Task:
        task = self.plain_task(data_seed, test_size, scaling)
        if loss:
            task = task.with_loss(find_component("loss", loss))
        if max_cases:
            task = task.changed(max_cases=max_cases)
        if tolerance is not None:
            task = task.with_tolerance(tolerance)
        if linear_scaling or terms:
            task = task.scaled_linearly(terms or 1)
        return task


ROWS = Component("rows", RowProblem, "regression and classification", settings=SETTINGS)
