"""The roles that a kernel can play. Each gives the arguments that follow the kernel's own state.

GENOME, MEMBERS, CHILD, CODE and STREAM are numba's types of those, for a signature of your own.
"""

from numba.core.types import boolean, float64, int32, int64, void

from ..kernels.stream import STREAM as STREAM
from .child import CHILD as CHILD
from .code import CODE as CODE
from .genome import GENOME as GENOME
from .members import MEMBERS as MEMBERS

GENES = int32[::1]

# Representations
CREATE = void(GENOME, STREAM)  # (genome, rng): fill it at random
DECODE = void(GENOME, CODE)  # (genome, code): write the program that it means
MARK_ACTIVE = void(GENOME)  # (genome): fill `genome.active`
IS_VALID = boolean(GENOME)

# Tasks. Any fitness above the cutoff may be returned as infinity.
# (code, cutoff, members, row) -> the fitness. It fills in the row's cases and its other values.
SCORE = float64(CODE, float64, MEMBERS, int64)
# (genome, members, row, cutoff): fill in its scores. With the cutoff UNSCORED, fitness is unwanted.
EVALUATE = void(GENOME, MEMBERS, int64, float64)
UNSCORED = float("-inf")
# A program over `max_size` is not run. Its fitness is this times its size, so the smaller wins.
TOO_LARGE = 1e100

# Operators
MUTATE = void(GENOME, STREAM)  # (genome, rng): edit it in place. A reorder has this role too.
MATE = void(GENOME, GENOME, STREAM)  # (child, donor, rng): edit the child in place
SELECT = void(float64[::1], int64[::1], STREAM)  # (fitness, chosen, rng): fill in the indices
SELECT_MEMBERS = void(MEMBERS, int64[::1], STREAM)  # (members, chosen, rng): the same
CHOOSE = int64(MEMBERS, STREAM)  # (members, rng) -> the victim's index
CHOOSE_FOR_CHILD = int64(MEMBERS, CHILD, STREAM)  # (members, child, rng) -> that, or DISCARD
ENTER = void(MEMBERS, int64)  # (members, index): that member has just entered
REINFORCE = void(MEMBERS)  # (ants): they have just been scored

# The core's own, which stands between a population and SELECT_MEMBERS.
# (members, candidates, excluded, count, chosen, rng)
SELECT_ROWS = void(MEMBERS, MEMBERS, int64, int64, int64[::1], STREAM)
# The same for CHOOSE_FOR_CHILD: (members, candidates, candidate, parents, rng)
CHOOSE_FOR_ROW = int64(MEMBERS, MEMBERS, int64, int64[::1], STREAM)
