"""The critical-difference diagram of Demšar (2006)."""

import math
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .drawing import PAGE_WIDTH, Drawing, inches_of, styled
from .ranking import Ranking

# In inches.
_ROW, _BAR, _HEAD, _GAP, _SHORTEST_AXIS = 0.15, 0.07, 0.55, 0.15, 2.5


def critical_difference(ranking: Ranking, most: int) -> Drawing:
    """Each variant hangs from its mean rank. A bar joins those that are not told apart."""
    means = ranking.means[:most]
    last = len(means) if len(means) == len(ranking.means) else math.ceil(means.iloc[-1]) + 1
    groups = [(low, min(high, last)) for low, high in ranking.groups() if low < means.iloc[-1]]
    groups = groups or [each for each in ranking.groups() if each[0] == means.iloc[0]]
    half = math.ceil(len(means) / 2)
    labels = [f"{name} ({mean:.2f})" for name, mean in means.items()]
    with styled():
        left, right = (
            max(map(inches_of, side)) + 2 * _GAP for side in (labels[:half], labels[half:])
        )
        length = min(max(PAGE_WIDTH - left - right, _SHORTEST_AXIS), 1.5 + 0.4 * last)
        top = _BAR * (len(groups) + 1)
        width, depth = left + length + right, top + _ROW * (half + 0.5)
        figure = Figure((width, depth + _HEAD))
        axes = figure.add_axes((left / width, 0, length / width, depth / (depth + _HEAD)))
        axes.set(xlim=(1, last), ylim=(depth, 0), yticks=[])
        axes.grid(False)
        axes.xaxis.tick_top()
        ticks = MaxNLocator(integer=True).tick_values(1, last)
        axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
        axes.spines[:].set_visible(False)
        axes.spines["top"].set_visible(True)
        gap = _GAP * (last - 1) / length
        line: dict[str, Any] = {"color": "black", "clip_on": False}
        for place, (label, mean) in enumerate(zip(labels, means, strict=True)):
            is_left = place < half
            y = top + _ROW * (0.5 + (place if is_left else len(means) - 1 - place))
            end = 1 - gap if is_left else last + gap
            axes.plot([mean, mean, end], [0, y, y], linewidth=0.6, **line)
            at, side = (end - gap / 3, "right") if is_left else (end + gap / 3, "left")
            axes.text(at, y, label, ha=side, va="center")
        for row, (low, high) in enumerate(groups, 1):
            axes.plot([low - gap / 4, high + gap / 4], [_BAR * row] * 2, linewidth=2.2, **line)
        # On few problems the difference is longer than the axis.
        difference = ranking.test.critical_difference
        if difference <= last - 1:
            axes.plot([1, 1 + difference], [-0.3] * 2, marker="|", linewidth=0.9, **line)
        heading = f"CD = {difference:.2f}, Friedman's p = {ranking.test.p:.2g}"
        axes.text(1, -0.38, heading, va="bottom")
        return Drawing.of(figure, "the variants' mean ranks")
