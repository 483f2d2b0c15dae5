"""`formula-search`: from a table to short formulas with fitted constants."""

from cgp_plugins.api import Component, hookimpl

from .optimizer import FORMULA_SEARCH
from .representation import FORMULA


@hookimpl
def cgp_optimizers() -> list[Component]:
    return [FORMULA_SEARCH]


@hookimpl
def cgp_representations() -> list[Component]:
    return [FORMULA]
