"""The built-in functions."""

from ..contracts.component import hookimpl
from ..programs.function import Function
from .gates import GATES
from .real import REAL_FUNCTIONS


@hookimpl
def cgp_functions() -> list[Function]:
    return [*REAL_FUNCTIONS, *GATES]
