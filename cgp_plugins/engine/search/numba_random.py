"""The generators behind `random` and `numpy.random` in compiled code, which are numba's own.

Its public way to seed them is a compiled call, which every process would have to load.
"""

from typing import Any

import numba
import numpy as np

_helperlib: Any = numba._helperlib


def _generators() -> tuple[int, int]:
    """Each thread has its own."""
    return _helperlib.rnd_get_py_state_ptr(), _helperlib.rnd_get_np_state_ptr()


def seed(word: int) -> None:
    for generator, half in zip(_generators(), divmod(int(word), 2**32), strict=True):
        _helperlib.rnd_seed(generator, half)


def saved_state() -> list[Any]:
    states = map(_helperlib.rnd_get_state, _generators())
    return [(position, np.array(words, np.uint32)) for position, words in states]


def restore_state(saved: list[Any]) -> None:
    for generator, (position, words) in zip(_generators(), saved, strict=False):
        _helperlib.rnd_set_state(generator, (position, words.tolist()))
