"""Find a rare category whose effect shows in all the rows of a large table, but not in a sample."""

import numpy as np

from . import algebra
from .algebra import INDICATOR, ONE, Number, Sum
from .target import MOST_ROWS, Target, log_ratios

# So many standard errors are no accident, even among hundreds of categories.
_SIGNIFICANT = 5
_MOST_SEARCHED, _MOST_CHECKED = 250, 250_000


@np.errstate(all="ignore")
def missed_category(whole: Target, formula: Sum, known: list[int]) -> tuple[list[int], Sum] | None:
    """Return further rows of the category that a formula misses most, and a term for it.

    A column of numbers that is nearly always 0 counts as a category too.
    """
    x, y = (each[:_MOST_CHECKED] for each in whole.rows)
    answers = whole.vocabulary.program([formula])(x)[:, 0]
    if whole.is_relative:
        misses = log_ratios(answers, y)
    else:
        # The logistic function. SciPy's would add its import to every start.
        misses = (answers if whole.loss else (1 + np.tanh(answers / 2)) / 2) - y
    misses = np.nan_to_num(misses, posinf=0, neginf=0)
    least, found = _SIGNIFICANT * float(misses.std()), None
    for leaf in whole.vocabulary.leaves:
        column = x[:, leaf.column]
        is_in = np.equal if leaf.name == INDICATOR else np.not_equal
        if is_in(column[:MOST_ROWS], leaf.category).sum() >= _MOST_SEARCHED:
            continue
        rows = np.flatnonzero(is_in(column, leaf.category))
        further = rows[rows >= MOST_ROWS][:_MOST_SEARCHED]
        if len(further) and (effect := abs(misses[rows].sum()) / np.sqrt(len(rows))) > least:
            if np.isin(further, known).all():
                continue
            slight = Number(1e-3 * float(np.median(np.abs(answers[rows]))) or 1e-3, True)
            least, found = effect, (further.tolist(), algebra.product(slight, [(leaf, ONE)]))
    return found
