"""A bounded cache of the values of subexpressions over all rows, and of programs' fitness.

Both are found by a 64-bit hash of the expression, not by a node's place in a genome. So any
mutation, optimizer or representation gets the reuse, and nothing has to tell the cache what
changed. A subexpression is stored when it is seen again, which most of a losing child's never are.
"""

import numpy as np

from cgp_plugins.compiled import State, inline, low_level

MAX_BYTES = 256 * 2**20
MAX_SLOTS = 256
NO_SLOT = -1

_TABLE, _PROGRAMS = 2**12, 2**14
_RECENT_PROGRAMS = 16
_PROBES, _SPARE_SLOTS = 8, 16


class ValueCache(State):
    def __init__(self, rows: int) -> None:
        slots = max(1, min(MAX_SLOTS, MAX_BYTES // (4 * rows)))
        super().__init__(
            values=low_level.aligned_zeros((slots, rows), np.float32),
            owner=np.zeros(slots, np.uint64),
            filled=np.zeros(slots, np.int64),
            last_used=np.zeros(slots, np.int64),
            seen=np.zeros(_TABLE, np.uint64),
            slot_at=np.zeros(_TABLE, np.uint8),
            hand=0,
            now=_RECENT_PROGRAMS,
        )


@inline
def bucket(key: np.uint64, table: np.ndarray) -> np.uint64:
    return key & np.uint64(len(table) - 1)


@inline
def find_slot(cache: ValueCache, key: np.uint64, steps: int) -> int:
    """Return the slot of an expression, whose first `filled` rows are known, or NO_SLOT."""
    at = bucket(key, cache.seen)
    slot = cache.slot_at[at]
    if cache.owner[slot] == key:
        cache.last_used[slot] = cache.now
        return np.int64(slot)  # type: ignore[return-value]
    if cache.seen[at] != key:
        cache.seen[at] = key
        return NO_SLOT
    # Few more slots than the program has steps, so that they stay in the processor's cache.
    slots = min(len(cache.owner), steps + steps // 2 + _SPARE_SLOTS)
    for _ in range(_PROBES):
        cache.hand = cache.hand + 1 if cache.hand + 1 < slots else 0
        if cache.now - cache.last_used[cache.hand] >= _RECENT_PROGRAMS:
            cache.owner[cache.hand], cache.slot_at[at] = key, cache.hand
            cache.filled[cache.hand], cache.last_used[cache.hand] = 0, cache.now
            return cache.hand
    return NO_SLOT


class FitnessCache(State):
    """A program that was given up on leaves a lower bound, which is not exact."""

    def __init__(self) -> None:
        super().__init__(
            key=np.zeros(_PROGRAMS, np.uint64),
            bound=np.zeros(_PROGRAMS),
            is_exact=np.zeros(_PROGRAMS, np.bool_),
        )
