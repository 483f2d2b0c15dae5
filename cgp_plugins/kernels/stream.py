"""The random stream of a run: SplitMix64 (Steele, Lea and Flood, 2014)."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from .kernel import inline
from .state import State

U64 = np.uint64


class Stream(State):
    """A random stream, which kernels draw from with `below`, `uniform` and the like."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__(word=U64(seed))


STREAM = Stream()._numba_type_


@inline
def scramble(word: Any) -> Any:
    """Mix the bits of a 64-bit word, one to one."""
    word = (word ^ (word >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U64(27))) * U64(0x94D049BB133111EB)
    return word ^ (word >> U64(31))


@inline
def random_word(rng: Stream) -> Any:
    """Draw 64 random bits."""
    rng.word += U64(0x9E3779B97F4A7C15)
    return scramble(rng.word)


@inline
def below(rng: Stream, limit: int) -> Any:
    """Draw an integer from 0 to `limit` - 1, where `limit` is under 2^32."""
    return np.int64(((random_word(rng) >> U64(32)) * U64(limit)) >> U64(32))


@inline
def other_below(rng: Stream, limit: int, excluded: int) -> Any:
    """Draw an integer from 0 to `limit` - 1 that is not `excluded`."""
    drawn = below(rng, limit - 1)
    return drawn + (drawn >= excluded)


@inline
def uniform(rng: Stream) -> Any:
    """Draw a float from [0, 1)."""
    return np.int64(random_word(rng) >> U64(11)) * 2.0**-53


def log_miss(chance: float) -> float:
    """Return ln(1 - chance), which `gap` takes."""
    return math.log1p(-chance) if chance < 1 else -math.inf


@inline
def gap(rng: Stream, log_miss: float) -> Any:
    """Draw how many trials fail before one succeeds, given `log_miss` of a success's chance."""
    return np.int64(min(np.log(1.0 - uniform(rng)) / log_miss, 2.0**40))


_run_stream: ContextVar[Stream | None] = ContextVar("run_stream", default=None)
_run_random: ContextVar[Any] = ContextVar("run_random", default=random)
_loose_stream = Stream()


def current_stream() -> Stream:
    """Return the run's stream. Outside a run it follows `random`, as DEAP's operators do."""
    stream = _run_stream.get()
    if stream is None:
        stream = _loose_stream
        stream.word = random.getrandbits(64)
    return stream


def current_random() -> random.Random:
    """Return the run's own generator for Python code, or outside a run the global one.

    Other threads draw from the global one at any time, as Dask's do.
    """
    return _run_random.get()


@contextmanager
def seeded(seed: int) -> Iterator[Stream]:
    """Seed our stream and the global ones of `random` and NumPy, and restore those afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    own = random.Random(seed)
    np.random.seed(own.getrandbits(32))
    stream = Stream(own.getrandbits(64))
    random.setstate(own.getstate())
    token, own_token = _run_stream.set(stream), _run_random.set(own)
    try:
        yield stream
    finally:
        _run_stream.reset(token)
        _run_random.reset(own_token)
        random.setstate(python_state)
        if isinstance(numpy_state, tuple):  # NumPy reads a list twenty times as fast.
            numpy_state = (numpy_state[0], numpy_state[1].tolist(), *numpy_state[2:])
        np.random.set_state(numpy_state)
