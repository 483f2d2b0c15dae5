"""What a plugin needs in order to keep a run compiled."""

from .contracts.construct import Constructor
from .contracts.genome import set_gene
from .contracts.scheme import Scheme
from .kernels.intrinsics import popcount
from .kernels.kernel import inline, kernel
from .kernels.state import State
from .kernels.stream import below, other_below, uniform

__all__ = [
    "Constructor",
    "Scheme",
    "State",
    "below",
    "inline",
    "kernel",
    "other_below",
    "popcount",
    "set_gene",
    "uniform",
]
