"""How the rows err: by absolute or relative amounts, and whether a few are far off."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .algebra import Sum
from .target import Target, log_ratios, row_losses

# Prices, in deviance. Absolute errors are the usual kind, and most rows are not mistyped.
_RELATIVE, _DISCOUNT = 4.0, 6.0
_FEWEST_ROWS, _ROWS_FOR_EACH = 8, 10


class Errors(NamedTuple):
    """`discounted` are places among a target's rows. They are the heavy tail of the errors."""

    is_relative: bool = False
    discounted: tuple[int, ...] = ()

    def applied_to(self, target: Target) -> Target:
        target = target._replace(is_relative=self.is_relative)
        if not self.discounted:
            return target
        kept = np.delete(np.arange(len(target.rows.y)), self.discounted)
        outlying = int((kept < target.outlying).sum())
        return target._replace(rows=target.rows.part(kept), outlying=outlying)

    def price(self, target: Target) -> float:
        """What puts a score under these errors on the scale of absolute errors in all the rows."""
        price = _RELATIVE if self.is_relative else 0.0
        if not self.discounted:
            return price
        target = target._replace(is_relative=self.is_relative)
        rows, discounted = target.rows, list(self.discounted)
        price += float(_row_prices(target)[discounted].sum())
        # The other rows' weights and typical size are found anew.
        kept = len(rows.y) - len(discounted)
        if rows.weights is not None:
            price += kept * math.log(np.delete(rows.weights, discounted).mean())
        if self.is_relative:
            price += 2 * kept * math.log(target.typical_size / self.applied_to(target).typical_size)
        return price


def can_be_relative(target: Target) -> bool:
    """No value may be 0, and the squares of their ratios have to fit in a float."""
    sizes = np.abs(target.rows.y)
    return target.rows.sigma is None and bool(sizes.min() > 1e-130 * max(sizes.max(), 1))


def _row_prices(target: Target) -> NDArray[np.float64]:
    """A discounted row has to be named, and is then described as if there were no formula."""
    y = target.rows.y
    middle = np.quantile(y, 0.5, method="lower")
    misses = target.typical_size * log_ratios(middle, y) if target.is_relative else y - middle
    squares = np.maximum(misses**2, target.rows.mean(misses**2))
    if target.rows.weights is not None:
        squares = squares * target.rows.weights
    return np.log(squares) + 2 * math.log(len(y)) + _DISCOUNT


@np.errstate(all="ignore")
def errors_of(formula: Sum, target: Target, floor: float) -> Errors:
    """Discount the rows that a formula misses by more than their price, up to a tenth of all.

    They have to make up most of its error, which otherwise they do little to distort.
    """
    losses = np.nan_to_num(row_losses(target, formula), nan=np.inf, posinf=np.inf)
    rows = len(losses)
    if rows < _FEWEST_ROWS or not np.isfinite(losses.sum()):
        return Errors(target.is_relative)
    order = np.argsort(-losses, kind="stable")
    counts = np.arange(max(rows // _ROWS_FOR_EACH, 1) + 1)
    rests = np.cumsum(losses[order[::-1]])[::-1][counts]
    prices = np.append(0, np.cumsum(_row_prices(target)[order[: counts[-1]]]))
    errors = np.maximum(rests / (rows - counts), floor)
    if target.rows.sigma is not None:
        errors = np.maximum(errors, target.rows.mean(target.rows.sigma**2))
    best = int(np.argmin((rows - counts) * np.log(errors) + prices))
    count = best if rests[best] < rests[0] / 2 else 0
    return Errors(target.is_relative, tuple(sorted(order[:count].tolist())))
