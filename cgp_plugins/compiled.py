"""What a plugin needs in order to keep a run compiled."""

from .api import signatures
from .api.code import Code, last_source
from .api.constructor import Constructor
from .api.genome import GENOME, Genome, load, set_gene
from .api.hashing import hash_program, value_keys
from .api.kernel_helpers import codes, elementwise, genomes, low_level, streams
from .api.members import MEMBERS, Members, put, take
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
from .kernels.arrays import aligned_zeros, copy
from .kernels.intrinsics import bits_of, floats_at, lowest_bit, popcount, use_widest_vectors
from .kernels.kernel import BoundKernel, CompiledKernel, Kernel, inline, kernel
from .kernels.state import Scratch, SharedList, State
from .kernels.stream import (
    STREAM,
    U64,
    Stream,
    below,
    current_stream,
    gap,
    log_miss,
    other_below,
    random_word,
    scramble,
    uniform,
)
from .kernels.templates import filled_in, number, scalar
from .models.row_interpreter import compiled_functions

__all__ = [
    "GENOME",
    "MEMBERS",
    "STREAM",
    "U64",
    "BoundKernel",
    "Code",
    "CompiledKernel",
    "Constructor",
    "Genome",
    "Kernel",
    "Members",
    "Population",
    "Scheme",
    "Scratch",
    "Search",
    "SharedList",
    "State",
    "Stream",
    "aligned_zeros",
    "below",
    "bit_blocks",
    "bits_of",
    "compiled_functions",
    "constructed",
    "copy",
    "crossed",
    "current_stream",
    "filled_in",
    "floats_at",
    "fresh",
    "gap",
    "hash_program",
    "inline",
    "keep",
    "kernel",
    "last_source",
    "load",
    "log_miss",
    "lowest_bit",
    "maths",
    "mutant",
    "mutate_again",
    "number",
    "other_below",
    "popcount",
    "put",
    "random_word",
    "reinforce",
    "replace",
    "scalar",
    "scramble",
    "select",
    "select_parent",
    "set_gene",
    "signatures",
    "take",
    "uniform",
    "use_widest_vectors",
    "value_keys",
    "victim",
    "codes",
    "elementwise",
    "genomes",
    "low_level",
    "streams",
]
