"""The built-in problems and losses."""

from ..contracts.component import Component, hookimpl
from ..contracts.loss import Loss
from .circuits.aiger import AIGER
from .circuits.blif import BLIF
from .circuits.families import FAMILIES
from .circuits.pla import PLA
from .circuits.plu import PLU
from .circuits.truth import TRUTH
from .formulas import FORMULAS
from .real.losses import LOSSES
from .tables.table import TABLE


@hookimpl
def cgp_problems() -> list[Component]:
    return [*FORMULAS, *FAMILIES, PLA, PLU, TRUTH, BLIF, *AIGER, TABLE]


@hookimpl
def cgp_losses() -> list[Loss]:
    return list(LOSSES)
