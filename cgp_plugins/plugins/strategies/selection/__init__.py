"""The built-in selections."""

from ..contracts.component import Component, hookimpl
from .binary import BINARY
from .fuss import FUSS
from .neutral import NEUTRAL
from .random import RANDOM
from .tournament import TOURNAMENT


@hookimpl
def cgp_selections() -> list[Component]:
    return [NEUTRAL, RANDOM, FUSS, TOURNAMENT, BINARY]
