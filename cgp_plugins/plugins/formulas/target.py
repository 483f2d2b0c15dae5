"""The rows that the formula of one output is fitted to, and how they are drawn from a table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Loss, Rows

from .algebra import Sum
from .least_squares import LEAST_RATIO
from .vocabulary import Vocabulary

MOST_ROWS = 5_000
# A row is outlying if its loss is so many times the mean, as a miss of 5.5 standard deviations is.
_OUTLYING = 30
_MOST_AT_ONCE = 100


class Target(NamedTuple):
    """The rows of one output. Without a loss, `y` says whether a row is of one class.

    The first `outlying` rows were picked from a large table, and the others drawn at random.
    """

    rows: Rows
    loss: Loss | None
    vocabulary: Vocabulary
    outlying: int = 0
    is_relative: bool = False
    """Whether a miss is the logarithm of a ratio, rather than a difference."""

    @property
    def typical_size(self) -> float:
        """The geometric mean. Relative misses times this have the likelihood of absolute ones."""
        return float(np.exp(self.rows.mean(np.log(np.abs(self.rows.y)))))

    def sample(self, count: int, rng: np.random.Generator) -> Rows:
        """Draw rows, of which up to a quarter are outlying ones."""
        order = rng.permutation(len(self.rows.y))
        if not self.outlying or count >= len(order):
            return self.rows.part(order[:count])
        outlying, others = order[order < self.outlying], order[order >= self.outlying]
        picked = outlying[: count // 4]
        return _stratified(
            self.rows, (picked, len(outlying)), (others[: count - len(picked)], len(others))
        )


def targets_of(task: Any, vocabulary: Vocabulary, rows: Rows | None = None) -> list[Target]:
    """Return a target for each output that has a formula, by default with the training rows."""
    rows = task.train if rows is None else rows
    if task.targets[0].labels is None:
        columns, loss = rows.y.reshape(len(rows.y), -1).T, task.loss
    else:  # With two classes, the first has the score 0.
        labels = range(1 if task.outputs == 2 else 0, task.outputs)
        columns, loss = [rows.y == label for label in labels], None
    return [Target(rows.with_y(y), loss, vocabulary) for y in columns]


def searched_part(whole: Target, outlying: Sequence[int], rare: Sequence[int] = ()) -> Target:
    """Return the outlying rows, and the first of the others, which are in random order.

    Those of `rare` categories were picked by their inputs, and so count as the others do.
    """
    drawn = np.union1d(np.arange(min(MOST_ROWS, len(whole.rows.y))), np.array(rare, int))
    if not outlying:
        return whole._replace(rows=whole.rows.part(drawn))
    others = np.setdiff1d(drawn, outlying)
    strata = (np.array(outlying), len(outlying)), (others, len(whole.rows.y) - len(outlying))
    return whole._replace(rows=_stratified(whole.rows, *strata), outlying=len(outlying))


def _stratified(rows: Rows, *strata: tuple[NDArray[Any], int]) -> Rows:
    """Take the rows drawn from each stratum, weighted to stand for all that it has."""
    part = rows.part(np.concatenate([drawn for drawn, _ in strata]))
    weights = np.concatenate([np.full(len(drawn), size / len(drawn)) for drawn, size in strata])
    return part.weighted(weights if part.weights is None else weights * part.weights)


def log_ratios(predicted: Any, y: NDArray[Any]) -> NDArray[np.float64]:
    """Return the relative misses, as the kernel `relative_loss` has them."""
    return np.arcsinh(predicted / y / (2 * LEAST_RATIO)) - np.arcsinh(1 / (2 * LEAST_RATIO))


@np.errstate(all="ignore")
def row_losses(whole: Target, formula: Sum) -> NDArray[np.float64]:
    """Return the weighted loss of each row, which is 0 where it lacks an input of the formula."""
    rows, program = whole.rows, whole.vocabulary.program([formula])
    answers = program(rows.x)[:, 0]
    if whole.loss is None:
        losses = np.logaddexp(0, answers) - rows.y * answers
    elif whole.is_relative:
        losses = (whole.typical_size * log_ratios(answers, rows.y)) ** 2
    else:
        losses = whole.loss(answers, rows.y) - whole.loss(rows.y, rows.y)
    if rows.weights is not None:
        losses *= rows.weights
    if rows.gaps is not None:
        losses[~rows.complete_for(program)] = 0
    return losses


def further_outlying(whole: Target, formula: Sum, known: Sequence[int], exact: float) -> list[int]:
    """Return the rows that a formula gets most wrong. A loss under `exact` is none."""
    losses = row_losses(whole, formula)
    is_defined = np.isfinite(losses)
    threshold = max(_OUTLYING * losses.sum(where=is_defined) / len(losses), exact)
    losses[~is_defined] = np.inf
    losses[list(known)] = 0
    found = np.flatnonzero(losses > threshold)
    room = min(_MOST_AT_ONCE, MOST_ROWS // 2 - len(known))
    return found[np.argsort(-losses[found], kind="stable")][:room].tolist()
