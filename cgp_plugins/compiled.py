"""What a plugin needs in order to keep a run compiled.

The types and the everyday functions are here by name. Rarer helpers are in the namespaces
`bit_blocks`, `codes`, `elementwise`, `genomes`, `low_level`, `maths`, `signatures` and `streams`.
"""

from .api import signatures
from .api.child import DISCARD, Child
from .api.code import Code
from .api.constructor import Constructor
from .api.effort import Effort
from .api.genome import Genome, set_gene
from .api.guide import Guide
from .api.kernel_helpers import codes, elementwise, genomes, low_level, streams
from .api.members import Members
from .api.optimizer import Search
from .api.population import (
    Population,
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
from .api.scheme import Scheme
from .kernels import bit_blocks, maths
from .kernels.callback import Callback, call_python
from .kernels.intrinsics import popcount
from .kernels.kernel import BoundKernel, CompiledKernel, Kernel, inline, kernel
from .kernels.state import Scratch, SharedList, State
from .kernels.stream import Stream, below, other_below, uniform
from .kernels.templates import scalar

__all__ = [
    "DISCARD",
    "BoundKernel",
    "Callback",
    "Child",
    "Code",
    "CompiledKernel",
    "Constructor",
    "Effort",
    "Genome",
    "Guide",
    "Kernel",
    "Members",
    "Population",
    "Scheme",
    "Scratch",
    "Search",
    "SharedList",
    "State",
    "Stream",
    "below",
    "bit_blocks",
    "call_python",
    "codes",
    "constructed",
    "crossed",
    "elementwise",
    "fresh",
    "genomes",
    "inline",
    "keep",
    "kernel",
    "low_level",
    "maths",
    "mutant",
    "mutate_again",
    "other_below",
    "popcount",
    "reinforce",
    "replace",
    "scalar",
    "select",
    "select_parent",
    "set_gene",
    "signatures",
    "streams",
    "uniform",
    "victim",
]
