"""Circuits: truth tables and their files, `circuit-search`, and the exports as netlists."""

from cgp_plugins.api import Component, hookimpl

from .exports import EXPORTS
from .families import FAMILIES
from .readers.aiger import AIGER
from .readers.blif import BLIF
from .readers.pla import PLA
from .readers.plu import PLU
from .readers.truth import TRUTH
from .readers.verilog import VERILOG
from .synthesis.optimizer import CIRCUIT_SEARCH
from .synthesis.representation import NETLIST
from .table import TRUTH_TABLES


@hookimpl
def cgp_problems() -> list[Component]:
    return [*FAMILIES, PLA, PLU, TRUTH, BLIF, *AIGER, *VERILOG]


@hookimpl
def cgp_problem_types() -> list[Component]:
    return [TRUTH_TABLES]


@hookimpl
def cgp_optimizers() -> list[Component]:
    return [CIRCUIT_SEARCH]


@hookimpl
def cgp_representations() -> list[Component]:
    return [NETLIST]


@hookimpl
def cgp_exports() -> list[Component]:
    return list(EXPORTS)
