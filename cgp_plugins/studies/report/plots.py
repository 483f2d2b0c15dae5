"""Draw panels side by side, in figures that fit on a page."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from .curves import Panel
from .drawing import COLOURS, FONT_SIZE, PAGE_WIDTH, Drawing, inches_of, styled

_COLUMNS, _MOST_PANELS = 3, 12
# In inches: a panel, its margins, where its y label ends, and a row and a line of the legend.
_HEIGHT, _LONE_WIDTH = 1.85, 3.35
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.62, 0.12, 0.4, 0.24
_LABEL, _LEGEND_ROW, _LEGEND_LINE = 0.14, 0.16, 0.6
_BAR_GAP = 0.018
# They tell the lines apart in grey print too.
_DASHES = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1))]
_MARKERS = "os^Dv<>PX*"
# An axis that spans so large a factor is logarithmic.
_WIDE = 20


def figures(panels: list[Panel], families: dict[str, str]) -> Iterator[Drawing]:
    """Lines that are too many for the colours are parted, first by their `families`."""
    names = list(dict.fromkeys(name for panel in panels for name in panel.lines))
    # Colours stay the same from one plot to the next, though a plot may lack a variant.
    palette = list(families) if len(families) <= len(COLOURS) and {*names} <= {*families} else None
    for group in _parted(names, families):
        for start in range(0, len(group), len(COLOURS)):
            shown = group[start : start + len(COLOURS)]
            styles = {name: (palette or shown).index(name) for name in shown}
            drawn = [each for each in panels if each.lines.keys() & styles]
            rows = math.ceil(len(drawn) / _COLUMNS)
            step = _COLUMNS * math.ceil(rows / math.ceil(len(drawn) / _MOST_PANELS))
            for first in range(0, len(drawn), step):
                yield _figure(drawn[first : first + step], styles)


def _parted(names: list[str], families: dict[str, str]) -> list[list[str]]:
    if len(names) <= len(COLOURS):
        return [names]
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(families.get(name, ""), []).append(name)
    # Variants outside any grid are baselines, which stand beside each family if there is room.
    baselines = groups.pop("", [])
    if groups and all(len(group + baselines) <= len(COLOURS) for group in groups.values()):
        return [group + baselines for group in groups.values()]
    return [*groups.values(), baselines]


def _figure(panels: list[Panel], styles: dict[str, int]) -> Drawing:
    """`styles` number each line's colour, dashes and marker."""
    columns = 2 if len(panels) == 4 else min(len(panels), _COLUMNS)
    rows = math.ceil(len(panels) / columns)
    panel_height = _HEIGHT if columns == _COLUMNS else 1.25 * _HEIGHT
    with styled():
        entry = max(map(inches_of, styles)) + _LEGEND_LINE
        width = max(PAGE_WIDTH if columns > 1 else _LONE_WIDTH, entry)
        entries_a_row = min(int(width / entry), len(styles))
        legend_height = _LEGEND_ROW * (math.ceil(len(styles) / entries_a_row) + 0.5)
        height = rows * panel_height + legend_height
        figure = Figure((width, height))
        for place, panel in enumerate(panels):
            row, column = divmod(place, columns)
            # Fixed margins, since fitting them takes longer than all the rest.
            box = (
                column / columns + _LEFT / width,
                ((rows - row - 1) * panel_height + _BOTTOM) / height,
                1 / columns - (_LEFT + _RIGHT) / width,
                (panel_height - _BOTTOM - _TOP) / height,
            )
            axes = figure.add_axes(box)
            _draw(axes, panel, styles)
            axes.yaxis.set_label_coords((_LABEL - _LEFT) / (box[2] * width), 0.5)
        keys = [Line2D([], [], **_style(panels[0], number)) for number in styles.values()]
        spacing = {"handlelength": 3, "columnspacing": 1.2, "borderaxespad": 0.1}
        legend = figure.legend(
            keys, [""] * len(keys), loc="upper center", ncols=entries_a_row, **spacing
        )
        for text, name in zip(legend.get_texts(), styles, strict=True):
            text.set_text(name)  # matplotlib would leave out a name that begins with _.
        return Drawing.of(figure, f"{panels[0].y_label} against {panels[0].x_label}")


def stacked_bars(table: pd.DataFrame, x_label: str) -> Drawing:
    """The first column names the bars, and three others count for, neither and against."""
    names, *parts = table.columns
    colours = dict(zip(parts, (COLOURS[0], "#d0d0d0", COLOURS[1]), strict=True))
    with styled():
        figure = Figure((PAGE_WIDTH, 0.7 + 0.18 * len(table)), layout="constrained")
        axes, counts = figure.add_subplot(), table[parts].to_numpy()
        for part, count, end in zip(parts, counts.T, counts.cumsum(axis=1).T, strict=True):
            axes.barh(table[names], count, left=end - count, color=colours[part], label=part)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel=x_label, ylim=(len(table) - 0.5, -0.5))
        axes.grid(False)
        figure.legend(loc="outside upper center", ncols=len(parts))
        return Drawing.of(figure, f"{x_label} for each {names}")


def _style(panel: Panel, number: int) -> dict[str, Any]:
    has_points = panel.x_label != "evaluations"
    return {
        "color": COLOURS[number],
        "linestyle": "-" if has_points else _DASHES[number % len(_DASHES)],
        "linewidth": 1.1,
        "marker": _MARKERS[number] if has_points else "",
        "markersize": 3,
        "drawstyle": "steps-post" if panel.is_steps else "default",
    }


def _draw(axes: Any, panel: Panel, styles: dict[str, int]) -> None:
    lines = {name: line for name, line in panel.lines.items() if name in styles}
    xs, ys = (np.concatenate(side) for side in zip(*lines.values(), strict=True))
    are_names = xs.dtype.kind == "U"
    for name, (x, y) in lines.items():
        style = _style(panel, styles[name])
        if x[0] == x[-1]:
            style["marker"] = _MARKERS[styles[name]]
        if are_names:  # They have no order, so no line joins them.
            style["linestyle"] = ""
        axes.plot(x, y, **style)
    if not (are_names or panel.is_linear):
        _scale(axes.xaxis, axes.set_xscale, xs)
    if panel.quartiles and panel.x_label != "evaluations":  # It is a sweep.
        axes.margins(x=0.2 if are_names else 0.08)
        _label_swept_values(axes, np.unique(xs))
    if panel.is_steps:
        axes.set_ylim(-0.03, 1.03)
    elif panel.is_linear:
        axes.set_ylim(bottom=0)
    else:
        _scale(axes.yaxis, axes.set_yscale, ys)
        _draw_quartiles(axes, panel, {name: styles[name] for name in lines})
    axes.set_title(panel.title if len(panel.title) <= 26 else f"{panel.title[:25]}…", y=1)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)


def _draw_quartiles(axes: Any, panel: Panel, styles: dict[str, int]) -> None:
    """The axis leaves out the highest few, so that a wild start does not flatten the rest."""
    names = [name for name in styles if name in panel.quartiles]
    ends = np.concatenate([np.empty(0), *(np.ravel(panel.quartiles[name]) for name in names)])
    ends = ends[np.isfinite(ends) & ((ends > 0) | (axes.get_yscale() == "linear"))]
    if len(ends):
        reach = ends.min(), np.quantile(ends, 0.975, method="higher")
        axes.update_datalim([(0, each) for each in reach], updatex=False)
        axes.autoscale_view()
    limits = axes.set_ylim(axes.get_ylim())
    for place, (name, line) in enumerate(zip(names, list(axes.lines), strict=False)):
        x, colour = panel.lines[name][0], COLOURS[styles[name]]
        first, third = np.clip(panel.quartiles[name], *limits)
        if panel.x_label == "evaluations":
            axes.fill_between(x, first, third, color=colour, alpha=0.13, linewidth=0)
            continue
        bars = axes.vlines(x, first, third, color=colour, alpha=0.5, linewidth=0.9)
        # Side by side, or each bar would hide the last.
        shift = _BAR_GAP * (place - (len(names) - 1) / 2)
        y = np.array(panel.lines[name][1])
        capped = np.where(y == panel.cap, y, np.nan)
        hollow = _style(panel, styles[name]) | {"linestyle": "", "markerfacecolor": "white"}
        for each in (line, bars, *axes.plot(x, capped, **hollow | {"markersize": 4})):
            each.set_transform(offset_copy(axes.transData, axes.figure, x=shift))


def _label_swept_values(axes: Any, swept: Any) -> None:
    if swept.dtype.kind == "U":
        room = axes.get_position().width * axes.figure.get_figwidth() / (len(swept) + 0.5)
        if max(map(inches_of, swept)) > room:
            axes.tick_params("x", labelrotation=15, labelsize=FONT_SIZE - 1.5, pad=0)
        return
    if swept[0] == 0 and len(swept) > 2 and swept[-1] >= _WIDE * swept[1]:
        axes.set_xscale("symlog", linthresh=swept[1])
        axes.xaxis.set_major_formatter(FuncFormatter(_tick))
    if _are_far_apart(axes.xaxis, swept):
        axes.set_xticks(swept)


def _are_far_apart(axis: Any, values: Any) -> bool:
    places = axis.get_transform().transform(values.astype(float))
    return bool(np.diff(places).min(initial=np.inf) >= np.ptp(places) / 6)


def _scale(axis: Any, set_scale: Any, values: Any) -> None:
    finite = values[np.isfinite(values)]
    if len(finite) and finite.min() > 0 and finite.max() >= _WIDE * finite.min():
        set_scale("log")
        is_short = finite.max() < 100 * finite.min()
        axis.set_major_locator(LogLocator(subs=(1, 3) if is_short else (1,), numticks=5))
    else:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
    axis.set_minor_locator(NullLocator())
    is_vast = len(finite) and finite.max() >= 1e12
    axis.set_major_formatter(FuncFormatter(_scientific if is_vast else _tick))


def _scientific(value: float, position: int) -> str:
    return np.format_float_scientific(value, 3, trim="-", exp_digits=1).replace("+", "")


def _tick(value: float, position: int) -> str:
    if 0 < abs(value) < 1e-3:
        return _scientific(value, position)
    return EngFormatter(sep="")(value) if 1_000 <= value < 1e12 else f"{value:.6g}"
