"""The constants of a form without starting values: many starts, drawn in the units of the rows."""

import math
from itertools import combinations

import numpy as np

from cgp_plugins.api import Function

from .derivatives import Floats, values_of
from .projection import Found, Squares

# A round scores many draws, and refines the best few and one other.
_CELLS_A_ROUND, _MOST_DRAWS = 60_000, 400
_BEST_REFINED, _STEPS = 3, 30
_IDLE_ROUNDS, _MOST_ROUNDS = 8, 30
_EXACT = 1e-26
_PEAKS = 4


@np.errstate(all="ignore")
def search(squares: Squares, rng: np.random.Generator, budget: int) -> Found:
    """Draw and refine in rounds, until several in a row gain nothing.

    Half of the draws keep some constants of the best so far, so that a form's parts, such as its
    peaks, are found one by one.
    """
    best = squares.refined(np.ones(len(squares.places)), _STEPS, 1e-6)
    rank, is_drawn = _rank(squares, best), ~squares.is_linear
    count = min(_MOST_DRAWS, _CELLS_A_ROUND // len(squares.y))
    frequencies, idle = _frequencies(squares, squares.y), 0
    for _ in range(_MOST_ROUNDS if is_drawn.any() else 0):
        if squares.evaluations >= budget or idle >= _IDLE_ROUNDS + is_drawn.sum() or rank < _EXACT:
            break
        draws = _draws(squares, frequencies, rng, count)
        is_kept = rng.random(draws.shape) < 0.5
        mixed = np.where(is_kept, best.constants, draws)[~is_kept[:, is_drawn].all(axis=1)]
        earlier = rank
        for start in [*_promising(squares, draws, rng), *_promising(squares, mixed, rng)]:
            found = squares.refined(start, _STEPS, 1e-3)
            if _rank(squares, found) < rank * (1 - 1e-6):
                best = squares.refined(found.constants, 5 * _STEPS, 1e-9)
                rank = _rank(squares, best)
        idle += 1
        if rank < earlier * (1 - 1e-4):
            misses = squares.y - squares.predicted(best.constants)
            frequencies, idle = np.append(frequencies, _frequencies(squares, misses)), 0
    return _with_usual_phases(squares, _with_usual_signs(squares, best))


def _promising(squares: Squares, draws: Floats, rng: np.random.Generator) -> Floats:
    errors = np.square(squares.projected(draws)[1]).sum(axis=1)
    order = np.argsort(errors)[: np.isfinite(errors).sum()]
    other = rng.permutation(order[_BEST_REFINED : len(order) // 4])[:1]
    return draws[np.append(order[:_BEST_REFINED], other)]


def _inputs_read(squares: Squares) -> Floats:
    read = [at for at in squares.program.inputs_read if at < squares.x.shape[1]]
    return squares.x[:, read] if read else np.ones((len(squares.y), 1))


def _draws(squares: Squares, frequencies: Floats, rng: np.random.Generator, count: int) -> Floats:
    """A constant may be a pure number, or have the units of a power of an input or the target."""
    shape, rows, x = (count, len(squares.places)), len(squares.y), _inputs_read(squares)
    column = rng.integers(x.shape[1], size=shape)
    value, span = x[rng.integers(rows, size=shape), column], np.ptp(x, axis=0)[column]
    target = squares.y[rng.integers(rows, size=shape)]
    factor = np.exp(rng.normal(0, 1.5, shape)) * rng.choice([1, 1, -1], shape)
    power = rng.choice([-3, -2, -1, -1, -1, 1, 1, 2], shape)
    kinds = [
        factor,
        factor,
        value,
        factor * value**power,
        factor * value**power,
        factor * (span / 5) ** power,
        factor * span / 20,
        factor * target ** rng.choice([-1, 1], shape) * value ** rng.choice([-1, 0, 0, 1], shape),
    ]
    if len(frequencies):  # A form may count in turns or in radians, and name the period.
        turns = rng.choice(frequencies, shape) * rng.choice([1, 2 * np.pi], shape)
        kinds += [turns, turns, 1 / turns, 1 / turns]
    draws = np.choose(rng.integers(len(kinds), size=shape), kinds)
    return np.where(np.isfinite(draws) & (draws != 0), draws, factor)


def _angles(squares: Squares) -> list[int]:
    """Return the values that a sine or a cosine is taken of."""
    return [
        sources[0]
        for function, sources in squares.program.steps
        if isinstance(function, Function) and function.exact in (np.sin, np.cos)
    ]


def _frequencies(squares: Squares, y: Floats) -> Floats:
    """If the form has waves, return the highest peaks of a periodogram along each input."""
    peaks: list[float] = []
    if not _angles(squares) or not np.isfinite(y).all():
        return np.array(peaks)
    for x in _inputs_read(squares).T:
        if span := np.ptp(x):
            periods = np.arange(1, 2 * len(np.unique(x)) + 1) / 4
            waves = np.exp(2j * np.pi * np.outer(periods, (x - x.min()) / span))
            power = np.pad(np.abs(waves @ (y - y.mean())), 1)
            at = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
            peaks.extend(periods[at[np.argsort(-power[at + 1])[:_PEAKS]]] / span)
    return np.array(peaks)


def _rank(squares: Squares, found: Found) -> float:
    """On evenly spaced rows, a wave that is too fast for them fits as well as a slow one does."""
    values = values_of(squares.program, [*squares.x.T, *found.constants])
    for angle in _angles(squares):
        gaps = np.diff(np.unique(values[angle]))
        if len(gaps) and gaps.min() > np.pi:
            return 2 * found.error + 2 * _EXACT
    return found.error


def _with_usual_signs(squares: Squares, best: Found) -> Found:
    """Of fits that are equal, as with either sign of a peak's width, take the positive one."""
    drawn = np.flatnonzero(~squares.is_linear).tolist()
    for flipped in [*combinations(drawn, 1), *combinations(drawn, 2)]:
        if best.constants[flipped[0]] < 0:
            constants = best.constants.copy()
            constants[list(flipped)] *= -1
            found = squares.refined(constants, steps=0)
            if _is_as_good(found, best):
                best = found
    return best


def _with_usual_phases(squares: Squares, best: Found) -> Found:
    """Bring a phase within half a turn of 0, on the side where the amplitude is positive."""
    if not _angles(squares):
        return best
    for at in np.flatnonzero(~squares.is_linear):
        equals = []
        for shift in (0, np.pi):
            constants = best.constants.copy()
            constants[at] = math.remainder(constants[at] + shift, 2 * np.pi)
            if _is_as_good(found := squares.refined(constants, steps=0), best):
                equals.append(found)
        best = min(equals or [best], key=lambda each: (each.constants[squares.is_linear] < 0).sum())
    return best


def _is_as_good(found: Found, best: Found) -> bool:
    return found.error <= best.error * (1 + 1e-6) + _EXACT
