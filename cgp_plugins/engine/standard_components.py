"""The built-in functions."""

from ..contracts.component import hookimpl
from ..programs.function import Function
from .gates import FURTHER_GATES, GATES
from .real import FURTHER_FUNCTIONS, REAL_FUNCTIONS


@hookimpl
def cgp_functions() -> list[Function]:
    return [*REAL_FUNCTIONS, *FURTHER_FUNCTIONS, *GATES, *FURTHER_GATES]
