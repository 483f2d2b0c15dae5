"""The built-in optimizers."""

from ..contracts.component import Component, hookimpl
from .strategy import STRATEGIES


@hookimpl
def cgp_optimizers() -> list[Component]:
    return [*STRATEGIES]
