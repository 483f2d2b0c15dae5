"""Losses: what a row's answer costs."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..errors import ContractError

_ARGUMENTS = {"regression": "(predicted, observed)", "classification": "(probability)"}


@dataclass(frozen=True)
class Loss:
    """The fitness is the weighted mean of `exact`, which is written with NumPy as a function is.

    For regression it gets the predicted and the observed value. For classification it gets the
    probability that the softmax of the scores gives to the right class.
    """

    name: str
    exact: Callable[..., Any]
    _: KW_ONLY
    task: str = "regression"
    fast: Callable[..., Any] | None = None
    help: str = ""

    def __post_init__(self) -> None:
        if self.task not in _ARGUMENTS:
            raise ContractError(f"a loss is for {' or '.join(_ARGUMENTS)}, not {self.task!r}")
        try:
            (_, _, _) = self(*np.full((2 if self.task == "regression" else 1, 3), 0.5))
        except (TypeError, ValueError) as error:
            raise ContractError(
                f"the loss {self.name!r} must take {_ARGUMENTS[self.task]}, and work element-wise "
                f"on NumPy arrays: {error}"
            ) from error

    def __call__(self, *arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return np.asarray(self.exact(*arguments), float)
