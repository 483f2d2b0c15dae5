"""The built-in problems."""

from ..contracts.component import Component, hookimpl
from .formulas import FORMULAS
from .tables.table import TABLE


@hookimpl
def cgp_problems() -> list[Component]:
    return [*FORMULAS, TABLE]
