"""What a plugin needs in order to keep a run compiled."""

from .contracts.constructor import Constructor
from .contracts.genome import set_gene
from .contracts.optimizer import Search
from .contracts.population import (
    constructed,
    crossed,
    fresh,
    keep,
    mutant,
    mutate_again,
    reinforce,
    replace,
    select,
    select_parent,
    victim,
)
from .contracts.scheme import Scheme
from .kernels.intrinsics import popcount
from .kernels.kernel import inline, kernel
from .kernels.state import State
from .kernels.stream import below, other_below, uniform

__all__ = [
    "Constructor",
    "Scheme",
    "Search",
    "State",
    "below",
    "constructed",
    "crossed",
    "fresh",
    "inline",
    "keep",
    "kernel",
    "mutant",
    "mutate_again",
    "other_below",
    "popcount",
    "reinforce",
    "replace",
    "select",
    "select_parent",
    "set_gene",
    "uniform",
    "victim",
]
