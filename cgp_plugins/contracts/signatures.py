"""The roles that a kernel can play. Each gives the arguments that follow the kernel's own state."""

from numba.core.types import boolean, float64, int32, int64, void

from ..kernels.stream import STREAM
from .code import CODE
from .genome import GENOME

GENES = int32[::1]

# Representations
CREATE = void(GENOME, STREAM)  # (genome, rng): fill it at random
DECODE = void(GENOME, CODE)  # (genome, code): write the program that it means
MARK_ACTIVE = void(GENOME)  # (genome): fill `genome.active`
IS_VALID = boolean(GENOME)

# Tasks. Any fitness above the cutoff may be returned as infinity.
SCORE = float64(CODE, float64)  # (code, cutoff) -> fitness
EVALUATE = float64(GENOME, float64)  # (genome, cutoff) -> fitness

# Operators
MUTATE = void(GENOME, STREAM)  # (genome, rng): edit it in place
MATE = void(GENOME, GENOME, STREAM)  # (child, donor, rng): edit the child in place
SELECT = void(float64[::1], int64[::1], STREAM)  # (fitness, chosen, rng): fill in the indices
