"""For the kernels of a colony's update rule: change the pheromones, and rate an ant.

`deposit`, `evaporate` and `limit` take the colony, and work on all of an ant's decisions. Those
that follow work on one decision, and take `colony.trails` and its row.
"""

from .colony_state import best_ant, deposit, evaporate, limit, quality
from .draw import draw
from .trails import choices, deposit_in, evaporate_in, find, key_in, level, rescale, touch

__all__ = [
    "best_ant", "choices", "deposit", "deposit_in", "draw", "evaporate", "evaporate_in", "find",
    "key_in", "level", "limit", "quality", "rescale", "touch",
]  # fmt: skip
