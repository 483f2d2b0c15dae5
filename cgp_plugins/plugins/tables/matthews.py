"""The Matthews correlation coefficient (MCC)."""

import math
from typing import Any

from numpy.typing import NDArray

from cgp_plugins.compiled import inline


@inline
def mcc(correct: float, predicted: NDArray[Any], actual: NDArray[Any]) -> float:
    """Gorodkin's form for any number of classes, from the rows predicted and found in each."""
    rows = answers = by_chance = predicted_squares = actual_squares = 0.0
    for label in range(len(actual)):
        # Weights round, so only a sum of their own makes the spread of a single class 0.
        rows, answers = rows + actual[label], answers + predicted[label]
        by_chance += predicted[label] * actual[label]
        predicted_squares += predicted[label] * predicted[label]
        actual_squares += actual[label] * actual[label]
    spread = (answers * answers - predicted_squares) * (rows * rows - actual_squares)
    return float((correct * rows - by_chance) / math.sqrt(spread)) if spread > 0 else 0.0
