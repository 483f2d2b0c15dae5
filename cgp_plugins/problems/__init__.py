"""The built-in problems."""

from ..contracts.component import Component, hookimpl
from .circuits.families import FAMILIES
from .circuits.pla import PLA
from .circuits.plu import PLU
from .formulas import FORMULAS
from .tables.table import TABLE


@hookimpl
def cgp_problems() -> list[Component]:
    return [*FORMULAS, *FAMILIES, PLA, PLU, TABLE]
